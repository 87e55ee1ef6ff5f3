package loadstore

import (
	"math/bits"

	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// portable makes the assembly jump to the functions in Go. Choosing there spares each use a call.
var portable = lanes.Selected == lanes.Portable

//go:noescape
func locate(offsets, low, high *Vec, delta uint64, limit uint32, mask uint64) uint64

//go:noescape
func bound(offsets, addresses *Vec, delta, limit uint32, mask uint64) uint64

//go:noescape
func matching(offsets, pattern *Vec, origin uint32) uint64

//go:noescape
func following(offsets *Vec, step uint32) uint64

//go:noescape
func dense(low, high, ramp *Vec, mask uint64) bool

// gatherRegular loads pieces of some dwords each, for a full wave. It does so only if in every group
// of eight lanes the offsets are those of consecutive dwords, or if in every group they are equal.
//
//go:noescape
func gatherRegular(regs []Vec, data []byte, offsets *Vec, mask uint64, pieces []Piece, dwords int) bool

// leadingGroups returns how many lanes, from lane 0 and in groups of eight, the
// vector kernels may take.
func leadingGroups(mask uint64) int {
	if portable {
		return 0
	}
	if mask == 1<<64-1 {
		return 64
	}
	return bits.TrailingZeros64(^mask) &^ 7
}

// spanLeading is Span for the leading groups. It returns the lanes that are left.
func spanLeading(offsets *Vec, mask uint64) (low, high uint32, rest uint64) {
	n := leadingGroups(mask)
	if n == 0 {
		return ^uint32(0), 0, mask
	}
	low, high = spanAVX2(offsets, n)
	return low, high, mask & (^uint64(0) << n)
}

func gather(regs []Vec, data []byte, offsets *Vec, mask uint64) {
	if n := leadingGroups(mask); n != 0 {
		switch len(regs) {
		case 1:
			gather1AVX2(&regs[0], &data[0], offsets, n)
		case 2:
			gather2AVX2(&regs[0], &data[0], offsets, n)
		case 3:
			gather2AVX2(&regs[0], &data[0], offsets, n)
			gather1AVX2(&regs[2], &data[8], offsets, n)
		case 4:
			gather4AVX2(&regs[0], &data[0], offsets, n)
		}
		mask &= ^uint64(0) << n
	}
	if mask != 0 {
		gatherPortable(regs, data, offsets, mask)
	}
}

func gatherSmall(reg *Vec, data []byte, offsets *Vec, mask uint64, w widening) {
	if n := leadingGroups(mask); n != 0 {
		gatherSmallAVX2(reg, &data[0], offsets, n, w)
		mask &= ^uint64(0) << n
	}
	gatherSmallPortable(reg, data, offsets, mask, w)
}

func scatter(regs []Vec, data []byte, offsets *Vec, mask uint64) {
	if n := leadingGroups(mask); n != 0 && len(regs) != 3 {
		switch len(regs) {
		case 1:
			scatter1AVX2(&regs[0], &data[0], offsets, n)
		case 2:
			scatter2AVX2(&regs[0], &data[0], offsets, n)
		case 4:
			scatter4AVX2(&regs[0], &data[0], offsets, n)
		}
		mask &= ^uint64(0) << n
	}
	if mask != 0 {
		scatterPortable(regs, data, offsets, mask)
	}
}

//go:noescape
func spanAVX2(offsets *Vec, n int) (low, high uint32)

//go:noescape
func gather1AVX2(regs *Vec, data *byte, offsets *Vec, n int)

//go:noescape
func gather2AVX2(regs *Vec, data *byte, offsets *Vec, n int)

//go:noescape
func gather4AVX2(regs *Vec, data *byte, offsets *Vec, n int)

//go:noescape
func gatherSmallAVX2(regs *Vec, data *byte, offsets *Vec, n int, w widening)

//go:noescape
func scatter1AVX2(regs *Vec, data *byte, offsets *Vec, n int)

//go:noescape
func scatter2AVX2(regs *Vec, data *byte, offsets *Vec, n int)

//go:noescape
func scatter4AVX2(regs *Vec, data *byte, offsets *Vec, n int)
