// Package flow reads a kernel's loops and dependencies from the text of its
// instructions, so it serves real captures of any GPU as far as their code is known.
package flow

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/report/profile"
)

const (
	// A loop of more than maxPollingLoop instructions does more than wait.
	maxPollingLoop = 40
	// maxTracedLoop bounds the work on a loop that spans a huge kernel.
	maxTracedLoop = 2000
)

// A Loop runs from its first instruction to the branch back. Both are places in the kernel's Instructions.
type Loop struct{ First, Last int }

func (l Loop) length() int { return l.Last - l.First + 1 }

// A Graph is a kernel's code with its loops.
type Graph struct {
	code   []*profile.Instruction
	places map[*profile.Instruction]int
	loops  []Loop
	// innermost holds, for each instruction, its place in loops plus one.
	innermost []int
	// polls holds, for each instruction of a loop that polls, the access that does.
	polls map[*profile.Instruction]*profile.Instruction
}

// Of reads a kernel. Without offsets it has no loops.
func Of(k *profile.Kernel) *Graph {
	code := k.Instructions
	g := &Graph{code: code, places: map[*profile.Instruction]int{}, innermost: make([]int, len(code)), polls: map[*profile.Instruction]*profile.Instruction{}}
	for i, inst := range code {
		g.places[inst] = i
		if target, ok := inst.BranchTarget(); ok && inst.HasOffset && target <= inst.Offset {
			g.loops = append(g.loops, Loop{min(g.placeAt(target), i), i})
		}
	}
	slices.SortStableFunc(g.loops, func(a, b Loop) int { return cmp.Compare(b.length(), a.length()) })
	for n, l := range g.loops {
		for i := l.First; i <= l.Last; i++ {
			g.innermost[i] = n + 1
		}
		if access := g.polled(l); access != nil {
			g.markPolling(l, access)
		}
	}
	return g
}

// placeAt returns the place of the first instruction at or after an offset.
func (g *Graph) placeAt(offset uint64) int {
	place, _ := slices.BinarySearchFunc(g.code, offset, func(i *profile.Instruction, offset uint64) int { return cmp.Compare(i.Offset, offset) })
	return place
}

// markPolling marks a loop, a first lap that the compiler has put before it, and a barrier
// that follows it, at which the rest of the workgroup waits for the wave that polls.
func (g *Graph) markPolling(l Loop, access *profile.Instruction) {
	for _, inst := range g.code[l.First : l.Last+1] {
		g.polls[inst] = access
	}
	for _, inst := range g.code[max(l.First-maxPollingLoop, 0):l.First] {
		if inst.Mnemonic() == access.Mnemonic() && inst.Stack != nil && slices.Equal(inst.Stack, access.Stack) {
			g.polls[inst] = access
		}
	}
	for at, steps := l.Last+1, 0; at < len(g.code) && steps < maxPollingLoop && !works(g.code[at]); at, steps = at+1, steps+1 {
		inst := g.code[at]
		if inst.Class() == profile.Barrier {
			if g.polls[inst] = access; !strings.HasSuffix(inst.Mnemonic(), "_signal") {
				return
			}
		} else if target, ok := inst.BranchTarget(); ok && inst.Mnemonic() == "s_branch" {
			at = g.placeAt(target) - 1
		}
	}
}

var storing = regexp.MustCompile(`^\S*(_store|_write|_atomic)`)

// works reports whether an instruction changes memory, other than by an atomic whose result it awaits.
func works(inst *profile.Instruction) bool { return storing.MatchString(inst.Text) && !inst.Returns() }

// LoopOf returns the innermost loop around an instruction.
func (g *Graph) LoopOf(inst *profile.Instruction) (Loop, bool) {
	if n := g.innermost[g.places[inst]]; n > 0 {
		return g.loops[n-1], true
	}
	return Loop{}, false
}

// Poll returns the access by which an instruction waits for another wave to change memory, or nil.
func (g *Graph) Poll(inst *profile.Instruction) *profile.Instruction { return g.polls[inst] }

// polled returns the access of a loop that only reads the same place again until its value changes.
func (g *Graph) polled(l Loop) *profile.Instruction {
	body := g.code[l.First : l.Last+1]
	isBusy := func(i *profile.Instruction) bool { return i.Class() == profile.Barrier || works(i) }
	if len(body) > maxPollingLoop || slices.ContainsFunc(body, isBusy) {
		return nil
	}
	varying := registers{}
	for _, inst := range body {
		varying.set(written(inst), true)
	}
	var access *profile.Instruction
	for _, inst := range body {
		if inst.Returns() {
			if varying.hasAny(read(inst)) {
				return nil
			}
			access = cmp.Or(access, inst)
		}
		varying.follow(inst, inst.Returns())
	}
	compares := func(i *profile.Instruction) bool { return comparison.MatchString(i.Text) }
	if !slices.ContainsFunc(usersOfLoads(body), compares) {
		return nil
	}
	return access
}

