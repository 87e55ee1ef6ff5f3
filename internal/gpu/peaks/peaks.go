// Package peaks works out a chip's highest rates, and the other facts that counters are read against.
package peaks

import (
	"slices"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/gpu/traits"
	"github.com/wavesim/wavesim/sampler/record"
)

// Facts returns them by the names that package counters uses. A name that starts
// with peak_ is a rate in bytes or operations a nanosecond.
func Facts(c *chip.Chip) map[string]float64 {
	facts := map[string]float64{}
	for name, value := range map[string]int{
		"compute_units": c.ComputeUnits, "simds": c.Units() * c.Unit.SIMDs, "xcds": c.XCDs, "clock_mhz": c.ClockMHz,
		"wave_slots": c.Units() * c.SlotsPerUnit(), "lds_banks": c.LDS.Banks,
		"l1_capacity": c.L1.Bytes, "l1_line_bytes": c.L1.LineBytes, "l2_capacity": c.L2.Bytes, "l2_channels": c.L2.Channels,
		"instruction_cache_capacity": c.InstructionCache.Bytes,
		"peak_dram":                  c.DRAM.Bandwidth, "nominal_dram": max(c.DRAM.NominalBandwidth, c.DRAM.Bandwidth),
	} {
		facts[name] = float64(value)
	}
	if c.InfinityCache.Bytes > 0 {
		facts["peak_infinity_cache"] = float64(c.InfinityCache.Bandwidth)
	}
	gigahertz := float64(c.ClockMHz) / 1000
	facts["peak_lds"] = gigahertz * float64(c.ComputeUnits*c.LDS.Banks*4)
	facts["peak_l1"] = gigahertz * float64(c.ComputeUnits*c.L1.BytesPerCycle)
	facts["peak_l2"] = gigahertz * float64(c.XCDs*c.L2.Channels*c.L2.BytesPerCycle)
	for name, perCycle := range simdRates(c) {
		facts["peak_"+name] = gigahertz * facts["simds"] * perCycle
	}
	return facts
}

// simdRates returns the most operations that a SIMD does in a cycle, by pipe and type.
func simdRates(c *chip.Chip) map[string]float64 {
	rates := map[string]float64{}
	offer := func(name string, operations int, cycles float64) {
		rates[name] = max(rates[name], float64(operations)/cycles)
	}
	target, _ := isa.LookupTarget(c.Target) // a chip has been checked to have one
	opcodes, fma := isa.Opcodes(target), 2*c.Unit.Lanes
	for mnemonic, form := range map[string]struct {
		name               string
		operations, cycles int
	}{
		"v_pk_fma_f16":    {"vector_f16", 2 * fma, c.VALU.Cycles},
		"v_fma_f32":       {"vector_f32", fma, c.VALU.Cycles},
		"v_pk_fma_f32":    {"vector_f32", 2 * fma, c.VALU.PackedF32},
		"v_dual_fmac_f32": {"vector_f32", 2 * fma, c.VALU.Cycles},
		"v_fma_f64":       {"vector_f64", fma, c.VALU.F64},
	} {
		if slices.ContainsFunc(opcodes, func(op *isa.Opcode) bool { return op.Name == mnemonic }) {
			offer(form.name, form.operations, float64(form.cycles))
		}
	}
	for mnemonic, cycles := range c.Matrix.Cycles {
		work, _ := traits.MatrixBlock(mnemonic)
		if wide, mixed := c.Matrix.Cycles8Bit[mnemonic]; mixed {
			offer("matrix_f8", work.Operations, float64(wide)/c.Matrix.Speed)
		}
		if work.Type == traits.MixedFormats {
			work.Type = "f6f4"
		}
		if work.Operations > 0 {
			offer("matrix_"+work.Type, work.Operations, float64(cycles)/c.Matrix.Speed)
		}
	}
	return rates
}

// OfAgent returns the Facts of a real GPU, and the name of the built-in chip that they come from:
// the one of its target with the nearest number of CUs, at its own clock. They are nil if there is none.
func OfAgent(gpu record.Agent) (facts map[string]float64, name string) {
	var nearest *chip.Chip
	distance := func(c *chip.Chip) int { return max(c.ComputeUnits-int(gpu.CUs), int(gpu.CUs)-c.ComputeUnits) }
	for _, name := range chip.Names {
		if c, err := chip.Load(name); err == nil && c.Target == gpu.Target && (nearest == nil || distance(c) < distance(nearest)) {
			nearest = c
		}
	}
	if nearest == nil {
		return nil, ""
	}
	if gpu.CUs > 0 {
		nearest.ComputeUnits = int(gpu.CUs)
	}
	if gpu.Chiplets > 0 {
		nearest.XCDs = int(gpu.Chiplets)
	}
	if gpu.ClockMHz > 0 {
		nearest.ClockMHz = int(gpu.ClockMHz)
	}
	return Facts(nearest), nearest.Name
}
