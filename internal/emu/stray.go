package emu

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/loadstore"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// A StrayError is the fault of an access out of bounds that a wave with Strays would have passed.
type StrayError struct{ *memory.Fault }

func (e *StrayError) Unwrap() error { return e.Fault }

// Strays lets waves go on after an access outside LDS, or a load outside every
// buffer. It keeps one such access of each instruction, and is safe for concurrent use.
type Strays struct {
	mutex sync.Mutex
	first map[*Op]Stray
}

// A Stray is the first access out of bounds by the wave of the lowest Number that made one.
type Stray struct {
	Op    *Op
	Wave  int64
	Fault *memory.Fault
}

// add takes the fault as a function, since a kernel may stray in every lap of its loop.
func (s *Strays) add(w *Wave, op *Op, fault func() *memory.Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.first == nil {
		s.first = map[*Op]Stray{}
	}
	if known, ok := s.first[op]; !ok || w.Number < known.Wave {
		s.first[op] = Stray{op, w.Number, fault()}
	}
}

// All returns the strays in the order of their instructions. No wave may be running.
func (s *Strays) All() []Stray {
	return slices.SortedFunc(maps.Values(s.first), func(a, b Stray) int { return cmp.Compare(a.Op.Index, b.Op.Index) })
}

// strayLoad fills dst from an address that no region wholly holds: with zeros but for the bytes that one does.
func (w *Wave) strayLoad(lane int, addr uint64, dst []byte) error {
	fault := func() *memory.Fault { return w.globalFault(memory.Load, lane, addr, uint64(len(dst))) }
	switch {
	case memory.IsNull(addr):
		return fault()
	case w.Strays == nil:
		return &StrayError{fault()}
	}
	w.Strays.add(w, &w.Program.Ops[w.op.Index-1], fault)
	clear(dst)
	if region := w.View.Find(addr, 1); region != nil {
		w.View.Load(region, addr, dst[:region.End()-addr])
	} else if region := w.View.Find(addr+uint64(len(dst))-1, 1); region != nil {
		w.View.Load(region, region.Base, dst[region.Base-addr:])
	}
	return nil
}

// strayLane does m for a lane whose bytes no region wholly holds.
func (w *Wave) strayLane(m *move, regs []lanes.Vec, lane int, addr uint64) error {
	if m.kind != memory.Load {
		return w.globalFault(m.kind, lane, addr, uint64(m.Bytes))
	}
	element := w.Temps.staging[:loadstore.MaxBytes]
	if err := w.strayLoad(lane, addr, element[:m.Bytes]); err != nil {
		return err
	}
	m.Load(regs, element, zeroOffsets, 1<<lane)
	return nil
}
