package memory

import (
	"math/bits"
	"slices"

	"github.com/wavesim/wavesim/internal/emu/loadstore"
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
	// Starts are the Lanes whose bytes do not just follow those of the lane before,
	// and Addr holds their addresses, as caches see them.
	Starts uint64
	Addr   [64]uint64
	// Interleaved are the Lanes whose consecutive dwords lie RowBytes apart, as in scratch.
	Interleaved uint64
	RowBytes    uint64

	// Shared is the part that went to LDS.
	Shared SharedAccess
}

// Begin empties the record for an instruction that moves size bytes per lane.
func (a *Access) Begin(kind Kind, size int, returns bool) {
	a.Spaces, a.Kind, a.Size, a.Returns = 0, kind, size, returns
	a.Lanes, a.Starts, a.Interleaved, a.Shared.Lanes = 0, 0, 0, 0
}

// AddDense records the whole access as lanes that follow one another from
// addr, the first being lane 0. rowBytes is 0 unless their dwords are interleaved.
func (a *Access) AddDense(space Spaces, lanes, addr, rowBytes uint64) {
	a.Addr[0] = addr
	a.add(space, lanes, 1, rowBytes)
}

// Add records that some lanes went to base plus their offsets. rowBytes is 0
// unless their dwords are interleaved.
func (a *Access) Add(space Spaces, lanes, base uint64, offsets *[64]uint32, rowBytes uint64) {
	_, size := a.pieces(rowBytes != 0)
	starts := lanes &^ (loadstore.Following(offsets, uint32(size)) & (lanes << 1))
	for rest := starts; rest != 0; rest &= rest - 1 {
		lane := bits.TrailingZeros64(rest) & 63
		a.Addr[lane] = base + uint64(offsets[lane])
	}
	a.add(space, lanes, starts, rowBytes)
}

func (a *Access) add(space Spaces, lanes, starts, rowBytes uint64) {
	a.Spaces, a.Lanes, a.Starts = a.Spaces|space, a.Lanes|lanes, a.Starts|starts
	if rowBytes != 0 {
		a.Interleaved, a.RowBytes = a.Interleaved|lanes, rowBytes
	}
}

// runFrom returns how many lanes follow one another from one of the Starts.
func (a *Access) runFrom(lane int) uint64 {
	return 1 + uint64(bits.TrailingZeros64(^(a.Lanes &^ a.Starts >> 1 >> (lane & 63))))
}

// AddShared records that some lanes went to LDS. A second call is taken to be
// the second half of a two-address instruction.
func (a *Access) AddShared(kind Kind, size int, lanes uint64, offsets *[64]uint32) {
	s := &a.Shared
	if a.Spaces&LDS != 0 {
		first := bits.TrailingZeros64(lanes) & 63
		s.Count, s.shift = 2, offsets[first]-s.origin-s.Offset[first]
		return
	}
	a.Spaces |= LDS
	s.Kind, s.Size, s.Lanes, s.Count = kind, size, lanes, 1
	if lanes != ^uint64(0) {
		s.Offset = [64]uint32{}
	}
	s.origin = offsets[bits.TrailingZeros64(lanes)&63] &^ (s.unitBytes() - 1)
	loadstore.Bound(&s.Offset, offsets, -s.origin, 0, lanes)
}

// A Line is a cache line that an access touched: its address, and in the top
// byte a bit for each SectorBytes of it that were touched.
type Line uint64

const sectorShift = 56

func lineOf(addr uint64, sectors uint8) Line { return Line(addr | uint64(sectors)<<sectorShift) }

// Addr returns where the line starts.
func (l Line) Addr() uint64 { return uint64(l) & (1<<sectorShift - 1) }

// Bytes returns the size of the touched sectors, in a cache whose own are a power of two times SectorBytes.
func (l Line) Bytes(sectorBytes int) int {
	touched, firsts := uint8(l>>sectorShift), uint8(0xff)
	for step := 1; step*SectorBytes < sectorBytes; step *= 2 {
		touched, firsts = touched|touched>>step, 0xff/(1<<(2*step)-1)
	}
	return bits.OnesCount8(touched&firsts) * sectorBytes
}

// pieces returns how many separate runs of bytes a lane touches, and their size.
func (a *Access) pieces(interleaved bool) (count, size uint64) {
	if interleaved && a.Size > 4 {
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
	if a.Starts == 1 && a.Interleaved == 0 {
		return appendRun(lines, a.Addr[0], uint64(a.Size)*a.runFrom(0), uint64(lineBytes))
	}
	set := lineSet{lines: lines, first: len(lines), lineBytes: uint64(lineBytes)}
	var start, end uint64 // of runs that adjoin or overlap
	for plain := a.Starts &^ a.Interleaved; plain != 0; plain &= plain - 1 {
		lane := bits.TrailingZeros64(plain) & 63
		addr := a.Addr[lane]
		if addr < start || addr > end {
			set.add(start, end)
			start, end = addr, addr
		}
		end = max(end, addr+uint64(a.Size)*a.runFrom(lane))
	}
	set.add(start, end)
	count, size := a.pieces(true)
	for rest := a.Starts & a.Interleaved; rest != 0; rest &= rest - 1 {
		lane := bits.TrailingZeros64(rest) & 63
		for i := range count {
			addr := a.Addr[lane] + i*a.RowBytes
			set.add(addr, addr+size*a.runFrom(lane))
		}
	}
	return set.lines
}

// SameAddress returns the most lanes that named one global address, which is
// how many times an atomic must go round.
func (a *Access) SameAddress() int {
	if a.Spaces&^LDS == 0 {
		return 0
	}
	if a.Starts&(a.Starts-1) == 0 {
		return 1
	}
	var room [64]uint64
	sorted := room[:0]
	for starts := a.Starts; starts != 0; starts &= starts - 1 {
		lane := bits.TrailingZeros64(starts)
		_, size := a.pieces(a.Interleaved>>lane&1 != 0)
		for i := range a.runFrom(lane) {
			sorted = append(sorted, a.Addr[lane]+i*size)
		}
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
	// places holds, by hash, the place plus one of the line last met. Zero spares a new line the search.
	places [256]uint16
}

func (s *lineSet) add(addr, end uint64) {
	for addr < end {
		var line Line
		line, addr = firstLine(addr, end, s.lineBytes)
		place, own := &s.places[line.Addr()*0x9e3779b97f4a7c15>>56], s.lines[s.first:]
		if *place != 0 && own[*place-1].Addr() != line.Addr() {
			*place = uint16(1 + slices.IndexFunc(own, func(l Line) bool { return l.Addr() == line.Addr() }))
		}
		if *place != 0 {
			own[*place-1] |= line
		} else {
			s.lines, *place = append(s.lines, line), uint16(len(own)+1)
		}
	}
}
