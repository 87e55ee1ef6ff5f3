package memory

import (
	"math"
	"math/bits"

	"github.com/wavesim/wavesim/internal/emu/loadstore"
)

// An Access records what one instruction touched, for the timing model. The
// emulator fills it; Spaces is 0 when the instruction touched nothing.
type Access struct {
	Spaces Spaces
	// Kind is what was done. A load straight to LDS is a Load that wrote LDS.
	Kind Kind
	// Returns is set for an atomic whose old value was asked for.
	Returns bool
	// Size is the bytes per lane, or the bytes of a scalar access.
	Size int

	// Lanes are those that went to global memory or scratch; lane 0 stands for
	// a scalar access.
	Lanes uint64
	// starts are the Lanes whose bytes do not just follow those of the lane before,
	// and addr holds their addresses, as caches see them.
	starts uint64
	addr   [64]uint64
	// While unsorted is set, those are yet to be found from base and offsets. A Coalescer seldom needs them.
	unsorted bool
	base     uint64
	offsets  [64]uint32
	// Interleaved are the Lanes whose consecutive dwords lie RowBytes apart, as in scratch.
	Interleaved uint64
	RowBytes    uint64

	// Shared is the part that went to LDS.
	Shared SharedAccess
}

// Begin empties the record for an instruction that moves size bytes per lane.
func (a *Access) Begin(kind Kind, size int, returns bool) {
	a.Spaces, a.Kind, a.Size, a.Returns = 0, kind, size, returns
	a.Lanes, a.starts, a.unsorted, a.Interleaved, a.Shared.Lanes = 0, 0, false, 0, 0
}

// AddDense records the whole access as lanes that follow one another from
// addr, the first being lane 0. rowBytes is 0 unless their dwords are interleaved.
func (a *Access) AddDense(space Spaces, lanes, addr, rowBytes uint64) {
	a.addr[0] = addr
	a.add(space, lanes, 1, rowBytes)
}

// Add records that some lanes went to base plus their offsets. rowBytes is 0
// unless their dwords are interleaved.
func (a *Access) Add(space Spaces, lanes, base uint64, offsets *[64]uint32, rowBytes uint64) {
	_, size := a.pieces(rowBytes != 0)
	switch {
	case a.Lanes == 0 && loadstore.IsRamp(offsets, lanes, int(size)):
		a.AddDense(space, lanes, base+uint64(offsets[0]), rowBytes)
	case a.Lanes == 0 && rowBytes == 0:
		a.unsorted, a.base, a.offsets = true, base, *offsets
		a.add(space, lanes, 0, 0)
	default:
		a.sort()
		a.add(space, lanes, a.findStarts(lanes, base, offsets, size), rowBytes)
	}
}

// sort divides the lanes into runs, unless that has been done.
func (a *Access) sort() {
	if a.unsorted {
		a.starts, a.unsorted = a.findStarts(a.Lanes, a.base, &a.offsets, uint64(a.Size)), false
	}
}

// FirstAddress returns that of the lowest of the Lanes, as caches see it.
func (a *Access) FirstAddress() uint64 {
	lane := bits.TrailingZeros64(a.Lanes) & 63
	if a.unsorted {
		return a.base + uint64(a.offsets[lane])
	}
	return a.addr[lane]
}

func (a *Access) findStarts(lanes, base uint64, offsets *[64]uint32, size uint64) uint64 {
	starts := lanes &^ (loadstore.Following(offsets, uint32(size)) & (lanes << 1))
	for rest := starts; rest != 0; rest &= rest - 1 {
		lane := bits.TrailingZeros64(rest) & 63
		a.addr[lane] = base + uint64(offsets[lane])
	}
	return starts
}

func (a *Access) add(space Spaces, lanes, starts, rowBytes uint64) {
	a.Spaces, a.Lanes, a.starts = a.Spaces|space, a.Lanes|lanes, a.starts|starts
	if rowBytes != 0 {
		a.Interleaved, a.RowBytes = a.Interleaved|lanes, rowBytes
	}
}

// runFrom returns how many lanes follow one another from one of the starts.
func (a *Access) runFrom(lane int) uint64 {
	return 1 + uint64(bits.TrailingZeros64(^(a.Lanes &^ a.starts >> 1 >> (lane & 63))))
}

// AddShared records that some lanes went to LDS. A second call is taken to be
// the second half of a two-address instruction.
func (a *Access) AddShared(kind Kind, size int, lanes uint64, offsets *[64]uint32) {
	s := &a.Shared
	if a.Spaces&LDS != 0 {
		first := bits.TrailingZeros64(lanes) & 63
		s.Count, s.shift = 2, offsets[first]-s.origin-s.Offset[first]
		return
	}
	a.Spaces |= LDS
	s.Kind, s.Size, s.Lanes, s.Count = kind, size, lanes, 1
	if lanes != ^uint64(0) {
		s.Offset = [64]uint32{}
	}
	s.origin = offsets[bits.TrailingZeros64(lanes)&63] &^ (s.unitBytes() - 1)
	loadstore.Bound(&s.Offset, offsets, -s.origin, math.MaxUint32, lanes)
}

// pieces returns how many separate runs of bytes a lane touches, and their size.
func (a *Access) pieces(interleaved bool) (count, size uint64) {
	if interleaved && a.Size > 4 {
		return uint64(a.Size / 4), 4
	}
	return 1, uint64(a.Size)
}
