package main

import (
	"log"
	"maps"
	"slices"
	"syscall"
	"time"

	"github.com/wavesim/wavesim/sampler/truth"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/profiles"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/results"
)

// costs adds up the CPU time of each role and family.
type costs struct {
	spent   time.Duration
	byGroup map[string]time.Duration
}

func newCosts() *costs { return &costs{cpuTime(), map[string]time.Duration{}} }

// cpuTime includes the compiler's.
func cpuTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if syscall.Getrusage(who, &usage) == nil {
			total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
	}
	return total
}

// log prints the rows of one simulation, and charges the first with the time since the last.
func (c *costs) log(rows ...results.Row) {
	for _, r := range rows {
		cost := cpuTime() - c.spent
		c.spent += cost
		c.byGroup[string(r.Role)+" "+r.Family] += cost
		log.Printf("%-56s %10.6g measured, %10.6g simulated %-8s %+6.1f%% %6.2f CPU s", r.ID(), r.Measured, r.Simulated, r.Unit, percentOff(r), cost.Seconds())
	}
}

func percentOff(r results.Row) float64 {
	if r.Unit == results.Waves {
		return 100 * r.Error() / r.Measured
	}
	return 100 * r.Error()
}

func (c *costs) logTotals() {
	for _, group := range slices.Sorted(maps.Keys(c.byGroup)) {
		log.Printf("%-28s %7.1f CPU s", group, c.byGroup[group].Seconds())
	}
}

func logCounters(d *truth.Dispatch) {
	m, waves := d.Counters.Memory, d.Counters.Occupancy
	log.Printf("    %s: %d cycles, %d instructions, %.1f of %d waves, busy %v, hits %.2f %.2f %.2f, shares %v",
		d.Kernel, d.Cycles, d.WaveInstructions, waves.Achieved, waves.Possible, profiles.Counts(d.Counters.Utilisation),
		m["l1"].HitRate, m["l2"].HitRate, m["infinity_cache"].HitRate, profiles.ByReason(d).Shares())
}

func (c *calibration) logShares(real, simulated profiles.Counts) {
	if c.verbose {
		log.Printf("    real      %v\n    simulated %v", real, simulated)
	}
}
