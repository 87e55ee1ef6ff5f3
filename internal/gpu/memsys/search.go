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

// promotePortable makes the line with a tag the first of its set, and returns it.
// If there is none, a new one enters, and the last is returned.
func promotePortable(set []Line, tag uint32) Line {
	carried := Line(tag) << keyShift
	for i, line := range set {
		set[i], carried = carried, line
		if uint32(line>>keyShift) == tag {
			set[0] = line
			break
		}
	}
	return carried
}
