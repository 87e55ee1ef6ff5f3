package validate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/sampler/record"
)

// state is what a sample says of its own wave: a type if it issued, or else a reason.
type state struct {
	stalled bool
	value   uint8
}

func stateOf(s *record.Sample) state {
	if s.Issued {
		return state{value: uint8(s.Type)}
	}
	return state{stalled: true, value: uint8(s.Reason)}
}

func (s state) String() string {
	if s.stalled {
		return record.StallReason(s.value).String()
	}
	return "issued " + record.InstructionType(s.value).String()
}

// A sighting is a state together with the arbiter's bits, if the source has them.
type sighting struct {
	state
	hasBits        bool
	issued, stalls record.PipeSet
}

type observedClass struct {
	entry     classEntry
	sightings map[sighting]uint64
}

type observer struct {
	rules   *Rules
	classes map[string]*observedClass
	samples uint64
	err     error
}

// Observe returns a rule file that allows just the types, reasons and arbiter
// states that the captures contain, with their counts in comments. The rule
// set, or the built-in one if it is nil, only sorts instructions into classes.
func Observe(ctx context.Context, paths []string, rules *Rules) ([]byte, error) {
	o := observer{classes: map[string]*observedClass{}}
	for _, run := range capture.Runs(paths) {
		err := capture.Stream(ctx, run[0], func(c *record.Capture) []record.Writer {
			q := newInquiry(c, rules)
			return []record.Writer{record.WriterFunc(func(batch []record.Sample) error {
				if !c.Fields.Has(record.FieldStall) {
					return errors.New("host-trap samples have no states to observe")
				}
				err := q.eachBlock(batch, o.count)
				return cmp.Or(err, o.err)
			})}
		})
		if err != nil {
			return nil, err
		}
	}
	if o.samples == 0 {
		return nil, errors.New("there are no samples of known instructions to observe")
	}
	return o.ruleFile()
}

func (o *observer) count(b *block, _ int, j *judge, scope uint64) {
	if o.rules = cmp.Or(o.rules, j.rules); o.rules != j.rules {
		o.err = fmt.Errorf("the samples come from %s and %s; observe one at a time", o.rules.Name, j.rules.Name)
	}
	for scope &= b.decoded; scope != 0; scope &= scope - 1 {
		s := &b.samples[bits.TrailingZeros64(scope)]
		entry := j.rules.classes[j.classOf[s.Instruction+1]].classEntry
		if name := mnemonic(b.capture.InstructionOf(s).Text); entry.Prefixes == nil && name != "" {
			entry = classEntry{Name: "new-" + name, Prefixes: []string{name}}
		}
		if o.classes[entry.Name] == nil {
			o.classes[entry.Name] = &observedClass{entry, map[sighting]uint64{}}
		}
		o.classes[entry.Name].sightings[sighting{stateOf(s), b.capture.Fields.Has(record.FieldArbiter), s.PipesIssued, s.PipesStalled}]++
		o.samples++
	}
}

func (o *observer) ruleFile() ([]byte, error) {
	var classes []*observedClass
	for _, c := range o.rules.classes[unclassified+1:] {
		// A class without samples stays, or its instructions would fall to a shorter prefix.
		classes = append(classes, cmp.Or(o.classes[c.Name], &observedClass{entry: c.classEntry}))
		delete(o.classes, c.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(o.classes)) {
		if c := o.classes[name]; c.entry.Prefixes != nil {
			classes = append(classes, c)
		}
	}
	var text bytes.Buffer
	fmt.Fprintf(&text, "# The states of %s. What they never showed is forbidden, so loosen the\n"+
		"# classes that have few. A class with none has no rules.\nversion = %d\ninclude = [\"common\"]\n",
		terminal.Plural(o.samples, "sample"), versions.Rules)
	for _, c := range classes {
		text.WriteString("\n")
		entry := c.summarise(&text)
		text.WriteString("[[class]]\n")
		if err := toml.NewEncoder(&text).Encode(entry); err != nil {
			return nil, err
		}
	}
	return text.Bytes(), nil
}

// pipes returns the class's own pipes, and those of them that took every
// issued sample. Where the rule set names none, the second are also the first.
func (c *observedClass) pipes() (own, accepting record.PipeSet) {
	for _, name := range c.entry.Pipes {
		pipe, _ := record.ParsePipe(name)
		own = own.With(pipe)
	}
	seen := false
	accepting = cmp.Or(own, ^own)
	for s := range c.sightings {
		if !s.stalled && s.hasBits {
			seen, accepting = true, accepting&s.issued&^s.stalls
		}
	}
	if !seen {
		accepting = 0
	}
	return cmp.Or(own, accepting), accepting
}

// summarise writes the class's table as comments, and returns its rules.
func (c *observedClass) summarise(comments *bytes.Buffer) classEntry {
	own, accepting := c.pipes()
	rows := map[sighting]uint64{}
	for s, count := range c.sightings {
		s.issued, s.stalls = s.issued&own, s.stalls&own
		rows[s] += count
	}
	entry := classEntry{Name: c.entry.Name, Prefixes: c.entry.Prefixes}
	if accepting != 0 {
		entry.Pipes = strings.Split(accepting.String(), "+")
	}
	types, conditions := []string{}, map[record.StallReason][]string{}
	for _, s := range slices.SortedFunc(maps.Keys(rows), compareSightings) {
		arbiter := s.describeBits(own)
		fmt.Fprintln(comments, strings.TrimSpace(fmt.Sprintf("# %11s  %-24s  %s", terminal.Count(rows[s]), s.state, arbiter)))
		if reason := record.StallReason(s.value); !s.stalled {
			types = append(types, record.InstructionType(s.value).String())
		} else if entry.Reasons = append(entry.Reasons, reason.String()); arbiter != "" {
			conditions[reason] = append(conditions[reason], arbiter)
		}
	}
	if types = slices.Compact(types); len(rows) > 0 {
		entry.Types = &types
	}
	entry.Reasons = slices.Compact(entry.Reasons)
	entry.NotWin = strings.Join(conditions[record.ReasonArbiterNotWin], " or ")
	entry.ExStall = strings.Join(conditions[record.ReasonArbiterWinExStall], " or ")
	return entry
}

func compareSightings(a, b sighting) int {
	return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.issued, b.issued), cmp.Compare(a.stalls, b.stalls),
		cmp.Compare(a.describeBits(1), b.describeBits(1)))
}

// describeBits writes the bits of some pipes as a condition.
func (s sighting) describeBits(pipes record.PipeSet) string {
	negation := map[bool]string{false: "not "}
	var terms []string
	for p := range record.Pipe(record.NumPipes) {
		if s.hasBits && pipes.Has(p) {
			terms = append(terms, negation[s.issued.Has(p)]+"issue."+p.String(), negation[s.stalls.Has(p)]+"stall."+p.String())
		}
	}
	return strings.Join(terms, " and ")
}
