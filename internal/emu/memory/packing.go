package memory

import "math/bits"

// SpareLines returns how many of the lines that a scattered load or store touched it would not need,
// were its bytes side by side. An access that is only misaligned, or is a few long rows, has none.
func (a *Access) SpareLines(lines []Line, lineBytes int) int {
	bytes := bits.OnesCount64(a.Lanes) * a.Size
	needed := (bytes + lineBytes - 1) / lineBytes
	if len(lines) <= needed+1 || a.Kind == Atomic || a.Interleaved != 0 {
		return 0
	}
	if len(lines) <= 2*needed {
		touched := 0
		for _, line := range lines {
			touched += line.Bytes(SectorBytes)
		}
		if touched < 2*bytes {
			return 0
		}
	}
	return len(lines) - needed
}

// Pack moves to the front the whole lines that stand for a scattered access in a better layout, of
// which there are so many. Its place within a line picks them, so that the accesses to neighbouring
// fields or columns, which share all its lines, take each line once between them.
func (a *Access) Pack(lines []Line, needed, lineBytes int) {
	place := int(a.FirstAddress()%uint64(lineBytes)) / a.Size
	for i, line := range lines[place%(len(lines)/needed)*needed:][:needed] {
		lines[i] = lineOf(line.Addr(), uint8(1<<(lineBytes/SectorBytes)-1))
	}
}
