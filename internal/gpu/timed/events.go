package timed

import (
	"strings"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/gpu/traits"
	"github.com/wavesim/wavesim/sampler/record"
)

// events are amounts by the names that the table of package counters uses.
type events map[string]float64

func (e events) add(amount float64, name ...string) {
	if amount != 0 {
		e[strings.Join(name, "_")] += amount
	}
}

// Events returns what happened in the launch, from which hardware counters are worked out.
// It reads the tallies that every run keeps, so asking changes nothing.
func (r *Result) Events() map[string]float64 {
	e := events{}
	for i := range r.Counts[0] {
		if o, count := &r.model.ops[i], &r.Counts[0][i]; count.Executed > 0 && o.source.Inst != nil {
			r.model.addInstruction(e, o, count)
		}
	}
	e.add(r.busyCycles, "busy_cu_cycles")
	e.add(float64(r.engines)*float64(r.Cycles-r.FlushCycles), "busy_engine_cycles")
	r.addScalarCaches(e)
	r.addVectorMemory(e)
	return e
}

func (m *model) addInstruction(e events, o *op, count *observe.Count) {
	n, in := count.Executed, o.source.Inst
	e.add(n, "instructions")
	for _, reason := range [...]record.StallReason{record.ReasonArbiterNotWin, record.ReasonArbiterWinExStall, record.ReasonALUDependency} {
		e.add(count.Cycles[reason], "issue_wait_cycles")
		if o.Class == arbiter.LDS {
			e.add(count.Cycles[reason], "lds_issue_wait_cycles")
		}
	}
	// A wave fetches each block that it runs into, and the one that it jumps to.
	fetches := count.Uses[observe.Jumps]
	if m.startsBlock(o) {
		fetches += n
	}
	e.add(fetches, "fetches")
	e.add(fetches*float64(m.Fetch.Latency), "fetch_cycles")

	lanes := max(n*float64(m.lanes)-count.Uses[observe.IdleLanes], 0)
	switch {
	case o.Class == arbiter.Vector, o.Class == arbiter.DualVector, o.Class == arbiter.Matrix:
		addArithmetic(e, o, n, lanes)
	case o.action == accessLDS:
		addLDS(e, o, count, lanes)
	case o.action == accessVector:
		addVectorAccess(e, o, count)
	case o.action == accessScalar:
		e.add(n, "smem")
	case o.Class == arbiter.Branch:
		e.add(n, "branches")
	case o.Class == arbiter.Message, o.action == end:
		e.add(n, "messages")
	case in.Enc != isa.SOPP: // the rest of those are internal: they use no pipe
		e.add(n, "salu")
	}
}

func addArithmetic(e events, o *op, n, lanes float64) {
	e.add(n, "valu")
	e.add(n*float64(o.valuCycles), "valu_cycles")
	e.add(lanes*float64(o.valuCycles), "valu_lane_cycles")
	for in := o.source.Inst; in != nil; in = in.Y {
		switch w := traits.WorkOf(in); w.Operation {
		case "":
		case "cvt":
			e.add(n, w.Operation)
		case "mfma":
			e.add(n, w.Operation)
			e.add(n, w.Operation, w.Type)
			e.add(n*float64(o.cycles), "mfma_cycles")
			e.add(n*float64(w.Operations), "matrix_ops", w.Type)
		default:
			e.add(n, w.Operation, w.Type)
			e.add(lanes*float64(w.Operations), "vector_ops", w.Type)
		}
	}
}

func addLDS(e events, o *op, count *observe.Count, lanes float64) {
	in := o.source.Inst
	e.add(count.Executed, "lds")
	addBanks(e, o, count)
	queue := "lds_command_full_cycles"
	if o.sendsData {
		queue = "lds_data_full_cycles"
	}
	e.add(count.Cycles[record.ReasonArbiterWinExStall], queue)
	if access := string(traits.AccessOf(in)); access != "" {
		e.add(count.Executed, "lds", access)
		e.add(lanes*float64(traits.LaneBytes(in)), "lds", access, "bytes")
	}
}

