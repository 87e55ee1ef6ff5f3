package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"regexp"
	"runtime/debug"
	"slices"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/cases"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/profiles"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/results"
)

// A calibration says what to simulate, and how.
type calibration struct {
	host.Settings
	shared, upstream  string
	only              *regexp.Regexp
	role              results.Role
	leaveOut, verbose bool

	cases     []cases.Case
	simulator host.Simulator
}

func (c *calibration) readCases() (err error) {
	c.cases, err = cases.All(c.shared, c.upstream)
	return err
}

func (c *calibration) wants(id string, role results.Role) bool {
	return (c.only == nil || c.only.MatchString(id)) && (c.role == "" || c.role == role)
}

func (c *calibration) simulate(ctx context.Context) (rows results.Rows, err error) {
	if c.verbose {
		c.Observe = logCounters
	}
	costs := newCosts()
	for _, one := range c.cases {
		if !c.wants(one.ID(), one.Role) {
			continue
		}
		if one.Run == nil {
			log.Printf("%s is skipped: its code is not in the project; see -upstream", one.ID())
			continue
		}
		row, err := c.simulateCase(ctx, one)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", one.ID(), err)
		}
		rows = append(rows, row)
		costs.log(row)
	}
	for _, p := range profiles.All {
		if !c.wants(p.ID(), results.Profile) {
			continue
		}
		figures, err := c.measure(ctx, p.Chip, c.Settings, func(h *host.Host) results.Rows { return p.Compare(h, c.shared, c.logShares) })
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.ID(), err)
		}
		rows = append(rows, figures...)
		costs.log(figures...)
	}
	if len(rows) == 0 {
		return nil, errors.New("no row was chosen; -only is matched with CHIP/FAMILY/NAME, such as mi300x/gemm/gemm_tiled_512")
	}
	costs.logTotals()
	return rows, nil
}

func (c *calibration) simulateCase(ctx context.Context, one cases.Case) (results.Row, error) {
	program := func(h *host.Host) results.Rows {
		one.Simulated = one.Run(h)
		return results.Rows{one.Row}
	}
	rows, err := c.measure(ctx, one.Chip, c.Settings, program)
	if err != nil {
		return results.Row{}, err
	}
	row := rows[0]
	if !c.leaveOut || row.Role != results.Application {
		return row, row.Check()
	}
	settings, err := otherFits(row.Chip)
	if err != nil {
		return row, err
	}
	for _, setting := range settings {
		varied := c.Settings
		varied.Overrides = append(slices.Clone(c.Overrides), setting)
		if rows, err = c.measure(ctx, one.Chip, varied, program); err != nil {
			return row, err
		}
		row.Variants = append(row.Variants, results.Variant{Setting: setting, Simulated: rows[0].Simulated})
	}
	return row, row.Check()
}

// measure runs a program on a new device, and marks its rows with how they were timed.
func (c *calibration) measure(ctx context.Context, chip string, s host.Settings, program func(*host.Host) results.Rows) (rows results.Rows, err error) {
	// Pages that the last device held would have to be cleared, where fresh ones cost nothing until they are touched.
	debug.FreeOSMemory()
	err = c.simulator.Run(ctx, chip, s, func(h *host.Host) {
		rows = program(h)
		for i := range rows {
			rows[i].Extrapolated, rows[i].Budget = h.Extrapolated, cmp.Or(h.Budget, gpu.DefaultBudget)
		}
	})
	return rows, err
}
