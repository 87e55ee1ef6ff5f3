package main

import (
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/gpu/chip"
)

func chipsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "chips [NAME]",
		Short: "List the chips, or print one as a file to edit",
		Example: `  wavesim chips
  wavesim chips mi300x > mine.toml   # then: wavesim run --chip mine.toml ...`,
		Args:      takes(cobra.MaximumNArgs(1)),
		ValidArgs: chip.Names,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listChips(cmd.OutOrStdout())
			}
			c, err := chip.Load(args[0])
			if err != nil {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), c.Text())
			return err
		},
	}
}

func listChips(w io.Writer) error {
	origins := []chip.Origin{chip.Documented, chip.Measured, chip.Fitted, chip.Assumed}
	table := terminal.Table{Columns: []terminal.Column{
		{Title: "Chip"}, {Title: "Product"}, {Title: "Target"}, {Title: "CUs", Right: true}, {Title: "MHz", Right: true},
	}}
	for _, origin := range origins {
		table.Columns = append(table.Columns, terminal.Column{Title: string(origin), Right: true})
	}
	for _, name := range chip.Names {
		c, err := chip.Load(name)
		if err != nil {
			return err
		}
		counts := map[chip.Origin]int{}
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
