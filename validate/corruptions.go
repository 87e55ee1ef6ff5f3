package validate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/wavesim/wavesim/internal/formats/samplefield"
	"github.com/wavesim/wavesim/sampler/record"
)

// corruptions lists the ways in which a driver might get a sample wrong.
var corruptions = []struct {
	kind  string
	apply func(*mutator)
}{
	{"wrong-reason", func(m *mutator) {
		if !m.original.Issued {
			m.everyOtherName(samplefield.Reason)
		}
	}},
	{"wrong-type", func(m *mutator) {
		if m.original.Issued {
			m.everyOtherName(samplefield.Type)
		}
	}},
	{"flipped-issued", func(m *mutator) { m.flip("issued", samplefield.Issued, 0) }},
	{"flipped-arbiter-bit", func(m *mutator) {
		for p := range record.Pipe(record.NumPipes) {
			m.flip("issue."+p.String(), samplefield.PipesIssued, uint8(p))
			m.flip("stall."+p.String(), samplefield.PipesStalled, uint8(p))
		}
		m.flip("dual_issue_valu", samplefield.DualIssueVALU, 0)
	}},
	{"shifted-pc", (*mutator).shiftPC},
	{"out-of-range", func(m *mutator) {
		for _, f := range []*samplefield.Field{
			samplefield.WaveCount, samplefield.CorrelationID, samplefield.CodeObjectOffset, samplefield.Chiplet,
			samplefield.ShaderEngine, samplefield.CU, samplefield.SIMD, samplefield.WaveSlot, samplefield.WorkgroupX,
			samplefield.WaveInGroup,
		} {
			m.set(f.Name, f, f.Max)
		}
	}},
	{"wrong-memory-counter", func(m *mutator) {
		if !m.original.HasMemoryCounters {
			return
		}
		m.flip("has_memory_counters", samplefield.HasMemoryCounters, 0)
		for _, f := range samplefield.MemoryCounters {
			m.set(f.Name+" 0", f, 0)
			m.set(f.Name+" out of range", f, f.Max)
		}
	}},
}

// A mutator collects changed copies of one sample.
type mutator struct {
	original record.Sample
	fields   record.Fields
	code     *code
	classOf  func(*record.Sample) string

	samples []record.Sample
	changes []string
}

func (m *mutator) set(change string, f *samplefield.Field, value uint64) {
	if s := m.original; m.fields.Has(f.Needs()) && f.Get(&s) != value {
		f.Set(&s, value)
		m.samples, m.changes = append(m.samples, s), append(m.changes, change)
	}
}

func (m *mutator) flip(change string, f *samplefield.Field, bit uint8) {
	m.set(change, f, f.Get(&m.original)^1<<bit)
}

func (m *mutator) everyOtherName(f *samplefield.Field) {
	for value, name := range f.Names {
		m.set(name, f, uint64(value))
	}
}

// shiftPC moves the sample to the sampled instructions before and after its own.
func (m *mutator) shiftPC() {
	at, _ := slices.BinarySearchFunc(m.code.order, m.original.Instruction, m.code.compare)
	for _, neighbour := range []int{at - 1, at + 1} {
		if neighbour < 0 || neighbour >= len(m.code.order) {
			continue
		}
		s := m.original
		s.Instruction = m.code.order[neighbour]
		if s.PC = m.code.pcs[s.Instruction]; s.PC.CodeObject == m.original.PC.CodeObject {
			m.samples, m.changes = append(m.samples, s), append(m.changes, m.classOf(&s))
		}
	}
}

// code is the sampled instructions of a capture. Without PCs, their order is
// that of their first samples.
type code struct {
	pcs   map[int32]record.PC
	order []int32
}

func (c *code) sort() { c.order = slices.SortedFunc(maps.Keys(c.pcs), c.compare) }

func (c *code) compare(a, b int32) int {
	x, y := c.pcs[a], c.pcs[b]
	return cmp.Or(cmp.Compare(x.CodeObject, y.CodeObject), cmp.Compare(x.Offset, y.Offset), cmp.Compare(a, b))
}
