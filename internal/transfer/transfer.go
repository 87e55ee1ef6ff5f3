// Package transfer moves data between the lanes of vector registers and bytes
// in memory, and does the address arithmetic that comes before.
//
// Locate and Bound say which lanes lie within the bytes. The other functions
// trust their caller to pass only those: they check nothing again.
package transfer

import (
	"math/bits"
	"unsafe"

	"github.com/wavesim/wavesim/internal/lanes"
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

// IsUniform reports whether all the lanes of mask, which is not empty, hold the same offset.
func IsUniform(offsets *Vec, mask uint64) bool {
	return matches(offsets, Ramp(0), offsets[first(mask)], mask)
}

func first(mask uint64) int { return bits.TrailingZeros64(mask) & (lanes.Count - 1) }

// Span returns the least and the greatest offset among the lanes of mask.
func Span(offsets *Vec, mask uint64) (low, high uint32) {
	low = ^uint32(0)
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
}

// Part is the part of a register that a byte or a short goes to or comes from.
type Part uint8

// The parts of a register. Loading one half keeps the other.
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
	scatter(regs[:e.Bytes/4], data, offsets, mask)
}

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
