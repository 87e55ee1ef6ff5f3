// Package results keeps what was measured beside what was simulated, and makes scores, tables and a plot of that.
package results

import (
	"cmp"
	"slices"
)

// A Role says what a row is evidence of.
type Role string

// The roles.
const (
	// An Application tests the model.
	Application Role = "application"
	// A Microbenchmark isolates one mechanism, and parameters are set from it.
	Microbenchmark Role = "microbenchmark"
	// A Binary is the very code that was measured, so none of its error is the compiler's.
	Binary Role = "binary"
	// A Profile row is one figure of a stall profile.
	Profile Role = "profile"
)

// Roles lists them all.
var Roles = []Role{Application, Microbenchmark, Binary, Profile}

// A Unit is what a row's figures count.
type Unit string

// The units.
const (
	Microseconds Unit = "us"
	Cycles       Unit = "cycles"
	GBPerSecond  Unit = "GB/s"
	Share        Unit = "share"
	Waves        Unit = "waves"
	// Distance is the total variation between real and simulated shares.
	Distance Unit = "distance"
)

var units = []Unit{Microseconds, Cycles, GBPerSecond, Share, Waves, Distance}

// A Row is one published figure and its simulation.
type Row struct {
	Chip, Family, Name  string
	Role                Role
	Unit                Unit
	Measured, Simulated float64
	// Extrapolated is set if a launch was timed only in part, and Budget is then its wave-instructions.
	Extrapolated bool
	Budget       int64
	// Outside is set if the code is not in the project, so that only the figures can be kept.
	Outside  bool
	Source   string
	Variants []Variant
}

// A Variant is a row's simulation with another value of one fitted parameter.
type Variant struct {
	// Setting is KEY=VALUE.
	Setting   string
	Simulated float64
}

// ID names a row as CHIP/FAMILY/NAME.
func (r Row) ID() string { return r.Chip + "/" + r.Family + "/" + r.Name }

// Error is the relative error of the time, so negative if the model is too fast.
// For a figure that is no time or rate, it is the difference.
func (r Row) Error() float64 {
	switch r.Unit {
	case Microseconds, Cycles:
		return r.Simulated/r.Measured - 1
	case GBPerSecond:
		return r.Measured/r.Simulated - 1
	}
	return r.Simulated - r.Measured
}

// Rows is a table.
type Rows []Row

// Where returns the rows that pass a test.
func (rows Rows) Where(keep func(Row) bool) Rows {
	return slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return !keep(r) })
}

// As returns the rows of a role.
func (rows Rows) As(role Role) Rows { return rows.Where(func(r Row) bool { return r.Role == role }) }

// On returns the rows of a chip.
func (rows Rows) On(chip string) Rows { return rows.Where(func(r Row) bool { return r.Chip == chip }) }

func (rows Rows) of(family string) Rows {
	return rows.Where(func(r Row) bool { return r.Family == family })
}

func (rows Rows) distinct(key func(Row) string) (keys []string) {
	for _, r := range rows {
		keys = append(keys, key(r))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (rows Rows) chips() []string    { return rows.distinct(func(r Row) string { return r.Chip }) }
func (rows Rows) families() []string { return rows.distinct(func(r Row) string { return r.Family }) }

// Updated returns the table with some rows replaced or added. Within a family, rows keep their order.
func (rows Rows) Updated(newer Rows) Rows {
	rows = slices.Clone(rows)
	for _, r := range newer {
		if i := slices.IndexFunc(rows, func(old Row) bool { return old.ID() == r.ID() }); i >= 0 {
			rows[i] = r
		} else {
			rows = append(rows, r)
		}
	}
	slices.SortStableFunc(rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Chip, b.Chip), cmp.Compare(a.Family, b.Family))
	})
	return rows
}
