// Package table writes rows of any type as Parquet and as CSV, from one list of columns.
package table

import (
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/internal/formats/columnar"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/sampler/truth"
)

// A Column takes one value from each row.
type Column[R any] struct {
	name   string
	column func(rows []R) columnar.Column
	cell   func(row *R) string
}

func column[R, V any](name string, value func(*R) V, build func(string, []V) columnar.Column, format func(V) string) Column[R] {
	return Column[R]{name, func(rows []R) columnar.Column {
		values := make([]V, len(rows))
		for i := range rows {
			values[i] = value(&rows[i])
		}
		return build(name, values)
	}, func(row *R) string { return format(value(row)) }}
}

// Text makes a column of strings.
func Text[R any](name string, value func(*R) string) Column[R] {
	return column(name, value, columnar.Texts, output.Inert)
}

// Count makes a column of unsigned integers.
func Count[R any](name string, value func(*R) uint64) Column[R] {
	return column(name, value, func(name string, values []uint64) columnar.Column { return columnar.Unsigned(name, 8, values) },
		func(n uint64) string { return strconv.FormatUint(n, 10) })
}

// Float makes a column of numbers, in which NaN means that there is none.
func Float[R any](name string, value func(*R) float64) Column[R] {
	return column(name, value, columnar.Floats, func(x float64) string {
		if math.IsNaN(x) {
			return ""
		}
		return strconv.FormatFloat(x, 'f', -1, 64)
	})
}

// WaveCycles makes a column for each state.
func WaveCycles[R any](cycles func(*R) truth.WaveCycles) (columns []Column[R]) {
	for _, state := range profile.States {
		if state != profile.Unknown {
			columns = append(columns, Count("wave_cycles_"+strings.ToLower(state.String()), func(r *R) uint64 { return cycles(r)[state.String()] }))
		}
	}
	return columns
}

// Parquet returns the function that writes a table as Parquet.
func Parquet[R any](columns []Column[R], rows []R) func(io.Writer) error {
	return func(w io.Writer) error {
		var values []columnar.Column
		for _, c := range columns {
			values = append(values, c.column(rows))
		}
		out := columnar.NewTableWriter(w, columnar.Parquet, map[string]string{"wavesim.table_version": strconv.Itoa(versions.Table), "wavesim.simulated": "true"})
		if err := out.Write(values...); err != nil {
			return err
		}
		return out.Close()
	}
}

// CSV returns the function that writes a table as CSV, which has no place for its version but a last column.
func CSV[R any](columns []Column[R], rows []R) func(io.Writer) error {
	columns = append(slices.Clip(columns), Count("table_version", func(*R) uint64 { return versions.Table }))
	return func(w io.Writer) error {
		lines := make([][]string, 1+len(rows))
		for _, c := range columns {
			lines[0] = append(lines[0], output.Inert(c.name))
			for i := range rows {
				lines[1+i] = append(lines[1+i], c.cell(&rows[i]))
			}
		}
		return csv.NewWriter(w).WriteAll(lines)
	}
}

// Counters makes a column for each of some counters, which is empty in a row that lacks it.
func Counters[R any](names []string, values func(*R) map[string]float64) (columns []Column[R]) {
	for _, name := range names {
		columns = append(columns, Keyed(name, name, values))
	}
	return columns
}

// Keyed makes a column of what each row's values hold under a key, which is empty in a row that lacks it.
func Keyed[R any](name, key string, values func(*R) map[string]float64) Column[R] {
	return Float(name, func(r *R) float64 {
		if value, known := values(r)[key]; known {
			return value
		}
		return math.NaN()
	})
}

// Empty names the columns that have no value in any row.
func Empty[R any](columns []Column[R], rows []R) (names []string) {
	for _, c := range columns {
		if !slices.ContainsFunc(rows, func(row R) bool { return c.cell(&row) != "" }) {
			names = append(names, c.name)
		}
	}
	return names
}
