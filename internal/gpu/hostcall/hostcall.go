// Package hostcall is the host's side of the services that ROCm's device
// library asks for: printf, the message of a failed assert, and device malloc.
package hostcall

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"math/bits"

	"github.com/wavesim/wavesim/internal/base/limit"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// The buffer starts with these fields. Its packets are on two linked stacks,
// whose links hold a packet's index below a count of its uses.
const (
	fieldHeaders = 8 * iota
	fieldPayloads
	fieldDoorbell
	fieldFreeStack
	fieldReadyStack
	fieldIndexMask

	doorbellStart = 64 // a signal without a mailbox, so ringing it interrupts nothing
	headersStart  = 128
)

// A packet is a header with these fields, and eight words for each lane.
const (
	headerNext    = 0
	headerLanes   = 8
	headerService = 16
	headerControl = 20
	headerBytes   = 24

	laneBytes    = 64
	payloadBytes = 64 * laneBytes
)

const (
	servicePrintf = 2
	serviceMemory = 3

	heapBytes       = 128 << 10
	maxMessageBytes = 1 << 20
)

var le = binary.LittleEndian

// A Server answers the calls of one device's kernels.
type Server struct {
	// Stdout and Stderr, if set, take what kernels print.
	Stdout, Stderr io.Writer

	space                *memory.Space
	packets              uint64
	buffer, heap, prints *memory.Region

	// held, unless nil, lists what the kernel has freed, and a later rehearsal may still use.
	held []uint64
	// messages are those that lanes have begun and not ended.
	messages map[uint64][]byte
	lastID   uint64
	// printed counts the launch's texts by their hashes, and repeats those of them that a run which was undone printed.
	printed, repeats map[uint64]int
}

// New returns a server for a device that holds so many waves at once. It
// allocates nothing until a kernel needs it.
func New(space *memory.Space, waves int) *Server {
	return &Server{space: space, packets: 1 << bits.Len(uint(waves)), messages: map[uint64][]byte{}}
}

// Arguments readies the server for a launch of kernel, and returns the hidden arguments that lead to it.
func (s *Server) Arguments(kernel *codeobj.Kernel) (map[codeobj.ArgKind]uint64, error) {
	s.printed, s.repeats = nil, nil
	arguments := map[codeobj.ArgKind]uint64{}
	for _, need := range []struct {
		kind     codeobj.ArgKind
		region   **memory.Region
		allocate func() error
	}{
		{codeobj.HiddenHostcallBuffer, &s.buffer, s.allocateBuffer},
		{codeobj.HiddenHeap, &s.heap, s.allocateHeap},
		{codeobj.HiddenPrintfBuffer, &s.prints, s.allocatePrints},
	} {
		if !kernel.HasHiddenArg(need.kind) {
			continue
		}
		if *need.region == nil {
			if err := need.allocate(); err != nil {
				return nil, err
			}
		}
		arguments[need.kind] = (*need.region).Base
	}
	return arguments, nil
}

func (s *Server) allocateHeap() (err error) {
	s.heap, err = s.space.Alloc("the device heap", heapBytes)
	return err
}

// Owns reports whether a region is one of the server's own. A nil server has none.
func (s *Server) Owns(r *memory.Region) bool {
	return s != nil && (r == s.buffer || r == s.heap || r == s.prints)
}

func (s *Server) payloadsStart() uint64 { return headersStart + s.packets*headerBytes }

func (s *Server) allocateBuffer() (err error) {
	if s.buffer, err = s.space.Alloc("the hostcall buffer", s.payloadsStart()+s.packets*payloadBytes); err != nil {
		return err
	}
	data, base := s.buffer.Data, s.buffer.Base
	le.PutUint64(data[fieldHeaders:], base+headersStart)
	le.PutUint64(data[fieldPayloads:], base+s.payloadsStart())
	le.PutUint64(data[fieldDoorbell:], base+doorbellStart)
	le.PutUint64(data[fieldIndexMask:], s.packets-1)
	top := s.packets // packet 0 with a count, since a link of 0 ends a stack
	for i := uint64(1); i < s.packets; i++ {
		le.PutUint64(s.header(i)[headerNext:], top)
		top = i
	}
	le.PutUint64(data[fieldFreeStack:], top)
	return nil
}

