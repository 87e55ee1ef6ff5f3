// Package roofline sets what a kernel computed and moved against the most that its chip can.
// Simulated events and real counters give the same view, as far as each goes.
package roofline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/report/profile"
)

// A Roofline describes a kernel's mean dispatch.
type Roofline struct {
	Nanoseconds float64 `json:"time_ns"`
	// Operations sums those of Compute.
	Operations float64 `json:"operations"`
	// Compute has the pipes and types that were used, the most used first, and Memory the levels from the nearest.
	Compute []Roof `json:"compute"`
	Memory  []Roof `json:"memory"`
	// Mix has the instructions by kind, the commonest first.
	Mix []Kind `json:"instruction_mix"`
	// Clock is the share of the full clock at which a simulated kernel ran, under the power limit.
	Clock float64  `json:"clock_share"`
	Notes []string `json:"notes"`
}

// A Roof is one limit of the chip, and how near the kernel came.
type Roof struct {
	// ID is vector_TYPE, matrix_TYPE, lds, l1, l2, infinity_cache or dram.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Amount counts operations or bytes. Rate and Peak are those in a nanosecond: GFLOP/s or GB/s.
	Amount float64 `json:"amount"`
	Rate   float64 `json:"rate"`
	// Peak and Share are 0 if the chip is unknown.
	Peak  float64 `json:"peak"`
	Share float64 `json:"share"`
	// Intensity is the kernel's operations for each byte at a level of memory.
	Intensity float64 `json:"intensity,omitempty"`
}

// Unit names what the roof's Amount counts.
func (r Roof) Unit() string {
	switch {
	case strings.HasPrefix(r.ID, "matrix_i"):
		return "OP"
	case strings.HasPrefix(r.ID, "matrix_") || strings.HasPrefix(r.ID, "vector_"):
		return "FLOP"
	}
	return "B"
}

// A Kind is a class of instructions.
type Kind struct {
	Name  string  `json:"name"`
	Count float64 `json:"count"`
	Share float64 `json:"share"`
}

// A quantity has expressions for its amount, of which the first that can be worked out holds.
type quantity struct {
	id, name    string
	expressions []string
}

func computeQuantities() (all []quantity) {
	for _, kind := range strings.Fields("f16 f32 f64") {
		counted := fmt.Sprintf("64*(%[1]sADD_%[2]s+%[1]sMUL_%[2]s+2*%[1]sFMA_%[2]s+%[1]sTRANS_%[2]s)", "SQ_INSTS_VALU_", strings.ToUpper(kind))
		all = append(all, quantity{"vector_" + kind, "vector " + kind, []string{"vector_ops_" + kind, counted}})
	}
	for _, kind := range strings.Fields("i4 i8 f6f4 f8 f16 bf16 xf32 f32 f64") {
		all = append(all, quantity{"matrix_" + kind, "matrix " + kind, []string{"matrix_ops_" + kind, "512*SQ_INSTS_VALU_MFMA_MOPS_" + strings.ToUpper(kind)}})
	}
	return all
}

// An L1 moves at most 64 bytes for a look-up, and at most as many in a cycle.
var levels = []quantity{
	{"lds", "LDS", []string{"4*lds_banks*(lds_cycles-lds_conflict_cycles)", "4*lds_banks*(SQ_LDS_IDX_ACTIVE-SQ_LDS_BANK_CONFLICT)"}},
	{"l1", "L1", []string{"64*min(TCP_TOTAL_CACHE_ACCESSES,TA_TA_BUSY)", "64*TCP_TOTAL_CACHE_ACCESSES", "l1_bytes"}},
	{"l2", "L2", []string{
		"l1_line_bytes*l1_to_l2_read+64*(l1_to_l2_write+l1_to_l2_atomic)",
		"l1_line_bytes*TCP_TCC_READ_REQ+64*(TCP_TCC_WRITE_REQ+TCP_TCC_ATOMIC_WITH_RET_REQ+TCP_TCC_ATOMIC_WITHOUT_RET_REQ)",
	}},
	{"infinity_cache", "Infinity Cache", []string{"fabric_read_bytes+fabric_write_bytes+fabric_atomic_bytes", behindL2}},
	{"dram", "DRAM", []string{"dram_bytes", behindL2}},
}

const behindL2 = "1024*(FETCH_SIZE+WRITE_SIZE)"

var kinds = []quantity{
	{name: "VALU", expressions: []string{"valu-mfma", "SQ_INSTS_VALU-SQ_INSTS_MFMA"}},
	{name: "matrix", expressions: []string{"mfma", "SQ_INSTS_MFMA"}},
	{name: "vector memory", expressions: []string{"flat+buffer", "SQ_INSTS_VMEM"}},
	{name: "LDS", expressions: []string{"lds+flat_to_lds", "SQ_INSTS_LDS"}},
	{name: "SALU", expressions: []string{"salu", "SQ_INSTS_SALU"}},
	{name: "scalar memory", expressions: []string{"smem", "SQ_INSTS_SMEM"}},
	{name: "branch", expressions: []string{"branches", "SQ_INSTS_BRANCH"}},
}

