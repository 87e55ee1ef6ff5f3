package memory

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

const allLanes = 1<<64 - 1

func offsetsOf(offset func(lane uint32) uint32) *[64]uint32 {
	var offsets [64]uint32
	for lane := range offsets {
		offsets[lane] = offset(uint32(lane))
	}
	return &offsets
}

func stride(bytes uint32) *[64]uint32 {
	return offsetsOf(func(lane uint32) uint32 { return lane * bytes })
}

// linesByByte finds the lines of some lanes by visiting each of their bytes.
func linesByByte(lanes, base uint64, offsets *[64]uint32, size, rowBytes, lineBytes uint64) []Line {
	sectors := map[uint64]uint8{}
	for lane, offset := range offsets {
		for i := range size * (lanes >> lane & 1) {
			addr := base + uint64(offset) + i
			if rowBytes != 0 {
				addr += i / 4 * (rowBytes - 4)
			}
			sectors[addr-addr%lineBytes] |= 1 << (addr % lineBytes / 32)
		}
	}
	var lines []Line
	for addr, touched := range sectors {
		lines = append(lines, lineOf(addr, touched))
	}
	return sorted(lines)
}

func sorted(lines []Line) []Line {
	slices.SortFunc(lines, func(a, b Line) int { return int(a.Addr() - b.Addr()) })
	return lines
}

func TestLinesMatchAByteByByteCount(t *testing.T) {
	var a Access
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.SampledFrom([]uint64{1, 2, 4, 8, 12, 16}).Draw(t, "size")
		lineBytes := rapid.SampledFrom([]uint64{32, 64, 128, 256}).Draw(t, "line")
		base, step, rowBytes := 1<<20+rapid.Uint64Range(0, 300).Draw(t, "base"), size, uint64(0)
		if size >= 4 && rapid.Bool().Draw(t, "interleaved") {
			base, step, rowBytes = base&^255, 4, 256
		}
		a.Begin(Load, int(size), false)
		lanes, offsets := lowBits(rapid.IntRange(1, 64).Draw(t, "count")), stride(uint32(step))
		if rapid.Bool().Draw(t, "dense") {
			a.AddDense(Global, lanes, base, rowBytes)
		} else {
			lanes = rapid.Uint64().Draw(t, "lanes") | 1
			spread := rapid.SampledFrom([]uint32{40, 2000, 1 << 20}).Draw(t, "spread")
			jumps, half, offset := rapid.Uint64().Draw(t, "jumps"), rapid.Uint64().Draw(t, "half"), uint32(0)
			offsets = offsetsOf(func(lane uint32) uint32 {
				if offset += uint32(step); jumps>>lane&1 != 0 {
					offset = rapid.Uint32Range(0, spread).Draw(t, "offset")
				}
				return offset
			})
			a.Add(Global, lanes&half, base, offsets, rowBytes)
			a.Add(Global, lanes&^half, base, offsets, rowBytes)
		}

		earlier := lineOf(1<<20, 0)
		got := a.AppendLines([]Line{earlier}, int(lineBytes))
		if want := linesByByte(lanes, base, offsets, size, rowBytes, lineBytes); got[0] != earlier || !slices.Equal(sorted(got[1:]), want) {
			t.Fatalf("lines %x, want %x", got, want)
		}
	})
}

func TestOnlyNeighbouringLanesShareAWrite(t *testing.T) {
	var a Access
	for name, c := range map[string]struct {
		kind   Kind
		offset func(lane uint32) uint32
		lines  int
	}{
		"dense":                   {Store, func(lane uint32) uint32 { return 4 * lane }, 2},
		"one address":             {Store, func(uint32) uint32 { return 0 }, 1},
		"two lines in turn":       {Store, func(lane uint32) uint32 { return lane%2*128 + lane/2*4 }, 64},
		"dense atomics":           {Atomic, func(lane uint32) uint32 { return 4 * lane }, 2},
		"atomics on one address":  {Atomic, func(uint32) uint32 { return 0 }, 64},
		"atomics on four in turn": {Atomic, func(lane uint32) uint32 { return lane % 4 * 4 }, 16},
	} {
		a.Begin(c.kind, 4, false)
		a.Add(Global, allLanes, 0, offsetsOf(c.offset), 0)
		if got := len(a.AppendWrites(nil, 128)); got != c.lines {
			t.Errorf("%s: %d lines, want %d", name, got, c.lines)
		}
	}
}

func TestLDSCycles(t *testing.T) {
	// Lanes 0 and 20 are served together by a 128-bit read, but not by a write.
	const pair = 1<<0 | 1<<20
	var a Access
	for _, c := range []struct {
		name              string
		kind              Kind
		size, banks       int
		lanes             uint64
		offsets           *[64]uint32
		cycles, conflicts int
	}{
		{"dwords in a row", Load, 4, 32, allLanes, stride(4), 2, 0},
		{"dwords in a row, 64 banks", Load, 4, 64, allLanes, stride(4), 1, 0},
		{"wave32", Load, 4, 32, 1<<32 - 1, stride(4), 1, 0},
		{"broadcast", Load, 4, 32, allLanes, stride(0), 2, 0},
		{"bytes of one dword", Load, 1, 32, allLanes, stride(1), 2, 0},
		{"atomics on one dword", Atomic, 4, 32, allLanes, stride(0), 64, 62},
		{"every other dword", Load, 4, 32, allLanes, stride(8), 4, 2},
		{"a column", Store, 4, 32, allLanes, stride(128), 64, 62},
		{"a padded column", Store, 4, 32, allLanes, stride(132), 2, 0},
		{"64 bits in a row", Load, 8, 32, allLanes, stride(8), 4, 0},
		{"128 bits in a row", Load, 16, 32, allLanes, stride(16), 8, 0},
		{"128 bits in a row, 64 banks", Load, 16, 64, allLanes, stride(16), 4, 0},
		{"a 128-bit column", Load, 16, 32, allLanes, stride(128), 64, 56},
		{"128-bit read phases", Load, 16, 32, pair, stride(128), 2, 1},
		{"128-bit write phases", Store, 16, 32, pair, stride(128), 2, 0},
	} {
		a.Begin(c.kind, c.size, false)
		for count := 1; count <= 2; count++ {
			a.AddShared(c.kind, c.size, c.lanes, c.offsets)
			if cost := a.BankCost(c.banks); int(cost.Passes) != count*c.cycles || int(cost.Conflicts) != count*c.conflicts {
				t.Errorf("%s, %d times: %d cycles with %d conflicts, want %d with %d each", c.name, count, cost.Passes, cost.Conflicts, c.cycles, c.conflicts)
			}
		}
	}
}
