package whatif

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/report/explain"
	"github.com/wavesim/wavesim/sampler/truth"
)

// Edits stand for changes that an author can make. Where a limit that is lifted altogether
// bounds a gain, these predict one. Findings are ranked by them.
var Edits = []Limit{
	{ID: explain.Coalesced, Change: "scattered accesses touch no more cache lines than they fill", set: fixed("what_if.coalesced=1"),
		applies: hasWaste(func(w truth.Waste) uint64 { return w.SpareLines })},
	{ID: explain.Converged, Change: "the work of idle lanes is packed into full waves", set: fixed("what_if.converged=1"),
		applies: hasWaste(func(w truth.Waste) uint64 { return w.IdleLanes })},
	{ID: explain.NoScratch, Change: "spills and private arrays take no time", set: fixed("what_if.free_scratch=1"),
		applies: hasWaste(func(w truth.Waste) uint64 { return w.ScratchLines })},
	{ID: explain.NoAtomics, Change: "global atomics cost no more than a cache hit", set: fixed("what_if.near_atomics=1 l2.atomic_cycles=0"),
		needs: []string{"global_atomic", "flat_atomic", "buffer_atomic"}},
	{ID: explain.InFlight, Change: "each wave has four times the loads in flight", applies: waitsOn(`^(global|flat|buffer|s|s_buffer)_load`),
		set: func(c *chip.Chip) string {
			// Waves that do four times the work start a quarter as often, and wider accesses are fewer.
			return scaled(c, 0.25, 8, "l1.latency", "l2.latency", "infinity_cache.latency", "dram.latency", "scalar_cache.latency",
				"dispatch.release_latency") + scaled(c, 0.25, 1, "dispatch.wave_cycles", "dispatch.workgroup_cycles", "address.cycles",
				"tlb.latency", "infinity_cache.bank_cycles", "dram.bank_cycles") + fmt.Sprint(" what_if.fetch_delay=", c.L2.Latency*3/4)
		}},
	{ID: explain.Prefetched, Change: "the loads of a loop start one lap ahead", set: fixed("what_if.laps_ahead=1"), applies: loopsOverLoads},
	{ID: explain.Unrolled, Change: "loops are unrolled four times", set: fixed("what_if.spared_loops=0.75"), applies: loops},
	{ID: explain.HalfBytes, Change: "memory has half the bytes to move", applies: waitsOn(`^(global|flat|buffer)_|^s_endpgm`),
		set: func(c *chip.Chip) string {
			return scaled(c, 2, 1, "dram.bandwidth", "infinity_cache.bandwidth", "l2.bytes_per_cycle", "l1.bytes_per_cycle", "l1.queue", "l2.queue",
				"dram.queue", "l2.requests_per_cycle") + fmt.Sprint(" what_if.spared_address=0.5 l2.write_cycles=", max(c.L2.WriteCycles/2, 0.01))
		}},
	{ID: explain.HalfVALU, Change: "there is half the vector arithmetic", set: fixed("what_if.spared_valu=0.5"), applies: waitsOn(`^v_`)},
	{ID: explain.HalfLDS, Change: "there are half the reads of LDS", set: fixed("what_if.spared_lds=0.5"), applies: waitsOn(`^ds_`)},
	{ID: explain.HalfMatrix, Change: "matrix instructions are twice as fast", needs: matrixMnemonics,
		set: func(c *chip.Chip) string { return fmt.Sprint("matrix.speed=", min(2*c.Matrix.Speed, 1000)) }},
	{ID: explain.WarmedUp, Change: "an earlier launch has warmed the caches", Warmup: 1, applies: func(base *truth.Dispatch) bool { return base.Cold }},
}

// scaled multiplies whole-number parameters, within their range. None falls below least, unless it is there already.
func scaled(c *chip.Chip, factor float64, least int, keys ...string) string {
	var overrides strings.Builder
	for _, p := range c.Parameters() {
		if slices.Contains(keys, p.Key) {
			fmt.Fprintf(&overrides, " %s=%d", p.Key, max(int(min(p.Value*factor, p.Most)), min(least, int(p.Value))))
		}
	}
	return overrides.String()
}

func hasWaste(amount func(truth.Waste) uint64) func(*truth.Dispatch) bool {
	return func(base *truth.Dispatch) bool {
		return slices.ContainsFunc(base.Instructions, func(i truth.Instruction) bool { return amount(i.Waste) > 0 })
	}
}

// waitsOn tells whether waves spend a hundredth of their time at some instructions, or waiting for them.
func waitsOn(pattern string) func(*truth.Dispatch) bool {
	text := regexp.MustCompile(pattern)
	return func(base *truth.Dispatch) bool {
		var cycles uint64
		matches := map[uint64]bool{}
		for _, i := range base.Instructions {
			if matches[i.Offset] = text.MatchString(i.Text); matches[i.Offset] {
				cycles += i.WaveCycles.Total()
			}
		}
		for _, i := range base.Instructions {
			for _, wait := range i.Waits {
				if matches[wait.Offset] {
					cycles += wait.Cycles
				}
			}
		}
		return 100*cycles >= base.WaveCycles.Total()
	}
}

// loops tells whether any instruction ran more often than the first.
func loops(base *truth.Dispatch) bool {
	return slices.ContainsFunc(base.Instructions, func(i truth.Instruction) bool { return i.Executed > base.Instructions[0].Executed })
}

var vectorLoad = regexp.MustCompile(`^(global|flat|buffer)_load`)

// loopsOverLoads tells whether a vector load did.
func loopsOverLoads(base *truth.Dispatch) bool {
	return slices.ContainsFunc(base.Instructions, func(i truth.Instruction) bool {
		return i.Executed > base.Instructions[0].Executed && vectorLoad.MatchString(i.Text)
	})
}