func (q *quantity) amount(c *profile.Counted) (float64, bool) {
	for _, expression := range q.expressions {
		if amount, known := c.Value(expression); known {
			return amount, true
		}
	}
	return 0, false
}

// Of returns a kernel's roofline, or nil if its counters tell of no roof and no instruction.
func Of(k *profile.Kernel) *Roofline {
	c := k.Counted
	if c == nil || c.Nanoseconds == 0 {
		return nil
	}
	r := &Roofline{Nanoseconds: c.Nanoseconds, Clock: 1, Compute: []Roof{}, Memory: []Roof{}, Mix: []Kind{}, Notes: []string{}}
	var unknown []string
	add := func(roofs *[]Roof, q *quantity) {
		amount, known := q.amount(c)
		roof := Roof{ID: q.id, Name: q.name, Amount: amount, Rate: amount / c.Nanoseconds, Peak: c.Facts["peak_"+q.id]}
		if roof.Peak > 0 {
			roof.Share = roof.Rate / roof.Peak
		}
		switch mayHave := roof.Peak > 0 || c.Facts == nil; {
		case !known && mayHave && q.id != "matrix_xf32": // which rocprof-compute never asks for
			unknown = append(unknown, q.name)
		case amount > 0 && (roof.Peak > 0 || q.id != "infinity_cache"):
			*roofs = append(*roofs, roof)
		}
	}
	for _, q := range computeQuantities() {
		add(&r.Compute, &q)
	}
	slices.SortStableFunc(r.Compute, func(a, b Roof) int { return cmp.Compare(b.Amount, a.Amount) })
	for _, roof := range r.Compute {
		r.Operations += roof.Amount
	}
	for _, q := range levels {
		add(&r.Memory, &q)
	}
	for i := range r.Memory {
		r.Memory[i].Intensity = r.Operations / r.Memory[i].Amount
	}
	r.addMix(c)
	if len(r.Compute)+len(r.Memory)+len(r.Mix) == 0 {
		return nil
	}
	r.addNotes(c, unknown)
	return r
}

// addMix needs every kind, or the shares would mislead.
func (r *Roofline) addMix(c *profile.Counted) {
	var mix []Kind
	var total float64
	for _, q := range kinds {
		count, known := q.amount(c)
		if !known {
			return
		} else if count > 0 {
			mix, total = append(mix, Kind{Name: q.name, Count: count}), total+count
		}
	}
	slices.SortStableFunc(mix, func(a, b Kind) int { return cmp.Compare(b.Count, a.Count) })
	for _, kind := range mix {
		kind.Share = kind.Count / total
		r.Mix = append(r.Mix, kind)
	}
}

func (r *Roofline) addNotes(c *profile.Counted, unknown []string) {
	note := func(text string) { r.Notes = append(r.Notes, text) }
	if c.Events != nil {
		// Times are rounded to nanoseconds.
		if clock := c.Events["cycles"] / c.Facts["clock_mhz"] * 1000 / c.Nanoseconds; clock < 0.99 {
			r.Clock = clock
			note(fmt.Sprintf("The power limit holds the clock to %.0f%% of the one that the peaks are for.", 100*clock))
		}
		return
	}
	if c.PeaksOf == "" {
		note("The GPU is not one of the built-in chips, or the capture does not describe it, so its peaks are unknown.")
	} else {
		note("The peaks are those of the chip " + c.PeaksOf + ", with this GPU's CUs and clock.")
	}
	if slices.ContainsFunc(r.Compute, func(roof Roof) bool { return roof.ID == "vector_f16" || roof.ID == "vector_f32" }) {
		note("The counters take a packed pair of operations for one, and every lane for active.")
	}
	if slices.ContainsFunc(r.Memory, func(roof Roof) bool { return roof.ID == "infinity_cache" }) {
		note("No counter sees behind the Infinity Cache, so DRAM's bytes include those that it served.")
	}
	if unknown != nil {
		note("Counters are missing for " + strings.Join(unknown, ", ") + ".")
	}
}

// atRoof is the share of a peak from which little is left to gain there.
const atRoof = 0.8

// Nearest returns the roof that the kernel came nearest to, its share of what the chip
// could do at the clock that it ran at, and whether that is so much that the kernel is at the roof.
func (r *Roofline) Nearest() (nearest Roof, share float64, reached bool) {
	for _, roof := range slices.Concat(r.Compute, r.Memory) {
		own := roof.Share
		if roof.ID != "dram" && roof.ID != "infinity_cache" {
			own /= r.Clock
		}
		if own > share {
			nearest, share = roof, own
		}
	}
	return nearest, share, share >= atRoof
}
