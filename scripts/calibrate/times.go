package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/sampler/truth"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/kernels"
)

// heldOut are the kernels that no parameter is fitted to.
var heldOut = []string{"stencil2d", "spmv", "im2col"}

// largestRow is the wave-instructions under which the largest row is chosen.
const largestRow = 1e9

// A row is one measured launch and its simulation.
type row struct {
	kernels.Timing
	simulated *truth.Dispatch
	// predicted is in microseconds, with the launch overhead.
	predicted float64
}

func (r row) error() float64 { return (r.predicted - r.Microseconds) / r.Microseconds }

// times holds each kernel's rows, from the shortest.
type times [][]row

func (c *calibration) kernelTimes(ctx context.Context) (result times, err error) {
	file, err := os.Open(filepath.Join(c.shared, "hardware", "kernel-times.csv"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	timings, err := kernels.ReadTimings(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	for len(timings) > 0 {
		kernel := timings[0].Kernel
		same := func(t kernels.Timing) bool { return t.Kernel == kernel }
		own := slices.DeleteFunc(slices.Clone(timings), func(t kernels.Timing) bool { return !same(t) })
		if timings = slices.DeleteFunc(timings, same); !c.wants(kernel) {
			continue
		}
		slices.SortStableFunc(own, func(a, b kernels.Timing) int { return cmp.Compare(a.Microseconds, b.Microseconds) })
		rows, err := c.simulateRows(ctx, own)
		if err != nil {
			return nil, err
		}
		result = append(result, rows)
	}
	return result, nil
}

func (c *calibration) simulateRows(ctx context.Context, timings []kernels.Timing) (rows []row, err error) {
	largest := len(timings) - 1
	for ; largest > 0 && !c.allRows; largest-- {
		size, err := c.size(ctx, timings[largest])
		if err != nil {
			return nil, err
		}
		if size < largestRow {
			break
		}
	}
	for i, t := range timings {
		if c.allRows || i == 0 || i == len(timings)/2 || i == largest {
			r, err := c.simulate(ctx, t)
			if err != nil {
				return nil, err
			}
			log.Printf("%s %s: %.1f µs measured, %.1f predicted, %+.0f%%", t.Kernel, t.Size, t.Microseconds, r.predicted, 100*r.error())
			c.logCounters(r.simulated)
			rows = append(rows, r)
		}
	}
	return rows, nil
}

// size returns a launch's wave-instructions, from a rough run on one compute unit.
func (c *calibration) size(ctx context.Context, t kernels.Timing) (uint64, error) {
	j, err := c.job(ctx, t.Case)
	if err != nil {
		return 0, err
	}
	if j.Chip, err = j.Chip.With("compute_units=1"); err != nil {
		return 0, err
	}
	j.Budget, j.Warmup = 1, 0
	d, err := j.Run(ctx)
	if err != nil {
		return 0, err
	}
	return d.WaveInstructions, nil
}

func (c *calibration) simulate(ctx context.Context, t kernels.Timing) (row, error) {
	j, err := c.job(ctx, t.Case)
	if err != nil {
		return row{}, err
	}
	d, err := j.Run(ctx)
	if err != nil {
		return row{}, fmt.Errorf("%s %s: %w", t.Kernel, t.Size, err)
	}
	return row{t, d, float64(d.TimeNS+uint64(j.Chip.LaunchOverheadNS)) / 1000}, nil
}

func (c *calibration) logCounters(d *truth.Dispatch) {
	if c.verbose {
		m := d.Counters.Memory
		log.Printf("    %d instructions, %.1f of %d waves, busy %v, hits %.2f %.2f %.2f, shares %v", d.WaveInstructions,
			d.Counters.Occupancy.Achieved, d.Counters.Occupancy.Possible, counts(d.Counters.Utilisation),
			m["l1"].HitRate, m["l2"].HitRate, m["infinity_cache"].HitRate, normalised(byReason(d)))
	}
}

func meanError(rows []row) (mean float64) {
	for _, r := range rows {
		mean += math.Abs(r.error()) / float64(len(rows))
	}
	return mean
}

// score is the mean over kernels of each kernel's mean absolute error.
func (t times) score(held bool) float64 {
	var sum, count float64
	for _, rows := range t {
		if slices.Contains(heldOut, rows[0].Kernel) == held {
			sum, count = sum+meanError(rows), count+1
		}
	}
	return sum / count
}

func (t times) scoreTable() string {
	var b strings.Builder
	b.WriteString("| Kernel | Rows | Mean error | Worst row |\n|---|--:|--:|--:|\n")
	for _, held := range []bool{false, true} {
		for _, rows := range t {
			if slices.Contains(heldOut, rows[0].Kernel) == held {
				worst := slices.MaxFunc(rows, func(a, b row) int { return cmp.Compare(math.Abs(a.error()), math.Abs(b.error())) })
				fmt.Fprintf(&b, "| %s | %d | %.1f%% | %+.0f%% |\n", rows[0].Kernel, len(rows), 100*meanError(rows), 100*worst.error())
			}
		}
		fmt.Fprintf(&b, "| **%s** | | **%.1f%%** | |\n", map[bool]string{false: "Used in the fit", true: "Left out of the fit"}[held], 100*t.score(held))
	}
	return b.String()
}

func (t times) rowTable() string {
	var b strings.Builder
	b.WriteString("| Kernel | Size | Measured µs | Simulated µs | Error | Timed |\n|---|---|--:|--:|--:|--:|\n")
	for _, r := range slices.Concat(t...) {
		share := "whole"
		if e := r.simulated.Extrapolation; e != nil {
			share = fmt.Sprintf("%.2g%%", 100*e.SimulatedShare)
		}
		fmt.Fprintf(&b, "| %s | %s | %.1f | %.1f | %+.0f%% | %s |\n", r.Kernel, r.Size, r.Microseconds, r.predicted, 100*r.error(), share)
	}
	return b.String()
}
