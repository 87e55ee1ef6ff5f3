package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/wavesim/wavesim/internal/report/profile"
)

// The findings about global memory and LDS that a more particular one can explain.
const (
	memoryWaitID, memoryQueueID, shortWavesID, scalarWaitID = "memory-wait", "memory-queue", "short-waves", "scalar-wait"
	memoryRoofID, memoryBytesID                             = "memory-roof", "memory-bytes"
	ldsID, barrierID                                        = "lds-queue", "barrier"
)

var (
	latencyIDs = []string{memoryWaitID, memoryQueueID, shortWavesID, scalarWaitID}
	memoryIDs  = append([]string{memoryRoofID, memoryBytesID, barrierID, occupancyID}, latencyIDs...)
)

func scatteredAccess(a *analysis) *proposal {
	spare := func(i *profile.Instruction) float64 {
		if causeOf(a.kernel, i) != globalMemory {
			return 0
		}
		return float64(i.Waste.SpareLines)
	}
	inst := a.worst(spare)
	if inst == nil {
		return nil
	}
	wasted := a.sum(spare) / a.sum(func(i *profile.Instruction) float64 { return float64(i.Waste.Lines) })
	p := &proposal{
		Finding: a.locate("scattered-access", inst), change: "with the same bytes in as few cache lines as hold them",
		estimate: a.estimate(wasted*a.queued(), map[string]float64{addressUnit: wasted, memoryUnit: wasted}),
	}
	p.Trial, p.Headline = Coalesced, fmt.Sprintf("An access is scattered: it %s.", cmp.Or(Waste(inst), "touches more cache lines than it needs"))
	// An access outside the loops, such as the last store, cannot be why those inside are slow.
	if wasted >= goodPart && (a.inLoop(inst) || !a.inLoop(a.worstOf(globalMemory))) {
		p.explains = memoryIDs
	}
	p.rivals = []string{memoryBytesID} // halving all bytes halves its cost too
	p.Help = a.say("Let neighbouring lanes touch neighbouring addresses: swap the indices, keep each field in an array of its own, or transpose through LDS.",
		"Make the block's last axis the one that is contiguous in memory, and long enough to fill a cache line. "+
			"If a stride is 1 only at run time, say so with tl.constexpr or tl.max_contiguous.")
	if a.code.Gathers(inst) {
		p.Help = "Its addresses come from memory. Sort or renumber the data so that neighbouring lanes get neighbouring indices, or fetch more at each."
	} else if !inst.Returns() && a.portion(matrixCores).Time > 0 {
		p.Help = "In a matrix instruction's result, neighbouring lanes can hold different rows. " +
			a.say("Swap its operands, or pass the result through LDS.", "Compute the transposed product: swap the operands of tl.dot, and the two axes of each load and of the store.")
	}
	return p
}

// queued is about the share of wave time that is due to the load on global memory, and not to its
// latency: all the time in which accesses find their pipe full or taken, and more of the rest as the load grows.
func (a *analysis) queued() float64 {
	const idle, busy = 0.6, 0.85
	refused := a.shareOf(a.sum(func(i *profile.Instruction) float64 {
		return float64(min(i.Time[profile.Refused]+i.Time[profile.NotChosen], a.portion(globalMemory).charges[i]))
	}))
	load := max(a.load[memoryUnit], a.load[addressUnit])
	crowded := min(max((load-idle)/(busy-idle), 0), 1)
	return refused + (a.share(globalMemory, ending)-refused)*crowded*crowded
}

// indexedScratch matches an access to scratch whose address is in a vector register.
var indexedScratch = regexp.MustCompile(`^scratch_load\S* \S+ v\d|^scratch_store\S* v\d|^buffer.* offen`)

