package extrapolate

import (
	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/gpu/timed"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// An Estimate says how a timed excerpt stands for its launch.
type Estimate struct {
	truth.Extrapolation
	plan *Plan
	// short and long are the two kinds of pick.
	short, long kind
	clocks      []clock // of each die
	// shares holds the launch's cycles that are put down to each pick.
	shares []float64
	cycles float64
	// reasons holds each one's share of the wave-cycles.
	reasons [record.NumReasons]float64
}

// A kind is picks that are shortened alike.
type kind struct {
	// timed is what they counted, by their weights, and counts what they would have unshortened.
	timed, counts []observe.Count
	// guessed is the wave-cycles of ops that were never timed.
	guessed float64
	// fixed is the cycles of a wave that do not grow with its loops.
	fixed float64
}

func (e *Estimate) kindOf(p *timed.Pick) *kind {
	if p.Long {
		return &e.long
	}
	return &e.short
}

// Scale turns the result of the excerpt into that of the whole launch.
func (p *Plan) Scale(r *timed.Result) *Estimate {
	e := &Estimate{plan: p, shares: make([]float64, len(p.Picks))}
	if p.Cut != nil {
		p.countCutOps(r.Counts)
	}
	e.short = p.lengthen(r.Counts[0], r.Counts[observe.Late], false)
	e.long = p.lengthen(r.Counts[observe.Long], r.Counts[observe.Long|observe.Late], true)
	for die := range p.Dealt {
		e.clocks = append(e.clocks, e.stretchDie(p.Dealt[die]))
		e.cycles = max(e.cycles, e.clocks[die].end)
	}
	counts := make([]observe.Count, len(e.short.counts))
	for i := range counts {
		counts[i].Add(&e.short.counts[i], 1)
		counts[i].Add(&e.long.counts[i], 1)
	}
	waveCycles := observe.WaveCycles(counts)
	for i := range counts {
		for reason, cycles := range counts[i].Cycles {
			e.reasons[reason] += cycles / waveCycles
		}
	}
	var simulated float64
	for i := range p.Picks {
		simulated += float64(p.Picks[i].Timed)
	}
	e.Method, e.SimulatedShare = p.method(), min(simulated/observe.Executed(counts), 1)
	e.TimeError = e.bound(r)
	r.Extend(counts, int64(e.cycles), 1/e.SimulatedShare)
	e.Unseen = p.unseen(r)
	e.TimeErrorKnown = new(e.Unseen == "")
	return e
}

// countCutOps takes as omitted what the survey found and the cut waves did not reach.
func (p *Plan) countCutOps(parts [][]observe.Count) {
	s := p.survey
	var wanted float64
	for i := range p.Picks {
		if pick := &p.Picks[i]; !pick.Long {
			wanted += pick.Weight * float64(pick.Timed+pick.Omitted)
		}
	}
	groups := wanted / s.mean(func(t *trial) int64 { return t.Instructions })
	for i := range parts[0] {
		late := &parts[observe.Late][i]
		late.Omitted = max(groups*s.mean(func(t *trial) int64 { return t.Counts[i] })-parts[0][i].Executed-late.Executed, 0)
	}
}

// queues reports whether a reason is a wait for other waves' loops. That grows
// with those loops, wherever the waiting wave stands: under oldest-first, a
// young wave waits out its elders at one of its first instructions.
func (p *Plan) queues(op int, reason record.StallReason) bool {
	return reason == record.ReasonArbiterNotWin || reason == record.ReasonBarrierWait ||
		reason == record.ReasonArbiterWinExStall && !p.survey.d.Traits[op].UsesMemory()
}

// lengthen adds each op's omitted executions, at the cost it had once the caches
// were warm. An op that was never timed costs the mean of its class.
func (p *Plan) lengthen(early, late []observe.Count, long bool) (k kind) {
	k.timed, k.counts = make([]observe.Count, len(early)), make([]observe.Count, len(early))
	var omitted float64
	byClass, traits := map[arbiter.Class]*observe.Count{}, p.survey.d.Traits
	queueing := make([]observe.Count, len(early))
	for i := range early {
		k.timed[i].Add(&early[i], 1)
		k.timed[i].Add(&late[i], 1)
		for reason := range record.StallReason(record.NumReasons) {
			if p.queues(i, reason) {
				queueing[i].Cycles[reason], early[i].Cycles[reason], late[i].Cycles[reason] = k.timed[i].Cycles[reason], 0, 0
			}
		}
		k.counts[i].Add(&early[i], 1)
		k.counts[i].Add(&late[i], 1)
		if byClass[traits[i].Class] == nil {
			byClass[traits[i].Class] = new(observe.Count)
		}
		byClass[traits[i].Class].Add(&observe.Count{Executed: late[i].Executed, Cycles: late[i].Cycles, Uses: late[i].Uses}, 1)
		omitted += late[i].Omitted
	}
	longer := 1 + omitted/max(observe.Executed(k.timed), 1)
	for i := range early {
		count, missing := &k.counts[i], late[i].Omitted
		switch class := byClass[traits[i].Class]; {
		case missing <= 0:
		case late[i].Executed > early[i].Executed/2:
			count.Add(&late[i], missing/late[i].Executed)
		case count.Executed > 0:
			count.Add(&early[i], missing/k.timed[i].Executed)
			count.Add(&late[i], missing/k.timed[i].Executed)
		case class.Executed > 0:
			count.Add(class, missing/class.Executed)
			k.guessed += count.Total()
		default:
			*count = p.unhindered(i, missing)
			k.guessed += count.Total()
		}
		count.Add(&queueing[i], longer)
	}
	// Had all of a wave's own time grown with its instructions, there would be so much more of it.
	queued := observe.WaveCycles(queueing)
	spared := (observe.WaveCycles(k.timed)-queued)*longer - (observe.WaveCycles(k.counts) - queued*longer)
	var waves float64
	for i := range p.Picks {
		if pick := &p.Picks[i]; pick.Long == long {
			waves += pick.Weight * float64(p.survey.d.WavesPerGroup())
		}
	}
	if omitted > 0 {
		k.fixed = max(spared, 0) / (longer - 1) / waves
	}
	return k
}

// unhindered returns the count of an op that always takes one slot.
func (p *Plan) unhindered(op int, executions float64) observe.Count {
	c, class := observe.Count{Executed: executions}, p.survey.d.Traits[op].Class
	if class.Issues() {
		c.Cycles[record.ReasonNone] = executions * float64(p.chip.Issue.SlotCycles)
	}
	return c
}

// stretch returns how many times longer a pick would have run unshortened.
func (e *Estimate) stretch(p *timed.Pick) float64 {
	if p.Longest.Omitted == 0 {
		return 1
	}
	growing := max(float64(p.Longest.Cycles)-e.kindOf(p).fixed, 0)
	return 1 + (p.Longest.Ratio()-1)*growing/float64(max(p.End-p.Start, 1))
}

// Weight returns how many of the launch's samples a sample of the excerpt stands for.
func (e *Estimate) Weight(s *observe.Sample, method record.Method) float64 {
	pick := &e.plan.Picks[s.Pick]
	k := e.kindOf(pick)
	part, all := k.timed[s.Instruction].Total(), k.counts[s.Instruction].Total()
	if method == record.Stochastic {
		reason := s.Reason
		if s.Issued {
			reason = record.ReasonNone
		}
		part, all = k.timed[s.Instruction].Cycles[reason], k.counts[s.Instruction].Cycles[reason]
	}
	if part == 0 {
		return pick.Weight
	}
	return pick.Weight * all / part
}

// Place returns the workgroup of the launch, and the cycle, that a moment of a pick stands for.
// The fraction chooses among the workgroups.
func (e *Estimate) Place(pick int32, cycle, fraction float64) (group int64, at float64) {
	p := e.plan
	return p.standIn(pick, fraction), e.clocks[p.Picks[pick].Number%p.dies].at(cycle)
}
