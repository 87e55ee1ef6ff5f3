//go:build !amd64

package transfer

var (
	locate, bound, matching = locatePortable, boundPortable, matchingPortable
	gather, scatter         = gatherPortable, scatterPortable
	gatherSmall             = gatherSmallPortable
)