func scratchMemory(a *analysis) *proposal {
	p := a.about("scratch", scratch)
	if p == nil {
		return nil
	}
	moved := a.share(scratch) / a.share(scratch, globalMemory, atomics)
	p.Trial, p.change, p.explains = NoScratch, "if scratch cost nothing", append([]string{"scattered-access"}, memoryIDs...)
	p.estimate = a.estimate(a.share(scratch), map[string]float64{addressUnit: moved, memoryUnit: moved})
	if strings.HasPrefix(p.culprit().Text, "flat_") {
		p.Detail += " It reaches a private variable through a pointer."
		p.Help = "Let the function that is given the pointer be inlined, or pass the values themselves, so that they can stay in registers."
	} else if indexedScratch.MatchString(p.culprit().Text) {
		p.Detail += " It is a private array with an index that varies."
		p.Help = "Index the array with constants, by unrolling its loops, or move it to LDS."
	} else {
		p.change += "; code that has registers to spare often gains more"
		p.Detail += fmt.Sprintf(" Registers are spilled: the kernel has %d VGPRs.", a.kernel.Symbol.VGPRs+a.kernel.Symbol.AccumVGPRs)
		p.Help = a.say("Give the kernel more registers with __launch_bounds__ of its real block size, keep fewer values live, and let calls be inlined.",
			"Raise num_warps, or lower the block sizes, num_stages or waves_per_eu, until nothing is spilled.")
	}
	return p
}

func globalAtomics(a *analysis) *proposal {
	lines := func(i *profile.Instruction) float64 {
		if i.Class() != profile.Atomic || a.code.Poll(i) != nil {
			return 0
		}
		return float64(i.Waste.Lines + a.portion(atomics).charges[i])
	}
	inst := a.worst(lines)
	if inst == nil {
		return nil
	}
	p := &proposal{Finding: a.locate("atomics", inst), change: "if the atomics cost no more than a cache hit", explains: memoryIDs}
	p.Trial, p.Headline = NoAtomics, a.headline(atomics)
	saved := a.share(atomics)
	// Nothing waits for an atomic that returns no value. It shows as later loads that queue behind it, and as slots that ended waves still hold.
	if all := a.sum(func(i *profile.Instruction) float64 { return float64(i.Waste.Lines) }); all > 0 && !inst.Returns() {
		own := a.sum(func(i *profile.Instruction) float64 { return min(lines(i), float64(i.Waste.Lines)) })
		o := a.kernel.Usage.Occupancy
		saved = max(saved+a.share(globalMemory)*own/all, own/all*(1-o.Achieved/max(o.MeanWaveCount, o.Achieved, 1)))
		p.Headline = fmt.Sprintf("Global atomics queue up: each %s.", cmp.Or(Waste(inst), "goes to L2"))
	}
	p.estimate = a.estimate(saved, map[string]float64{addressUnit: saved, memoryUnit: saved})
	p.Help = a.say("Combine values within the wave or in LDS first, so that each workgroup makes few global atomics.",
		"Reduce within the program first, with tl.sum or the like, and raise the block size, so that there are fewer atomics.")
	return p
}

func pollingLoop(a *analysis) *proposal {
	p := a.about("polling", polling)
	if p == nil {
		return nil
	}
	share := profile.Ratio(a.portion(polling).Time, a.kernel.Time.Total())
	p.Evidence, p.estimate, p.explains = Untested, 1/max(1-share, 0.01), append([]string{"atomics", idleLanesID, fetchID, scalarID, smallGridID, tailID}, memoryIDs...)
	p.Detail += " Its loop reads one place until another wave changes it."
	p.Help = "The time is set by the waves that are waited for, so faster loads will not help. Shorten that chain of work, " +
		"order the work so that less of it waits, or split the kernel there."
	return p
}

func memoryBytes(a *analysis) *proposal {
	p := a.about(memoryBytesID, globalMemory)
	if p == nil || a.level.ID == "" {
		return nil
	}
	p.Trial, p.limit, p.change = HalfBytes, "bandwidth", "with half the bytes"
	p.estimate = a.estimate(a.queued()/2, map[string]float64{memoryUnit: 0.5, addressUnit: 0.5})
	p.Help = "Move fewer bytes: use narrower types, keep data that is used again in registers or LDS, or fuse this kernel with the next."
	if a.level.ID == "l1" || a.level.ID == "l2" {
		p.Help = a.say("The same data is loaded many times. Load it once into LDS or registers, and compute several results from it.",
			"The same data is loaded many times. Raise the block sizes, so that each program computes more from what it loads.")
		if count, _ := units(a.kernel); a.kernel.Workgroups() > 0 && a.kernel.Workgroups() < 2*count {
			p.Help = "Move fewer bytes: use narrower types, and let each load fill whole cache lines. Larger tiles would leave too few workgroups for the chip."
		}
	}
	if a.roof.ID != a.level.ID {
		p.Headline = fmt.Sprintf("%s runs at %s of its peak, and %s", a.level.Name, WholePercent(a.level.Share), p.Headline)
		return p
	}
	p.ID, p.Headline, p.explains = memoryRoofID, a.atRoof(), append([]string{occupancyID, barrierID}, latencyIDs...)
	p.Help = "Earlier loads or more waves cannot pass a roof. " + p.Help
	return p
}

