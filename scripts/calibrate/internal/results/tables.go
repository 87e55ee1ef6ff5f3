package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	// An application that is further off than farOff is listed.
	farOff = 0.3
	// microTolerance is what a microbenchmark should keep to.
	microTolerance = 0.1
	none           = "None.\n"
)

// A Table is Markdown, with the name of its place in a page.
type Table struct{ Name, Text string }

// Tables sums up the rows. leftOut is what LeftOut gave, or nil if that is not known.
func (rows Rows) Tables(pairs []Pair, leftOut Rows) []Table {
	return []Table{
		{"chips", rows.chipTable(leftOut)},
		{"microbenchmarks", rows.As(Microbenchmark).microTable()},
		{"pairs", rows.pairTable(pairs)},
		{"worst", slices.Concat(rows.As(Application), rows.As(Binary)).worstTable()},
		{"profiles", rows.As(Profile).profileTable()},
	}
}

// Empty reports whether the table has no rows.
func (t Table) Empty() bool { return t.Text == none }

func markdown(header string, lines []string) string {
	if len(lines) == 0 {
		return none
	}
	return header + "\n" + strings.Join(lines, "\n") + "\n"
}

func (rows Rows) chipTable(leftOut Rows) string {
	var lines []string
	add := func(label string, some, leftOut Rows) {
		if len(some) == 0 {
			return
		}
		s, unseen := some.Score(), "–"
		if len(leftOut) > 0 {
			unseen = fmt.Sprintf("%.1f%%", 100*leftOut.Score().Mean)
		}
		lines = append(lines, fmt.Sprintf("| %s | %d | %.1f%% | %.1f%% | %+.1f%% | %d | %s |",
			label, len(some), 100*s.Mean, 100*s.Median, 100*s.Bias, len(some.past(farOff)), unseen))
	}
	applications, binaries := rows.As(Application), rows.As(Binary)
	for _, chip := range applications.chips() {
		add("`"+chip+"`", applications.On(chip), leftOut.On(chip))
	}
	add("**All applications**", applications, leftOut)
	for _, chip := range binaries.chips() {
		add("Published binaries, `"+chip+"`", binaries.On(chip), nil)
	}
	return markdown("| Chip | Times | Mean error | Median | Bias | Past 30% | Mean, each family left out |\n|---|--:|--:|--:|--:|--:|--:|", lines)
}

func (rows Rows) microTable() string {
	var lines []string
	add := func(label string, some Rows) {
		s := some.Score()
		lines = append(lines, fmt.Sprintf("| %s | %d | %d | %.1f%% | %.1f%% | %+.1f%% | %.0f%% |",
			label, len(some), len(some)-len(some.past(microTolerance)), 100*s.Mean, 100*s.Median, 100*s.Bias, 100*s.Worst))
	}
	for _, family := range rows.families() {
		add(family, rows.of(family))
	}
	for _, chip := range rows.chips() {
		add("All on `"+chip+"`", rows.On(chip))
	}
	return markdown("| Group | Rows | Within 10% | Mean error | Median | Bias | Worst |\n|---|--:|--:|--:|--:|--:|--:|", lines)
}

func (rows Rows) worstTable() string {
	worst := rows.past(farOff)
	slices.SortStableFunc(worst, func(a, b Row) int { return cmp.Compare(math.Abs(b.Error()), math.Abs(a.Error())) })
	var lines []string
	for _, r := range worst {
		lines = append(lines, fmt.Sprintf("| `%s` | %s | %.1f | %.1f | %+.0f%% |", r.Chip, r.Name, r.Measured, r.Simulated, 100*r.Error()))
	}
	return markdown("| Chip | Case | Measured µs | Simulated µs | Error |\n|---|---|--:|--:|--:|", lines)
}

// profileTable has a line for each profile, whose rows are named PROFILE/FIGURE.
func (rows Rows) profileTable() string {
	var lines []string
	for _, chip := range rows.chips() {
		profileOf := func(r Row) string { return r.Name[:max(strings.IndexByte(r.Name, '/'), 0)] }
		for _, profile := range rows.On(chip).distinct(profileOf) {
			var distances, figures []string
			for _, r := range rows.On(chip).Where(func(r Row) bool { return profileOf(r) == profile }) {
				label := strings.ReplaceAll(strings.TrimPrefix(r.Name, profile+"/"), "_", " ")
				switch r.Unit {
				case Distance:
					distances = append(distances, fmt.Sprintf("%.3f %s", r.Simulated, label))
				case Share:
					figures = append(figures, fmt.Sprintf("%s %.1f%% / %.1f%%", label, 100*r.Measured, 100*r.Simulated))
				case Microseconds:
					figures = append(figures, fmt.Sprintf("%.1f / %.1f µs", r.Measured, r.Simulated))
				default:
					figures = append(figures, fmt.Sprintf("%s %.1f / %.1f", label, r.Measured, r.Simulated))
				}
			}
			lines = append(lines, fmt.Sprintf("| `%s` | %s | %s | %s |", chip, profile, strings.Join(distances, ", "), strings.Join(figures, ", ")))
		}
	}
	return markdown("| Chip | Kernel | Distance | Real / simulated |\n|---|---|---|---|", lines)
}
