package dispatch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

// waitCheck finds a register that is used before a wait covers its load. The
// emulator loads at once, so such a kernel would otherwise be right and fast.
// The check counts instructions, so its verdict does not depend on timing.
type waitCheck struct {
	// strict also reports what relies on an order or a speed that is usual but not promised.
	strict bool
	loads  []uncoveredLoad
	// now is a rough clock, in issue slots of four cycles.
	now int
	// issued counts, for each counter, the instructions that finish in order,
	// and covered those of them that must be done.
	issued, covered [traits.NumCounters]int
	// lastVMWait is when the wave last waited on vmcnt.
	lastVMWait int
}

type uncoveredLoad struct {
	op      *emu.Op
	counter traits.Counter
	// position is the load's place in waitCheck.issued, or unordered.
	position int
	issuedAt int
}

const unordered = -1

// The usual times, in issue slots.
const matrixSlots, ldsSlots, memorySlots = 4, 32, 200

func (c *waitCheck) reset(strict bool) { *c = waitCheck{strict: strict, loads: c.loads[:0]} }

func (c *waitCheck) before(code *Code, op *emu.Op) error {
	t := &code.Traits[op.Index]
	for _, load := range c.loads {
		if !c.strict && c.isUsuallyDone(code, load) {
			continue
		}
		loaded := code.Traits[load.op.Index].Writes
		if register, clash := traits.Common(loaded, t.Reads); clash {
			return c.missing(code, load, register, "read")
		}
		if register, clash := traits.Common(loaded, t.Writes); clash && !c.landsAfter(code, t, load) {
			return c.missing(code, load, register, "overwritten")
		}
	}
	return nil
}

// isUsuallyDone picks a load so old that tuned kernels use it uncovered, and work.
// Memory's time varies widely, so there it excuses only a wait with too high a count.
func (c *waitCheck) isUsuallyDone(code *Code, load uncoveredLoad) bool {
	age := c.now - load.issuedAt
	if load.counter == code.localCounter {
		return load.position != unordered && age >= ldsSlots
	}
	return age >= memorySlots && c.lastVMWait > load.issuedAt
}

// landsAfter reports whether an instruction's result is sure to arrive after a load's.
func (c *waitCheck) landsAfter(code *Code, t *traits.Traits, load uncoveredLoad) bool {
	if !c.strict {
		return t.UsesMemory()
	}
	return load.position != unordered && t.Raises[load.counter] && c.inOrder(code, t)
}

// inOrder reports whether an instruction lowers its counters in its turn.
func (c *waitCheck) inOrder(code *Code, t *traits.Traits) bool {
	if t.Class == arbiter.Flat && c.strict {
		return code.Arch.Target.Has(isa.InOrderFlat)
	}
	return t.Class != arbiter.Scalar && t.Class != arbiter.Message
}

func (c *waitCheck) missing(code *Code, load uncoveredLoad, register traits.Register, verb string) error {
	wait := func(count int) string {
		target := code.Arch.Target
		return strings.TrimPrefix(target.WaitFor(&traits.Counters(target)[load.counter], count), "s_waitcnt ")
	}
	advice := "it can return out of order, so wait for " + wait(0)
	if load.position != unordered {
		advice = "wait for " + wait(c.issued[load.counter]-load.position)
	}
	return fmt.Errorf("missing wait: %v is %s before %s covers its load; %s\n  by %s",
		register, verb, code.waitOn(load.counter), advice, code.Describe(load.op))
}

// waitOn names the instruction that waits on a counter.
func (code *Code) waitOn(counter traits.Counter) string {
	name := traits.Counters(code.Arch.Target)[counter].Name
	if code.Arch.Target.Has(isa.SplitCounters) {
		return "an s_wait_" + name
	}
	return "an s_waitcnt on " + name
}

func (c *waitCheck) after(code *Code, op *emu.Op, touched memory.Spaces, skipped bool) {
	t := &code.Traits[op.Index]
	c.now++
	if t.Class == arbiter.Matrix {
		c.now += matrixSlots - 1
	}
	if t.Wait[code.loadCounter] != traits.NoWait {
		c.lastVMWait = c.now
	}
	// LLVM 22 counts a global load to LDS in lgkmcnt as well, and its waits rely on that.
	if t.Class == arbiter.Global && op.Inst.LDS && t.Raises[code.loadCounter] {
		c.issued[code.localCounter]++
	}
	for counter := range traits.Counter(traits.NumCounters) {
		if count := t.Wait[counter]; count != traits.NoWait {
			c.cover(counter, int(count))
		}
		// What VSKIP passes over raises no counter.
		if !t.Raises[counter] || skipped && c.strict {
			continue
		}
		position := unordered
		if c.inOrder(code, t) {
			c.issued[counter]++
			position = c.issued[counter]
			// A full counter holds the next instruction back, which is a wait too.
			c.cover(counter, traits.Counters(code.Arch.Target)[counter].Max)
		}
		if len(t.Writes) == 0 || skipped || t.Class == arbiter.Flat && !code.answersOn(counter, touched) {
			continue
		}
		c.loads = slices.DeleteFunc(c.loads, func(l uncoveredLoad) bool { return l.op == op && l.counter == counter })
		c.loads = append(c.loads, uncoveredLoad{op, counter, position, c.now})
	}
}

// answersOn reports whether a flat load's data comes back under the counter.
func (code *Code) answersOn(counter traits.Counter, touched memory.Spaces) bool {
	if counter == code.localCounter {
		return touched&memory.LDS != 0
	}
	return touched&^memory.LDS != 0
}

// cover drops the loads that must be done once a counter has fallen to count.
func (c *waitCheck) cover(counter traits.Counter, count int) {
	c.covered[counter] = max(c.covered[counter], c.issued[counter]-count)
	c.loads = slices.DeleteFunc(c.loads, func(l uncoveredLoad) bool {
		return l.counter == counter && (count == 0 || l.position != unordered && l.position <= c.covered[counter])
	})
}