func (a *analysis) atRoof() string {
	return fmt.Sprintf("The kernel is at the %s roof, with %s of that peak.", a.roof.Name, WholePercent(a.roof.Share))
}

// wideAccess matches the mnemonics that move 12 or 16 bytes for each lane.
var wideAccess = regexp.MustCompile(`(x[34]|b96|b128)$`)

// hideable returns the time of a cause that more bytes in flight could save. They cannot help a
// store that is wide or scattered, nor a wide load that finds its pipe full.
func (a *analysis) hideable(cause Cause) func(*profile.Instruction) float64 {
	charges := a.portion(cause).charges
	return func(i *profile.Instruction) float64 {
		switch isWide := wideAccess.MatchString(i.Mnemonic()); {
		case i.Accesses() && !i.Returns() && (isWide || i.Waste.SpareLines > 0):
			return 0
		case isWide:
			return float64(charges[i] - min(charges[i], i.Time[profile.Refused]))
		}
		return float64(charges[i])
	}
}

// memoryLatency advises more bytes in flight, in the way that the code's shape allows.
func memoryLatency(a *analysis) *proposal {
	const hidden = 0.75 // with four times as many in flight
	cause, longest, all := globalMemory, 0.0, 0.0
	for _, each := range []Cause{globalMemory, scalarLoads, ldsOrScalar} {
		time := a.sum(a.hideable(each))
		if all += time; time > longest {
			cause, longest = each, time
		}
	}
	load := a.worst(a.hideable(cause))
	if load == nil {
		return nil
	}
	p := &proposal{Finding: a.locate(memoryWaitID, load), change: "with four times as many loads in flight"}
	p.Trial, p.Headline, p.estimate = InFlight, a.headline(cause), a.estimate(hidden*a.shareOf(all), nil)
	if a.portion(polling).Time > a.portion(cause).Time { // the what-if run has sped up the polling too
		p.Trial, p.limit = "", InFlight
	}
	latency, tried := a.kernel.SpeedUps["latency"]
	switch {
	case !load.Accesses() && cause == globalMemory: // the code is not known
		p.Help = "If memory runs near its peak, only fewer bytes help. If not, start several loads before using the first, " +
			"load 16 bytes a lane, and keep neighbouring lanes on neighbouring addresses."
	case cause == ldsOrScalar:
		p.ID, p.Help = "lds-or-scalar-wait", "At a kernel's start these load its arguments: give each wave more work. "+
			"Elsewhere, read LDS in wider pieces and avoid bank conflicts."
	case !load.Returns() && load.Accesses():
		p.ID, p.change = memoryQueueID, "with a quarter as many accesses, four times as wide"
		p.Help = a.say("Give each work-item several neighbouring elements, and store them 16 bytes at a time.",
			"Raise the block size, or lower num_warps, so that each lane stores 16 bytes at a time.")
	case !a.inLoop(load):
		p.ID, p.change = shortWavesID, "with four times the work in each wave"
		p.Detail += " No loop surrounds it, so the wave has no other work meanwhile."
		p.Help = a.say("Give each work-item several elements, and load them all, 16 bytes at a time, before using the first.",
			"Raise the block size, or lower num_warps, so that each lane has several loads of 16 bytes in flight.")
	case cause == globalMemory && p.Trial != "" && !a.code.Chases(load) && a.kernel.SpeedUps[Prefetched] > a.kernel.SpeedUps[InFlight] && latency >= minGain:
		p.Trial, p.change = Prefetched, "with the loads one lap ahead"
		p.Help = a.say("Load the next lap's values before working on this lap's, into a second set of registers or a second buffer in LDS.",
			"Raise num_stages, with tl.range(..., num_stages=N) in a loop without tl.dot.")
	case tried && latency < minGain && !wideAccess.MatchString(load.Mnemonic()):
		p.ID, p.change = memoryQueueID, "with a quarter as many accesses, four times as wide"
		p.Help = "The accesses are too many, not too slow. Make fewer and wider ones, of 16 bytes a lane."
	case tried && latency < minGain: // they are neither too slow nor too narrow
		return nil
	case a.code.Chases(load):
		p.change = "with four chains at once"
		p.Detail += " Each address comes from the load before, so unrolling cannot overlap them."
		p.Help = "Follow several chains in each work-item or in more of them, or make the data small enough for a nearer cache."
	case cause == scalarLoads:
		p.ID, p.Help = scalarWaitID, "Load uniform values once outside the loop, or unroll it so that several loads start together."
	default:
		p.Help = a.say("Unroll the loop or load one lap ahead, so that several loads start before the first is used.",
			"Raise num_stages, with tl.range(..., num_stages=N) in a loop without tl.dot, or raise the block size of the loop's step.")
		if !wideAccess.MatchString(load.Mnemonic()) {
			p.Help += " Load 16 bytes a lane."
		}
	}
	return p
}

