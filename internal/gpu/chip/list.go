package chip

import (
	"fmt"
	"io"
	"strconv"

	"github.com/wavesim/wavesim/internal/base/terminal"
)

// WriteList writes a table of the built-in chips.
func WriteList(w io.Writer) error {
	table := terminal.Table{Columns: []terminal.Column{
		{Title: "Chip"}, {Title: "Product"}, {Title: "Target"}, {Title: "CUs", Right: true}, {Title: "MHz", Right: true},
	}}
	for _, origin := range origins {
		table.Columns = append(table.Columns, terminal.Column{Title: string(origin), Right: true})
	}
	for _, name := range Names {
		c, err := Load(name)
		if err != nil {
			return err
		}
		counts := map[Origin]int{}
		for _, p := range c.Parameters() {
			counts[p.Origin]++
		}
		row := []string{c.Name, c.Product, c.Target, strconv.Itoa(c.ComputeUnits), strconv.Itoa(c.ClockMHz)}
		for _, origin := range origins {
			row = append(row, strconv.Itoa(counts[origin]))
		}
		table.Add(row...)
	}
	var page terminal.Page
	page.Table(&table)
	_, err := fmt.Fprintf(w, "%s\nThe last four columns count each chip's parameters by origin.\n", page.String())
	return err
}
