package validate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/suggest"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/validate/internal/condition"
)

// Rules is a set of rules, ready to apply. It is safe for concurrent use.
type Rules struct {
	Name  string
	About string

	exercisedBy string
	classes     []class
	prefixes    map[string]int // to classes
	rules       []*rule
}

// unclassified is the class of instructions that match no prefix, and of unknown code.
const unclassified = 0

type class struct {
	classEntry
	hasRules bool
}

type rule struct {
	ruleEntry
	classes       []int // nil for any sample
	when, require *condition.Condition
	fields        record.Fields
	tables        []table
}

// Len returns the number of rules.
func (r *Rules) Len() int { return len(r.rules) }

func compile(name string, file *ruleFile) (*Rules, error) {
	r := &Rules{
		Name: name, About: file.About, exercisedBy: file.ExercisedBy, classes: []class{{classEntry: classEntry{Name: "(no class)"}}}, prefixes: map[string]int{},
	}
	var entries []ruleEntry
	for _, c := range file.Classes {
		if len(c.Prefixes) == 0 || slices.Contains(c.Prefixes, "") {
			return nil, fmt.Errorf("class %q needs prefixes, none of them empty", c.Name)
		}
		for _, prefix := range c.Prefixes {
			r.prefixes[prefix] = len(r.classes) // a later class takes a prefix from an included one
		}
		r.classes = append(r.classes, class{classEntry: c})
		entries = append(entries, c.rules()...)
	}
	entries = override(entries, file.Rules, ruleEntry.key)
	for _, id := range file.Drop {
		if !slices.ContainsFunc(entries, func(e ruleEntry) bool { return e.ID == id }) {
			return nil, fmt.Errorf("drop: there is no rule %q", id)
		}
	}
	for _, entry := range entries {
		if slices.Contains(file.Drop, entry.ID) {
			continue
		}
		if err := r.add(entry); err != nil {
			return nil, fmt.Errorf("rule %q: %w", entry.ID, err)
		}
	}
	if len(r.rules) == 0 {
		return nil, errors.New("it holds no rules")
	}
	return r, nil
}

func (r *Rules) add(entry ruleEntry) (err error) {
	compiled := &rule{ruleEntry: entry}
	if compiled.when, err = condition.Parse(entry.When, vocabulary); err != nil {
		return fmt.Errorf("when: %w", err)
	}
	if compiled.require, err = condition.Parse(entry.Require, vocabulary); err != nil {
		return fmt.Errorf("require: %w", err)
	}
	if compiled.require.Text == "" {
		return errors.New("it has no require, so it could never fail")
	}
	for _, index := range slices.Concat(compiled.when.Variables, compiled.require.Variables) {
		compiled.fields |= variables[index].fields
		if t := variables[index].table; t != noTable && !slices.Contains(compiled.tables, t) {
			compiled.tables = append(compiled.tables, t)
		}
	}
	for _, name := range entry.Classes {
		index := slices.IndexFunc(r.classes, func(c class) bool { return c.Name == name })
		if index <= unclassified {
			return r.unknownClass(name)
		}
		r.classes[index].hasRules = true
		compiled.classes = append(compiled.classes, index)
	}
	r.rules = append(r.rules, compiled)
	return nil
}

func (r *Rules) unknownClass(name string) error {
	var names []string
	for _, c := range r.classes[unclassified+1:] {
		names = append(names, c.Name)
	}
	if names == nil {
		return fmt.Errorf("unknown class %q; define it under [[class]], or include a built-in set", name)
	}
	return fmt.Errorf("unknown class %q; did you mean %s?", name, suggest.Nearest(name, names))
}

// classOf returns the class with the longest prefix of the instruction's mnemonic.
func (r *Rules) classOf(text string) int {
	for name := mnemonic(text); name != ""; name = name[:len(name)-1] {
		if class, ok := r.prefixes[name]; ok {
			return class
		}
	}
	return unclassified
}

func mnemonic(text string) string {
	for word := range strings.FieldsSeq(text) {
		return word
	}
	return ""
}

// statement says in one line what the rule demands.
func (r *rule) statement() string {
	text := r.require.Text
	if r.when.Text != "" {
		text = "if " + r.when.Text + ", then " + text
	}
	if r.Classes != nil {
		text = strings.Join(r.Classes, ", ") + ": " + text
	}
	return text
}
