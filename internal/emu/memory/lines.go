package memory

import (
	"math/bits"
	"slices"
)

// SectorBytes is the size of the parts of a cache line that Line tells apart.
const SectorBytes = 32

// A Line is a cache line that an access touched: its address, a write's Seams,
// and in the top byte a bit for each SectorBytes of it that were touched.
type Line uint64

const seamShift, sectorShift = 52, 56

func lineOf(addr uint64, sectors uint8) Line { return Line(addr | uint64(sectors)<<sectorShift) }

// Addr returns where the line starts.
func (l Line) Addr() uint64 { return uint64(l) & (1<<seamShift - 1) }

// Sectors has a bit for each SectorBytes that were touched.
func (l Line) Sectors() uint8 { return uint8(l >> sectorShift) }

// Seams is a 4-bit checksum of the places inside sectors at which written bytes
// begin or end. Writes that together fill their sectors cancel under XOR, so it
// stands for a mask of bytes in far fewer bits.
func (l Line) Seams() uint8 { return uint8(l>>seamShift) & 0xf }

func seam(addr uint64) Line {
	if addr%SectorBytes == 0 {
		return 0
	}
	return Line(1+addr%256%15) << seamShift
}

// Bytes returns the size of the touched sectors, in a cache whose own are a power of two times SectorBytes.
func (l Line) Bytes(sectorBytes int) int {
	return int(sectorCounts[bits.TrailingZeros(uint(sectorBytes/SectorBytes))&3][l.Sectors()]) * sectorBytes
}

// sectorCounts holds how many sectors of 2ⁱ times SectorBytes each value of Sectors touches.
var sectorCounts = func() (counts [4][256]uint8) {
	for i := range counts {
		for touched := range counts[i] {
			for rest := touched; rest != 0; rest >>= 1 << i {
				counts[i][touched] += uint8(min(rest&(1<<(1<<i)-1), 1))
			}
		}
	}
	return counts
}()

// AppendLines appends the distinct lines touched in global memory and scratch,
// in the order of first touch. lineBytes is 32, 64, 128 or 256.
func (a *Access) AppendLines(lines []Line, lineBytes int) []Line {
	if a.Spaces&^LDS == 0 {
		return lines
	}
	a.sort()
	if a.starts == 1 && a.Interleaved == 0 {
		return appendRun(lines, a.addr[0], uint64(a.Size)*a.runFrom(0), uint64(lineBytes))
	}
	set := lineSet{lines: lines, first: len(lines), lineBytes: uint64(lineBytes)}
	var start, end uint64 // of runs that adjoin or overlap
	for plain := a.starts &^ a.Interleaved; plain != 0; plain &= plain - 1 {
		lane := bits.TrailingZeros64(plain) & 63
		addr := a.addr[lane]
		if addr < start || addr > end {
			set.add(start, end)
			start, end = addr, addr
		}
		end = max(end, addr+uint64(a.Size)*a.runFrom(lane))
	}
	set.add(start, end)
	count, size := a.pieces(true)
	for rest := a.starts & a.Interleaved; rest != 0; rest &= rest - 1 {
		lane := bits.TrailingZeros64(rest) & 63
		for i := range count {
			addr := a.addr[lane] + i*a.RowBytes
			set.add(addr, addr+size*a.runFrom(lane))
		}
	}
	return set.lines
}

// AppendWrites appends the lines that a store or an atomic sends on. Only
// neighbouring lanes share one, and an atomic's line names no address twice.
func (a *Access) AppendWrites(lines []Line, lineBytes int) []Line {
	if a.Spaces&^LDS == 0 || a.Interleaved != 0 {
		return a.AppendLines(lines, lineBytes)
	}
	a.sort()
	first := len(lines)
	var dwords uint64 // of the last line
	for starts := a.starts; starts != 0; starts &= starts - 1 {
		lane := bits.TrailingZeros64(starts) & 63
		addr := a.addr[lane]
		for end := addr + uint64(a.Size)*a.runFrom(lane); addr < end; {
			line, next := firstLine(addr, end, uint64(lineBytes))
			named := (uint64(1)<<((next-addr+3)/4) - 1) << ((addr - line.Addr()) / 4)
			if len(lines) == first || lines[len(lines)-1].Addr() != line.Addr() || a.Kind == Atomic && dwords&named != 0 {
				lines, dwords = append(lines, line), 0
			}
			last := &lines[len(lines)-1]
			*last = (*last | line) ^ seam(addr) ^ seam(next)
			dwords, addr = dwords|named, next
		}
	}
	return lines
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
