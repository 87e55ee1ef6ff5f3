package memsys

// searchPortable returns the way of a set whose line has a tag, or -1. Empty ways come last.
func searchPortable(set []Line, tag uint32) int {
	for i, line := range set {
		if uint32(line>>keyShift) == tag {
			return i
		} else if line == 0 {
			break
		}
	}
	return -1
}
