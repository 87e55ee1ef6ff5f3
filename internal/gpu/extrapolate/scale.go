package extrapolate

import (
	"math"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/gpu/functional"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/gpu/timed"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

type trial = functional.Trial

// stepError is the relative error of time that each kind of leaving out is
// taken to add, beyond what the run's own scatter shows.
const stepError = 0.03

// enoughGenerations is how many must be measured for their starts to give the pace.
const enoughGenerations = 6

// Scale turns the result of the planned part into that of the whole launch,
// which has a single Part, and says what it rests on.
func (p *Plan) Scale(r *timed.Result) *truth.Extrapolation {
	simulated := observe.Executed(r.Counts...)
	cycles, variance := p.addGenerations(r)
	early, late := p.scaleGroups(r, 0), p.scaleGroups(r, observe.Late)
	if p.Cuts() {
		before := waveCycles(early) + waveCycles(late)
		guessed := p.lengthen(early, late)
		cycles *= waveCycles(early) / before
		variance += stepError*stepError + guessed*guessed + p.surveyVariance()
	}
	share := simulated / observe.Executed(early)
	scaleCounters(&r.Counters, 1/share)
	r.Counts, r.Cycles, r.Lifetimes = [][]observe.Count{early}, int64(cycles)+r.FlushCycles, waveCycles(early)
	return &truth.Extrapolation{Method: p.method(), SimulatedShare: share, TimeError: math.Sqrt(variance)}
}

// addGenerations adds the time of the generations that were left out, at the
// mean of the steady ones, and returns the relative variance of that.
func (p *Plan) addGenerations(r *timed.Result) (cycles, variance float64) {
	cycles = float64(r.Cycles - r.FlushCycles)
	if p.steady == p.between {
		return cycles, 0
	}
	var lengths []float64
	for i := 1 + p.settling(); i <= p.steady; i++ {
		lengths = append(lengths, float64(r.Generations[i+1]-r.Generations[i]))
	}
	mean, meanVariance := meanOf(lengths)
	if len(lengths) < enoughGenerations {
		// Starts come in bursts. The time for which workgroups hold their places is steadier.
		mean = max(r.SteadyResidence/float64(int64(len(lengths))*p.capacity), p.dispatchCycles())
	}
	dropped := float64(p.between - p.steady)
	cycles += dropped * mean
	return cycles, stepError*stepError + meanVariance*dropped*dropped/(cycles*cycles)
}

// dispatchCycles returns the least time in which a generation can be started.
func (p *Plan) dispatchCycles() float64 {
	c := p.chip
	each := max(c.Dispatch.WorkgroupCycles, p.d.WavesPerGroup()*c.Dispatch.WaveCycles)
	return float64(p.capacity) * float64(each) / float64(min(c.XCDs*c.ShaderEngines, c.Units()))
}

// scaleGroups returns the early or the late counts of all workgroups.
func (p *Plan) scaleGroups(r *timed.Result, when observe.Part) []observe.Count {
	steady := float64(max(p.between-p.settling(), 1)) / float64(max(p.steady-p.settling(), 1))
	counts := make([]observe.Count, len(r.Counts[0]))
	for i := range counts {
		counts[i].Add(&r.Counts[when][i], 1)
		counts[i].Add(&r.Counts[when|observe.Steady][i], steady)
	}
	return counts
}

// queueingReasons are waits for other waves. They grow with the length of
// those waves, wherever the waiting one stands: under oldest-first, a young
// wave waits out its elders at one of its first instructions.
var queueingReasons = []record.StallReason{record.ReasonArbiterNotWin, record.ReasonArbiterWinExStall, record.ReasonBarrierWait}

// lengthen brings each op in counts up to the executions that the survey found,
// at the cost it had once the caches were warm. An op that was never reached
// costs the mean of its class. It returns the share of the cycles guessed so.
func (p *Plan) lengthen(counts, late []observe.Count) (guessed float64) {
	longer := p.survey.Instructions() / (observe.Executed(counts) + observe.Executed(late))
	byClass := map[arbiter.Class]*observe.Count{}
	queueing := make([]observe.Count, len(counts))
	for i := range counts {
		for _, reason := range queueingReasons {
			queueing[i].Cycles[reason] = counts[i].Cycles[reason] + late[i].Cycles[reason]
			counts[i].Cycles[reason], late[i].Cycles[reason] = 0, 0
		}
		class := p.d.Traits[i].Class
		if byClass[class] == nil {
			byClass[class] = new(observe.Count)
		}
		counts[i].Add(&late[i], 1)
		byClass[class].Add(&observe.Count{Executed: late[i].Executed, Cycles: late[i].Cycles}, 1)
	}
	for i := range counts {
		expected := p.survey.mean(func(t *trial) int64 { return t.Counts[i] }) * float64(p.survey.groups)
		missing, known := expected-counts[i].Executed, counts[i]
		switch class := byClass[p.d.Traits[i].Class]; {
		case missing <= 0:
		case late[i].Executed > 0:
			counts[i].Add(&late[i], missing/late[i].Executed)
		case known.Executed > 0:
			counts[i] = observe.Count{}
			counts[i].Add(&known, expected/known.Executed)
		case class.Executed > 0:
			counts[i].Add(class, missing/class.Executed)
			guessed += counts[i].Total()
		default:
			counts[i] = p.unhindered(i, missing)
			guessed += counts[i].Total()
		}
		counts[i].Add(&queueing[i], longer)
	}
	return guessed / waveCycles(counts)
}

// unhindered returns the count of an op that always takes one slot.
func (p *Plan) unhindered(op int, executions float64) observe.Count {
	c, class := observe.Count{Executed: executions}, p.d.Traits[op].Class
	if class.Issues() {
		c.Cycles[record.ReasonNone] = executions * float64(p.chip.Issue.SlotCycles)
	}
	return c
}

// surveyVariance returns the relative variance of the survey's estimate.
func (p *Plan) surveyVariance() float64 {
	var sizes []float64
	for _, t := range p.survey.trials {
		sizes = append(sizes, float64(t.Instructions))
	}
	mean, variance := meanOf(sizes)
	return variance / (mean * mean) * (1 - float64(len(sizes))/float64(p.survey.groups))
}

// meanOf returns a sample's mean, and the variance of that mean.
func meanOf(values []float64) (mean, variance float64) {
	n := float64(len(values))
	for _, v := range values {
		mean += v / n
	}
	for _, v := range values {
		variance += (v - mean) * (v - mean) / (n * max(n-1, 1))
	}
	return mean, variance
}

func waveCycles(counts []observe.Count) (total float64) {
	for i := range counts {
		total += counts[i].Total()
	}
	return total
}

func scaleCounters(c *truth.Counters, by float64) {
	scale := func(values ...*uint64) {
		for _, n := range values {
			*n = uint64(float64(*n) * by)
		}
	}
	scale(&c.LDSCycles, &c.BankConflictCycles)
	for level, t := range c.Memory {
		scale(&t.Accesses, &t.Hits, &t.BytesRead, &t.BytesWritten)
		c.Memory[level] = t
	}
}
