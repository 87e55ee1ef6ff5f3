//go:build !amd64

package loadstore

var gather, scatter, gatherSmall = gatherPortable, scatterPortable, gatherSmallPortable

func spanLeading(_ *Vec, mask uint64) (low, high uint32, rest uint64) { return ^uint32(0), 0, mask }