func bankConflicts(a *analysis) *proposal {
	inst := a.worst(func(i *profile.Instruction) float64 { return float64(i.Waste.ConflictCycles) })
	conflicts := conflictShare(a.kernel)
	if conflicts == 0 {
		return nil
	} else if inst == nil { // a truth file of an earlier release does not say where
		inst = a.worstOf(lds)
	}
	if inst == nil {
		return nil
	}
	p := &proposal{
		Finding: a.locate("bank-conflicts", inst), change: "without bank conflicts", explains: append([]string{ldsID}, memoryIDs...),
		estimate: a.estimate(conflicts*a.share(lds), map[string]float64{ldsUnit: conflicts}),
	}
	p.Trial, p.Headline = "bank_conflicts", fmt.Sprintf("Bank conflicts take %s of the LDS's cycles.", WholePercent(conflicts))
	p.Help = a.say("Pad each row of the array by one element, or swizzle its index, so that neighbouring lanes use different banks.",
		"Triton lays out LDS from the block sizes, num_warps and kpack, so try others, and avoid tl.trans and changes of layout.")
	if ldsAtomic.MatchString(inst.Text) {
		p.Help = "Lanes update the same places or banks. Keep several copies of the counters, or combine equal keys within the wave first."
	}
	return p
}

var ldsAtomic = regexp.MustCompile(`^ds_(pk_)?(add|sub|inc|dec|min|max|and|or|xor|cmpst)`)

func ldsTraffic(a *analysis) *proposal {
	p := a.about(ldsID, lds)
	if p == nil {
		return nil
	}
	p.Trial, p.change, p.estimate = HalfLDS, "with half the reads of LDS", a.estimate(a.share(lds)/2, map[string]float64{ldsUnit: 0.5})
	p.Help = a.say("Read LDS 16 bytes at a time, and compute several results in each work-item so that a value is used again from a register.",
		"Raise the block sizes or lower num_warps, so that each wave uses what it reads from LDS more often.")
	switch name := p.culprit().Mnemonic(); {
	case strings.Contains(name, "permute"), strings.Contains(name, "swizzle"):
		p.Help = a.say("These are shuffles. Add up in each lane first, and shuffle once at the end.",
			"These are the shuffles of a reduction. Accumulate a whole block in the loop, and reduce it once at the end.")
	case a.kernel.Simulation == nil:
		p.Help += " Samples cannot show bank conflicts; the counter SQ_LDS_BANK_CONFLICT does."
	}
	if a.roof.ID == ldsUnit {
		p.Headline = a.atRoof()
	}
	return p
}

func barrierWaits(a *analysis) *proposal {
	p := a.about(barrierID, barriers)
	if p == nil {
		return nil
	}
	// Without barriers the waves that they wait for are as slow as before, so only some of the time is saved.
	share := profile.Ratio(a.portion(barriers).Time, a.kernel.Time.Total())
	p.Trial, p.change, p.estimate = "barriers", "if no wave waited at a barrier", a.estimate(share/2, nil)
	p.Help = a.say("Give the waves of a workgroup equal work, do more between barriers, and use shuffles within a wave.",
		"Triton puts them round each use of LDS. Raise num_stages or the block sizes, or lower num_warps, and move reductions out of the loop.")
	return p
}
