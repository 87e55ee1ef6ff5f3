package validate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/sampler/record"
)

// maxOriginals bounds how many samples of a file are corrupted.
const maxOriginals = 20_000

// Injection says which corruptions of clean samples a rule set catches.
type Injection struct {
	Version   int      `json:"version"`
	Sets      []string `json:"rule_sets"`
	Originals uint64   `json:"originals"` // the samples that were corrupted, one for each distinct state
	Unclean   uint64   `json:"unclean"`   // those left out because they broke a rule already
	Faults    []*Fault `json:"corruptions"`
	Notes     []string `json:"notes"`
}

// Fault is one kind of corruption.
type Fault struct {
	Kind     string  `json:"kind"`
	Injected uint64  `json:"injected"`
	Caught   uint64  `json:"caught"`
	Slips    []*Slip `json:"slipped"`

	slips map[Slip]*Slip
}

// Slip is a corruption that no rule caught.
type Slip struct {
	Class   string `json:"class"`
	State   string `json:"state"` // before the change
	Change  string `json:"change"`
	Samples uint64 `json:"samples"`
}

// Inject corrupts a clean sample of each distinct state in every known way, and
// checks the results. Nil rules are the built-in ones.
func Inject(ctx context.Context, paths []string, rules *Rules) (*Injection, error) {
	result := &Injection{Version: versions.Check, Notes: []string{}}
	for _, c := range corruptions {
		result.Faults = append(result.Faults, &Fault{Kind: c.kind, Slips: []*Slip{}, slips: map[Slip]*Slip{}})
	}
	for _, run := range capture.Runs(paths) {
		var picked picker
		err := capture.Stream(ctx, run[0], func(c *record.Capture) []record.Writer {
			picked = picker{capture: c, seen: map[stateKey]bool{}, code: code{pcs: map[int32]record.PC{}}}
			return []record.Writer{&picked}
		})
		if err != nil {
			return nil, err
		}
		if err := result.corruptAll(ctx, &picked, newInquiry(picked.capture, rules)); err != nil {
			return nil, fmt.Errorf("%s: %w", run[0], err)
		}
	}
	if result.Originals == 0 {
		return nil, errors.New("there is no clean sample to corrupt; see what validate says of the capture")
	}
	result.Faults = slices.DeleteFunc(result.Faults, func(f *Fault) bool { return f.Injected == 0 })
	for _, f := range result.Faults {
		slices.SortFunc(f.Slips, func(a, b *Slip) int {
			return cmp.Or(cmp.Compare(a.Class, b.Class), cmp.Compare(a.State, b.State), cmp.Compare(a.Change, b.Change))
		})
	}
	return result, nil
}

// A picker keeps the first sample of each distinct state.
type picker struct {
	capture *record.Capture
	seen    map[stateKey]bool
	samples []record.Sample
	code    code
}

type stateKey struct {
	mnemonic        string
	state           state
	issued, stalled record.PipeSet
}

func (p *picker) Write(batch []record.Sample) error {
	for i := range batch {
		s := &batch[i]
		if s.Instruction == record.NoInstruction {
			continue
		}
		p.code.pcs[s.Instruction] = s.PC
		key := stateKey{mnemonic(p.capture.InstructionOf(s).Text), stateOf(s), s.PipesIssued, s.PipesStalled}
		if len(p.samples) < maxOriginals && !p.seen[key] {
			p.seen[key], p.samples = true, append(p.samples, *s)
		}
	}
	return nil
}

func (in *Injection) corruptAll(ctx context.Context, p *picker, q *inquiry) error {
	p.code.sort()
	if len(p.samples) == maxOriginals {
		in.Notes = append(in.Notes, "Only a file's first "+terminal.Count(maxOriginals)+" distinct states are corrupted.")
	}
	for _, original := range p.samples {
		broken, err := q.verdicts([]record.Sample{original})
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if broken[0] {
			in.Unclean++
			continue
		}
		in.Originals++
		if err := in.corrupt(original, &p.code, q); err != nil {
			return err
		}
	}
	for _, j := range q.judges {
		if !slices.Contains(in.Sets, j.rules.Name) {
			in.Sets = append(in.Sets, j.rules.Name)
		}
	}
	in.Notes = append(in.Notes, q.notes...)
	return nil
}

func (in *Injection) corrupt(original record.Sample, code *code, q *inquiry) error {
	rules := q.launch(original.DispatchID).judge.rules
	classOf := func(s *record.Sample) string {
		return rules.classes[rules.classOf(q.capture.InstructionOf(s).Text)].Name
	}
	slip := Slip{Class: classOf(&original), State: "any state"}
	if q.capture.Fields.Has(record.FieldStall) {
		slip.State = stateOf(&original).String()
	}
	for index, c := range corruptions {
		m := mutator{original: original, fields: q.capture.Fields, code: code, classOf: classOf}
		c.apply(&m)
		caught, err := q.verdicts(m.samples)
		if err != nil {
			return err
		}
		for i, change := range m.changes {
			slip.Change = change
			in.Faults[index].count(slip, caught[i])
		}
	}
	return nil
}

func (f *Fault) count(slip Slip, caught bool) {
	f.Injected++
	if caught {
		f.Caught++
		return
	}
	if f.slips[slip] == nil {
		f.slips[slip] = new(slip)
		f.Slips = append(f.Slips, f.slips[slip])
	}
	f.slips[slip].Samples++
}

// verdicts tells for each sample whether it breaks a rule.
func (q *inquiry) verdicts(samples []record.Sample) ([]bool, error) {
	broken := make([]bool, len(samples))
	err := q.eachBlock(samples, func(b *block, first int, j *judge, scope uint64) {
		for _, r := range j.rules.rules {
			for _, violated := b.apply(r, scope); violated != 0; violated &= violated - 1 {
				broken[first+bits.TrailingZeros64(violated)] = true
			}
		}
	})
	return broken, err
}

// WriteJSON writes the result for scripts.
func (in *Injection) WriteJSON(w io.Writer) error { return output.JSON(w, in) }

// WriteText writes the result for a terminal.
func (in *Injection) WriteText(w io.Writer) error {
	var p terminal.Page
	p.Paragraph("", fmt.Sprintf("Corrupted %s, one for each distinct state, and applied the %s rules.",
		terminal.Plural(in.Originals, "clean sample"), strings.Join(in.Sets, " and ")))
	table := terminal.Table{Columns: []terminal.Column{
		{Title: "corruption"}, {Title: "injected", Right: true}, {Title: "caught", Right: true}, {Title: "slipped", Right: true},
	}}
	for _, f := range in.Faults {
		table.Add(f.Kind, terminal.Count(f.Injected), terminal.Count(f.Caught), terminal.Count(f.Injected-f.Caught))
	}
	p.Line("")
	p.Table(&table)
	for _, f := range in.Faults {
		if len(f.Slips) > 0 {
			p.Heading("Slipped through: " + f.Kind)
		}
		var changes []string
		for i, s := range f.Slips {
			changes = append(changes, s.Change)
			if next := i + 1; next == len(f.Slips) || f.Slips[next].Class != s.Class || f.Slips[next].State != s.State {
				p.Paragraph("  - ", s.Class+", "+s.State+" → "+strings.Join(changes, ", "))
				changes = nil
			}
		}
	}
	notes := in.Notes
	if in.Unclean > 0 {
		notes = append(slices.Clip(notes), "Samples left out because they break a rule already: "+terminal.Count(in.Unclean)+".")
	}
	p.Notes(notes)
	_, err := io.WriteString(w, p.String())
	return err
}
