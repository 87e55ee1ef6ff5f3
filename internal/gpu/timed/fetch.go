package timed

// A wave's buffer holds a few aligned blocks of code, and the wave fetches one
// block at a time, whenever it has room. In straight code that keeps ahead of it.
// It falls behind after a jump, which empties the buffer, and where long
// instructions straddle blocks and so hold two at once.

// findFetches lists what delays the arrival of each op that is the first to need a block.
func (p *paths) findFetches() {
	for i := range p.ops[:len(p.ops)-1] {
		o := &p.ops[i]
		if p.startsBlock(o) {
			_, last := p.blocksOf(o)
			o.fetches = p.fetchesOf(i, last)
		}
	}
}

// startsBlock reports whether an op is the first in straight code to need a block.
func (m *model) startsBlock(o *op) bool {
	first, last := m.blocksOf(o)
	return first < last || o.source.Addr%uint64(m.Fetch.Bytes) == 0
}

func (m *model) blocksOf(o *op) (first, last int64) {
	start, size := int64(o.source.Addr), int64(1)
	if in := o.source.Inst; in != nil {
		size = int64(in.Size)
	}
	return start / int64(m.Fetch.Bytes), (start + size - 1) / int64(m.Fetch.Bytes)
}

func (p *paths) fetchesOf(index int, block int64) (found []dependency) {
	latency := int32(p.Fetch.Latency)
	var back uint8
	var elapsed int32
	for i := index; back < lookBack; i-- {
		o := &p.ops[i]
		first, _ := p.blocksOf(o)
		ahead := int32(block - first)
		if ahead >= int32(p.Fetch.Blocks) {
			// This op is the last to hold the room that the block needs.
			if cycles := int32(p.slot) + latency; o.Issues && back > 0 && cycles > elapsed {
				found = append(found, dependency{cycles, stepOf(o), back})
			}
			break
		}
		onlyByJump := i == 0 || !p.ops[i-1].fallsThrough()
		if ahead*latency > elapsed && (onlyByJump || p.branchesTo[o.Index] != nil) {
			found = append(found, dependency{int32(p.Issue.BranchTaken) + ahead*latency, jumpTo(o), back + 1})
		}
		if onlyByJump {
			break
		}
		before := &p.ops[i-1]
		elapsed += p.leastCycles(before)
		if before.Issues {
			back++
		}
	}
	return found
}
