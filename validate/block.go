package validate

import (
	"math/bits"

	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/validate/internal/condition"
)

// A block shows up to 64 samples to a rule set. In each mask, bit i stands for
// sample i. Variables are worked out when a rule first asks for them.
type block struct {
	capture      *record.Capture
	samples      []record.Sample
	instructions []instruction // as the inquiry has them
	launches     [condition.Width]*launch
	codeSizes    condition.Column

	all, decoded uint64
	known        [numTables]uint64
	classes      []uint64 // by class of the rule set at hand

	serial uint64 // tells a stale value from a fresh one
	values []value
}

type value struct {
	column                   condition.Column
	flag                     uint64
	columnSerial, flagSerial uint64
}

func (b *block) load(c *inquiry, samples []record.Sample) {
	if b.values == nil {
		b.values = make([]value, len(variables))
	}
	b.capture, b.samples, b.all = c.capture, samples, 1<<len(samples)-1
	b.instructions, b.decoded, b.known = c.instructions, 0, [numTables]uint64{noTable: b.all}
	var l *launch
	var size uint64
	for i := range samples {
		s, bit := &samples[i], uint64(1)<<i
		if i == 0 || s.DispatchID != samples[i-1].DispatchID {
			l = c.launch(s.DispatchID)
		}
		if i == 0 || s.PC.CodeObject != samples[i-1].PC.CodeObject {
			size = c.codeSizes[s.PC.CodeObject]
		}
		b.launches[i], b.codeSizes[i] = l, size
		b.known[agentTable] |= bit & l.hasAgent
		b.known[dispatchTable] |= bit & l.hasDispatch
		if size != 0 {
			b.known[codeObjectTable] |= bit
		}
		if s.Instruction != record.NoInstruction {
			b.decoded |= bit
		}
		if b.instruction(i).hasImmediate {
			b.known[immediateTable] |= bit
		}
		if s.HasMemoryCounters {
			b.known[counterTable] |= bit
		}
	}
	b.known[instructionTable] = b.decoded
}

func (b *block) instruction(sample int) *instruction {
	return &b.instructions[b.samples[sample].Instruction+1]
}

// classify readies the block for one rule set, and returns the samples that are that set's to judge.
func (b *block) classify(j *judge) (scope uint64) {
	b.serial++
	b.classes = append(b.classes[:0], make([]uint64, len(j.rules.classes))...)
	for i := range b.samples {
		b.classes[j.classOf[b.samples[i].Instruction+1]] |= 1 << i
		if b.launches[i].judge == j {
			scope |= 1 << i
		}
	}
	return scope
}

// Column implements condition.Source.
func (b *block) Column(index int) *condition.Column {
	v := &b.values[index]
	if v.columnSerial != b.serial {
		v.columnSerial = b.serial
		variables[index].column(b, &v.column)
	}
	return &v.column
}

// Flag implements condition.Source.
func (b *block) Flag(index int) uint64 {
	v := &b.values[index]
	if v.flagSerial != b.serial {
		v.flagSerial, v.flag = b.serial, variables[index].flag(b)
	}
	return v.flag
}

// Text implements condition.Source.
func (b *block) Text(index, sample int) string { return variables[index].text(b, sample) }

// bit returns the samples in which a variable has the given bit set.
func (b *block) bit(index int, position uint8) (mask uint64) {
	column := b.Column(index)
	for i := range column {
		mask = bits.RotateLeft64(mask|column[i]>>(position%64)&1, -1)
	}
	return mask
}

func (b *block) where(holds func(*record.Sample) bool) (mask uint64) {
	for i := range b.samples {
		if holds(&b.samples[i]) {
			mask |= 1 << i
		}
	}
	return mask
}

// A kernelSamples is those of a block that one kernel has.
type kernelSamples struct {
	name    string
	samples uint64
}

// byKernel divides samples among the kernels that have names.
func (b *block) byKernel(samples uint64) (kernels []kernelSamples) {
	for ; samples != 0; samples &= samples - 1 {
		i := bits.TrailingZeros64(samples)
		name := b.launches[i].kernel
		if name != "" && (kernels == nil || kernels[len(kernels)-1].name != name) {
			kernels = append(kernels, kernelSamples{name: name})
		}
		if name != "" {
			kernels[len(kernels)-1].samples |= 1 << i
		}
	}
	return kernels
}

// apply returns which samples of scope a rule speaks of, and which of those break it.
func (b *block) apply(r *rule, scope uint64) (checked, violated uint64) {
	if !b.capture.Fields.Has(r.fields) {
		return 0, 0
	}
	for _, t := range r.tables {
		scope &= b.known[t]
	}
	if r.classes != nil {
		var inClasses uint64
		for _, class := range r.classes {
			inClasses |= b.classes[class]
		}
		scope &= inClasses
	}
	if scope != 0 {
		checked = r.when.Select(b, scope)
	}
	if checked != 0 {
		violated = checked &^ r.require.Select(b, checked)
	}
	return checked, violated
}
