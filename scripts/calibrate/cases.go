package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch/spec"
)

// A measuredCase is one published time, which may be that of several launches.
type measuredCase struct {
	name, chip string
	launches   []countedLaunch
	// Both are in microseconds, with the launch overhead.
	measured, predicted float64
	extrapolated        bool
}

type countedLaunch struct {
	spec.Spec
	count float64
}

func (m *measuredCase) error() float64 { return (m.predicted - m.measured) / m.measured }

// cases are launches that no parameter is fitted to.
type cases []*measuredCase

// elsewhere starts the name of a kernel file that is not beside the table.
const elsewhere = "upstream:"

func readCases(path string) (cases, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil || len(rows) < 2 {
		return nil, errors.Join(fmt.Errorf("%s is no table of launches", path), err)
	}
	var all cases
	for i, row := range rows[1:] {
		cells := map[string]string{}
		for column, name := range rows[0] {
			cells[name] = row[column]
		}
		if strings.HasPrefix(cells["kernel_file"], elsewhere) {
			log.Printf("%s is left out: its kernel, %s, is not at hand", cells["name"], cells["kernel_file"])
		} else if err := all.add(filepath.Dir(path), cells); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+2, err)
		}
	}
	return all, nil
}

func (all *cases) add(dir string, cells map[string]string) error {
	l := countedLaunch{Spec: spec.Spec{Dir: dir}}
	measured, measuredErr := strconv.ParseFloat(cells["measured_us"], 64)
	count, countErr := strconv.ParseFloat(cells["count"], 64)
	err := errors.Join(measuredErr, countErr, l.Set("file", cells["kernel_file"]))
	for _, key := range []string{"kernel", "chip", "grid", "block", "lds", "warmup"} {
		err = errors.Join(err, l.Set(key, cells[key]))
	}
	for arg := range strings.FieldsSeq(cells["args"]) {
		err = errors.Join(err, l.AddArg(arg))
	}
	l.count = count
	i := slices.IndexFunc(*all, func(m *measuredCase) bool { return m.name == cells["name"] && m.chip == l.Chip })
	if i < 0 {
		i, *all = len(*all), append(*all, &measuredCase{name: cells["name"], chip: l.Chip, measured: measured})
	}
	(*all)[i].launches = append((*all)[i].launches, l)
	return err
}

func (c *calibration) caseTimes(ctx context.Context) (cases, error) {
	all, err := readCases(c.cases)
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(m *measuredCase) bool { return !c.wants(m.name) })
	var loader spec.Loader
	for _, m := range all {
		for _, l := range m.launches {
			l.Overrides = c.overrides
			j, err := loader.Job(ctx, l.Spec)
			if err != nil {
				return nil, fmt.Errorf("%s on %s: %w", m.name, m.chip, err)
			}
			j.Budget, j.PassStrays = c.budget, true
			d, err := j.Run(ctx)
			if err != nil {
				return nil, fmt.Errorf("%s on %s: %w", m.name, m.chip, err)
			}
			m.predicted += l.count * float64(d.TimeNS+uint64(j.Chip.LaunchOverheadNS)) / 1000
			m.extrapolated = m.extrapolated || d.Extrapolated
			c.logCounters(d)
		}
		log.Printf("%s on %s: %.1f µs measured, %.1f predicted, %+.0f%%", m.name, m.chip, m.measured, m.predicted, 100*m.error())
	}
	return all, nil
}

// errors returns the absolute relative errors, from the least.
func (all cases) errors() (sizes []float64) {
	for _, m := range all {
		sizes = append(sizes, math.Abs(m.error()))
	}
	slices.Sort(sizes)
	return sizes
}

func (all cases) meanError() (mean float64) {
	for _, size := range all.errors() {
		mean += size / float64(len(all))
	}
	return mean
}

func (all cases) on(chip string) cases {
	return slices.DeleteFunc(slices.Clone(all), func(m *measuredCase) bool { return m.chip != chip })
}

func (all cases) scoreTable() string {
	var b strings.Builder
	b.WriteString("| Chip | Times | Mean error | Median | Too fast | Range |\n|---|--:|--:|--:|--:|--:|\n")
	line := func(label string, some cases) {
		if len(some) == 0 {
			return
		}
		sizes, tooFast, least, most := some.errors(), 0, math.Inf(1), math.Inf(-1)
		for _, m := range some {
			least, most = min(least, m.error()), max(most, m.error())
			if m.error() < 0 {
				tooFast++
			}
		}
		median := (sizes[(len(sizes)-1)/2] + sizes[len(sizes)/2]) / 2
		fmt.Fprintf(&b, "| %s | %d | %.0f%% | %.0f%% | %d | %+.0f%% to %+.0f%% |\n",
			label, len(some), 100*some.meanError(), 100*median, tooFast, 100*least, 100*most)
	}
	for _, name := range chip.Names {
		line("`"+name+"`", all.on(name))
	}
	line("**All**", all)
	return b.String()
}

func (all cases) rowTable() string {
	var b strings.Builder
	b.WriteString("| Chip | Case | Measured µs | Simulated µs | Error | Timed |\n|---|---|--:|--:|--:|---|\n")
	for _, name := range chip.Names {
		for _, m := range all.on(name) {
			timed := "whole"
			if m.extrapolated {
				timed = "in part"
			}
			fmt.Fprintf(&b, "| %s | %s | %.1f | %.1f | %+.0f%% | %s |\n", m.chip, m.name, m.measured, m.predicted, 100*m.error(), timed)
		}
	}
	return b.String()
}
