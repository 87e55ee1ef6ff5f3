package results

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/scripts/calibrate/internal/table"
)

const whole, extrapolated, outside = "whole", "extrapolated", "outside"

// Write writes the rows as CSV.
func (rows Rows) Write(w io.Writer) error {
	lines := [][]string{{"chip", "family", "name", "role", "unit", "measured", "simulated", "error", "timed", "budget", "code", "source", "variants"}}
	for _, r := range rows {
		timed, budget, code := whole, "", "own"
		if r.Extrapolated {
			timed = extrapolated
		}
		if r.Extrapolated && r.Budget > 0 {
			budget = strconv.FormatInt(r.Budget, 10)
		}
		if r.Outside {
			code = outside
		}
		var variants []string
		for _, v := range r.Variants {
			variants = append(variants, v.Setting+":"+figure(v.Simulated))
		}
		lines = append(lines, []string{
			r.Chip, r.Family, r.Name, string(r.Role), string(r.Unit), figure(r.Measured), figure(r.Simulated),
			fmt.Sprintf("%+.3f", r.Error()), timed, budget, code, r.Source, strings.Join(variants, " "),
		})
	}
	return csv.NewWriter(w).WriteAll(lines)
}

// figure rounds to six digits, and writes no exponent.
func figure(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 6, 64), 64) // it was just formatted
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// Read reads what Write wrote. Only chip, family, name, measured and simulated
// are needed: a row is by default an application, in microseconds, timed whole.
func Read(path string) (rows Rows, err error) {
	err = table.Read(path, func(cells *table.Record) {
		r := Row{
			Chip: cells.Text("chip"), Family: cells.Text("family"), Name: cells.Text("name"),
			Role: cmp.Or(Role(cells.Optional("role")), Application), Unit: cmp.Or(Unit(cells.Optional("unit")), Microseconds),
			Measured: cells.Number("measured"), Simulated: cells.Number("simulated"),
			Extrapolated: cells.Optional("timed") == extrapolated, Outside: cells.Optional("code") == outside, Source: cells.Optional("source"),
		}
		if cells.Optional("budget") != "" {
			r.Budget = int64(cells.Number("budget"))
		}
		for text := range strings.FieldsSeq(cells.Optional("variants")) {
			setting, number, _ := strings.Cut(text, ":")
			simulated, err := strconv.ParseFloat(number, 64)
			cells.Check(err)
			r.Variants = append(r.Variants, Variant{setting, simulated})
		}
		cells.Check(r.Check())
		rows = append(rows, r)
	})
	return rows, err
}

// Check returns an error for a row that cannot be scored.
func (r Row) Check() error {
	switch {
	case !slices.Contains(Roles, r.Role):
		return fmt.Errorf("the role must be one of %v; found %q", Roles, r.Role)
	case !slices.Contains(units, r.Unit):
		return fmt.Errorf("the unit must be one of %v; found %q", units, r.Unit)
	case r.Role != Profile && !(r.Measured > 0 && r.Simulated > 0):
		return errors.New("the measured and simulated figures must be above 0")
	}
	return nil
}
