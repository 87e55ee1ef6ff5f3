// Package truth defines what a simulated run knows and hardware cannot: exact
// wave-cycles by instruction and reason, and the load behind each wait.
package truth

import (
	"maps"
	"slices"
)

// Suffix follows the output prefix in a truth file's name.
const Suffix = "_truth.json"

// Issued is the key of WaveCycles for slots in which the wave issued. The
// other keys are stall reasons without their prefix.
const Issued = "ISSUED"

// WaveCycles is time summed over waves, by what the waves were doing.
type WaveCycles map[string]uint64

// Total returns the sum over all keys.
func (w WaveCycles) Total() uint64 {
	var total uint64
	for _, cycles := range w {
		total += cycles
	}
	return total
}

// Distance returns the total variation distance between two runs' shares: the
// part of one's time, from 0 to 1, that would have to move to match the other.
func (w WaveCycles) Distance(other WaveCycles) float64 {
	total, otherTotal, shared := float64(w.Total()), float64(other.Total()), 0.0
	for _, key := range slices.Sorted(maps.Keys(w)) {
		shared += min(float64(w[key])/total, float64(other[key])/otherTotal)
	}
	return max(1-shared, 0)
}

// File is the truth about one capture.
type File struct {
	Chip       string     `json:"chip"`
	Dispatches []Dispatch `json:"dispatches"`
}

// Dispatch is the truth about one launch.
type Dispatch struct {
	ID           uint64 `json:"dispatch_id"`
	CodeObjectID uint64 `json:"code_object_id"`
	Summary
	Instructions []Instruction `json:"instructions"` // those that ran, by offset
}

// Summary holds a launch's totals. A functional run fills only Kernel and
// WaveInstructions.
type Summary struct {
	Kernel           string         `json:"kernel"`
	Cycles           uint64         `json:"cycles"`
	TimeNS           uint64         `json:"time_ns"`
	WaveInstructions uint64         `json:"wave_instructions"`
	Samples          uint64         `json:"samples"`
	Interval         uint64         `json:"interval"` // cycles; microseconds under host trap
	Extrapolated     bool           `json:"extrapolated"`
	WaveCycles       WaveCycles     `json:"wave_cycles"`
	Extrapolation    *Extrapolation `json:"extrapolation,omitempty"`
	Counters         Counters       `json:"counters"`
	Notes            []string       `json:"notes,omitempty"` // what was approximated
	// Reused is set if the launch was not simulated, since it repeats an earlier
	// one. It then has no samples, and the totals of the dispatch ReusedFrom.
	Reused     bool   `json:"reused,omitempty"`
	ReusedFrom uint64 `json:"reused_from,omitempty"`
	// Cold is set for a kernel's first timed launch, unless warm-up launches came before it.
	Cold bool `json:"cold,omitempty"`
}

// Extrapolation says how much of a launch was timed.
type Extrapolation struct {
	Method         string  `json:"method"`
	SimulatedShare float64 `json:"simulated_share"` // of the wave-instructions, 0 to 1
	TimeError      float64 `json:"time_error"`      // a bound, relative to timing it whole
	// TimeErrorKnown is false if TimeError covers only what was run, and Unseen then says what was not.
	// It is nil in files whose TimeError is a rule of thumb.
	TimeErrorKnown *bool  `json:"time_error_known,omitempty"`
	Unseen         string `json:"unseen,omitempty"`
	// DistinctStates counts the samples that are no copies of others.
	DistinctStates uint64 `json:"distinct_states,omitempty"`
}

// Instruction is the time that waves spent at one PC.
type Instruction struct {
	Offset     uint64     `json:"offset"` // as in a sample's PC
	Text       string     `json:"text"`
	Comment    string     `json:"comment,omitempty"`
	Executed   uint64     `json:"executed"`
	WaveCycles WaveCycles `json:"wave_cycles"`
	Waits      []Wait     `json:"waits,omitempty"` // longest first
	Waste
}

// Waste sums what an instruction took beyond its need, over all its executions.
type Waste struct {
	IdleLanes      uint64 `json:"idle_lanes,omitempty"`
	ConflictCycles uint64 `json:"conflict_cycles,omitempty"` // of the LDS's banks
	// Lines counts those that it touched in the nearest cache, and SpareLines those of them that it would not need were it not scattered.
	Lines      uint64 `json:"lines,omitempty"`
	SpareLines uint64 `json:"spare_lines,omitempty"`
	// ScratchLines are those of Lines that lie in scratch, which a flat access does not show in its text.
	ScratchLines uint64 `json:"scratch_lines,omitempty"`
}

// Wait is the part of a wait that one memory instruction caused by finishing last.
type Wait struct {
	Offset uint64 `json:"offset"`
	Cycles uint64 `json:"cycles"`
}

// Counters describe how a launch used the chip.
type Counters struct {
	Occupancy Occupancy `json:"occupancy"`
	// Utilisation is the busy share, 0 to 1, of each kind of execution unit:
	// valu, matrix, scalar, lds and vector_memory.
	Utilisation map[string]float64 `json:"utilisation"`
	// Memory is keyed by instruction_cache, scalar_cache, l1, l2,
	// infinity_cache and dram.
	Memory             map[string]Traffic `json:"memory"`
	LDSCycles          uint64             `json:"lds_cycles"`
	BankConflictCycles uint64             `json:"bank_conflict_cycles"` // part of LDSCycles
	// Events counts what happened, and Chip holds the sizes and peak rates that this is read against.
	// Hardware counters and the roofline are worked out from them. A summary file has none of the three.
	Events map[string]float64 `json:"events,omitempty"`
	Chip   map[string]float64 `json:"chip,omitempty"`
	Target string             `json:"target,omitempty"`
}

// Occupancy counts waves on one CU, or one WGP on RDNA.
type Occupancy struct {
	Slots     int     `json:"slots"`
	Possible  int     `json:"possible"`   // the most that this launch can have resident
	LimitedBy string  `json:"limited_by"` // what sets Possible
	Achieved  float64 `json:"achieved"`   // mean over the launch and all CUs
	// MeanWaveCount is what samples' wave counts average to. It exceeds
	// Achieved because fuller CUs yield more samples, and because a wave
	// that has ended is counted until its stores are done.
	MeanWaveCount float64 `json:"mean_wave_count"`
	// Balance is the time for which the mean CU had waves, over that of the busiest. An extrapolated launch has none.
	Balance float64 `json:"balance,omitempty"`
}

// Traffic is what one level of the memory system served.
type Traffic struct {
	Accesses     uint64  `json:"accesses"` // cache lines
	Hits         uint64  `json:"hits"`
	HitRate      float64 `json:"hit_rate"`
	BytesRead    uint64  `json:"bytes_read"`
	BytesWritten uint64  `json:"bytes_written"`
}

// Count records one access. Add brings HitRate up to date.
func (t *Traffic) Count(hit, write bool, bytes int) {
	t.Accesses++
	if hit {
		t.Hits++
	}
	if write {
		t.BytesWritten += uint64(bytes)
	} else {
		t.BytesRead += uint64(bytes)
	}
}

// Add adds other's accesses.
func (t *Traffic) Add(other Traffic) {
	t.Accesses += other.Accesses
	t.Hits += other.Hits
	t.BytesRead += other.BytesRead
	t.BytesWritten += other.BytesWritten
	t.HitRate = float64(t.Hits) / float64(max(t.Accesses, 1))
}
