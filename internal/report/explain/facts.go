package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// Origin says in one line where a profile's figures come from.
func Origin(p *profile.Profile) string {
	var chips, methods []string
	for _, k := range p.Kernels {
		if chip := chipName(k.Agent); chip != "" && !slices.Contains(chips, chip) {
			chips = append(chips, chip)
		}
	}
	for _, method := range p.Methods {
		methods = append(methods, strings.ReplaceAll(method.String(), "_", "-"))
	}
	origin := terminal.Plural(p.Samples.Total(), strings.Join(methods, " and ")+" sample")
	if p.Time.Total() == 0 && p.Kernels != nil {
		origin = "Counters, and no samples,"
	}
	switch chip := strings.Join(chips, ", "); {
	case p.Simulated:
		origin += " from a simulated " + cmp.Or(chip, "GPU")
	case chip != "":
		origin += " from " + chip
	}
	origin = strings.TrimSuffix(origin, ",")
	if p.Exact {
		origin += "; shares count every wave-cycle"
	}
	return origin
}

func chipName(agent record.Agent) string {
	product := strings.TrimSuffix(agent.Product, " (simulated)")
	if product == "" || agent.Target == "" {
		return product + agent.Target
	}
	return product + " (" + agent.Target + ")"
}

// Fact is one labelled line about a kernel.
type Fact struct {
	Label, Text string
}

// Facts describes a kernel's launch and its use of the chip, as far as the
// capture tells. They are of all its dispatches together, unless they say otherwise.
func Facts(k *profile.Kernel) []Fact {
	launch := launchFact(k)
	if k.MixedShapes {
		launch = "of several shapes; the longest has " + launch
	}
	facts := []Fact{
		{"time", timeFact(k)},
		{"launch", launch},
		{"occupancy", occupancyFact(k)},
		{"lanes", lanesFact(k)},
		{"pipes busy", pipesFact(k)},
		{"memory", memoryFact(k)},
		{"LDS", conflictFact(k)},
	}
	return slices.DeleteFunc(facts, func(f Fact) bool { return f.Text == "" })
}

func timeFact(k *profile.Kernel) string {
	switch {
	case k.Dispatches == 0:
		return ""
	case k.Nanoseconds == 0:
		return "unknown; " + terminal.Plural(k.Dispatches, "dispatch") + " sampled"
	}
	text := Duration(float64(k.Nanoseconds))
	if k.Simulation != nil {
		text += ", " + terminal.Plural(k.Cycles, "cycle") + ", " + terminal.Plural(k.WaveInstructions, "wave-instruction")
	}
	if k.Dispatches > 1 {
		text += fmt.Sprintf(" in %s, %s on average", terminal.Plural(k.Dispatches, "dispatch"), Duration(float64(k.Nanoseconds)/float64(k.Dispatches)))
		if k.ColdDispatches > 0 {
			text += fmt.Sprintf(", %d of them with cold caches", k.ColdDispatches)
		}
		text += "; the figures below cover them all"
	} else if k.ColdDispatches > 0 {
		text += ", with cold caches"
	}
	if k.Simulation != nil && k.Simulation.Extrapolated {
		text += " (" + extrapolationFact(k.Simulation.Extrapolation) + ")"
	}
	return text
}

func extrapolationFact(e *truth.Extrapolation) string {
	switch {
	case e == nil || e.TimeErrorKnown == nil:
		return "extrapolated, with no measured bound"
	case !*e.TimeErrorKnown:
		return "extrapolated, with no bound: " + e.Unseen
	}
	return fmt.Sprintf("extrapolated, within %.0f%% of --exact", math.Ceil(100*e.TimeError))
}

func launchFact(k *profile.Kernel) string {
	if k.Workgroups() == 0 {
		return ""
	}
	size := k.Launch.WorkgroupSize
	text := fmt.Sprintf("%s of %d; %d VGPRs, %d SGPRs", terminal.Plural(k.Workgroups(), "workgroup"),
		size.X*size.Y*size.Z, k.Symbol.VGPRs+k.Symbol.AccumVGPRs, k.Symbol.SGPRs)
	if k.Launch.LDSBytes > 0 {
		text += ", " + terminal.Plural(int(k.Launch.LDSBytes), "byte") + " of LDS"
	}
	if k.Launch.ScratchBytes > 0 {
		text += ", " + terminal.Plural(int(k.Launch.ScratchBytes), "byte") + " of scratch"
	}
	return text
}

func occupancyFact(k *profile.Kernel) string {
	if k.Simulation != nil {
		o := k.Usage.Occupancy
		text := fmt.Sprintf("%.1f of %d waves per CU on average", o.Achieved, o.Slots)
		if o.Possible < o.Slots {
			text += fmt.Sprintf("; at most %d, limited by %s", o.Possible, o.LimitedBy)
		}
		if o.Balance > 0 && o.Balance < full {
			text += fmt.Sprintf("; the mean CU works for %s of the time of the busiest", WholePercent(o.Balance))
		}
		return text
	}
	if k.Occupancy.Samples == 0 {
		return ""
	}
	return outOf(k.Occupancy.Mean(), k.WaveSlots()) + " waves on a sampled wave's CU"
}