func (s *Server) header(link uint64) []byte {
	return s.buffer.Data[headersStart+link%s.packets*headerBytes:]
}

// Serve answers the calls that are waiting, oldest first. No wave may be running.
// In a rehearsal, whose writes will be undone, nothing is printed or freed.
func (s *Server) Serve(rehearsal bool) error {
	if s.buffer == nil {
		return nil
	}
	var ready []uint64
	for link := le.Uint64(s.buffer.Data[fieldReadyStack:]); link != 0; link = le.Uint64(s.header(link)[headerNext:]) {
		if ready = append(ready, link); uint64(len(ready)) > s.packets {
			return errors.New("the kernel has overwritten the hostcall buffer")
		}
	}
	le.PutUint64(s.buffer.Data[fieldReadyStack:], 0)
	for i := len(ready) - 1; i >= 0; i-- {
		header, payload := s.header(ready[i]), s.buffer.Data[s.payloadsStart()+ready[i]%s.packets*payloadBytes:]
		for lanes := le.Uint64(header[headerLanes:]); lanes != 0; lanes &= lanes - 1 {
			if err := s.answer(le.Uint32(header[headerService:]), payload[bits.TrailingZeros64(lanes)*laneBytes:][:laneBytes], rehearsal); err != nil {
				return err
			}
		}
		header[headerControl] &^= 1 // the wave waits for this
	}
	return nil
}

func (s *Server) answer(service uint32, words []byte, rehearsal bool) error {
	switch service {
	case servicePrintf:
		return s.appendToMessage(words, rehearsal)
	case serviceMemory:
		if address := le.Uint64(words); address != 0 && rehearsal {
			return nil
		} else if address != 0 {
			return s.free(address)
		}
		// On failure the answer stays 0, and the kernel's malloc returns null.
		if region, err := s.space.Alloc("memory from device malloc", le.Uint64(words[8:])); err == nil {
			le.PutUint64(words, region.Base)
		}
		return nil
	}
	return fmt.Errorf("hostcall service %d is not supported; printf, assert and malloc are", service)
}

// appendToMessage takes up to seven words of a printf call, after a word that describes them.
func (s *Server) appendToMessage(words []byte, rehearsal bool) error {
	const begins, ends, countShift, idShift = 1, 2, 5, 8
	descriptor := le.Uint64(words)
	if descriptor&begins != 0 {
		s.lastID++
		descriptor = descriptor&(1<<idShift-1)&^begins | s.lastID<<idShift
		le.PutUint64(words, descriptor)
	}
	id := descriptor >> idShift
	message := append(s.messages[id], words[8:][:8*(descriptor>>countShift&7)]...)
	if len(message) > maxMessageBytes {
		return limit.Errorf("a device printf sent more than the limit of %d bytes", maxMessageBytes)
	}
	if s.messages[id] = message; descriptor&ends == 0 {
		return nil
	}
	delete(s.messages, id)
	args, to := arguments(message), s.Stdout
	if args.word()&1 != 0 {
		to = s.Stderr
	}
	text := printf(args.text(), &args)
	le.PutUint64(words, uint64(len(text)))
	if rehearsal || to == nil || s.isRepeat(text) {
		return nil
	}
	_, err := io.WriteString(to, text)
	return err
}

func (s *Server) free(address uint64) error {
	if s.held == nil {
		return s.space.Free(address)
	}
	s.held = append(s.held, address)
	return nil
}

// HoldFrees keeps what kernels free until the function that it returns is called.
func (s *Server) HoldFrees() (release func() error) {
	s.held = []uint64{}
	return func() (err error) {
		for _, address := range s.held {
			err = cmp.Or(err, s.space.Free(address))
		}
		s.held = nil
		return err
	}
}

// StartOver says that the launch has been undone and will run again, and must not print the same again.
func (s *Server) StartOver() { s.repeats, s.held = maps.Clone(s.printed), s.held[:0] }

var textSeed = maphash.MakeSeed()

func (s *Server) isRepeat(text string) bool {
	hash := maphash.String(textSeed, text)
	if s.repeats[hash] > 0 {
		s.repeats[hash]--
		return true
	}
	if s.printed == nil {
		s.printed = map[uint64]int{}
	}
	s.printed[hash]++
	return false
}
