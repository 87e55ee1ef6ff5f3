package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/report/profile"
)

// The thresholds past which something is worth a finding.
const (
	maxFindings       = 3
	minStallShare     = 0.03
	minIssuedShare    = 0.25
	minIdleLaneShare  = 0.25
	minLaneSamples    = 20
	minConflictShare  = 0.25
	saturated         = 0.7 // of a unit's peak
	lowOccupancyShare = 0.5
)

// Finding is one thing that a kernel's author could act on.
type Finding struct {
	ID       string // stable, for scripts
	Kernel   *profile.Kernel
	State    profile.State        // the main one; Unknown if the finding is about none
	At       *profile.Instruction // the worst case; may be nil
	Load     *profile.Instruction // that At waits for; may be nil
	Line     profile.Frame        // zero if unknown
	Weight   float64              // roughly the part of all wave time at stake
	Headline string
	Detail   string
	Help     string
	Verdict  string
}

// Basis says how far the findings have been tried.
func Basis(p *profile.Profile) string {
	if p.Exact {
		return ""
	}
	return "This advice is untested: it rests on samples alone."
}

// Findings returns the profile's weightiest findings, at most three.
func Findings(p *profile.Profile) []Finding {
	var all []Finding
	for _, k := range p.Kernels {
		found := slices.Concat(stallFindings(p, k), laneFindings(k), gridFindings(k))
		for _, f := range found {
			if f.Kernel = k; f.At != nil {
				if f.Line = f.At.Stack.Home(); f.At.WaitsFor != nil {
					f.Load = f.At.WaitsFor[0].On
				}
			}
			f.Weight *= profile.Ratio(k.Time.Total(), p.Time.Total())
			all = append(all, f)
		}
	}
	slices.SortStableFunc(all, func(a, b Finding) int { return cmp.Compare(b.Weight, a.Weight) })
	return all[:min(maxFindings, len(all))]
}

// group is the time that one cause takes in a kernel.
type group struct {
	cause
	time         profile.Counts
	instructions map[*profile.Instruction]uint64
}

func groupByCause(k *profile.Kernel) []*group {
	var groups []*group
	for _, inst := range k.Instructions {
		for _, state := range profile.States {
			if inst.Time[state] == 0 {
				continue
			}
			c := causeOf(state, inst)
			i := slices.IndexFunc(groups, func(g *group) bool { return g.cause == c })
			if i < 0 {
				i, groups = len(groups), append(groups, &group{cause: c, instructions: map[*profile.Instruction]uint64{}})
			}
			groups[i].time[state] += inst.Time[state]
			groups[i].instructions[inst] += inst.Time[state]
		}
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return g.id == "" })
}

func stallFindings(p *profile.Profile, k *profile.Kernel) []Finding {
	var found []Finding
	for _, g := range groupByCause(k) {
		state, estimate := g.time.Ranked()[0], p.Estimate(g.time.Total(), k.Time.Total())
		if estimate.Share < minStallShare || state == profile.Issued && estimate.Share < minIssuedShare {
			continue
		}
		var asides []string
		if state != profile.Unknown {
			asides = append(asides, state.String())
		}
		if !p.Exact {
			asides = append(asides, fmt.Sprintf("%.0f–%.0f%% likely", 100*estimate.Low, 100*estimate.High))
		}
		f := Finding{ID: g.id, State: state, Weight: estimate.Share, Help: g.helpFor(k)}
		f.Headline = fmt.Sprintf("%s of wave time goes to %s (%s).", WholePercent(estimate.Share), g.doing, strings.Join(asides, "; "))
		f.At, f.Detail = g.locate(k)
		found = append(found, f)
	}
	return found
}

// locate finds the place that has most of the group's time, and its worst instruction.
func (g *group) locate(k *profile.Kernel) (*profile.Instruction, string) {
	// Without source lines, each instruction is a place of its own.
	placeOf := func(i *profile.Instruction) string { return cmp.Or(Place(i), i.Text) }
	timeAt, countAt := map[string]uint64{}, map[string]int{}
	for inst, time := range g.instructions {
		timeAt[placeOf(inst)] += time
		countAt[placeOf(inst)]++
	}
	candidates := slices.DeleteFunc(slices.Clone(k.Instructions), func(i *profile.Instruction) bool { return g.instructions[i] == 0 })
	worst := slices.MaxFunc(candidates, func(a, b *profile.Instruction) int {
		return cmp.Or(cmp.Compare(timeAt[placeOf(a)], timeAt[placeOf(b)]), cmp.Compare(g.instructions[a], g.instructions[b]))
	})

	place := placeOf(worst)
	detail := "All"
	if len(timeAt) > 1 {
		detail = WholePercent(profile.Ratio(timeAt[place], g.time.Total()))
	}
	detail += " of that is at " + cmp.Or(place, worst.Label())
	name := worst.Mnemonic()
	if worst.Class() == profile.Wait {
		name = worst.Text
	}
	if n := countAt[place]; n > 1 {
		detail += fmt.Sprintf(", in %d instructions led by %s", n, name)
	} else if place != worst.Text {
		detail += ", in " + name
	}
	if loads := WaitsFor(worst); loads != "" {
		detail += ", which waits for " + loads
	}
	return worst, detail + "."
}

