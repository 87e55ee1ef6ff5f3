//go:build !amd64 && !arm64

package loadstore

var locate, bound, matching = locatePortable, boundPortable, matchingPortable
