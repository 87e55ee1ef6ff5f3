package counters

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// A Request says which counters and statistics a run writes.
type Request struct {
	// Names holds those of all Passes too.
	Names      []string
	Passes     []Pass
	Statistics bool
}

// A Pass is a run that rocprofv3 would make for some counters, and whose files it would put in a folder.
type Pass struct {
	Folder string
	Names  []string
}

// Describe adds a target's counters of some names to a capture.
func Describe(c *record.Capture, target string, names []string) error {
	chosen, err := Choose(target, names)
	for _, name := range chosen {
		row := Lookup(target, name)
		described := record.Counter{Name: name, Block: row.Block(), Description: fmt.Sprintf("Simulated, %s. In %s: %s", row.Mark, row.Unit, row.Meaning)}
		if row.Derived {
			described.Expression = row.Expression
		}
		c.Counters = append(c.Counters, described)
	}
	return err
}

// Record adds to a capture the values that its counters have in a simulated dispatch.
func Record(c *record.Capture, dispatchID uint64, simulated *truth.Counters) {
	source := OfLaunch(simulated)
	for i, counter := range c.Counters {
		value, _ := source.named(counter.Name) // Describe has checked the name
		c.Readings = append(c.Readings, record.Reading{DispatchID: dispatchID, Counter: uint32(i), Value: value})
	}
}

// Format writes a counter's value for people.
func Format(value float64) string {
	if value >= 1000 || value >= 0 && value == math.Round(value) {
		return terminal.Count(uint64(math.Round(value)))
	}
	return strconv.FormatFloat(value, 'g', 4, 64)
}

// WriteReadings writes a table of the counters of a capture's only dispatch.
func WriteReadings(w io.Writer, c *record.Capture, notes []string) error {
	if len(c.Readings) == 0 {
		return nil
	}
	table := terminal.Table{Columns: []terminal.Column{{Title: "counter"}, {Title: "value", Right: true}, {Title: "unit"}, {Title: "mark"}}}
	for _, r := range c.Readings {
		name := c.Counters[r.Counter].Name
		row := Lookup(c.Agents[0].Target, name)
		table.Add(name, Format(r.Value), row.Unit, string(row.Mark))
	}
	var page terminal.Page
	page.Heading("Counters")
	page.Table(&table)
	for _, note := range notes {
		page.Paragraph("  ", note)
	}
	_, err := io.WriteString(w, page.String())
	return err
}

// WriteList writes a table of counters, with what their marks mean.
func WriteList(w io.Writer, rows []*Counter) error {
	table := terminal.Table{Columns: []terminal.Column{{Title: "counter"}, {Title: "mark"}, {Title: "unit"}, {Title: "only on"}}}
	for _, c := range rows {
		only := ""
		if !slices.Equal(c.Targets, Targets) {
			only = strings.Join(c.Targets, ", ")
		}
		table.Add(c.UsualName(), string(c.Mark), c.Unit, only)
		table.Aside(c.Meaning)
	}
	var page terminal.Page
	page.Table(&table)
	page.Notes([]string{
		"exact: it follows from the instructions that ran, by a rule that gives hardware's published values.",
		"modelled: it depends on the timing or the caches. docs/counters.md says how far it is from hardware's.",
		"unchecked: there is no published value to compare it with.",
		"A name that ends in _sum may be given without that.",
	})
	_, err := io.WriteString(w, page.String())
	return err
}
