// Package validate checks PC samples, real or simulated, against rules that
// are data: which stall reasons, types and arbiter bits go with which
// instruction. It knows an instruction only by its text and shares no table
// with the simulator, so it is an independent check on it.
package validate

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/sampler/record"
)

// maxExamples is how many violating samples are kept for each rule.
const maxExamples = 3

// maxKernels is how many of the kernels that exercise it are named.
const maxKernels = 3

// Options choose the rules and how strictly they hold. The zero value is ready to use.
type Options struct {
	// Rules, if nil, is the built-in set for each sample's GPU and method.
	Rules *Rules
	// Tolerance is the share of its samples, 0 to 1, that may violate a rule.
	Tolerance float64
	// OfCapture makes that a share of all samples, and not of those that the rule checks.
	OfCapture bool
}

func (o Options) newResult() *Result {
	if o.OfCapture {
		return &Result{Tolerance: o.Tolerance, ToleranceOf: ofCapture}
	}
	return &Result{Tolerance: o.Tolerance, ToleranceOf: ofRule}
}

// Files checks capture files of any format. Files of one run must also agree
// with each other. An error means that a file could not be read; the verdict
// is the result's Err.
func Files(ctx context.Context, paths []string, options Options) (*Result, error) {
	result := options.newResult()
	for _, run := range capture.Runs(paths) {
		digests := make([]*digest, len(run))
		for i, path := range run {
			err := capture.Stream(ctx, path, func(c *record.Capture) []record.Writer {
				writers := []record.Writer{result.newChecker(c, path, options.Rules)}
				if len(run) > 1 {
					digests[i] = &digest{path: path, capture: c}
					writers = append(writers, digests[i])
				}
				return writers
			})
			if err != nil {
				return nil, err
			}
		}
		for _, other := range digests[1:] {
			if err := result.compare(ctx, digests[0], other); err != nil {
				return nil, err
			}
		}
	}
	result.finish()
	return result, nil
}

// Checker checks the samples of one capture as they arrive. It is a
// record.Writer, and its memory does not grow with the number of samples.
type Checker struct {
	*inquiry
	result  *Result
	file    *File
	tallies map[*judge][]*RuleResult
}

// NewChecker starts to check a capture, whose tables may grow between batches.
func NewChecker(c *record.Capture, options Options) *Checker {
	return options.newResult().newChecker(c, "", options.Rules)
}

func (r *Result) newChecker(c *record.Capture, path string, rules *Rules) *Checker {
	file := &File{Path: path}
	r.Files = append(r.Files, file)
	return &Checker{inquiry: newInquiry(c, rules), result: r, file: file, tallies: map[*judge][]*RuleResult{}}
}

// Write checks a batch of samples.
func (c *Checker) Write(batch []record.Sample) error {
	if err := c.eachBlock(batch, c.check); err != nil {
		return err
	}
	c.file.Samples += uint64(len(batch))
	for _, note := range c.notes {
		c.result.note(note)
	}
	return nil
}

// Finish returns the result.
func (c *Checker) Finish() *Result {
	c.result.finish()
	return c.result
}

func (c *Checker) check(b *block, first int, j *judge, scope uint64) {
	tallies := c.tallies[j]
	if tallies == nil {
		tallies = c.result.talliesFor(j.rules)
		c.tallies[j] = tallies
	}
	var faulty uint64
	kernels := b.byKernel(scope)
	for index, r := range j.rules.rules {
		checked, violated := b.apply(r, scope)
		t := tallies[index]
		t.Checked += uint64(bits.OnesCount64(checked))
		t.Violations += uint64(bits.OnesCount64(violated))
		faulty |= violated
		for _, k := range kernels {
			if checked&k.samples != 0 && len(t.Kernels) < maxKernels && !slices.Contains(t.Kernels, k.name) {
				t.Kernels = append(t.Kernels, k.name)
			}
		}
		for ; violated != 0 && len(t.Examples) < maxExamples; violated &= violated - 1 {
			i := bits.TrailingZeros64(violated)
			t.Examples = append(t.Examples, b.example(r, i, c.file.Path, c.file.Samples+uint64(first+i)+1))
		}
	}
	c.result.ViolatingSamples += uint64(bits.OnesCount64(faulty))
	c.result.Undecoded += uint64(bits.OnesCount64(scope &^ b.decoded))
	if c.capture.Fields.Has(record.FieldStall) {
		c.countUncovered(b, j, scope&b.decoded)
	}
}

func (c *Checker) countUncovered(b *block, j *judge, samples uint64) {
	for index, class := range j.rules.classes {
		if class.hasRules {
			samples &^= b.classes[index]
		}
	}
	for ; samples != 0; samples &= samples - 1 {
		text := c.capture.InstructionOf(&b.samples[bits.TrailingZeros64(samples)]).Text
		if c.result.uncovered == nil {
			c.result.uncovered = map[string]uint64{}
		}
		c.result.uncovered[mnemonic(text)]++
	}
}

func (b *block) example(r *rule, i int, path string, position uint64) Example {
	e := exampleOf(b.capture, &b.samples[i], path, position)
	for _, index := range slices.Concat(r.when.Variables, r.require.Variables) {
		e.Values[variables[index].Name] = b.spell(index, i)
	}
	return e
}

func exampleOf(c *record.Capture, s *record.Sample, path string, position uint64) Example {
	inst := c.InstructionOf(s)
	e := Example{
		File: path, Sample: position, DispatchID: s.DispatchID, Timestamp: s.Timestamp,
		Instruction: inst.Text, Comment: inst.Comment, Values: map[string]string{},
	}
	if c.Fields.Has(record.FieldPC) {
		e.PC = fmt.Sprintf("%d:%#x", s.PC.CodeObject, s.PC.Offset)
	}
	return e
}
