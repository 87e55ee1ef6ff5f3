package profile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/wavesim/wavesim/sampler/record"
)

// fewSamples is the count below which a share can be off by over ten points.
const fewSamples = 100

// Collector gathers captures into one Profile. Its zero value is ready.
type Collector struct {
	// Peaks, which real counters need, returns the facts of a GPU and the chip that they are those of.
	Peaks func(record.Agent) (facts map[string]float64, chip string)

	counted  []*record.Capture
	profile  Profile
	streams  []*Stream
	kernels  map[kernelKey]*draft
	inOrder  []*draft
	warnings []string
}

// kernelKey tells kernels apart across captures and GPUs. A name is not
// enough: autotuners compile many variants under one.
type kernelKey struct {
	name, codeObject       string
	vgprs, sgprs, ldsBytes uint32
}

// draft is a Kernel that is still being collected.
type draft struct {
	*Kernel
	instructions map[instructionKey]*Instruction
	lanesSeen    uint64
}

type instructionKey struct {
	offset    uint64
	hasOffset bool
	record.Instruction
}

func (d *draft) instruction(key instructionKey) *Instruction {
	inst := d.instructions[key]
	if inst == nil {
		inst = &Instruction{Offset: key.offset, HasOffset: key.hasOffset, Text: key.Text, Stack: ParseStack(key.Comment)}
		d.instructions[key] = inst
		d.Instructions = append(d.Instructions, inst)
	}
	return inst
}

func (c *Collector) kernel(k Kernel) *draft {
	key := kernelKey{k.Name, k.CodeObject, k.Symbol.VGPRs, k.Symbol.SGPRs, k.Symbol.LDSBytes}
	if c.kernels[key] == nil {
		if c.kernels == nil {
			c.kernels = map[kernelKey]*draft{}
		}
		k.Units = map[Unit]uint64{}
		c.kernels[key] = &draft{Kernel: &k, instructions: map[instructionKey]*Instruction{}}
		c.inOrder = append(c.inOrder, c.kernels[key])
	}
	return c.kernels[key]
}

// Note adds a sentence to the profile's notes.
func (c *Collector) Note(note string) { c.warnings = appendNew(c.warnings, note) }

// Finish returns the profile. The Collector must not be used afterwards.
func (c *Collector) Finish() *Profile {
	p := &c.profile
	lacksTruth := func(s *Stream) bool { return s.truth == nil }
	p.Exact = len(c.streams) > 0 && !slices.ContainsFunc(c.streams, lacksTruth)
	for _, s := range c.streams {
		s.finish()
	}
	for _, capture := range c.counted {
		c.applyReadings(capture)
	}
	for _, d := range c.inOrder {
		d.finish(p.Exact)
		if d.Time.Total() > 0 || d.Counted != nil {
			p.Kernels = append(p.Kernels, d.Kernel)
			p.Add(&d.Tally)
		}
	}
	numberNamesakes(p.Kernels)
	slices.SortStableFunc(p.Kernels, func(a, b *Kernel) int {
		return cmp.Or(cmp.Compare(b.Time.Total(), a.Time.Total()), cmp.Compare(b.Nanoseconds, a.Nanoseconds))
	})
	c.noteLimits()
	p.Notes = c.warnings
	return p
}

func (c *Collector) noteLimits() {
	p := &c.profile
	if samples := p.Samples.Total(); !p.Exact && samples > 0 && samples < fewSamples {
		c.Note("With so few samples every share is rough: mind the intervals. " +
			"A shorter --pc-sampling-interval or more dispatches give more.")
	}
	if p.Exact && p.Samples.Total() == 0 {
		c.Note("No sample fell on a wave, as happens on hardware with a short or thin launch. --every-wave gives more.")
	}
	var undecoded uint64
	for _, k := range p.Kernels {
		for _, inst := range k.Instructions {
			if inst.Text == "" {
				undecoded += inst.Time.Total()
			}
		}
	}
	if undecoded > 0 {
		c.Note(fmt.Sprintf("%.3g%% of the samples lie in code that the profiler did not decode, such as the runtime's own kernels.",
			100*Ratio(undecoded, p.Time.Total())))
	}
	if len(c.streams) > 1 && !p.Exact {
		c.Note("Samples of several captures are pooled, which is fair only if all had the same sampling interval.")
	}
	if p.Time.Total() > 0 && !slices.ContainsFunc(p.Kernels, func(k *Kernel) bool { return len(k.Lines) > 0 }) {
		c.Note("There are no source lines. Compile the kernel with -g to get them.")
	}
}

