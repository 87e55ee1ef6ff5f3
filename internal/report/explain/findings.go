package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/wavesim/wavesim/internal/report/profile"
)

const (
	// maxFindings is for one kernel, and maxProgramFindings for several. The remark on cold launches comes on top.
	maxFindings, maxProgramFindings = 3, 5
	// A change is advised from minGain on. An estimate is rougher, and must promise more.
	minGain, minEstimatedGain = 1.02, 1.1
	// The roughest estimates are those of the generalIDs.
	minGeneralGain = 1.2
	// A particular fault explains a general limit if it has goodPart of that one's gain.
	goodPart = 0.4
	// One that does not cause the limit must have mostPart.
	mostPart = 2.0 / 3
)

// The edits that what-if runs try beside the limits. Each is of the size that an author can make.
const (
	Coalesced  = "coalesced"
	Converged  = "converged"
	NoScratch  = "no_scratch"
	NoAtomics  = "no_atomics"
	InFlight   = "in_flight"
	Prefetched = "prefetched"
	Unrolled   = "unrolled"
	HalfBytes  = "half_bytes"
	HalfVALU   = "half_valu"
	HalfLDS    = "half_lds"
	HalfMatrix = "half_matrix"
	WarmedUp   = "warm"
)

// Edits lists them.
var Edits = []string{Coalesced, Converged, NoScratch, NoAtomics, InFlight, Prefetched, Unrolled, HalfBytes, HalfVALU, HalfLDS, HalfMatrix, WarmedUp}

// Evidence says where a finding's gain comes from.
type Evidence string

// The kinds of evidence.
const (
	Simulated Evidence = "simulated" // by what-if runs
	Estimated Evidence = "estimated" // from a simulated run's counts
	Untested  Evidence = "untested"  // there is no gain to give
)

// Finding is one thing that a kernel's author could act on.
type Finding struct {
	ID     string // stable, for scripts
	Kernel *profile.Kernel
	// At is the instruction that shows it best, and Load what that waits for. Either may be nil.
	At, Load *profile.Instruction
	Line     profile.Frame // where to make the change; zero for one to the launch
	// SpeedUp is the kernel's, if the change is made. It is 0 for a finding that is Untested.
	SpeedUp  float64
	Evidence Evidence
	Trial    string  // the limit or the edit that stands for the change, if one does
	Weight   float64 // roughly the part of all kernels' time that the change would save
	Headline string
	Detail   string
	Help     string
	Verdict  string // the gain in words
}

// A proposal is a finding whose gain is yet to be settled.
type proposal struct {
	Finding
	// change completes "so many times as fast", and limit names one whose gain the change cannot exceed.
	change, limit string
	// estimate is the speed-up that the run's own counts suggest.
	estimate float64
	// explains lists the findings that this one makes needless, if it gains a good part of what they would.
	explains []string
	// rivals lists general ones that it may have no part in, and replaces only if it gains nearly as much.
	rivals []string
}

// generalIDs are the findings that ask for less of a kind of work, and name no fault.
var generalIDs = []string{vectorID, matrixID, ldsID, memoryBytesID, fetchID, scalarID}

// advisers each look for one kind of change, and return nil if it does not apply.
var advisers = []func(*analysis) *proposal{
	smallGrid, tail, lowOccupancy, pollingLoop,
	scatteredAccess, scratchMemory, globalAtomics, memoryBytes, memoryLatency,
	bankConflicts, ldsTraffic, barrierWaits,
	idleLanes, costlyMath, vectorArithmetic, matrixWork, dependentChain, loopOverhead, largeCode, oddWaits,
}

