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
