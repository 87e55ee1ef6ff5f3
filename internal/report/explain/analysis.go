package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/report/flow"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/internal/report/roofline"
	"github.com/wavesim/wavesim/sampler/record"
)

// attainable is about the share of a unit's peak that a well-fed kernel reaches.
const attainable = 0.95

// knee is how sharply time turns from following the waves to following a unit. It is fitted to what-if runs.
const knee = 2

// full is the load from which a unit sets the pace.
const full = 0.8

// The units whose load bounds a kernel's time. They are keys of truth.Counters.Utilisation, but for
// memoryUnit, which stands for the busiest level of the memory system.
const valuUnit, matrixUnit, scalarUnit, ldsUnit, addressUnit, memoryUnit = "valu", "matrix", "scalar", "lds", "vector_memory", "memory"

// An analysis is what the advisers know of one kernel.
type analysis struct {
	profile  *profile.Profile
	kernel   *profile.Kernel
	code     *flow.Graph
	ownLine  map[*profile.Instruction]profile.Frame
	portions []*Portion
	// load is the busy share of each unit over the whole chip. It lacks those that the capture does not tell of.
	load map[string]float64
	// roof is the one that the kernel has reached, if any, and level the busiest of the memory system.
	roof, level roofline.Roof
	isTriton    bool
}

func analyse(p *profile.Profile, k *profile.Kernel) *analysis {
	a := &analysis{profile: p, kernel: k, code: flow.Of(k), ownLine: k.OwnLines(), load: map[string]float64{}}
	a.portions = divide(k, a.code)
	if k.Simulation != nil {
		for _, unit := range simulatedUnits {
			a.load[unit.key] = k.Usage.Utilisation[unit.key]
		}
	} else if k.Pipes.Samples > 0 {
		for unit, pipe := range map[string]record.Pipe{valuUnit: record.PipeVALU, matrixUnit: record.PipeMatrix, scalarUnit: record.PipeScalar} {
			a.load[unit] = profile.Ratio(k.Pipes.Issued[pipe]+k.Pipes.Refused[pipe], k.Pipes.Samples)
		}
	}
	if r := roofline.Of(k); r != nil {
		if nearest, _, reached := r.Nearest(); reached {
			a.roof = nearest
		}
		for _, level := range r.Memory {
			if level.ID != ldsUnit && level.Share > a.level.Share {
				a.level, a.load[memoryUnit] = level, level.Share
			}
		}
	}
	a.isTriton = strings.Contains(k.CodeObject, "triton") || slices.ContainsFunc(k.Lines, func(l *profile.Line) bool { return strings.HasSuffix(l.File, ".py") })
	return a
}

// say picks the advice for the kernel's language.
func (a *analysis) say(hip, triton string) string {
	if a.isTriton {
		return triton
	}
	return hip
}

func (a *analysis) portion(cause Cause) *Portion {
	if i := slices.IndexFunc(a.portions, func(p *Portion) bool { return p.Cause == cause }); i >= 0 {
		return a.portions[i]
	}
	return &Portion{Cause: cause}
}

// share is the part of the wave time that some causes take. Time at a barrier is spent waiting
// for waves that are held by the other causes, so those share it out.
func (a *analysis) share(causes ...Cause) (share float64) {
	for _, cause := range causes {
		share += a.shareOf(float64(a.portion(cause).Time))
	}
	return share
}

func (a *analysis) shareOf(time float64) float64 {
	return time / float64(max(a.kernel.Time.Total()-a.portion(barriers).Time, 1))
}

// busiest is the highest load, after some units are relieved of a part of theirs.
func (a *analysis) busiest(relief map[string]float64) (most float64) {
	for unit, load := range a.load {
		// The launch lasts as long as its busiest CU, whose own units have more to do than the mean.
		if balance := a.kernel.Usage.Occupancy.Balance; balance > 0 && unit != memoryUnit {
			load /= balance
		}
		most = max(most, load*(1-relief[unit]))
	}
	return min(most, 1)
}

// estimate is the speed-up of a change that saves a share of the wave time, and relieves units of
// a part of their load. With as many waves resident, time falls with wave time until a unit is full.
func (a *analysis) estimate(saved float64, relief map[string]float64) float64 {
	const least = 0.02 // something is always left
	before, left := a.busiest(nil), 1-saved
	floor := a.busiest(relief) / max(attainable, before)
	untouched, part := map[string]float64{}, 0.0
	for unit, relieved := range relief {
		untouched[unit], part = 1, max(part, relieved)
	}
	if before > full && part > 0 {
		// A full unit sets the pace, however few waves queue for it, until only their time elsewhere is left.
		left = min(left, max(a.busiest(relief)/before, 1-saved/part))
	}
	// Waves that come back sooner queue longer for the other units, well before one of those is full.
	other := math.Pow(a.busiest(untouched)/max(attainable, before), knee)
	left = math.Pow(other+(1-other)*math.Pow(max(left, 0), knee), 1.0/knee)
	return 1 / min(max(left, floor, least), 1)
}

