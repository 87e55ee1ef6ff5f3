package memory

import (
	"iter"
	"math/bits"
)

// A SharedAccess is the part of an Access that went to LDS.
type SharedAccess struct {
	Kind Kind
	// Size is the bytes per lane and address.
	Size  int
	Lanes uint64
	// Offset holds the lanes' LDS offsets, counted from the first lane's.
	Offset [64]uint32
	// Count is 2 for read2 and write2, whose second access is the first one
	// shifted, and otherwise 1.
	Count int
	// origin is what Offset counts from, and shift is from the first access to the second.
	origin, shift uint32

	memo [64]bankMemo
	// served holds, for each dword of the largest LDS, the last visit of rounds that met it.
	visit  uint8
	served [1 << 17]uint8
}

// Dwords yields each lane with each dword of LDS that it touched.
func (s *SharedAccess) Dwords() iter.Seq2[int, int] {
	return func(yield func(lane, dword int) bool) {
		for part := range uint32(s.Count) {
			for rest := s.Lanes; rest != 0; rest &= rest - 1 {
				lane := bits.TrailingZeros64(rest)
				start := int(s.origin + part*s.shift + s.Offset[lane])
				for dword := start / 4; 4*dword < start+s.Size; dword++ {
					if !yield(lane, dword) {
						return
					}
				}
			}
		}
	}
}

// A bankMemo remembers the cost of one pattern of offsets. Moving all lanes by
// the same amount only renames the banks, so a loop meets few patterns.
type bankMemo struct {
	shape    bankShape
	relative [64]uint32
	cost     BankCost
}

// A BankCost counts the passes that an access takes through LDS.
type BankCost struct {
	// Conflicts are the Passes beyond the least, and SameAddress those of them in which an atomic's lanes met at one address.
	Passes, Conflicts, SameAddress uint8
	// Unaligned are the Passes of an access in which some lane's bytes cross a dword that they need not.
	Unaligned uint8
}

type bankShape struct {
	lanes       uint64
	size, banks int16
	kind        Kind
}

// A 128-bit read serves these lanes together in the first half of a wave, and
// the same ones in the second half.
var (
	wideReadPhases32 = []uint32{0x00f0_000f, 0x000f_00f0, 0xf000_0f00, 0x0f00_f000}
	wideReadPhases64 = []uint32{0x0ff0_f00f, 0xf00f_0ff0}
)

// BankCost returns what the access asks of an LDS of 32 or 64 dword-wide banks.
func (a *Access) BankCost(banks int) BankCost {
	s := &a.Shared
	if a.Spaces&LDS == 0 || s.Lanes == 0 {
		return BankCost{}
	}
	relative := &s.Offset
	shape := bankShape{s.Lanes, int16(s.Size), int16(banks), s.Kind}
	hash := (relative[1] + 3*relative[5] + 5*relative[18] + 7*relative[31] + 11*relative[63] + uint32(s.Size) + uint32(s.Kind)) * 0x9e3779b1
	memo := &s.memo[hash>>26]
	if memo.shape != shape || memo.relative != *relative {
		memo.shape, memo.relative = shape, *relative
		memo.cost = s.count(banks)
	}
	c, times := memo.cost, uint8(s.Count)
	return BankCost{c.Passes * times, c.Conflicts * times, c.SameAddress * times, c.Unaligned * times}
}

// unitBytes returns the width of the run of banks that one lane takes.
func (s *SharedAccess) unitBytes() uint32 { return max(4, uint32(1)<<bits.Len(uint(s.Size-1))) }

func (s *SharedAccess) count(banks int) (cost BankCost) {
	perPhase := banks * 4 / int(s.unitBytes())
	var room [8]uint64
	for _, phase := range s.appendPhases(room[:0], banks, perPhase) {
		if lanes := s.Lanes & phase; lanes != 0 {
			rounds, apart := s.rounds(lanes, uint32(perPhase))
			if s.Kind == Atomic {
				cost.SameAddress += apart - rounds
				rounds = apart
			}
			cost.Passes += rounds
			cost.Conflicts += rounds - 1
		}
	}
	var anyOffset uint32
	for rest := s.Lanes; rest != 0; rest &= rest - 1 {
		anyOffset |= s.Offset[bits.TrailingZeros64(rest)&63]
	}
	if anyOffset&uint32(min(s.Size, 4)-1) != 0 {
		cost.Unaligned = cost.Passes
	}
	return cost
}

// appendPhases appends the groups of lanes that LDS serves in one cycle each.
func (s *SharedAccess) appendPhases(phases []uint64, banks, perPhase int) []uint64 {
	if s.Kind == Load && s.Size == 16 {
		half := wideReadPhases32
		if banks == 64 {
			half = wideReadPhases64
		}
		for _, lanes := range half {
			phases = append(phases, uint64(lanes), uint64(lanes)<<32)
		}
		return phases
	}
	for first := 0; first < 64; first += perPhase {
		phases = append(phases, lowBits(perPhase)<<first)
	}
	return phases
}

// rounds returns the most turns that one bank needs to serve the lanes: if those
// with the same address share a turn, and if they do not.
func (s *SharedAccess) rounds(lanes uint64, bankRuns uint32) (sharing, apart uint8) {
	var turns [64]struct{ sharing, apart uint8 }
	shift := bits.TrailingZeros32(s.unitBytes()) & 31
	if s.visit++; s.visit == 0 {
		s.visit, s.served = 1, [len(s.served)]uint8{}
	}
	for visit := s.visit; lanes != 0; lanes &= lanes - 1 {
		unit := s.Offset[bits.TrailingZeros64(lanes)&63] >> shift
		bank, served := &turns[unit&(bankRuns-1)&63], &s.served[unit%uint32(len(s.served))]
		bank.sharing += uint8((uint32(*served^visit) + 0xff) >> 8) // 1 if they differ
		bank.apart++
		*served, sharing, apart = visit, max(sharing, bank.sharing), max(apart, bank.apart)
	}
	return sharing, apart
}
