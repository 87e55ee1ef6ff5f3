// Package counters knows AMD's hardware counters: their names and meanings, and how
// each follows from the events of a simulated launch or from other counters.
package counters

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/wavesim/wavesim/internal/base/suggest"
)

//go:embed counters.tsv
var tableText string

// Targets lists those that have counters.
var Targets = []string{"gfx90a", "gfx942", "gfx950"}

// A Mark says how far a counter can be trusted.
type Mark string

// The marks, from the surest.
const (
	// Exact counters follow from the instructions that ran, by a rule that gives hardware's published values.
	Exact Mark = "exact"
	// Modelled ones depend on the timing or the caches, and have been compared with hardware.
	Modelled Mark = "modelled"
	// Unchecked ones have no published value to compare with.
	Unchecked Mark = "unchecked"
)

var marks = []Mark{Exact, Modelled, Unchecked}

// A Counter is a row of the table.
type Counter struct {
	Name       string   `json:"name"`
	Targets    []string `json:"targets"`
	Mark       Mark     `json:"mark"`
	Unit       string   `json:"unit"`
	Expression string   `json:"expression"`
	Meaning    string   `json:"meaning"`
	// Derived counters are made of others, on hardware too.
	Derived bool `json:"derived"`
}

// Block returns the part of the GPU that holds the counter, or "" for a derived one.
func (c *Counter) Block() string {
	if c.Derived {
		return ""
	}
	block, _, _ := strings.Cut(c.Name, "_")
	return strings.Replace(block, "SQC", "SQ", 1)
}

// sumSuffix ends the name for the sum over a block's instances.
const sumSuffix = "_sum"

func (c *Counter) hasSum() bool { return slices.Contains([]string{"TA", "TCP", "TCC"}, c.Block()) }

// UsualName is the one under which rocprof-compute asks for the counter.
func (c *Counter) UsualName() string {
	if c.hasSum() {
		return c.Name + sumSuffix
	}
	return c.Name
}

// BaseName returns the name under which the table has a counter.
func BaseName(name string) string { return strings.TrimSuffix(name, sumSuffix) }

type key struct{ target, name string }

type table struct {
	rows   []*Counter
	byName map[key]*Counter
}

var theTable = sync.OnceValue(func() *table {
	t := &table{byName: map[key]*Counter{}}
	for line := range strings.Lines(tableText) {
		cells := strings.Split(strings.TrimSpace(line), "\t")
		if len(cells) == 1 {
			continue // a comment
		}
		c := &Counter{cells[0], Targets, Mark(cells[2]), cells[3], cells[4], cells[5], cells[2] == "-"}
		if cells[1] != "*" {
			c.Targets = strings.Split(cells[1], ",")
		}
		t.rows = append(t.rows, c)
		for _, target := range c.Targets {
			t.byName[key{target, c.Name}] = c
		}
		t.byName[key{"", c.Name}] = c
		if c.Derived {
			c.Mark = t.leastSure(c)
		}
	}
	return t
})

// leastSure returns the weakest mark among a derived counter's parts, which stand above it.
func (t *table) leastSure(c *Counter) Mark {
	weakest := 0
	for _, name := range namesIn(c.Expression) {
		for _, target := range c.Targets {
			if part := t.byName[key{target, name}]; part != nil {
				weakest = max(weakest, slices.Index(marks, part.Mark))
			}
		}
	}
	return marks[weakest]
}

// Of returns a target's counters, or for "" those of all.
func Of(target string) []*Counter {
	return slices.DeleteFunc(slices.Clone(theTable().rows), func(c *Counter) bool { return target != "" && !slices.Contains(c.Targets, target) })
}

// Lookup returns a target's counter of a name, or nil. For the target "", any target's will do.
func Lookup(target, name string) *Counter {
	c := theTable().byName[key{target, BaseName(name)}]
	if c == nil || c.Name != name && !c.hasSum() {
		return nil
	}
	return c
}

// All stands for every counter of the target among the names that Choose takes.
const All = "all"

// Choose checks names against a target, or for "" against all, and returns them without repeats.
func Choose(target string, names []string) (chosen []string, err error) {
	var known []string
	for _, c := range Of(target) {
		known = append(known, c.UsualName())
	}
	for _, name := range names {
		meant := []string{name}
		switch {
		case known == nil:
			return nil, fmt.Errorf("%s: counters are modelled for %s, and not for %s", name, strings.Join(Targets, ", "), target)
		case name == All:
			meant = known
		case Lookup(target, name) == nil:
			return nil, refusal(target, name, known)
		}
		for _, name := range meant {
			if !slices.Contains(chosen, name) {
				chosen = append(chosen, name)
			}
		}
	}
	return chosen, nil
}

func refusal(target, name string, known []string) error {
	if whole, _, indexed := strings.Cut(name, "["); indexed && Lookup(target, whole) != nil {
		return fmt.Errorf("the counter %q is not modelled: only the sum of all instances is, as %s", name, Lookup(target, whole).UsualName())
	}
	if Lookup("", name) != nil {
		return fmt.Errorf("%s has no counter %s; the nearest is %s", target, name, suggest.Nearest(name, known))
	}
	return fmt.Errorf(`the counter %q is not modelled; the nearest name is %s, and "wavesim counters" lists them`, name, suggest.Nearest(name, known))
}
