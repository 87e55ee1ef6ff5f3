package timed

import (
	"cmp"
	"slices"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
)

// paths follows the code backwards along every way that a wave can take, but
// for jumps to an address in registers.
type paths struct {
	*model
	// branchesTo lists the branches that lead to an op.
	branchesTo map[int32][]int32
	spare      []path
}

// A path leads from an op to a later one.
type path struct {
	from int32
	// cycles is the least time between their issues.
	cycles int32
	// stall is the longest that the later op is already known to wait beyond that.
	stall int32
}

func newPaths(m *model, d *dispatch.Dispatch) *paths {
	p := &paths{model: m, branchesTo: map[int32][]int32{}}
	for i := range d.Ops {
		if target := d.Target(i); target >= 0 {
			p.branchesTo[int32(target)] = append(p.branchesTo[int32(target)], int32(i))
		}
	}
	return p
}

// lengthen returns the paths that have one more issued instruction at their start, and take less than a limit.
func (p *paths) lengthen(short []path, limit int32) []path {
	long := p.spare[:0]
	for _, s := range short {
		long = p.appendLonger(long, s)
	}
	p.spare = short
	long = slices.DeleteFunc(long, func(l path) bool { return l.cycles >= limit })
	// Paths from one op become one, or each branch would double their number.
	slices.SortFunc(long, func(a, b path) int { return cmp.Compare(a.from, b.from) })
	merged := long[:0]
	for _, l := range long {
		if last := len(merged) - 1; last >= 0 && merged[last].from == l.from {
			merged[last].cycles, merged[last].stall = min(merged[last].cycles, l.cycles), 0
		} else {
			merged = append(merged, l)
		}
	}
	return merged
}

func (p *paths) appendLonger(long []path, s path) []path {
	for {
		for _, i := range p.branchesTo[s.from] {
			long = append(long, path{i, s.cycles + p.ops[i].cycles, s.stall})
		}
		if s.from == 0 || !p.ops[s.from-1].fallsThrough() {
			return long
		}
		s.from--
		o := &p.ops[s.from]
		s.cycles += p.leastCycles(o)
		if o.Issues {
			return append(long, s)
		}
	}
}

// leastCycles returns the least time that an op takes a wave which goes on to the next.
func (m *model) leastCycles(o *op) int32 {
	switch {
	case o.action == branch:
		return int32(m.Issue.BranchNotTaken)
	case o.Issues:
		return int32(m.slot)
	}
	return o.cycles
}

func (o *op) fallsThrough() bool { return o.action != end && (o.action != branch || o.isConditional()) }

func (o *op) isConditional() bool {
	return o.Class == arbiter.Branch && o.source.Inst.Op.Name != "s_branch"
}