var comparison = regexp.MustCompile(`^(v_cmp|s_cmp|s_bitcmp)`)

// usersOfLoads returns the instructions of a loop that need what it loads, in this lap or the one before.
func usersOfLoads(body []*profile.Instruction) (users []*profile.Instruction) {
	loaded := registers{}
	for lap := range 2 {
		for _, inst := range body {
			if lap > 0 && loaded.hasAny(read(inst)) {
				users = append(users, inst)
			}
			loaded.follow(inst, inst.Returns())
		}
	}
	return users
}

// Chases reports whether a load's address comes from what it loaded in the lap before, so that no two can overlap.
func (g *Graph) Chases(load *profile.Instruction) bool {
	l, ok := g.LoopOf(load)
	if !ok || l.length() > maxTracedLoop {
		return false
	}
	at, derived := g.places[load], registers{}
	derived.set(written(load), true)
	for _, inst := range slices.Concat(g.code[at+1:l.Last+1], g.code[l.First:at]) {
		derived.follow(inst, false)
	}
	return derived.hasAny(read(load))
}

// Gathers reports whether an access's address comes from a vector load shortly before it.
func (g *Graph) Gathers(access *profile.Instruction) bool {
	const lookBack = 64
	at, loaded := g.places[access], registers{}
	for _, inst := range g.code[max(at-lookBack, 0):at] {
		loaded.follow(inst, inst.Class() == profile.VectorMemory && inst.Returns())
	}
	return access.Returns() && loaded.hasAny(read(access)) || g.Chases(access)
}

// Condition returns the comparison whose mask a branch, or a write to EXEC, acts on, or else the
// branch. The compiler makes the branch itself, and gives it the line of any code nearby.
func (g *Graph) Condition(branch *profile.Instruction) *profile.Instruction {
	const lookBack = 64
	at, wanted := g.places[branch], []string{"exec"}
	for _, inst := range slices.Backward(g.code[max(at-lookBack, 0) : at+1]) {
		destination, sources := operands(inst)
		if writesEXEC(inst) {
			destination = "exec"
		}
		if !slices.Contains(wanted, destination) {
			continue
		} else if comparison.MatchString(inst.Text) && inst.Stack.Home().Line != 0 {
			return inst
		}
		wanted = append(wanted, strings.Fields(strings.ReplaceAll(sources, ",", " "))...)
		wanted = slices.DeleteFunc(wanted, func(operand string) bool { return strings.HasPrefix(operand, "exec") })
	}
	return branch
}

// Divergence returns the branch, or the write to EXEC, that cost an instruction the most
// lanes. It is nil if its waves started without them. lanes is 0 where it is unknown.
func (g *Graph) Divergence(inst *profile.Instruction, lanes func(*profile.Instruction) float64, waveSize int) (branch *profile.Instruction) {
	level, known, largest := lanes(inst), g.places[inst], 0.0
	for i := known - 1; i >= 0; i-- {
		before := lanes(g.code[i])
		if before == 0 {
			continue
		}
		if drop := before - level; drop > 0 {
			if culprit := g.narrowing(i, known); culprit != nil && drop > largest {
				branch, largest = culprit, drop
			}
			level = before
		}
		known = i
	}
	if float64(waveSize)-level > largest {
		return nil
	}
	return branch
}

// narrowing returns what can leave fewer lanes at one place than at an earlier one: the end of a
// loop that starts between them and that lanes leave one by one, or else a write to EXEC.
func (g *Graph) narrowing(from, to int) *profile.Instruction {
	for _, inst := range slices.Backward(g.code[from:to]) {
		if writesEXEC(inst) {
			return inst
		}
	}
	for _, l := range g.loops {
		if from < l.First && l.First <= to {
			for _, inst := range slices.Backward(g.code[l.First : l.Last+1]) {
				if strings.HasPrefix(inst.Text, "s_cbranch_exec") {
					return inst
				}
			}
		}
	}
	return nil
}

func writesEXEC(inst *profile.Instruction) bool {
	name, operands, _ := strings.Cut(inst.Text, " ")
	return strings.Contains(name, "saveexec") || strings.HasPrefix(name, "v_cmpx") || strings.HasPrefix(operands, "exec")
}