// helpFor sharpens the usual advice with what the simulator counted.
func (g *group) helpFor(k *profile.Kernel) string {
	if k.Simulation == nil {
		return g.help
	}
	counters := &k.Simulation.Counters
	occupancy := counters.Occupancy
	onMemory, onLDS := g.cause == memoryWait || g.cause == memoryQueue, g.cause == ldsWait || g.cause == ldsQueue
	switch dram := counters.Utilisation["dram"]; {
	case onMemory && dram >= saturated:
		return fmt.Sprintf("DRAM already runs at %s of its bandwidth, so only moving fewer bytes helps: "+
			"use narrower types, reuse data, or fuse this kernel with the next.", WholePercent(dram))
	case onLDS && conflictShare(k) >= minConflictShare:
		return fmt.Sprintf("Bank conflicts take %s of the LDS's cycles. Pad each row of the array by one element, "+
			"or swizzle its index, so that neighbouring lanes use different banks.", WholePercent(conflictShare(k)))
	case g.cause == ldsQueue && conflictShare(k) < minStallShare:
		return "The LDS is busy, though not with bank conflicts. Make wider accesses, and keep reused values in registers."
	case g.cause == vectorQueue && counters.Utilisation["valu"] < saturated/2:
		return fmt.Sprintf("The vector ALU is busy only %s of the time, so waves either reach it in bursts or wait "+
			"for their own results. Interleave independent work.", WholePercent(counters.Utilisation["valu"]))
	case g.cause == memoryWait && float64(occupancy.Possible) <= lowOccupancyShare*float64(occupancy.Slots):
		return fmt.Sprintf("Only %d waves fit a CU (limited by %s), and more would fill the wait. %s",
			occupancy.Possible, occupancy.LimitedBy, g.help)
	}
	return g.help
}

func laneFindings(k *profile.Kernel) []Finding {
	const smallestWave = 32
	idleShare := func(t *profile.Tally) float64 { return 1 - t.MeanLanes()/float64(cmp.Or(k.WaveSize, smallestWave)) }
	if k.Samples.Total() < minLaneSamples || idleShare(&k.Tally) < minIdleLaneShare {
		return nil
	}
	f := Finding{
		ID:       "idle-lanes",
		Weight:   idleShare(&k.Tally),
		Headline: fmt.Sprintf("Only %s lanes are active on average.", outOf(k.MeanLanes(), k.WaveSize)),
		Help: "Make the workgroup's size a multiple of the wave's, and arrange the work so that neighbouring " +
			"lanes take the same branches and loop equally often.",
	}
	f.At = slices.MaxFunc(k.Instructions, func(a, b *profile.Instruction) int {
		return cmp.Compare(idleShare(&a.Tally)*float64(a.Samples.Total()), idleShare(&b.Tally)*float64(b.Samples.Total()))
	})
	f.Detail = fmt.Sprintf("Most are lost in %s, which runs with %.1f.", At(cmp.Or(f.At.Mnemonic(), f.At.Label()), f.At), f.At.MeanLanes())
	return []Finding{f}
}

func gridFindings(k *profile.Kernel) []Finding {
	groups, units := k.Workgroups(), uint64(k.Agent.CUs)
	busy := groups
	if k.Agent.WaveSize == 32 {
		busy *= 2 // on RDNA a workgroup may spread over a pair of CUs
	}
	if groups == 0 || busy*4 > units*3 {
		return nil
	}
	return []Finding{{
		ID:       "small-grid",
		Weight:   1 - profile.Ratio(busy, units),
		Headline: fmt.Sprintf("The launch has %s for %d CUs.", terminal.Plural(groups, "workgroup"), units),
		Detail:   fmt.Sprintf("At least %d of them have nothing to do.", units-busy),
		Help:     "Split the work into more workgroups, or run other kernels beside this one.",
	}}
}