func (d *draft) finish(exact bool) {
	for _, inst := range d.Instructions {
		if !exact {
			inst.Time = inst.Samples
		}
		d.Add(&inst.Tally)
		slices.SortStableFunc(inst.WaitsFor, func(a, b Blame) int { return cmp.Compare(b.Cycles, a.Cycles) })
	}
	if d.Counted != nil {
		d.Counted.finish()
	}
	d.SortInstructions()
	d.Lines = linesOf(d.Instructions)
	d.WaveSize = int(d.Agent.WaveSize)
	if d.lanesSeen>>32 != 0 {
		d.WaveSize = 64
	}
}

// SortInstructions puts Instructions in program order, or without PCs in the
// order of their source lines.
func (k *Kernel) SortInstructions() {
	slices.SortStableFunc(k.Instructions, func(a, b *Instruction) int {
		if a.Offset != b.Offset {
			return cmp.Compare(a.Offset, b.Offset)
		}
		return cmp.Or(a.Stack.Home().Compare(b.Stack.Home()), cmp.Compare(a.Text, b.Text))
	})
}

// Hottest returns the instructions that took any time, the most first.
func (k *Kernel) Hottest() []*Instruction {
	hottest := slices.DeleteFunc(slices.Clone(k.Instructions), func(i *Instruction) bool { return i.Time.Total() == 0 })
	slices.SortStableFunc(hottest, func(a, b *Instruction) int { return cmp.Compare(b.Time.Total(), a.Time.Total()) })
	return hottest
}

// Compare orders frames by file and line.
func (f Frame) Compare(other Frame) int {
	return cmp.Or(cmp.Compare(f.File, other.File), cmp.Compare(f.Line, other.Line))
}

// linesOf charges each instruction to its home line and to every call site
// outside it.
func linesOf(instructions []*Instruction) []*Line {
	byFrame := map[Frame]*Line{}
	for _, inst := range instructions {
		if len(inst.Stack) == 0 || inst.Time.Total() == 0 {
			continue
		}
		outward := inst.Stack.Outward()
		entry(byFrame, outward[0]).Self.Add(&inst.Time)
		for depth, frame := range outward {
			if !slices.Contains(outward[:depth], frame) { // a line can be inlined into itself
				line := entry(byFrame, frame)
				line.Frame = frame
				line.Add(&inst.Tally)
			}
		}
	}
	return slices.SortedFunc(maps.Values(byFrame), func(a, b *Line) int {
		return cmp.Or(cmp.Compare(b.Time.Total(), a.Time.Total()), a.Compare(b.Frame))
	})
}

// numberNamesakes makes the kernels' names distinct.
func numberNamesakes(kernels []*Kernel) {
	byName := map[string][]*Kernel{}
	for _, k := range kernels {
		byName[k.Name] = append(byName[k.Name], k)
	}
	for _, namesakes := range byName {
		slices.SortStableFunc(namesakes, func(a, b *Kernel) int { return cmp.Compare(a.Symbol.ID, b.Symbol.ID) })
		for i, k := range namesakes[1:] {
			k.Name += fmt.Sprintf(" #%d", i+2)
		}
	}
}

func appendNew[T comparable](list []T, value T) []T {
	if slices.Contains(list, value) {
		return list
	}
	return append(list, value)
}
