package terminal

import (
	"strings"
	"testing"

	"github.com/rivo/uniseg"
)

func laidOut(t *Table) string {
	var p Page
	p.Table(t)
	return p.String()
}

func TestNarrowTablesKeepNumbersAndTitles(t *testing.T) {
	var table Table
	var row []string
	for _, key := range []string{"latency", "bandwidth", "bank_cycles", "bank_load", "bytes", "ways"} {
		table.Columns = append(table.Columns, Column{Title: "infinity_cache." + key, Right: true, Least: 4})
		row = append(row, "1073741824")
	}
	table.Columns = append(table.Columns, Column{Title: "time", Right: true, Least: 4})
	table.Add(append(row, "~123.45 ms")...)
	text := laidOut(&table)
	if strings.Contains(text, ellipsis) || strings.Count(text, "1073741824") != 6 || !strings.Contains(text, "~123.45 ms") || !strings.Contains(text, "bandwidth") {
		t.Error(text)
	}
	for line := range strings.Lines(text) {
		if uniseg.StringWidth(line) > Width {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestNumbersThatCannotFitOverflow(t *testing.T) {
	var table Table
	for range 12 {
		table.Columns = append(table.Columns, Column{Title: "n", Least: 2})
	}
	table.Add(strings.Fields(strings.Repeat("1234567890 ", 12))...)
	if text := laidOut(&table); strings.Count(text, "1234567890") != 12 {
		t.Error(text)
	}
}

func TestCellsKeepWhatTellsThemApart(t *testing.T) {
	folder := strings.Repeat("folder/", 12)
	table := Table{Columns: []Column{{Title: "file", Right: true, Least: 8}, {Title: "line", Least: 8}}}
	table.Add(folder+"before.hip", folder+"kernel.hip:1234")
	table.Add(folder+"after.hip", folder+"kernel.hip:7")
	text := laidOut(&table)
	for _, want := range []string{"before.hip", "after.hip", "kernel.hip:1234\n"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

func TestClipDropsANumberWhole(t *testing.T) {
	for _, test := range [][2]string{
		{Clip("f32:1048576=rand", 9), "f32:…"}, {Clip("f32:1048576=rand", 13), "f32:1048576=…"},
		{clipStart("tile_1024.hip", 8), "…hip"}, {clipStart("界界界界", 5), "…界界"},
	} {
		if test[0] != test[1] {
			t.Errorf("got %q, want %q", test[0], test[1])
		}
	}
}
