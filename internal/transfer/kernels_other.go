//go:build !amd64

package transfer

var (
	locate, bound, matches = locatePortable, boundPortable, matchesPortable
	gather, scatter        = gatherPortable, scatterPortable
	gatherSmall            = gatherSmallPortable
)
