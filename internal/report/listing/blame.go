package listing

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/report/profile"
)

// traffic is a set of kinds of memory operation.
type traffic uint8

const (
	vectorLoad traffic = 1 << iota
	vectorStore
	ldsAccess
	scalarLoad
	asyncTransfer
)

// counters says what each counter counts. On gfx9, vmcnt also counts stores.
var counters = map[string]traffic{
	"vmcnt": vectorLoad, "loadcnt": vectorLoad, "vscnt": vectorStore, "storecnt": vectorStore,
	"lgkmcnt": ldsAccess | scalarLoad, "dscnt": ldsAccess, "kmcnt": scalarLoad, "asynccnt": asyncTransfer,
}

const (
	maxOutstanding = 64
	// maxSteps bounds the search from one wait.
	maxSteps = 20_000
)

var (
	namedLimit  = regexp.MustCompile(`(\w+cnt)\((\d+)\)`)
	counterName = regexp.MustCompile(`_([a-z]+cnt)`)
)

// A limit lets a wave go on when a counter has at most so many operations outstanding.
type limit struct {
	counts traffic
	most   int
}

type node struct {
	inst         *profile.Instruction
	traffic      traffic
	limits       []limit
	predecessors []int
}

// blameWaits fills in WaitsFor of each wait that took time. The code is in program order.
// If storesAreLoads, they share a counter.
func blameWaits(code []*profile.Instruction, storesAreLoads bool) {
	nodes := flowGraph(code, storesAreLoads)
	for i, n := range nodes {
		if n.inst.Time.Total() == 0 {
			continue
		}
		var culprits []int
		for _, l := range n.limits {
			culprits = append(culprits, awaited(nodes, i, l)...)
		}
		// The slowest kind first; within it, the nearest, which is the last to finish.
		slices.SortStableFunc(culprits, func(a, b int) int {
			return cmp.Compare(nodes[a].traffic&-nodes[a].traffic, nodes[b].traffic&-nodes[b].traffic)
		})
		for _, c := range culprits {
			if blame := (profile.Blame{On: nodes[c].inst}); !slices.Contains(n.inst.WaitsFor, blame) {
				n.inst.WaitsFor = append(n.inst.WaitsFor, blame)
			}
		}
	}
}

func flowGraph(code []*profile.Instruction, storesAreLoads bool) []node {
	nodes := make([]node, len(code))
	for i, inst := range code {
		nodes[i].inst, nodes[i].traffic, nodes[i].limits = inst, trafficOf(inst), limitsOf(inst, storesAreLoads)
		name := inst.Mnemonic()
		if target, ok := inst.BranchTarget(); ok {
			at, found := slices.BinarySearchFunc(code, target, func(i *profile.Instruction, offset uint64) int { return cmp.Compare(i.Offset, offset) })
			if found {
				nodes[at].predecessors = append(nodes[at].predecessors, i)
			}
		}
		// Nothing is outstanding after a call: a function waits as it starts.
		stops := name == "s_branch" || inst.Class() == profile.End || strings.Contains(name, "pc_b64") && name != "s_getpc_b64"
		if !stops && i+1 < len(code) {
			nodes[i+1].predecessors = append(nodes[i+1].predecessors, i)
		}
	}
	return nodes
}

func lastNumber(text string) int64 {
	number, _ := strconv.ParseInt(text[strings.LastIndexByte(text, ' ')+1:], 0, 64)
	return number
}

func trafficOf(inst *profile.Instruction) (t traffic) {
	name := inst.Mnemonic()
	switch class := inst.Class(); {
	case class == profile.LDS:
		return ldsAccess
	case class == profile.ScalarMemory:
		return scalarLoad
	case class != profile.VectorMemory && class != profile.Scratch && class != profile.Atomic:
		return 0
	case strings.Contains(name, "_async_"):
		return asyncTransfer
	case strings.Contains(name, "_store"), class == profile.Atomic && !inst.Returns():
		t = vectorStore
	default:
		t = vectorLoad
	}
	if strings.HasPrefix(name, "flat_") {
		t |= ldsAccess
	}
	return t
}

func limitsOf(inst *profile.Instruction, storesAreLoads bool) (limits []limit) {
	if inst.Class() != profile.Wait {
		return nil
	}
	add := func(counter string, most int64) {
		counts := counters[counter]
		if storesAreLoads && counts == vectorLoad {
			counts |= vectorStore
		}
		limits = append(limits, limit{counts, int(most)})
	}
	for _, match := range namedLimit.FindAllStringSubmatch(inst.Text, -1) {
		add(match[1], lastNumber(match[2]))
	}
	// s_wait_loadcnt_dscnt has a byte for each counter, the last one lowest.
	packed := lastNumber(inst.Text)
	for _, match := range slices.Backward(counterName.FindAllStringSubmatch(inst.Mnemonic(), -1)) {
		add(match[1], packed%maxOutstanding)
		packed >>= 8
	}
	return slices.DeleteFunc(limits, func(l limit) bool { return l.counts == 0 })
}

// awaited walks back along every path from a wait. Operations finish in order,
// so the wait passes over the youngest few, and an earlier wait bounds how many
// older ones can still be outstanding.
func awaited(nodes []node, wait int, l limit) (culprits []int) {
	type step struct{ at, skip, outstanding int }
	queue, seen := []step{{wait, l.most, maxOutstanding}}, map[step]bool{}
	for ; len(queue) > 0 && len(seen) < maxSteps; queue = queue[1:] {
		for _, at := range nodes[queue[0].at].predecessors {
			s := queue[0]
			s.at = at
			for _, earlier := range nodes[at].limits {
				if earlier.counts == l.counts {
					s.outstanding = min(s.outstanding, earlier.most)
				}
			}
			if nodes[at].traffic&l.counts != 0 {
				if s.skip == 0 && !slices.Contains(culprits, at) {
					culprits = append(culprits, at)
				}
				s.skip, s.outstanding = max(s.skip-1, 0), s.outstanding-1
			}
			if s.outstanding > s.skip && !seen[s] {
				seen[s], queue = true, append(queue, s)
			}
		}
	}
	return culprits
}
