//go:build !amd64

package memsys

func search(set []Line, tag uint32) int { return searchPortable(set, tag) }

func promote(set []Line, tag uint32) Line { return promotePortable(set, tag) }
