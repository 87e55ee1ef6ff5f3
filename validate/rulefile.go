package validate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/wavesim/wavesim/internal/textfile"
	"github.com/wavesim/wavesim/internal/versions"
)

const maxFileBytes = 4 << 20

type ruleFile struct {
	Version int          `toml:"version"`
	About   string       `toml:"about"`
	Include []string     `toml:"include"` // built-in sets
	Drop    []string     `toml:"drop"`    // ids of rules
	Classes []classEntry `toml:"class"`
	Rules   []ruleEntry  `toml:"rule"`
}

// classEntry names a group of instructions, and is shorthand for their usual rules.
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
	ID       string   `toml:"id"`
	About    string   `toml:"about"`
	Classes  []string `toml:"classes"`
	When     string   `toml:"when"`
	Require  string   `toml:"require"`
	Addition bool     `toml:"addition"` // AMD's validators do not have it
}

// Load returns the built-in rule set of that name, or else reads a rule file.
func Load(nameOrPath string) (*Rules, error) {
	if load := builtins[nameOrPath]; load != nil {
		return load()
	}
	text, err := textfile.Read(nameOrPath, maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is neither a file nor a built-in rule set (%s)", nameOrPath, strings.Join(BuiltinNames(), ", "))
	} else if err != nil {
		return nil, err
	}
	return Parse(nameOrPath, text)
}

// Parse reads the text of a rule file. The name stands in messages and results.
func Parse(name string, text []byte) (*Rules, error) {
	file, err := decodeRuleFile(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	rules, err := compile(name, file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return rules, nil
}

// decodeRuleFile returns a file with what it includes merged in.
func decodeRuleFile(text []byte) (*ruleFile, error) {
	var own ruleFile
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&own)
	switch {
	case own.Version > versions.Rules: // which explains any key that is unknown
		return nil, versions.Readable(own.Version, versions.Rules)
	case err != nil:
		return nil, locateTOML(err)
	case own.Version < 1:
		return nil, fmt.Errorf("a rule file must start with version = %d", versions.Rules)
	}
	err = cmp.Or(
		checkUnique("class", "name", own.Classes, classEntry.key),
		checkUnique("rule", "id", own.Rules, ruleEntry.key))
	if err != nil {
		return nil, err
	}
	merged := &ruleFile{About: own.About}
	for _, name := range slices.Compact(slices.Clone(own.Include)) {
		text, err := BuiltinText(name)
		if err != nil {
			return nil, fmt.Errorf("include: %w", err)
		}
		included, err := decodeRuleFile(text)
		if err != nil {
			return nil, err
		}
		merged.add(included)
	}
	merged.add(&own)
	return merged, nil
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

func locateTOML(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("line %d: unknown key %q", line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		// The library's words for a wrong type name our Go fields.
		if found, ok := strings.CutPrefix(syntax.Error(), "toml: cannot decode TOML "); ok {
			kind, _, _ := strings.Cut(found, " into ")
			return fmt.Errorf("line %d, column %d: %s cannot be a TOML %s", line, column, strings.Join(syntax.Key(), "."), kind)
		}
		return fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(syntax.Error(), "toml: "))
	}
	return err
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