// headline gives a cause's share as the table of causes does.
func (a *analysis) headline(cause Cause) string {
	e := a.profile.Estimate(a.portion(cause).Time, a.kernel.Time.Total())
	if a.profile.Exact {
		return fmt.Sprintf("%s of wave time goes to %s.", Percent(e.Share), cause)
	}
	return fmt.Sprintf("%s of wave time goes to %s (%s%% likely).", Percent(e.Share), cause, Interval(e))
}

// worst returns the instruction that costs most, on the author's line that costs most. It is nil if none costs anything.
func (a *analysis) worst(cost func(*profile.Instruction) float64) *profile.Instruction {
	type suspect struct {
		inst *profile.Instruction
		line profile.Frame
		cost float64
	}
	var suspects []suspect
	byLine := map[profile.Frame]float64{}
	for _, inst := range a.kernel.Instructions {
		if s := (suspect{inst: inst, cost: cost(inst)}); s.cost > 0 {
			s.line = a.ownLine[inst]
			suspects, byLine[s.line] = append(suspects, s), byLine[s.line]+s.cost
		}
	}
	if suspects == nil {
		return nil
	}
	return slices.MaxFunc(suspects, func(x, y suspect) int {
		return cmp.Or(cmp.Compare(byLine[x.line], byLine[y.line]), cmp.Compare(x.cost, y.cost), cmp.Compare(x.inst.Time.Total(), y.inst.Time.Total()))
	}).inst
}

// worstOf is worst by the time that a cause is charged.
func (a *analysis) worstOf(cause Cause) *profile.Instruction {
	charges := a.portion(cause).charges
	return a.worst(func(i *profile.Instruction) float64 { return float64(charges[i]) })
}

// locate starts a finding at an instruction's line. For an access, it points at the wait that shows its cost.
func (a *analysis) locate(id string, inst *profile.Instruction) Finding {
	f := Finding{ID: id, At: inst, Line: a.ownLine[inst]}
	longest := inst.Time.Total()
	for _, wait := range a.kernel.Instructions {
		for i, blame := range wait.WaitsFor {
			if blame.Cycles == 0 && i == 0 {
				blame.Cycles = wait.Time.Total()
			}
			if blame.On == inst && blame.Cycles > longest {
				f.At, f.Load, longest = wait, inst, blame.Cycles
			}
		}
	}
	share := Percent(profile.Ratio(f.At.Time.Total(), a.kernel.Time.Total()))
	if f.Load == nil {
		f.Detail = fmt.Sprintf("%s: %s takes %s of wave time.", a.place(inst), nameOf(inst), share)
	} else {
		f.Detail = fmt.Sprintf("%s: %s is awaited by %s, which takes %s of wave time.", a.place(inst), inst.Mnemonic(), nameOf(f.At), share)
	}
	return f
}

// about starts a finding at the worst place of a cause, or returns nil if that takes no time.
func (a *analysis) about(id string, cause Cause) *proposal {
	inst := a.worstOf(cause)
	if inst == nil {
		return nil
	}
	p := &proposal{Finding: a.locate(id, inst)}
	p.Headline = a.headline(cause)
	return p
}

// place opens a sentence with where an instruction is.
func (a *analysis) place(inst *profile.Instruction) string {
	if line := a.ownLine[inst].Short(); line != "" {
		return "At " + line
	}
	return "At its worst"
}

// nameOf names an instruction so that it can be found in the table of instructions.
func nameOf(inst *profile.Instruction) string {
	name := cmp.Or(inst.Mnemonic(), inst.Label())
	if inst.Class() == profile.Wait {
		name = inst.Text
	}
	if inst.HasOffset {
		name += fmt.Sprintf(" (%#x)", inst.Offset)
	}
	return name
}

// inLoop takes nil for an instruction that is in none.
func (a *analysis) inLoop(inst *profile.Instruction) bool {
	_, loops := a.code.LoopOf(inst)
	return loops && inst != nil
}

// culprit is the instruction that a finding blames.
func (f *Finding) culprit() *profile.Instruction { return cmp.Or(f.Load, f.At) }

// runs is how often an instruction ran or, from samples alone, a number in proportion to that.
func (a *analysis) runs(inst *profile.Instruction) float64 {
	switch {
	case a.profile.Exact:
		return float64(inst.Executed)
	case inst.HasReasons():
		return float64(inst.Samples[profile.Issued] + inst.Samples[profile.NotChosen])
	}
	return float64(inst.Samples.Total())
}

// sum adds an amount over all instructions.
func (a *analysis) sum(amount func(*profile.Instruction) float64) (total float64) {
	for _, inst := range a.kernel.Instructions {
		total += amount(inst)
	}
	return total
}