// Findings returns the changes that would gain most, and then a remark on cold launches.
func Findings(p *profile.Profile) []Finding {
	var all, cold []Finding
	for _, k := range p.Kernels {
		a := analyse(p, k)
		var proposals []*proposal
		for _, advise := range advisers {
			if found := advise(a); found != nil && a.settle(found) {
				proposals = append(proposals, found)
			}
		}
		for _, found := range proposals {
			if !slices.ContainsFunc(proposals, found.yieldsTo) {
				all = append(all, found.Finding)
			}
		}
		if found := coldLaunch(a); found != nil && a.settle(found) {
			cold = append(cold, found.Finding)
		}
	}
	most := maxFindings
	if len(p.Kernels) > 1 {
		most = maxProgramFindings
		// What hardly shortens the program is left out, unless nothing does more.
		slight := func(f Finding) bool { return f.Weight < 1-1/minGain }
		if weighty := slices.DeleteFunc(slices.Clone(all), slight); len(weighty) > 0 {
			all = weighty
		}
	}
	return slices.Concat(weightiest(all, most), weightiest(cold, 1))
}

func weightiest(all []Finding, most int) []Finding {
	slices.SortStableFunc(all, func(a, b Finding) int { return cmp.Compare(b.Weight, a.Weight) })
	return all[:min(most, len(all))]
}

// yieldsTo lets a particular fault stand for the general limit that it causes. "Do half the
// arithmetic" gains more than any one fix, and says less. A slight gain also yields to a far greater one.
func (p *proposal) yieldsTo(other *proposal) bool {
	const crumb = 0.15 // gains are compared by their logarithms, which add up
	if p.estimate < minEstimatedGain && math.Log(p.estimate) < crumb*math.Log(other.estimate) {
		return true
	}
	part := math.Log(other.estimate) / math.Log(p.estimate)
	return slices.Contains(other.explains, p.ID) && part >= goodPart || slices.Contains(other.rivals, p.ID) && part >= mostPart
}

// settle gives a proposal its gain, from a what-if run if there is one, and reports whether that is worth advising.
func (a *analysis) settle(p *proposal) bool {
	k := a.kernel
	if tried, ok := k.SpeedUps[p.Trial]; ok {
		p.estimate, p.Evidence = tried, Simulated
	}
	if ceiling, ok := k.SpeedUps[p.limit]; ok {
		p.estimate = min(p.estimate, ceiling)
	}
	if p.Evidence = cmp.Or(p.Evidence, Estimated); k.Simulation == nil {
		p.Evidence = Untested
	}
	share := profile.Ratio(k.Time.Total(), a.profile.Time.Total())
	if total := a.profile.Nanoseconds(); total > 0 {
		share = profile.Ratio(k.Nanoseconds, total)
	}
	p.Kernel, p.Weight = k, share*(1-1/p.estimate)
	switch time := Duration(float64(k.Nanoseconds) / p.estimate); p.Evidence {
	case Simulated:
		p.SpeedUp, p.Verdict = p.estimate, fmt.Sprintf("Simulated: %s (%s) %s.", Times(p.estimate), time, p.change)
	case Estimated:
		p.SpeedUp, p.Verdict = p.estimate, fmt.Sprintf("Estimated: about %.1f× %s.", p.estimate, p.change)
	}
	if p.Verdict != "" && len(a.profile.Kernels) > 1 {
		p.Verdict += fmt.Sprintf(" That saves %s of all kernels' time.", WholePercent(p.Weight))
	}
	switch {
	case p.Evidence == Simulated:
		return p.estimate >= minGain
	case slices.Contains(generalIDs, p.ID):
		return p.estimate >= minGeneralGain
	}
	return p.estimate >= minEstimatedGain
}

// Basis says how far a profile's findings have been tried.
func Basis(p *profile.Profile) string {
	tried := 0
	for _, k := range p.Kernels {
		if k.SpeedUps != nil {
			tried++
		}
	}
	switch {
	case p.Time.Total() == 0:
		return "Counters say how much, and not where. Findings need PC samples."
	case !p.Exact:
		return "This advice is untested: it rests on samples, and no change was tried."
	case tried == 0:
		return "Ranked by estimated gain. Run with --what-if to have the changes tried."
	case tried < len(p.Kernels):
		return fmt.Sprintf("Ranked by gain. What-if runs cover %d of the %d kernels, and the rest have estimates.", tried, len(p.Kernels))
	}
	return "Ranked by gain, from what-if runs. A change that gains under 2% is left out."
}

// NoFindings stands in their place if there are none.
const NoFindings = "No one change stands out."
