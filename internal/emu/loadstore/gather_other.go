//go:build !amd64

package loadstore

var gather, scatter, gatherSmall = gatherPortable, scatterPortable, gatherSmallPortable

func spanLeading(_ *Vec, mask uint64) (low, high uint32, rest uint64) { return ^uint32(0), 0, mask }

func dense(low, high, ramp *Vec, mask uint64) bool { return denseByMatching(low, high, ramp, mask) }

func following(offsets *Vec, step uint32) uint64 { return followingByMatching(offsets, step) }

func gatherRegular([]Vec, []byte, *Vec, uint64, []Piece, int) bool { return false }
