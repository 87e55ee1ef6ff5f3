package dispatch

import (
	"fmt"
	"slices"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/gpu/traits"
	"github.com/wavesim/wavesim/internal/memory"
)

// waitCheck finds a register that is used before a wait covers its load. The
// emulator loads at once, so such a kernel would otherwise be right and fast.
// The check counts instructions, so its verdict does not depend on timing.
type waitCheck struct {
	loads []uncoveredLoad
	// issued counts, for each counter, the instructions that finish in order.
	issued [traits.NumCounters]int
}

type uncoveredLoad struct {
	op      *emu.Op
	counter traits.Counter
	// position is the load's place in waitCheck.issued, or unordered.
	position int
}

const unordered = -1

func (c *waitCheck) reset() { c.loads = c.loads[:0] }

func (c *waitCheck) before(code *Code, op *emu.Op) error {
	t := &code.Traits[op.Index]
	isLoad := t.Raises != [traits.NumCounters]bool{}
	for _, load := range c.loads {
		loaded := code.Traits[load.op.Index].Writes
		verb := "read"
		register, clash := traits.Common(loaded, t.Reads)
		if !clash && !isLoad {
			verb = "overwritten"
			register, clash = traits.Common(loaded, t.Writes)
		}
		if clash {
			return fmt.Errorf("missing wait: %v is %s before an s_waitcnt on %s covers its load\n  by %s",
				register, verb, [...]string{"vmcnt", "lgkmcnt", "vscnt"}[load.counter], code.Describe(load.op))
		}
	}
	return nil
}

func (c *waitCheck) after(code *Code, op *emu.Op, touched memory.Spaces) {
	t := &code.Traits[op.Index]
	for counter := range traits.Counter(traits.NumCounters) {
		if count := t.Wait[counter]; count != traits.NoWait {
			c.cover(counter, int(count))
		}
		if !t.Raises[counter] {
			continue
		}
		position := unordered
		if t.Class != arbiter.Scalar && t.Class != arbiter.Message {
			c.issued[counter]++
			position = c.issued[counter]
			// A full counter holds the next instruction back, which is a wait too.
			c.cover(counter, traits.MaxCounts(code.Arch.Target)[counter])
		}
		if len(t.Writes) == 0 || t.Class == arbiter.Flat && !answersOn(counter, touched) {
			continue
		}
		c.loads = slices.DeleteFunc(c.loads, func(l uncoveredLoad) bool { return l.op == op && l.counter == counter })
		c.loads = append(c.loads, uncoveredLoad{op, counter, position})
	}
}

// answersOn reports whether a flat load's data comes back under the counter.
func answersOn(counter traits.Counter, touched memory.Spaces) bool {
	if counter == traits.LGKM {
		return touched&memory.LDS != 0
	}
	return touched&^memory.LDS != 0
}

// cover drops the loads that must be done once a counter has fallen to count.
func (c *waitCheck) cover(counter traits.Counter, count int) {
	c.loads = slices.DeleteFunc(c.loads, func(l uncoveredLoad) bool {
		return l.counter == counter && (count == 0 || l.position != unordered && c.issued[counter]-l.position >= count)
	})
}
