package validate

import (
	"context"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/sampler/record"
)

// agreementID names the one rule that is not data: it speaks of files, not of samples.
const agreementID = "files-agree"

var hashSeed = maphash.MakeSeed()

// A digest sums the hashes of a file's samples, so their order does not matter.
type digest struct {
	path         string
	capture      *record.Capture
	texts        []uint64 // the hash of each instruction
	samples, sum uint64
}

// hash covers the columns of rocprofv3's CSV, which every format has.
func (d *digest) hash(s *record.Sample) uint64 {
	for _, inst := range d.capture.Instructions[len(d.texts):] {
		d.texts = append(d.texts, maphash.Comparable(hashSeed, [...]string{plainSpaces(inst.Text), plainSpaces(inst.Comment)}))
	}
	var text, issued uint64
	if d.capture.InstructionOf(s).Text != "" {
		text = d.texts[s.Instruction]
	}
	if s.Issued {
		issued = 1
	}
	state := uint64(s.WaveCount)<<32 | issued<<16 | uint64(s.Type)<<8 | uint64(s.Reason)
	return maphash.Comparable(hashSeed, [...]uint64{s.Timestamp, s.ExecMask, s.DispatchID, s.CorrelationID, text, state})
}

func plainSpaces(text string) string { return strings.Join(strings.Fields(text), " ") }

func (d *digest) Write(batch []record.Sample) error {
	for i := range batch {
		d.sum += d.hash(&batch[i])
	}
	d.samples += uint64(len(batch))
	return nil
}

// reread visits the file's samples again, numbered from 1.
func (d *digest) reread(ctx context.Context, visit func(s *record.Sample, position, hash uint64)) error {
	var position uint64
	return capture.Stream(ctx, d.path, func(c *record.Capture) []record.Writer {
		d.capture = c
		return []record.Writer{record.WriterFunc(func(batch []record.Sample) error {
			for i := range batch {
				position++
				visit(&batch[i], position, d.hash(&batch[i]))
			}
			return nil
		})}
	})
}

// compare counts the samples of either file that the other lacks. Only files
// that differ are read again.
func (r *Result) compare(ctx context.Context, a, b *digest) error {
	index := slices.IndexFunc(r.Rules, func(t *RuleResult) bool { return t.ID == agreementID && t.Set == "" })
	if index < 0 {
		index, r.Rules = len(r.Rules), append(r.Rules, &RuleResult{
			ID: agreementID, Statement: "each sample is in every file of its run", Addition: true,
			About: "Files with one prefix are taken for one run. Check them one at a time if they are not.",
		})
	}
	t := r.Rules[index]
	t.Checked += a.samples + b.samples
	if a.samples == b.samples && a.sum == b.sum {
		return nil
	}
	for _, pair := range [][2]*digest{{a, b}, {b, a}} {
		this, other := pair[0], pair[1]
		unmatched := map[uint64]uint32{}
		if err := other.reread(ctx, func(_ *record.Sample, _, hash uint64) { unmatched[hash]++ }); err != nil {
			return err
		}
		err := this.reread(ctx, func(s *record.Sample, position, hash uint64) {
			if unmatched[hash] > 0 {
				unmatched[hash]--
				return
			}
			if t.Violations++; len(t.Examples) < maxExamples {
				e := exampleOf(this.capture, s, this.path, position)
				e.Values["missing_from"] = other.path
				t.Examples = append(t.Examples, e)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
