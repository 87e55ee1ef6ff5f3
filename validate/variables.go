package validate

import (
	"math/bits"
	"slices"
	"strconv"

	"github.com/wavesim/wavesim/internal/formats/samplefield"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/validate/internal/condition"
)

// A variable is something about a sample that a rule can name. A rule is
// checked only on the samples for which all its variables are known.
type variable struct {
	condition.Variable
	fields record.Fields // that the source must have
	table  table         // in which the sample must have an entry
	column func(b *block, into *condition.Column)
	flag   func(b *block) uint64
	text   func(b *block, sample int) string
}

// A table is a part of the capture that may lack the entry for a sample.
type table uint8

const (
	noTable table = iota
	agentTable
	dispatchTable
	codeObjectTable
	// These stand for the samples that have a known instruction, one with a number, and memory counters.
	instructionTable
	immediateTable
	counterTable
	numTables
)

// variables is filled by init, because its functions refer back to it.
var (
	variables  []variable
	vocabulary []condition.Variable
)

func init() {
	variables = slices.Concat(fieldVariables(), derivedVariables, pipeVariables(), launchVariables(), instructionVariables())
	for _, v := range variables {
		vocabulary = append(vocabulary, v.Variable)
	}
}

func number(name string) condition.Variable { return condition.Variable{Name: name} }

func flag(name string) condition.Variable { return condition.Variable{Name: name, Flag: true} }

func text(name string) condition.Variable { return condition.Variable{Name: name, Text: true} }

// fieldVariables come first, so a field's variable has its index in samplefield.All.
func fieldVariables() (list []variable) {
	for index, f := range samplefield.All {
		list = append(list, variable{
			Variable: condition.Variable{Name: f.Name, Flag: f.Max == 1, Names: f.Names},
			fields:   f.Needs(),
			column:   func(b *block, into *condition.Column) { samplefield.Gather(f, into[:], b.samples) },
			flag:     func(b *block) uint64 { return b.bit(index, 0) },
		})
		if f.Group == record.FieldMemoryCounters {
			list[index].table = counterTable
		}
	}
	return list
}

func pipeVariables() (list []variable) {
	add := func(prefix string, f *samplefield.Field) {
		index := slices.Index(samplefield.All, f)
		for p := range record.Pipe(record.NumPipes) {
			list = append(list, variable{
				Variable: flag(prefix + p.String()), fields: f.Group,
				flag: func(b *block) uint64 { return b.bit(index, uint8(p)) },
			})
		}
	}
	add("issue.", samplefield.PipesIssued)
	add("stall.", samplefield.PipesStalled)
	return list
}

var derivedVariables = []variable{
	{Variable: flag("decoded"), flag: func(b *block) uint64 { return b.decoded }},
	{Variable: flag("classified"), flag: func(b *block) uint64 { return b.all &^ b.classes[unclassified] }},
	{Variable: flag("traced"), flag: func(b *block) uint64 { return b.known[dispatchTable] }},
	{Variable: flag("has_source_line"), flag: func(b *block) uint64 {
		return b.where(func(s *record.Sample) bool { return b.capture.InstructionOf(s).Comment != "" })
	}},
	{Variable: flag("from_csv"), flag: func(b *block) uint64 {
		if b.capture.Fields.Has(record.FieldPC) {
			return 0
		}
		return b.all
	}},
	{Variable: flag("pc_aligned"), fields: record.FieldPC, flag: func(b *block) uint64 {
		offset := slices.Index(samplefield.All, samplefield.CodeObjectOffset)
		return ^(b.bit(offset, 0) | b.bit(offset, 1))
	}},
	{Variable: text("kernel"), table: dispatchTable, text: func(b *block, i int) string { return b.launches[i].kernel }},
	{Variable: number("active_lanes"), column: func(b *block, into *condition.Column) {
		for i := range b.samples {
			into[i] = uint64(bits.OnesCount64(b.samples[i].ExecMask))
		}
	}},
	{Variable: number("code_object.size"), fields: record.FieldPC, table: codeObjectTable,
		column: func(b *block, into *condition.Column) { *into = b.codeSizes }},
}

// launchFacts are the variables that all samples of a dispatch share.
var launchFacts = []struct {
	name  string
	table table
	value func(*record.Agent, *record.Dispatch) uint64
}{
	{"agent.chiplets", agentTable, func(a *record.Agent, _ *record.Dispatch) uint64 { return uint64(max(a.Chiplets, 1)) }},
	{"agent.simds_per_cu", agentTable, func(a *record.Agent, _ *record.Dispatch) uint64 { return uint64(a.SIMDsPerCU) }},
	{"agent.waves_per_simd", agentTable, func(a *record.Agent, _ *record.Dispatch) uint64 { return uint64(a.WavesPerSIMD) }},
	{"dispatch.correlation_id", dispatchTable, func(_ *record.Agent, d *record.Dispatch) uint64 { return d.CorrelationID }},
	{"dispatch.start", dispatchTable, func(_ *record.Agent, d *record.Dispatch) uint64 { return d.Start }},
	{"dispatch.end", dispatchTable, func(_ *record.Agent, d *record.Dispatch) uint64 { return d.End }},
	{"dispatch.workgroups_x", dispatchTable, func(_ *record.Agent, d *record.Dispatch) uint64 { return parts(d.GridSize.X, d.WorkgroupSize.X) }},
	{"dispatch.workgroups_y", dispatchTable, func(_ *record.Agent, d *record.Dispatch) uint64 { return parts(d.GridSize.Y, d.WorkgroupSize.Y) }},
	{"dispatch.workgroups_z", dispatchTable, func(_ *record.Agent, d *record.Dispatch) uint64 { return parts(d.GridSize.Z, d.WorkgroupSize.Z) }},
	{"dispatch.waves_per_group", dispatchTable, func(a *record.Agent, d *record.Dispatch) uint64 {
		const smallestWave = 32
		return parts(d.WorkgroupSize.X*d.WorkgroupSize.Y*d.WorkgroupSize.Z, max(a.WaveSize, smallestWave))
	}},
}

func parts(whole, part uint32) uint64 {
	size := uint64(max(part, 1))
	return (uint64(whole) + size - 1) / size
}

func launchVariables() (list []variable) {
	for index, fact := range launchFacts {
		list = append(list, variable{Variable: number(fact.name), table: fact.table, column: func(b *block, into *condition.Column) {
			for i := range b.samples {
				into[i] = b.launches[i].facts[index]
			}
		}})
	}
	return list
}

// spell writes a variable's value in sample i as a rule would.
func (b *block) spell(index, i int) string {
	v := &variables[index]
	if v.Flag {
		return strconv.FormatUint(b.Flag(index)>>i&1, 10)
	}
	if v.Text {
		return strconv.Quote(b.Text(index, i))
	}
	value := b.Column(index)[i]
	if value < uint64(len(v.Names)) {
		return v.Names[value]
	}
	return strconv.FormatUint(value, 10)
}
