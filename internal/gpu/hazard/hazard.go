// Package hazard finds the dependencies that the hardware leaves to software: pairs of
// instructions that need wait states between them. On CDNA each instruction in between
// is one wait state, and s_nop N is N+1. overlap.go has gfx12's rules.
package hazard

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/gpu/traits"
)

// A Hazard is a pair of instructions that ran too close together.
type Hazard struct {
	// First and Second are places in the code.
	First, Second int
	// Have and Need count wait states.
	Have, Need int

	rule     int
	register traits.Register
}

// Missing returns how many wait states must be added.
func (h Hazard) Missing() int { return h.Need - h.Have }

// String says what is wrong, and what to add before the second instruction.
func (h Hazard) String() string {
	r := &rules[h.rule]
	what := fmt.Sprintf("from %s to %s", r.first.name, r.second.name)
	if h.register != noRegister {
		what = fmt.Sprintf("for %s, %s", nameOf(h.register), what)
	}
	if h.rule >= len(cdnaRules) {
		return fmt.Sprintf("%d of %d %s; add %d v_nop", h.Have, h.Need, what, h.Missing())
	}
	var nops []string
	for missing := h.Missing(); missing > 0; missing -= longestNop {
		nops = append(nops, fmt.Sprint("s_nop ", min(missing, longestNop)-1))
	}
	return fmt.Sprintf("%d of %d %s; add %s", h.Have, h.Need, what, strings.Join(nops, " and "))
}

// A Tracker follows the path of one wave. The zero value is at the start of one.
type Tracker struct {
	// open holds the instructions since the oldest that can still be a hazard's first.
	open []issued
	now  moment
	// previous is the kind of the last instruction, and pipe that of the last
	// matrix instruction, which keeps the next one out until pipeFree.
	previous, pipe kind
	pipeFree       int
}

// A moment counts wait states from the start of the wave.
type moment struct {
	// counted are those of the instructions, as the manuals count.
	counted int
	// elapsed adds the stalls at a busy matrix pipe, on which tuned kernels
	// rely, and the padding that the hazards found so far ask for.
	elapsed int
}

type issued struct {
	index int
	end   moment
}

// Reset readies t for another wave.
func (t *Tracker) Reset() { *t = Tracker{open: t.open[:0]} }

// Step takes the wave's next instruction, and returns the hazard that needs
// the most padding before it. It leaves out those that the padding for an
// earlier one would cure.
func (t *Tracker) Step(code []Inst, index int) (worst Hazard, found bool) {
	second := &code[index]
	start := t.now.elapsed
	if second.kind&t.pipe != 0 {
		start = max(start, t.pipeFree)
	}
	for i, earlier := range t.open {
		first, elapsed := &code[earlier.index], start-earlier.end.elapsed
		if elapsed >= first.reach {
			continue
		}
		have := t.now.counted - earlier.end.counted
		for candidates := first.opens & second.closes; candidates != 0; candidates &= candidates - 1 {
			number := bits.TrailingZeros64(candidates)
			need := rules[number].need(first)
			if elapsed >= need || need-have <= worst.Missing() {
				continue
			}
			register, depends := rules[number].joins(pair{first, second, t.previous})
			if depends && !superseded(code, first, t.open[i+1:], register) {
				worst = Hazard{First: earlier.index, Second: index, Have: have, Need: need, rule: number, register: register}
			}
		}
	}
	t.issue(code, index, max(start, t.now.elapsed+worst.Missing()))
	return worst, worst.Missing() > 0
}

// superseded reports whether a later write to the register is sure to land after
// the first's: the SALU waits for the VALU, and a pipe keeps its results in order.
func superseded(code []Inst, first *Inst, later []issued, register traits.Register) bool {
	return slices.ContainsFunc(later, func(l issued) bool {
		in := &code[l.index]
		samePipe := in.kind&mfma != 0 && first.kind&mfma != 0 || in.kind&first.kind&dot != 0
		return in.kind&salu != 0 && holds(in.operands[scalarResults], register) ||
			samePipe && holds(in.operands[results], register)
	})
}

func holds(ranges []traits.Range, register traits.Register) bool {
	return slices.ContainsFunc(ranges, func(r traits.Range) bool { return r.First <= register && register < r.End })
}

func (t *Tracker) issue(code []Inst, index, start int) {
	in := &code[index]
	t.now = moment{counted: t.now.counted + in.waitStates, elapsed: start + in.waitStates}
	t.previous = in.kind
	if in.kind&mfma != 0 {
		t.pipe, t.pipeFree = in.kind, start+in.passes
	}
	expired := 0
	for expired < len(t.open) && t.now.elapsed-t.open[expired].end.elapsed >= code[t.open[expired].index].reach {
		expired++
	}
	t.open = slices.Delete(t.open, 0, expired)
	if in.opens != 0 {
		t.open = append(t.open, issued{index, t.now})
	}
}
