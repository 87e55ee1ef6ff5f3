package memsys

import "github.com/wavesim/wavesim/internal/emu/lanes"

func search(set []Line, tag uint32) int {
	if len(set)%8 != 0 || lanes.Selected == lanes.Portable {
		return searchPortable(set, tag)
	}
	return searchAVX2(set, tag)
}

//go:noescape
func searchAVX2(set []Line, tag uint32) int

func promote(set []Line, tag uint32) Line {
	if len(set)%8 != 0 || lanes.Selected == lanes.Portable {
		return promotePortable(set, tag)
	}
	return promoteAVX2(&set[0], len(set), tag)
}

//go:noescape
func promoteAVX2(set *Line, ways int, tag uint32) Line
