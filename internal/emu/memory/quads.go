package memory

import (
	"math/bits"
	"slices"
)

// CDNA's address unit takes four requests in a cycle. A request is one lane or,
// if lanes are a dword at most and each quad of a row of 16 reads neighbouring
// elements, a whole quad. Requests that need one bank of the tags or of the data
// for different addresses take turns.
const (
	quadLanes, rowLanes = 4, 16
	// The data banks are so many and so wide.
	dataBanks, dataBankShift = 8, 3
)

// An extent is the first and the last byte of a request.
type extent struct{ first, last uint64 }

// A QuadCost is what an access asks of such an address unit.
type QuadCost struct {
	// LookUps counts the lines of each cycle's requests.
	Cycles, Requests, LookUps int
}

// QuadCost works that out for tags with a power of two of banks.
func (a *Access) QuadCost(lineBytes, tagBanks int) (cost QuadCost) {
	if a.Interleaved != 0 {
		// Its bytes take longer than any cycles here. Each dword of it is a coalesced row.
		quads := (bits.OnesCount64(a.Lanes) + quadLanes - 1) / quadLanes * max(a.Size/4, 1)
		return QuadCost{Requests: quads, LookUps: (quads + quadLanes - 1) / quadLanes}
	}
	a.sort()
	size, narrow := uint64(a.Size), a.Size <= 4
	banks := banking{uint(bits.TrailingZeros(uint(lineBytes))), uint64(tagBanks - 1)}
	const wave, rows = 1<<64 - 1, 64 / rowLanes
	if a.Lanes == wave && a.starts == 1 { // the usual access: one run of all lanes
		turns := rows * rowLanes / quadLanes
		if narrow {
			turns = rows
		}
		return QuadCost{turns, turns * quadLanes, turns + banks.straddled(a.addr[0], 64*size, uint64(turns))}
	}
	var row [rowLanes]uint64
	var next uint64
	for first := 0; a.Lanes>>first != 0; first += rowLanes {
		lanes, starts := uint16(a.Lanes>>first), uint16(a.starts>>first)
		if lanes == 1<<rowLanes-1 && starts <= 1 {
			if starts == 1 {
				next = a.addr[first]
			}
			turns := rowLanes / quadLanes
			if narrow {
				turns = 1
			}
			cost.Cycles, cost.Requests = cost.Cycles+turns, cost.Requests+turns*quadLanes
			cost.LookUps += turns + banks.straddled(next, rowLanes*size, uint64(turns))
			next += rowLanes * size
			continue
		}
		for lane := range row {
			if starts>>lane&1 != 0 {
				next = a.addr[first+lane]
			}
			row[lane], next = next, next+size
		}
		var requests [quadLanes]extent
		// Wide lanes go quad by quad, and narrow ones one from each quad.
		step, apart := quadLanes, 1
		if narrow {
			if n := coalesce(&requests, &row, lanes, size); n >= 0 {
				banks.serve(&cost, requests[:n])
				continue
			}
			step, apart = 1, quadLanes
		}
		for turn := range quadLanes {
			n := 0
			for i := range quadLanes {
				if lane := (turn*step + i*apart) % rowLanes; lanes>>lane&1 != 0 {
					requests[n], n = extent{row[lane], row[lane] + size - 1}, n+1
				}
			}
			banks.serve(&cost, requests[:n])
		}
	}
	return cost
}

// coalesce makes a request of each quad that has lanes, and returns their number, or -1 if a quad is too spread.
func coalesce(requests *[quadLanes]extent, row *[rowLanes]uint64, lanes uint16, size uint64) (n int) {
	for quad := 0; quad < rowLanes; quad += quadLanes {
		low, high := ^uint64(0), uint64(0)
		for lane := quad; lane < quad+quadLanes; lane++ {
			if lanes>>lane&1 != 0 {
				low, high = min(low, row[lane]), max(high, row[lane])
			}
		}
		if low > high {
			continue
		} else if high-low >= quadLanes*size {
			return -1
		}
		requests[n], n = extent{low, high + size - 1}, n+1
	}
	return n
}

type banking struct {
	lineShift uint
	tagMask   uint64
}

// straddled returns how many of the equal parts of a run of bytes, a power of two of them, lie in two lines.
func (b banking) straddled(start, bytes, parts uint64) (n int) {
	each := bytes >> (bits.TrailingZeros64(parts) & 63)
	if each&(each-1) == 0 && start&(each-1) == 0 {
		return 0
	}
	for end := start + bytes; start < end; start += each {
		n += int((start+each-1)>>(b.lineShift&63) - start>>(b.lineShift&63))
	}
	return n
}

// serve adds the cost of requests that come in one cycle.
func (b banking) serve(cost *QuadCost, requests []extent) {
	if len(requests) == 0 {
		return
	}
	low, high, shift := requests[0].first, requests[0].last, b.lineShift&63
	for _, r := range requests[1:] {
		low, high = min(low, r.first), max(high, r.last)
	}
	cost.Requests += len(requests)
	cost.Cycles += b.cycles(requests, low, high)
	if apart := high>>shift - low>>shift; apart <= 1 {
		cost.LookUps += 1 + int(apart)
		return
	}
	for i, r := range requests {
		if !slices.ContainsFunc(requests[:i], func(earlier extent) bool { return earlier.first>>shift == r.first>>shift }) {
			cost.LookUps++
		}
	}
}

func (b banking) cycles(requests []extent, low, high uint64) int {
	if len(requests) == 1 || high>>dataBankShift-low>>dataBankShift < dataBanks {
		return 1
	}
	turns := busiestBank(requests, dataBankShift, dataBanks-1)
	if turns >= len(requests) {
		return turns
	}
	return max(turns, busiestBank(requests, b.lineShift, b.tagMask))
}

// busiestBank returns the most distinct units that the requests need of one bank.
func busiestBank(requests []extent, unitShift uint, mask uint64) int {
	if len(requests) == quadLanes {
		r, shift := (*[quadLanes]extent)(requests), unitShift&63
		if ((r[0].first^r[0].last)|(r[1].first^r[1].last)|(r[2].first^r[2].last)|(r[3].first^r[3].last))>>shift == 0 {
			return busiestOfFour(r[0].first>>shift, r[1].first>>shift, r[2].first>>shift, r[3].first>>shift, mask)
		}
	}
	var counts [64]uint8
	var most uint8
	for i, r := range requests {
	units:
		for unit := r.first >> (unitShift & 63); unit <= r.last>>(unitShift&63); unit++ {
			count := &counts[unit&mask&63]
			if *count > 0 {
				for _, earlier := range requests[:i] {
					if earlier.first>>(unitShift&63) <= unit && unit <= earlier.last>>(unitShift&63) {
						continue units
					}
				}
			}
			*count++
			most = max(most, *count)
		}
	}
	return int(most)
}

// busiestOfFour is busiestBank for four units. A gather's are random, and so it has no branch.
func busiestOfFour(a, b, c, d, mask uint64) int {
	zero := func(n uint64) uint64 { return (n - 1) >> 63 } // no unit has its top bit set
	same := func(x, y uint64) uint64 { return zero((x ^ y) & mask) }
	newB, newC, newD := 1^zero(a^b), 1^(zero(a^c)|zero(b^c)), 1^(zero(a^d)|zero(b^d)|zero(c^d))
	return int(max(1+newB&same(a, b)+newC&same(a, c)+newD&same(a, d), newB+newC&same(b, c)+newD&same(b, d), newC+newD&same(c, d)))
}
