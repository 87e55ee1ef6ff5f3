package memory

import (
	"math/bits"
	"slices"
)

// SectorBytes is the size of the parts of a cache line that Line tells apart.
const SectorBytes = 32

// An Access records what one instruction touched, for the timing model. The
// emulator fills it; Spaces is 0 when the instruction touched nothing.
type Access struct {
	Spaces Spaces
	// Kind is what was done. A load straight to LDS is a Load that wrote LDS.
	Kind Kind
	// Returns is set for an atomic whose old value was asked for.
	Returns bool
	// Size is the bytes per lane, or the bytes of a scalar access.
	Size int

	// Lanes are those that went to global memory or scratch; lane 0 stands for
	// a scalar access.
	Lanes uint64
	// Addr holds their addresses, as caches see them. When Dense, only Addr[0]
	// is set, Lanes is a run from lane 0, and each lane follows the one before.
	Addr  [64]uint64
	Dense bool
	// Interleaved are the Lanes whose consecutive dwords lie RowBytes apart, as
	// in scratch. When Dense it is all of them or none.
	Interleaved uint64
	RowBytes    uint64

	// Shared is the part that went to LDS.
	Shared SharedAccess
}

// Begin empties the record for an instruction that moves size bytes per lane.
func (a *Access) Begin(kind Kind, size int, returns bool) {
	a.Spaces, a.Kind, a.Size, a.Returns = 0, kind, size, returns
	a.Lanes, a.Interleaved, a.Dense, a.Shared.Lanes = 0, 0, false, 0
}

// AddDense records the whole access as lanes that follow one another from
// addr. rowBytes is 0 unless their dwords are interleaved.
func (a *Access) AddDense(space Spaces, lanes, addr, rowBytes uint64) {
	a.Spaces |= space
	a.Lanes, a.Addr[0], a.Dense = lanes, addr, true
	a.interleave(lanes, rowBytes)
}

// Add records that some lanes went to base plus their offsets. rowBytes is 0
// unless their dwords are interleaved.
func (a *Access) Add(space Spaces, lanes, base uint64, offsets *[64]uint32, rowBytes uint64) {
	if a.Lanes == 0 {
		for lane, offset := range offsets {
			a.Addr[lane] = base + uint64(offset)
		}
	} else {
		for rest := lanes; rest != 0; rest &= rest - 1 {
			lane := bits.TrailingZeros64(rest)
			a.Addr[lane] = base + uint64(offsets[lane])
		}
	}
	a.Spaces |= space
	a.Lanes |= lanes
	a.interleave(lanes, rowBytes)
}

func (a *Access) interleave(lanes, rowBytes uint64) {
	if rowBytes != 0 {
		a.Interleaved, a.RowBytes = a.Interleaved|lanes, rowBytes
	}
}

// AddShared records that some lanes went to LDS. A second call is taken to be
// the second half of a two-address instruction.
func (a *Access) AddShared(kind Kind, size int, lanes uint64, offsets *[64]uint32) {
	s := &a.Shared
	if a.Spaces&LDS != 0 {
		s.Count = 2
		return
	}
	a.Spaces |= LDS
	s.Kind, s.Size, s.Lanes, s.Offset, s.Count = kind, size, lanes, *offsets, 1
}

// A Line is a cache line that an access touched: its address, and in the top
// byte a bit for each SectorBytes of it that were touched.
type Line uint64

const sectorShift = 56

func lineOf(addr uint64, sectors uint8) Line { return Line(addr | uint64(sectors)<<sectorShift) }

// Addr returns where the line starts.
func (l Line) Addr() uint64 { return uint64(l) & (1<<sectorShift - 1) }

// Bytes returns the size of the touched sectors.
func (l Line) Bytes() int { return bits.OnesCount8(uint8(l>>sectorShift)) * SectorBytes }

// pieces returns how many separate runs of bytes a lane touches, and their size.
func (a *Access) pieces(lane int) (count, size uint64) {
	if a.Interleaved>>lane&1 != 0 && a.Size > 4 {
		return uint64(a.Size / 4), 4
	}
	return 1, uint64(a.Size)
}

// AppendLines appends the distinct lines touched in global memory and scratch,
// in the order of first touch. lineBytes is 32, 64, 128 or 256.
func (a *Access) AppendLines(lines []Line, lineBytes int) []Line {
	if a.Spaces&^LDS == 0 {
		return lines
	}
	if a.Dense {
		count, size := a.pieces(0)
		for i := range count {
			lines = appendRun(lines, a.Addr[0]+i*a.RowBytes, size*uint64(bits.OnesCount64(a.Lanes)), uint64(lineBytes))
		}
		return lines
	}
	set := lineSet{lines: lines, first: len(lines), lineBytes: uint64(lineBytes)}
	a.addLanes(&set, a.Lanes)
	return set.lines
}

