// Package loadstore moves data between the lanes of vector registers and bytes
// in memory, and does the address arithmetic that comes before.
//
// Locate and Bound say which lanes lie within the bytes. The other functions
// trust their caller to pass only those: they check nothing again.
package loadstore

import (
	"math/bits"
	"unsafe"

	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// A Vec is one vector register.
type Vec = lanes.Vec

// MaxBytes is the most that one lane moves at once.
const MaxBytes = 16

var ramps = func() (r [MaxBytes + 1]Vec) {
	for step := range r {
		for lane := range r[step] {
			r[step][lane] = uint32(step * lane)
		}
	}
	return r
}()

// Ramp returns the offsets 0, step, 2·step and so on, which must not be changed.
func Ramp(step int) *Vec { return &ramps[step] }

// Locate sets offsets to the 64-bit addresses high:low plus delta, and returns
// the lanes of mask for which that is at most limit. Other lanes of offsets may change too.
// offsets is neither low nor high.
func Locate(offsets, low, high *Vec, delta uint64, limit uint32, mask uint64) uint64 {
	return locate(offsets, low, high, delta, limit, mask)
}

// Bound is Locate for addresses that wrap at 32 bits.
func Bound(offsets, addresses *Vec, delta, limit uint32, mask uint64) uint64 {
	return bound(offsets, addresses, delta, limit, mask)
}

// IsRamp reports whether mask is a run from lane 0 whose offsets rise by step.
func IsRamp(offsets *Vec, mask uint64, step int) bool {
	return mask&(mask+1) == 0 && matches(offsets, Ramp(step), offsets[0], mask)
}

// IsDense reports whether, in the lanes of mask, low is its first lane plus ramp and high is its first lane.
func IsDense(low, high, ramp *Vec, mask uint64) bool { return dense(low, high, ramp, mask) }

// Following returns the lanes whose offset is step more than that of the lane before.
func Following(offsets *Vec, step uint32) uint64 { return following(offsets, step) }

// Runs returns the length of the equal runs, each rising by step, that make up
// mask, which starts at lane 0. It is 0 if there are none of at least eight lanes.
func Runs(offsets *Vec, mask uint64, step int) int {
	if mask&(mask+1) != 0 {
		return 0
	}
	count, breaks := bits.Len64(mask), mask&^Following(offsets, uint32(step))&^1
	if breaks == 0 {
		return count
	}
	length, start := bits.TrailingZeros64(breaks), 0
	for ; length >= 8 && start < count; start += length {
		breaks &^= 1 << (start & 63)
	}
	if breaks != 0 || start != count {
		return 0
	}
	return length
}

func matches(offsets, pattern *Vec, origin uint32, mask uint64) bool {
	// The last lane of a full wave spares most that differ the whole comparison.
	const last = lanes.Count - 1
	return (mask>>last == 0 || offsets[last] == pattern[last]+origin) && matching(offsets, pattern, origin)&mask == mask
}

// IsUniform reports whether all the lanes of mask, which is not empty, hold the same offset.
func IsUniform(offsets *Vec, mask uint64) bool {
	return matches(offsets, Ramp(0), offsets[first(mask)], mask)
}

// IsShifted reports whether the lanes of mask hold those of pattern plus distance.
func IsShifted(offsets, pattern *Vec, distance uint32, mask uint64) bool {
	return matches(offsets, pattern, distance, mask)
}

func first(mask uint64) int { return bits.TrailingZeros64(mask) & (lanes.Count - 1) }

// Span returns the least and the greatest offset among the lanes of mask.
func Span(offsets *Vec, mask uint64) (low, high uint32) {
	low, high, mask = spanLeading(offsets, mask)
	for ; mask != 0; mask &= mask - 1 {
		offset := offsets[first(mask)]
		low, high = min(low, offset), max(high, offset)
	}
	return low, high
}

// An Element is what one lane moves: 1 to 4 dwords in as many registers, or a
// byte or a short in one.
type Element struct {
	Bytes  int
	Signed bool
	Part   Part
	// ClearsRest makes a load of one half zero the other, which it otherwise keeps.
	ClearsRest bool
}

// Part is the part of a register that a byte or a short goes to or comes from.
type Part uint8

// The parts of a register.
const (
	Whole Part = iota
	LowHalf
	HighHalf
)

// Registers returns how many registers hold the element.
func (e Element) Registers() int { return (e.Bytes + 3) / 4 }

// Load fills the lanes of mask in regs from data at their offsets. offsets is none of regs.
func (e Element) Load(regs []Vec, data []byte, offsets *Vec, mask uint64) {
	if e.Bytes < 4 {
		gatherSmall(&regs[0], data, offsets, mask, e.widening())
		if e.ClearsRest && e.Signed && e.Part == LowHalf { // the sign has spread to the high half
			for ; mask != 0; mask &= mask - 1 {
				regs[0][first(mask)] &= 0xffff
			}
		}
		return
	}
	if n := e.plainCopy(offsets, mask); n != 0 {
		copy(Bytes(&regs[0])[:n], data)
		return
	}
	gather(regs[:e.Bytes/4], data, offsets, mask)
}

// Store is the reverse of Load. Where lanes overlap, the highest wins.
func (e Element) Store(regs []Vec, data []byte, offsets *Vec, mask uint64) {
	if e.Bytes < 4 {
		e.storeSmall(&regs[0], unsafe.Pointer(unsafe.SliceData(data)), offsets, mask)
		return
	}
	if n := e.plainCopy(offsets, mask); n != 0 {
		copy(data, Bytes(&regs[0])[:n])
		return
	}
	scatter(regs[:e.Bytes/4], data, offsets, mask)
}

// plainCopy returns how many bytes to copy if memory is laid out like the register, and otherwise 0.
func (e Element) plainCopy(offsets *Vec, mask uint64) int {
	if e.Bytes != 4 || offsets != Ramp(4) || mask&(mask+1) != 0 {
		return 0
	}
	return 4 * bits.Len64(mask)
}

// A Piece is one of several elements that each lane moves: the one in the registers
// from Register on, which lies Distance bytes past the lane's offset.
type Piece struct{ Register, Distance uint32 }

// LoadPieces is Load for each of some pieces.
func (e Element) LoadPieces(regs []Vec, data []byte, offsets *Vec, mask uint64, pieces []Piece) {
	if e.Bytes >= 4 && gatherRegular(regs, data, offsets, mask, pieces, e.Bytes/4) {
		return
	}
	for _, p := range pieces {
		if e.Bytes < 4 {
			e.Load(regs[p.Register:], data[p.Distance:], offsets, mask)
		} else {
			gather(regs[p.Register:][:e.Bytes/4], data[p.Distance:], offsets, mask)
		}
	}
}

// StorePieces is Store for each of some pieces.
func (e Element) StorePieces(regs []Vec, data []byte, offsets *Vec, mask uint64, pieces []Piece) {
	for _, p := range pieces {
		if e.Bytes < 4 {
			e.Store(regs[p.Register:], data[p.Distance:], offsets, mask)
		} else {
			scatter(regs[p.Register:][:e.Bytes/4], data[p.Distance:], offsets, mask)
		}
	}
}

// Add adds each lane of addends to the dword at its offset.
func Add(addends *Vec, data []byte, offsets *Vec, mask uint64) {
	base := unsafe.Pointer(unsafe.SliceData(data))
	add := func(lane int) { *(*uint32)(unsafe.Add(base, offsets[lane])) += addends[lane] }
	if mask != ^uint64(0) {
		for ; mask != 0; mask &= mask - 1 {
			add(first(mask))
		}
		return
	}
	for lane := 0; lane < lanes.Count-3; lane += 4 {
		add(lane)
		add(lane + 1)
		add(lane + 2)
		add(lane + 3)
	}
}

// Bytes views a register as memory, as little-endian hosts allow.
func Bytes(reg *Vec) []byte { return (*[4 * lanes.Count]byte)(unsafe.Pointer(reg))[:] }

// A widening makes a register of a byte or a short: it extends the sign bit,
// shifts the value left, and keeps some bits of the register.
type widening struct{ bytes, sign, shift, keep uint32 }

func (e Element) widening() widening {
	w := widening{bytes: uint32(e.Bytes)}
	if e.Signed {
		w.sign = 1 << (8*e.Bytes - 1)
	}
	switch e.Part {
	case LowHalf:
		w.keep = 0xffff0000
	case HighHalf:
		w.keep, w.shift = 0xffff, 16
	}
	if e.ClearsRest {
		w.keep = 0
	}
	return w
}

func (e Element) storeSmall(reg *Vec, data unsafe.Pointer, offsets *Vec, mask uint64) {
	shift := 0
	if e.Part == HighHalf {
		shift = 16
	}
	for ; mask != 0; mask &= mask - 1 {
		lane := first(mask)
		if at := unsafe.Add(data, offsets[lane]); e.Bytes == 1 {
			*(*uint8)(at) = uint8(reg[lane] >> shift)
		} else {
			*(*uint16)(at) = uint16(reg[lane] >> shift)
		}
	}
}