func addBanks(e events, o *op, count *observe.Count) {
	uses := &count.Uses
	e.add(uses[observe.BankCycles], "lds_cycles")
	e.add(uses[observe.ConflictCycles], "lds_conflict_cycles")
	e.add(uses[observe.SameAddressCycles], "lds_same_address_cycles")
	e.add(uses[observe.UnalignedCycles], "lds_unaligned_cycles")
	e.add(uses[observe.LDSWait], "lds_wait_cycles")
	if len(o.Writes) > 0 && traits.AccessOf(o.source.Inst) == traits.Atomic {
		e.add(uses[observe.BankCycles], "lds_returning_cycles")
	}
}

func addVectorAccess(e events, o *op, count *observe.Count) {
	uses, form, access := &count.Uses, "flat", string(traits.AccessOf(o.source.Inst))
	if o.Class == arbiter.Buffer {
		form = "buffer"
	}
	e.add(count.Executed, form)
	if access == "" {
		return
	}
	e.add(count.Executed, form, access)
	addBanks(e, o, count)
	switch o.Class {
	case arbiter.Flat:
		e.add(uses[observe.ReachedLDS], "flat_to_lds")
		e.add(uses[observe.OnlyLDS], "flat_only_to_lds")
	case arbiter.Buffer:
		e.add(uses[observe.Coalesced], "buffer_coalesced")
	}
	e.add(uses[observe.LookUps], "l1_lookups")
	e.add(uses[observe.Requests], "l1", access)
	if len(o.Writes) > 0 && access == string(traits.Atomic) {
		e.add(uses[observe.Requests], "l1_returning")
		e.add(uses[observe.Lines], "returning_lines")
	}
}

func (r *Result) addScalarCaches(e events) {
	code, constants := r.usage.Code.Total(), &r.usage.Constants
	for name, amount := range map[string]uint64{
		"icache_misses": code.Misses(), "icache_pending": code.Pending, "icache_requests": code.Requests, "fetch_cycles": code.Waited,
		"scalar_lines": constants[memory.Load].Lines, "scalar_misses": constants[memory.Load].Misses(),
		"scalar_pending": constants[memory.Load].Pending, "smem_wait_cycles": constants[memory.Load].Waited,
	} {
		e.add(float64(amount), name)
	}
	for access, kind := range kinds {
		e.add(float64(constants[kind].Requests), "scalar_to_l2", string(access))
	}
}

func (r *Result) addVectorMemory(e events) {
	u := &r.usage
	l1, l2 := u.L1.Total(), u.L2.Total()
	for name, amount := range map[string]uint64{
		"address_cycles": u.AddressCycles, "address_queue_cycles": u.QueuedCycles, "l1_stall_cycles": u.StalledCycles,
		"vmem_wait_cycles": l1.Waited, "l2_misses": l2.Misses(), "l1_bytes": l1.Bytes, "dram_bytes": u.DRAM.Total().Bytes,
		"l2_writebacks": u.Fabric[memory.Store].Lines + u.Fabric[memory.Atomic].Lines, "atomic_lines": u.L1[memory.Atomic].Lines,
	} {
		e.add(float64(amount), name)
	}
	for access, kind := range kinds {
		access := string(access)
		e.add(float64(u.L1[kind].Requests), "l1_to_l2", access)
		e.add(float64(u.L1[kind].RequestCycles), "l1_to_l2", access, "cycles")
		e.add(float64(u.L2[kind].Requests), "l2", access)
		e.add(float64(u.Fabric[kind].Requests), "fabric", access)
		e.add(float64(u.Fabric[kind].Bytes), "fabric", access, "bytes")
		e.add(float64(u.Fabric[kind].RequestCycles), "fabric", access, "cycles")
	}
}