// Lookups returns how many lines the address unit looks up when it takes
// groupLanes consecutive lanes at a time: the sum of each group's distinct lines.
func (a *Access) Lookups(lineBytes, groupLanes int) int {
	if a.Spaces&^LDS == 0 {
		return 0
	}
	if a.Dense {
		return a.denseLookups(bits.TrailingZeros(uint(lineBytes)), groupLanes)
	}
	var room [64]Line
	total := 0
	for first := 0; first < 64; first += groupLanes {
		set := lineSet{lines: room[:0], lineBytes: uint64(lineBytes)}
		a.addLanes(&set, a.Lanes&(lowBits(groupLanes)<<first))
		total += len(set.lines)
	}
	return total
}

func (a *Access) denseLookups(lineShift, groupLanes int) int {
	count, size := a.pieces(0)
	end, step := a.Addr[0]+size*uint64(bits.OnesCount64(a.Lanes)), size*uint64(groupLanes)
	var total uint64
	for start := a.Addr[0]; start < end; start += step {
		total += (min(start+step, end)-1)>>lineShift - start>>lineShift + 1
	}
	return int(total * count)
}

// SameAddress returns the most lanes that named one global address, which is
// how many times an atomic must go round.
func (a *Access) SameAddress() int {
	if a.Spaces&^LDS == 0 {
		return 0
	}
	if a.Dense {
		return 1
	}
	var room [64]uint64
	sorted := room[:0]
	for lanes := a.Lanes; lanes != 0; lanes &= lanes - 1 {
		sorted = append(sorted, a.Addr[bits.TrailingZeros64(lanes)])
	}
	slices.Sort(sorted)
	worst, start := 0, 0
	for i, addr := range sorted {
		if addr != sorted[start] {
			start = i
		}
		worst = max(worst, i-start+1)
	}
	return worst
}

// addLanes adds the lanes' bytes to set, joining lanes that adjoin or overlap.
func (a *Access) addLanes(set *lineSet, lanes uint64) {
	var start, end uint64
	size := uint64(a.Size)
	for plain := lanes &^ a.Interleaved; plain != 0; plain &= plain - 1 {
		addr := a.Addr[bits.TrailingZeros64(plain)&63]
		if addr < start || addr > end {
			set.add(start, end)
			start, end = addr, addr
		}
		end = max(end, addr+size)
	}
	set.add(start, end)
	for rest := lanes & a.Interleaved; rest != 0; rest &= rest - 1 {
		lane := bits.TrailingZeros64(rest)
		count, size := a.pieces(lane)
		for i := range count {
			addr := a.Addr[lane] + i*a.RowBytes
			set.add(addr, addr+size)
		}
	}
}

func appendRun(lines []Line, addr, n, lineBytes uint64) []Line {
	for end := addr + n; addr < end; {
		var line Line
		line, addr = firstLine(addr, end, lineBytes)
		lines = append(lines, line)
	}
	return lines
}

// firstLine returns the first line of the bytes from addr to end, and where the rest starts.
func firstLine(addr, end, lineBytes uint64) (Line, uint64) {
	base := addr &^ (lineBytes - 1)
	end = min(end, base+lineBytes)
	first, last := (addr-base)/SectorBytes, (end-1-base)/SectorBytes
	return lineOf(base, uint8(uint(2)<<(last&7)-uint(1)<<(first&7))), end
}

// A lineSet keeps lines[first:] distinct.
type lineSet struct {
	lines     []Line
	first     int
	lineBytes uint64
	// seen has a bit for the hash of each line, which spares most new lines the search.
	seen [8]uint64
}

func (s *lineSet) add(addr, end uint64) {
	for addr < end {
		var line Line
		line, addr = firstLine(addr, end, s.lineBytes)
		hash := line.Addr() * 0x9e3779b97f4a7c15 >> 55
		i := s.first - 1
		if s.seen[hash/64]>>(hash%64)&1 != 0 {
			for i = len(s.lines) - 1; i >= s.first && s.lines[i].Addr() != line.Addr(); {
				i--
			}
		}
		if i >= s.first {
			s.lines[i] |= line
			continue
		}
		s.seen[hash/64] |= 1 << (hash % 64)
		s.lines = append(s.lines, line)
	}
}
