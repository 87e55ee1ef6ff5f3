package validate

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/validate/internal/condition"
)

// An inquiry holds what rules need to know of one capture, whose tables may grow.
type inquiry struct {
	capture *record.Capture
	chosen  *Rules // nil picks a built-in set for each GPU
	judges  []*judge
	notes   []string
	err     error

	launches   map[uint64]*launch // by dispatch ID
	untraced   *launch            // stands for every dispatch that the capture lacks
	dispatches int                // how many of the capture's are in launches
	codeSizes  map[uint64]uint64
	kernels    map[uint64]string // names by ID
	// instructions are by 1 + their index, so that unknown code has a place.
	instructions []instruction
	block        block
}

// A judge applies one rule set to one capture.
type judge struct {
	rules   *Rules
	classOf []int // by 1 + the instruction's index, so that unknown code has a place
}

// A launch is what the samples of one dispatch share.
type launch struct {
	target, kernel        string
	judge                 *judge   // nil until the first sample
	facts                 []uint64 // as launchFacts
	hasAgent, hasDispatch uint64   // all ones or zero
}

func newInquiry(c *record.Capture, rules *Rules) *inquiry {
	return &inquiry{
		capture: c, chosen: rules, launches: map[uint64]*launch{}, codeSizes: map[uint64]uint64{}, kernels: map[uint64]string{},
		instructions: make([]instruction, 1),
	}
}

// eachBlock calls visit with every block of the batch, once for each rule set
// that has samples in it. The block starts at batch[first].
func (q *inquiry) eachBlock(batch []record.Sample, visit func(b *block, first int, j *judge, scope uint64)) error {
	for i := range batch {
		if index := batch[i].Instruction; index < record.NoInstruction || int(index) >= len(q.capture.Instructions) {
			return fmt.Errorf("a sample names instruction %d, but the capture has %d", index, len(q.capture.Instructions))
		}
	}
	q.catchUp()
	for first := 0; first < len(batch); first += condition.Width {
		q.block.load(q, batch[first:min(first+condition.Width, len(batch))])
		if q.err != nil {
			return q.err
		}
		for _, j := range q.judges {
			for _, inst := range q.capture.Instructions[len(j.classOf)-1:] {
				j.classOf = append(j.classOf, j.rules.classOf(inst.Text))
			}
			if scope := q.block.classify(j); scope != 0 {
				visit(&q.block, first, j, scope)
			}
		}
	}
	return nil
}

// catchUp takes in what the tables have gained.
func (q *inquiry) catchUp() {
	for _, inst := range q.capture.Instructions[len(q.instructions)-1:] {
		q.instructions = append(q.instructions, parseInstruction(inst))
	}
	if len(q.kernels) != len(q.capture.Kernels) {
		for _, k := range q.capture.Kernels {
			q.kernels[k.ID] = cmp.Or(k.Name, k.Symbol)
		}
	}
	for ; q.dispatches < len(q.capture.Dispatches); q.dispatches++ {
		d := &q.capture.Dispatches[q.dispatches]
		q.launches[d.ID] = q.newLaunch(d)
	}
	if len(q.codeSizes) != len(q.capture.CodeObjects) {
		for _, o := range q.capture.CodeObjects {
			q.codeSizes[o.ID] = o.LoadSize
		}
	}
}

func (q *inquiry) launch(id uint64) *launch {
	l := q.launches[id]
	if l == nil {
		if q.untraced == nil {
			q.untraced = q.newLaunch(nil)
		}
		l = q.untraced
	}
	if l.judge == nil {
		l.judge = q.judgeFor(l.target)
	}
	return l
}

func (q *inquiry) newLaunch(d *record.Dispatch) *launch {
	l := &launch{}
	if d != nil {
		l.hasDispatch, l.kernel = math.MaxUint64, q.kernels[d.KernelID]
	}
	agent := q.agentOf(d)
	if agent.SIMDsPerCU != 0 && agent.WavesPerSIMD != 0 {
		l.hasAgent = math.MaxUint64
	}
	l.target = agent.Target
	for _, fact := range launchFacts {
		l.facts = append(l.facts, fact.value(&agent, cmp.Or(d, &record.Dispatch{})))
	}
	return l
}

// agentOf falls back on the GPU of the first dispatch, then on the first GPU
// that could have taken the samples, then on the zero Agent.
func (q *inquiry) agentOf(d *record.Dispatch) record.Agent {
	agents := q.capture.Agents
	if d == nil && len(q.capture.Dispatches) > 0 {
		d = &q.capture.Dispatches[0]
	}
	i := slices.IndexFunc(agents, func(a record.Agent) bool { return d != nil && a.ID == d.AgentID })
	if i < 0 {
		i = max(0, slices.IndexFunc(agents, func(a record.Agent) bool { return canSample(a.Target) }))
	}
	if len(agents) == 0 {
		return record.Agent{}
	}
	return agents[i]
}

func (q *inquiry) judgeFor(target string) *judge {
	rules := q.chosen
	if rules == nil {
		name, note, err := builtinFor(q.capture, target)
		if err == nil {
			rules, err = Load(name)
		}
		if q.err = cmp.Or(q.err, err); err != nil {
			return nil
		}
		if note != "" && !slices.Contains(q.notes, note) {
			q.notes = append(q.notes, note)
		}
	}
	i := slices.IndexFunc(q.judges, func(j *judge) bool { return j.rules.Name == rules.Name })
	if i < 0 {
		i, q.judges = len(q.judges), append(q.judges, &judge{rules: rules, classOf: []int{unclassified}})
	}
	return q.judges[i]
}
