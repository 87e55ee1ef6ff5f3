package explain

import (
	"fmt"
	"math"
	"strings"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/report/profile"
)

const occupancyID, smallGridID, tailID = "occupancy", "small-grid", "tail"

// hidingIDs are the findings about waits that more waves would fill.
var hidingIDs = append([]string{dependencyID, fetchID, scalarID, barrierID, ldsID}, latencyIDs...)

// units is on how many CUs, or pairs of them on RDNA, workgroups can start.
func units(k *profile.Kernel) (count uint64, name string) {
	if k.Agent.WaveSize == 32 && !strings.HasPrefix(k.Agent.Target, "gfx125") { // gfx1250 counts each WGP as one CU
		return uint64(k.Agent.CUs) / 2, "WGP"
	}
	return uint64(k.Agent.CUs), "CU"
}

func wavesPerGroup(k *profile.Kernel) uint64 {
	size := k.Launch.WorkgroupSize
	lanes := uint64(max(k.WaveSize, 32))
	return (uint64(size.X)*uint64(size.Y)*uint64(size.Z) + lanes - 1) / lanes
}

// spread is the speed-up if the work ran so many times as wide. A unit that fills up bounds it, and so
// does what every wave must wait for however little it has to do: its arguments, a load and a store.
func (a *analysis) spread(times float64) float64 {
	var fixed float64
	if s := a.kernel.Simulation; s != nil {
		longest := 0.0
		for _, inst := range a.kernel.Instructions {
			if inst.Class() == profile.Wait {
				longest = max(longest, profile.Ratio(inst.Time.Total(), inst.Executed))
			}
		}
		const trips = 2
		fixed = min(trips*longest/float64(max(s.Cycles, 1)), 1)
	}
	floor := 0.0
	for _, load := range a.load {
		if a.kernel.Simulation == nil { // samples see only the CUs that have waves
			load /= times
		}
		floor = max(floor, load/attainable)
	}
	return 1 / min(fixed+max((1-fixed)/times, floor), 1)
}

// followsChains reports whether most time goes to loads that each need the one before, which more CUs cannot share.
func (a *analysis) followsChains() bool {
	load := a.worstOf(globalMemory)
	return load != nil && a.share(globalMemory) > 0.5 && a.code.Chases(load)
}

func smallGrid(a *analysis) *proposal {
	k := a.kernel
	count, name := units(k)
	groups, simds := k.Workgroups(), uint64(k.Agent.CUs*k.Agent.SIMDsPerCU)
	waves := groups * wavesPerGroup(k)
	if groups == 0 || groups*4 > count*3 && waves*4 > simds*3 || a.followsChains() {
		return nil
	}
	p := &proposal{Finding: Finding{ID: smallGridID}, change: "if the same work filled the chip"}
	p.explains = append([]string{tailID, vectorID, matrixID, memoryBytesID}, hidingIDs...)
	p.Headline = fmt.Sprintf("The grid is too small: %s for %s.", terminal.Plural(groups, "workgroup"), terminal.Plural(count, name))
	if groups < count {
		p.Detail = fmt.Sprintf("At least %d of them have nothing to do.", count-groups)
	} else {
		p.Headline = fmt.Sprintf("The grid is too small: %s for %s.", terminal.Plural(waves, "wave"), terminal.Plural(simds, "SIMD"))
		p.Detail = fmt.Sprintf("At least %d of them have nothing to do.", simds-waves)
	}
	room := max(profile.Ratio(count, groups), profile.Ratio(simds, waves))
	if k.Simulation != nil {
		room = max(room, profile.Ratio(count*uint64(k.Usage.Occupancy.Possible), waves))
	}
	p.estimate = a.spread(room)
	p.Help = a.say("Split the work into more workgroups, or run other kernels beside this one.",
		"Lower the block sizes, or split the loop over programs as split-K does, so that there are more programs.")
	if p.estimate < minEstimatedGain && a.load[memoryUnit] < full {
		p.Evidence, p.estimate = Untested, minEstimatedGain
		p.Help = "It lasts little longer than one trip to memory, so splitting it would not help. Give it more work, or fuse it with another kernel."
	}
	return p
}