func lanesFact(k *profile.Kernel) string {
	lanes := vectorLanes(k)
	if lanes == 0 {
		return ""
	}
	return outOf(lanes, k.WaveSize) + " active in vector instructions, on average"
}

func outOf(mean float64, limit int) string {
	if limit == 0 {
		return fmt.Sprintf("%.1f", mean)
	}
	return fmt.Sprintf("%.1f of %d", mean, limit)
}

// simulatedUnits names the keys of truth.Counters.Utilisation.
var simulatedUnits = []struct{ key, name string }{
	{"valu", "vector ALU"}, {"matrix", "matrix"}, {"scalar", "scalar"}, {"lds", "LDS"},
	{"vector_memory", "vector memory"},
}

func pipesFact(k *profile.Kernel) string {
	var parts []string
	if k.Simulation != nil {
		for _, unit := range simulatedUnits {
			if busy := k.Usage.Utilisation[unit.key]; busy > 0 {
				parts = append(parts, unit.name+" "+WholePercent(busy))
			}
		}
		return strings.Join(parts, ", ")
	}
	for pipe, name := range pipeNames {
		issued, refused := k.Pipes.Issued[pipe], k.Pipes.Refused[pipe]
		if issued+refused == 0 {
			continue
		}
		part := name + " " + WholePercent(profile.Ratio(issued+refused, k.Pipes.Samples))
		if share := profile.Ratio(refused, k.Pipes.Samples); share >= 0.01 {
			part += " (full " + WholePercent(share) + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

func memoryFact(k *profile.Kernel) string {
	if k.Simulation == nil {
		return ""
	}
	var parts []string
	levels := k.Usage.Memory
	for _, cache := range []struct{ key, name string }{{"l1", "L1"}, {"l2", "L2"}, {"infinity_cache", "Infinity Cache"}} {
		if traffic := levels[cache.key]; traffic.Accesses > 0 {
			parts = append(parts, cache.name+" hits "+WholePercent(traffic.HitRate))
		}
	}
	if moved := float64(levels["dram"].BytesRead + levels["dram"].BytesWritten); moved > 0 && k.Nanoseconds > 0 {
		parts = append(parts, fmt.Sprintf("DRAM %s at %s/s", Bytes(moved), Bytes(moved/float64(k.Nanoseconds)*1e9)))
	}
	return strings.Join(parts, ", ")
}

func conflictFact(k *profile.Kernel) string {
	if k.Usage.LDSCycles == 0 {
		return ""
	}
	return WholePercent(conflictShare(k)) + " of its cycles go to bank conflicts"
}

func conflictShare(k *profile.Kernel) float64 {
	return profile.Ratio(k.Usage.BankConflictCycles, k.Usage.LDSCycles)
}

// Waste completes "it" with what an access takes beyond its need each time, or returns "".
func Waste(inst *profile.Instruction) string {
	each := func(amount uint64) float64 { return math.Round(profile.Ratio(amount, inst.Executed)) }
	switch w := inst.Waste; {
	case each(w.SpareLines) > 0:
		return fmt.Sprintf("touches %.0f cache lines where %.0f would do", each(w.Lines), max(each(w.Lines-w.SpareLines), 1))
	case each(w.ConflictCycles) > 0:
		return "loses " + terminal.Plural(int(each(w.ConflictCycles)), "cycle") + " to bank conflicts"
	case inst.Class() == profile.Atomic && each(w.Lines) > 0:
		return "sends " + terminal.Plural(int(each(w.Lines)), "request") + " to L2"
	}
	return ""
}

// Place says where an instruction is: its source line, or else its offset.
func Place(i *profile.Instruction) string {
	if home := i.Stack.Home().Short(); home != "" || !i.HasOffset {
		return home
	}
	return fmt.Sprintf("%#x", i.Offset)
}

// at writes a name, and a place if there is one.
func at(name, place string) string {
	if place != "" {
		return name + " at " + place
	}
	return name
}

// WaitsFor names the memory instructions behind a wait, or returns "".
func WaitsFor(wait *profile.Instruction) string {
	const named = 2
	type culprit struct {
		name   string
		cycles uint64
	}
	var culprits []culprit // unrolled copies of a load count as one
	var total uint64
	for _, blame := range wait.WaitsFor {
		name := at(blame.On.Mnemonic(), Place(blame.On))
		i := slices.IndexFunc(culprits, func(c culprit) bool { return c.name == name })
		if i < 0 {
			i, culprits = len(culprits), append(culprits, culprit{name: name})
		}
		culprits[i].cycles += blame.Cycles
		total += blame.Cycles
	}
	slices.SortStableFunc(culprits, func(a, b culprit) int { return cmp.Compare(b.cycles, a.cycles) })
	var parts []string
	for _, c := range culprits[:min(named, len(culprits))] {
		if total > 0 && len(culprits) > 1 {
			c.name += " (" + WholePercent(profile.Ratio(c.cycles, total)) + ")"
		}
		parts = append(parts, c.name)
	}
	if more := len(culprits) - named; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(parts, ", "), more)
	}
	return strings.Join(parts, " and ")
}
