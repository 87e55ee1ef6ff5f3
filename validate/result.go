package validate

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/base/versions"
)

// The samples of which the tolerance is a share.
const ofRule, ofCapture = "rule", "capture"

// Result is the outcome of a check.
type Result struct {
	Version          int           `json:"version"`
	Passed           bool          `json:"passed"`
	Samples          uint64        `json:"samples"`    // summed over the files
	Violations       uint64        `json:"violations"` // summed over the rules
	ViolatingSamples uint64        `json:"violating_samples"`
	Undecoded        uint64        `json:"undecoded_samples"`
	Tolerance        float64       `json:"tolerance"`
	ToleranceOf      string        `json:"tolerance_of"` // "rule" or "capture"
	Files            []*File       `json:"files"`
	Sets             []string      `json:"rule_sets"`
	Rules            []*RuleResult `json:"rules"`
	Unexercised      []string      `json:"unexercised_rules"`
	Uncovered        []Uncovered   `json:"uncovered_instructions"`
	Notes            []string      `json:"notes"`

	uncovered map[string]uint64
	// exercisers say, for the sets that know, which simulated kernel exercises their rules.
	exercisers []string
}

// File is one capture that was checked. Its path is empty if it came from memory.
type File struct {
	Path    string `json:"path"`
	Samples uint64 `json:"samples"`
}

// RuleResult is how one rule fared.
type RuleResult struct {
	ID         string    `json:"id"`
	Checked    uint64    `json:"checked"`
	Violations uint64    `json:"violations"`
	Rate       float64   `json:"rate"`
	Failed     bool      `json:"failed"` // it exceeds the tolerance
	Set        string    `json:"set,omitempty"`
	Statement  string    `json:"statement"`
	About      string    `json:"about,omitempty"`
	Addition   bool      `json:"addition"` // AMD's validators do not have the rule
	Examples   []Example `json:"examples,omitempty"`
	Kernels    []string  `json:"kernels,omitempty"` // the first few that exercised it
}

// Example is a sample that violates a rule.
type Example struct {
	File        string            `json:"file,omitempty"`
	Sample      uint64            `json:"sample"` // its place in the file, from 1
	DispatchID  uint64            `json:"dispatch_id"`
	Timestamp   uint64            `json:"timestamp"`
	PC          string            `json:"pc,omitempty"` // code object:offset
	Instruction string            `json:"instruction"`
	Comment     string            `json:"comment,omitempty"`
	Values      map[string]string `json:"values"` // of the variables that the rule names
}

// Uncovered is a sampled instruction whose class has no rule.
type Uncovered struct {
	Mnemonic string `json:"mnemonic"`
	Samples  uint64 `json:"samples"`
}

// talliesFor returns the results of a set's rules, which files with the same set share.
func (r *Result) talliesFor(set *Rules) []*RuleResult {
	if !slices.Contains(r.Sets, set.Name) {
		r.Sets = append(r.Sets, set.Name)
		if set.exercisedBy != "" {
			r.exercisers = append(r.exercisers, set.exercisedBy)
		}
		for _, rule := range set.rules {
			r.Rules = append(r.Rules, &RuleResult{
				ID: rule.ID, Set: set.Name, Statement: rule.statement(), About: rule.About, Addition: rule.Addition,
			})
		}
	}
	return slices.DeleteFunc(slices.Clone(r.Rules), func(t *RuleResult) bool { return t.Set != set.Name })
}

func (r *Result) note(note string) {
	if !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

func (r *Result) finish() {
	r.Version, r.Samples, r.Violations = versions.Check, 0, 0
	// Scripts get empty lists, not nulls.
	r.Sets, r.Rules, r.Notes = append([]string{}, r.Sets...), append([]*RuleResult{}, r.Rules...), append([]string{}, r.Notes...)
	r.Unexercised, r.Uncovered = []string{}, []Uncovered{}
	for _, f := range r.Files {
		r.Samples += f.Samples
	}
	for _, t := range r.Rules {
		r.Violations += t.Violations
		t.Rate = float64(t.Violations) / float64(max(t.Checked, 1))
		t.Failed = r.share(t) > r.Tolerance
		if t.Checked == 0 {
			r.Unexercised = append(r.Unexercised, r.label(t))
		}
	}
	for mnemonic, samples := range r.uncovered {
		r.Uncovered = append(r.Uncovered, Uncovered{mnemonic, samples})
	}
	slices.SortFunc(r.Uncovered, func(a, b Uncovered) int {
		return cmp.Or(cmp.Compare(b.Samples, a.Samples), cmp.Compare(a.Mnemonic, b.Mnemonic))
	})
	r.Passed = r.Err() == nil
}

// share returns a rule's violations as the tolerance counts them.
func (r *Result) share(t *RuleResult) float64 {
	if r.ToleranceOf == ofCapture {
		return float64(t.Violations) / float64(max(r.Samples, 1))
	}
	return t.Rate
}

// label is the rule's id, with its set if there are several.
func (r *Result) label(t *RuleResult) string {
	if len(r.Sets) > 1 && t.Set != "" {
		return t.Set + "/" + t.ID
	}
	return t.ID
}

// Err says why the samples do not pass, or returns nil if they do.
func (r *Result) Err() error {
	failed := 0
	for _, t := range r.Rules {
		if t.Failed {
			failed++
		}
	}
	if failed > 0 {
		return fmt.Errorf("%s failed, with %s in all", terminal.Plural(failed, "rule"), terminal.Plural(r.Violations, "violation"))
	}
	return r.emptiness()
}

// emptiness keeps a check of nothing from passing.
func (r *Result) emptiness() error {
	for _, f := range r.Files {
		if f.Samples == 0 {
			return fmt.Errorf("%s holds no samples, so nothing was checked", cmp.Or(f.Path, "the capture"))
		}
	}
	if !slices.ContainsFunc(r.Rules, func(t *RuleResult) bool { return t.Checked > 0 }) {
		return errors.New("no rule speaks of any sample, so nothing was checked")
	}
	return nil
}

// WriteJSON writes the result for scripts.
func (r *Result) WriteJSON(w io.Writer) error { return output.JSON(w, r) }
