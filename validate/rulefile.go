package validate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/tomlfile"
	"github.com/wavesim/wavesim/internal/base/versions"
)

type ruleFile struct {
	About       string
	ExercisedBy string   // a kernel and its chip
	Drop        []string // ids of rules
	Classes     []classEntry
	Rules       []ruleEntry
}

// classEntry names a group of instructions, and is shorthand for their usual rules.
// Its tags are for writing one.
type classEntry struct {
	Name     string    `toml:"name"`
	Prefixes []string  `toml:"prefixes"`
	Types    *[]string `toml:"types,omitempty"` // empty, unlike absent, means that it never issues
	Pipes    []string  `toml:"pipes,omitempty"`
	Reasons  []string  `toml:"reasons,omitempty"`
	NotWin   string    `toml:"not_win,omitempty"`
	ExStall  string    `toml:"ex_stall,omitempty"`
	Addition bool      `toml:"addition,omitempty"`
}

type ruleEntry struct {
	ID       string
	About    string
	Classes  []string
	When     string
	Require  string
	Addition bool // AMD's validators do not have it
}

// Load returns the built-in rule set of that name, or else reads a rule file.
func Load(nameOrPath string) (*Rules, error) {
	if load := builtins[nameOrPath]; load != nil {
		return load()
	}
	file, err := tomlfile.Read(nameOrPath, versions.Rules)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is neither a file nor a built-in rule set (%s)", nameOrPath, strings.Join(BuiltinNames(), ", "))
	} else if err != nil {
		return nil, err
	}
	return rulesOf(nameOrPath, file)
}

// Parse reads the text of a rule file. The name stands in messages and results.
func Parse(name string, text []byte) (*Rules, error) {
	file, err := tomlfile.Parse(name, text, versions.Rules)
	if err != nil {
		return nil, err
	}
	return rulesOf(name, file)
}

func rulesOf(name string, file *tomlfile.File) (rules *Rules, err error) {
	if merged := readRuleFile(file); file.Err() == nil {
		rules, err = compile(name, merged)
		file.FailAt(0, err)
	}
	return rules, file.Err()
}

// readRuleFile returns a file with what it includes merged in.
func readRuleFile(file *tomlfile.File) *ruleFile {
	if !file.Has("version") {
		file.FailAt(0, fmt.Errorf("a rule file must start with version = %d", versions.Rules))
	}
	own := &ruleFile{Drop: file.List("drop")}
	for _, t := range file.Children("class") {
		own.Classes = append(own.Classes, readClass(t))
	}
	for _, t := range file.Children("rule") {
		own.Rules = append(own.Rules, ruleEntry{
			t.String("id", ""), t.String("about", ""), t.List("classes"), t.String("when", ""), t.String("require", ""), t.Bool("addition", false),
		})
	}
	file.FailAt(0, checkUnique("class", "name", own.Classes, classEntry.key))
	file.FailAt(0, checkUnique("rule", "id", own.Rules, ruleEntry.key))
	merged := &ruleFile{About: file.String("about", ""), ExercisedBy: file.String("exercised_by", "")}
	for _, name := range slices.Compact(file.List("include")) {
		text, err := BuiltinText(name)
		included, parseErr := tomlfile.Parse(name, text, versions.Rules)
		file.Fail("include", cmp.Or(err, parseErr))
		if !file.Failed() {
			merged.add(readRuleFile(included))
		}
	}
	merged.add(own)
	return merged
}

func readClass(t *tomlfile.Table) classEntry {
	c := classEntry{
		Name: t.String("name", ""), Prefixes: t.List("prefixes"), Pipes: t.List("pipes"), Reasons: t.List("reasons"),
		NotWin: t.String("not_win", ""), ExStall: t.String("ex_stall", ""), Addition: t.Bool("addition", false),
	}
	if t.Has("types") {
		c.Types = new(t.List("types"))
	}
	return c
}

func (c classEntry) key() string { return c.Name }

func (r ruleEntry) key() string { return r.ID }

func (f *ruleFile) add(other *ruleFile) {
	f.Classes = override(f.Classes, other.Classes, classEntry.key)
	f.Rules = override(f.Rules, other.Rules, ruleEntry.key)
	f.Drop = append(f.Drop, other.Drop...)
}

// override puts each later entry in the place of its namesake, or else at the end.
func override[E any](entries, later []E, key func(E) string) []E {
	earlier := len(entries)
	for _, entry := range later {
		if i := slices.IndexFunc(entries[:earlier], func(e E) bool { return key(e) == key(entry) }); i >= 0 {
			entries[i] = entry
		} else {
			entries = append(entries, entry)
		}
	}
	return entries
}

func checkUnique[E any](kind, keyName string, entries []E, key func(E) string) error {
	seen := map[string]bool{}
	for i, entry := range entries {
		switch name := key(entry); {
		case name == "":
			return fmt.Errorf("%s number %d has no %s", kind, i+1, keyName)
		case seen[name]:
			return fmt.Errorf("%s %q is defined twice", kind, name)
		}
		seen[key(entry)] = true
	}
	return nil
}

// rules spells the class's shorthand out.
func (c classEntry) rules() []ruleEntry {
	var rules []ruleEntry
	add := func(suffix, when, require string) {
		if require != "" {
			rules = append(rules, ruleEntry{
				ID: c.Name + "-" + suffix, Classes: []string{c.Name}, When: when, Require: require, Addition: c.Addition,
			})
		}
	}
	if c.Types != nil && len(*c.Types) == 0 {
		add("never-issues", "", "not issued")
	} else if c.Types != nil {
		add("type", "issued", among("type", *c.Types))
	}
	var accepted []string
	for _, pipe := range c.Pipes {
		accepted = append(accepted, fmt.Sprintf("issue.%s and not stall.%[1]s", pipe))
	}
	add("pipe", "issued", strings.Join(accepted, " and "))
	add("reason", "not issued", among("reason", c.Reasons))
	add("not-win", "not issued and reason == ARBITER_NOT_WIN", c.NotWin)
	add("ex-stall", "not issued and reason == ARBITER_WIN_EX_STALL", c.ExStall)
	return rules
}

func among(variable string, names []string) string {
	switch len(names) {
	case 0:
		return ""
	case 1:
		return variable + " == " + names[0]
	}
	return variable + " in [" + strings.Join(names, ", ") + "]"
}
