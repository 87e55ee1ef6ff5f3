package explain

import (
	"strings"

	"github.com/wavesim/wavesim/internal/report/roofline"
)

// A RoofTable is a roofline in words, for a terminal or a page.
type RoofTable struct {
	Title string    `json:"title"`
	Rows  []RoofRow `json:"rows"`
	// Remarks give the instruction mix, and what a reader must know of the figures.
	Remarks []string `json:"remarks"`
}

// A RoofRow has a cell for each of RoofColumns.
type RoofRow struct {
	Cells [6]string `json:"cells"`
	Share float64   `json:"share"`
}

// RoofColumns are the titles of a RoofTable.
var RoofColumns = [6]string{"roof", "amount", "rate", "peak", "of peak", "intensity"}

// Roofline describes a roofline, which may be nil, of a kernel with so many dispatches.
func Roofline(r *roofline.Roofline, dispatches int) *RoofTable {
	if r == nil {
		return nil
	}
	t := &RoofTable{Title: "Roofline", Rows: []RoofRow{}, Remarks: []string{}}
	if dispatches > 1 {
		t.Title += " of the mean dispatch"
	}
	add := func(roof roofline.Roof, unit, intensity string) {
		cells := [6]string{roof.Name, Scaled(roof.Amount, unit), Scaled(1e9*roof.Rate, unit+"/s"), "", "", intensity}
		if roof.Peak > 0 {
			cells[3], cells[4] = Scaled(1e9*roof.Peak, unit+"/s"), Percent(roof.Share)
		}
		t.Rows = append(t.Rows, RoofRow{cells, roof.Share})
	}
	for _, roof := range r.Compute {
		add(roof, roof.Unit(), "")
	}
	for _, roof := range r.Memory {
		if r.Operations == 0 {
			add(roof, "B", "")
		} else {
			add(roof, "B", threeDigits(roof.Intensity)+" "+r.Compute[0].Unit()+"/B")
		}
	}
	var mix []string
	for _, kind := range r.Mix {
		mix = append(mix, kind.Name+" "+WholePercent(kind.Share))
	}
	if mix != nil {
		t.Remarks = append(t.Remarks, "Instructions: "+strings.Join(mix, ", ")+".")
	}
	t.Remarks = append(t.Remarks, r.Notes...)
	return t
}

// Scaled writes an amount to three digits, with a prefix to its unit.
func Scaled(amount float64, unit string) string {
	prefix, size := unitFor(amount, "", "k", "M", "G", "T", "P")
	return threeDigits(amount/size) + " " + prefix + unit
}