// tail finds CUs that idle while others finish: by the count of workgroups, or as the simulator saw it.
func tail(a *analysis) *proposal {
	k := a.kernel
	count, name := units(k)
	groups := k.Workgroups()
	if groups == 0 || count == 0 || groups < count && a.followsChains() {
		return nil
	}
	filled := func(places uint64) float64 {
		rounds := profile.Ratio(groups, places)
		return rounds / math.Ceil(rounds)
	}
	p := &proposal{Finding: Finding{ID: tailID}, change: "if all " + name + "s had the same work"}
	p.Headline = fmt.Sprintf("The launch has a tail: %s do not divide evenly among %s.", terminal.Plural(groups, "workgroup"), terminal.Plural(count, name))
	p.Detail = fmt.Sprintf("In the last round, %d of them have nothing to do.", count-groups%count)
	p.Help = a.say("Make the number of workgroups a multiple of what the chip holds, or make them smaller and many more.",
		"Choose block sizes that make the number of programs a multiple of what the chip holds, or many more.")
	fill := filled(count)
	slowed := 1.0 // the part of the time that follows the number of workgroups on a CU
	if k.Simulation != nil {
		o := k.Usage.Occupancy
		places := count * uint64(o.Possible) / wavesPerGroup(k)
		if count < groups && groups <= places { // all run at once, and hold each other up only at the CU's units
			slowed = a.busiest(map[string]float64{memoryUnit: 1})
		}
		if groups > places && places > 0 && filled(places) < fill && a.runsInRounds(filled(places)) {
			fill, p.Detail = filled(places), fmt.Sprintf("The chip holds %s at once, which leaves %s for the last round.", terminal.Count(places), terminal.Count(groups%places))
		}
		const margin = 0.75 // below what the count, and the order in which workgroups start, explain
		if balance := o.Balance; balance > 0 && balance < margin*fill {
			fill, slowed = balance, 1
			p.Headline = fmt.Sprintf("The launch has a tail: the mean %s works for %s of the time of the busiest.", name, WholePercent(balance))
			p.Detail, p.Help = "Some workgroups take far longer than others.", "Split the long workgroups, start them first, or deal the work out in turn."
		}
	}
	p.estimate, p.rivals = min(a.spread(1/fill), 1/(1-slowed*(1-fill))), []string{vectorID, matrixID, memoryBytesID, ldsID}
	return p
}

// runsInRounds reports whether CUs were as full as whole rounds would keep them. Short workgroups end before that.
func (a *analysis) runsInRounds(fill float64) bool {
	o := a.kernel.Usage.Occupancy
	return o.Achieved >= full*fill*float64(o.Possible)
}

func lowOccupancy(a *analysis) *proposal {
	k := a.kernel
	if k.Simulation == nil {
		return nil
	}
	o := k.Usage.Occupancy
	count, name := units(k)
	// More room is of use only to waves that are waiting for it.
	room := min(float64(o.Slots), profile.Ratio(k.Workgroups()*wavesPerGroup(k), count)) / float64(max(o.Possible, 1))
	help, ok := map[string]string{
		"lds": a.say("Declare less LDS, or share it among more work-items.", "Lower num_stages or the block sizes, which set the LDS, or raise num_warps."),
		"vgprs": a.say("Keep fewer values live, unroll less, or ask for more waves with __launch_bounds__.",
			"Raise num_warps or waves_per_eu, or lower the block sizes."),
		"sgprs": "Keep fewer uniform values and pointers live.",
	}[o.LimitedBy]
	if !ok || room <= 1 {
		return nil
	}
	p := &proposal{Finding: Finding{ID: occupancyID, Trial: "occupancy", Help: help}, change: "if every wave slot could fill", explains: hidingIDs}
	p.Headline = fmt.Sprintf("Only %d of %d waves fit a %s, limited by %s.", o.Possible, o.Slots, name, o.LimitedBy)
	p.Detail = "The launch has " + launchFact(k) + "."
	p.estimate = a.estimate(1-1/room, nil)
	return p
}

// coldLaunch is no change to the kernel, but a reason to measure it again.
func coldLaunch(a *analysis) *proposal {
	const minShare, minSpeedUp = 0.05, 1.1
	k := a.kernel
	if warm, tried := k.SpeedUps[WarmedUp]; k.ColdDispatches == 0 || tried && warm < minSpeedUp {
		return nil
	} else if !tried && (a.missShare() < minShare || a.codeOverflows() || k.Dispatches > 2*k.ColdDispatches) {
		return nil
	}
	p := &proposal{Finding: Finding{ID: "cold-launch", Trial: WarmedUp, Evidence: Untested}, change: "after a warm-up launch", estimate: minEstimatedGain}
	p.Headline = "The launch is cold: no earlier one has brought its code and data into the caches."
	if k.Dispatches > 1 {
		p.Headline = fmt.Sprintf("The first of the %d launches is cold: no earlier one has brought its code and data into the caches.", k.Dispatches)
	}
	p.Detail = "A benchmark times warm launches, and those can rank variants in another order."
	if a.missShare() >= minShare {
		p.Detail = a.headline(fetching) + " " + p.Detail
	}
	p.Help = "Add --warmup 1 before comparing variants, unless the kernel really runs only once."
	return p
}
