// Package traits says what a scheduler must know of an instruction: its class,
// its rate, the wait counters it uses and the registers it reads and writes.
package traits

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/code/isa"
)

// Rate groups vector instructions that occupy the VALU equally long.
type Rate uint8

// The rates. A chip file gives the cycles of each.
const (
	Plain Rate = iota
	Transcendental
	F64
	F64Transcendental
	PackedF32
	Multiply32
	Integer64
)

// Counter is a place in a target's Counters.
type Counter uint8

// NumCounters is the most that any target has.
const NumCounters = 5

// Counters returns the target's wait counters that count anything.
func Counters(target isa.Target) *[NumCounters]isa.WaitCounter { return &counters[target] }

var counters = func() (all [isa.NumTargets][NumCounters]isa.WaitCounter) {
	for target := range isa.NumTargets {
		copy(all[target][:], slices.DeleteFunc(slices.Clone(target.WaitCounters()), func(c isa.WaitCounter) bool { return c.Counts == 0 }))
	}
	return all
}()

// CountersUsed returns how many of the target's Counters exist.
func CountersUsed(target isa.Target) Counter {
	unused := slices.IndexFunc(counters[target][:], func(c isa.WaitCounter) bool { return c.Counts == 0 })
	return Counter(min(uint(unused), NumCounters))
}

// CounterOf returns the counter that some traffic raises.
func CounterOf(target isa.Target, traffic isa.Traffic) Counter {
	return Counter(slices.IndexFunc(counters[target][:], func(c isa.WaitCounter) bool { return c.Counts&traffic != 0 }))
}

// Generation returns how a target's arbiter works and reports.
func Generation(target isa.Target) arbiter.Generation {
	if target.Has(isa.RefusingPipes) {
		return arbiter.GFX9
	}
	return arbiter.GFX11
}

// NoWait is the entry of Traits.Wait for a counter that is not waited on.
const NoWait = -1

// Traits are the facts about one instruction that do not depend on the chip.
type Traits struct {
	Class arbiter.Class
	Rate  Rate
	// Raises holds the counters that the instruction raises until it is done.
	Raises [NumCounters]bool
	// Wait holds the count to which each counter must fall.
	Wait [NumCounters]int8
	// Coherent accesses pass the vector L1 by, and so see other units' writes.
	Coherent bool
	// Polls is set for what a wave does while it waits for another workgroup.
	Polls bool
	// AwaitsGroup is set for a barrier at which the wave waits for its workgroup.
	AwaitsGroup bool
	// Computes is set if it only computes: it neither jumps, nor uses memory, nor writes EXEC.
	Computes bool

	Reads, Writes []Range
}

// Of returns an instruction's traits. A word that is no instruction is nil.
func Of(in *isa.Inst) Traits {
	t := Traits{Class: arbiter.Internal}
	for i := range t.Wait {
		t.Wait[i] = NoWait
	}
	if in == nil {
		return t
	}
	t.Class, _ = classOf(in.Op)
	t.Reads, t.Writes = registersOf(in, t.Class)
	t.setCounters(in)
	t.AwaitsGroup = in.AwaitsWorkgroup()
	switch t.Class {
	case arbiter.Vector, arbiter.DualVector:
		t.Rate = rateOf(in.Op.Original)
	case arbiter.Sleep:
		t.Polls = true
	}
	_, writesExec := Common(t.Writes, []Range{execRange})
	t.Computes = !writesExec && !in.Op.IsBranch() && !t.Steers() && !t.UsesMemory() && !t.isVectorMemory()
	return t
}

// UsesMemory reports whether the instruction goes to memory or to LDS.
func (t *Traits) UsesMemory() bool { return t.Raises != [NumCounters]bool{} }

func (t *Traits) isVectorMemory() bool {
	return t.Class == arbiter.Flat || t.Class == arbiter.Global || t.Class == arbiter.Buffer
}

// Steers reports whether the instruction is a branch or a jump.
func (t *Traits) Steers() bool { return t.Class == arbiter.Branch || t.Class == arbiter.Jump }

// Check returns an error for an instruction that the tables here do not cover.
func Check(target isa.Target, op *isa.Opcode) error {
	if class, ok := classOf(op); !ok || class == arbiter.Wait && !target.IsKnownWait(op.Name) {
		return fmt.Errorf("%s cannot be timed on %v: it has no traits", op.Name, target)
	}
	return nil
}

var classByEncoding = map[isa.Encoding]arbiter.Class{
	isa.SOP1: arbiter.Scalar, isa.SOP2: arbiter.Scalar, isa.SOPK: arbiter.Scalar, isa.SOPC: arbiter.Scalar,
	isa.SOPP: arbiter.Scalar, isa.SMEM: arbiter.Scalar, isa.VOPD: arbiter.DualVector, isa.DS: arbiter.LDS,
	isa.FLAT: arbiter.Flat, isa.GLOBAL: arbiter.Global, isa.SCRATCH: arbiter.Global,
	isa.MUBUF: arbiter.Buffer, isa.MTBUF: arbiter.Buffer, isa.MIMG: arbiter.Buffer,
	isa.VOP1: arbiter.Vector, isa.VOP2: arbiter.Vector, isa.VOPC: arbiter.Vector, isa.VOP3: arbiter.Vector, isa.VOP3P: arbiter.Vector,
	isa.VINTERP: arbiter.Vector, isa.VINTRP: arbiter.Vector, isa.LDSDIR: arbiter.Vector, isa.EXP: arbiter.Vector,
}

// IsAtomic reports whether an instruction is an atomic on global memory.
func IsAtomic(in *isa.Inst) bool { return strings.Contains(in.Op.Name, "_atomic_") }

// IsScalarFloat reports whether the scalar ALU computes the instruction in floating point.
func IsScalarFloat(in *isa.Inst) bool {
	return in.Enc < isa.SOPP && hasAny(strings.Contains, in.Op.Name, "_f16 _f32")
}

// IsMatrix reports whether an instruction runs in the matrix pipe.
func IsMatrix(mnemonic string) bool {
	return hasAny(strings.HasPrefix, mnemonic, "v_mfma v_smfmac v_wmma v_swmmac") && !strings.Contains(mnemonic, "_ld_scale")
}

var classByPrefix = []struct {
	prefixes string
	class    arbiter.Class
}{
	{"s_branch s_cbranch", arbiter.Branch},
	{"s_setpc s_swappc s_call s_add_pc", arbiter.Jump},
	{"s_sendmsg", arbiter.Message},
	{"s_barrier_wait", arbiter.BarrierWait},
	{"s_barrier", arbiter.Barrier},
	{"s_wakeup", arbiter.Wakeup},
	{"s_nop s_delay_alu s_endpgm s_set_vgpr_msb", arbiter.Internal},
	{"s_sleep s_monitor_sleep", arbiter.Sleep},
	{"s_clause", arbiter.Clause},
	{"s_wait", arbiter.Wait},
}

func classOf(op *isa.Opcode) (class arbiter.Class, ok bool) {
	if IsMatrix(op.Name) {
		return arbiter.Matrix, true
	}
	for _, row := range classByPrefix {
		if hasAny(strings.HasPrefix, op.Original, row.prefixes) {
			return row.class, true
		}
	}
	class, ok = classByEncoding[op.Enc]
	return class, ok
}

func rateOf(name string) Rate {
	transcendental := hasAny(strings.HasPrefix, name, "v_exp_ v_log_ v_rcp_ v_rsq_ v_sqrt_ v_sin_ v_cos_ v_tanh_ v_s_")
	switch f64 := strings.Contains(name, "_f64"); {
	case transcendental && f64:
		return F64Transcendental
	case transcendental:
		return Transcendental
	case f64:
		return F64
	case strings.HasPrefix(name, "v_pk_") && hasAny(strings.HasSuffix, name, "_f32 _b32"):
		return PackedF32
	case hasAny(strings.HasSuffix, name, "_mul_lo_u32 _mul_hi_u32 _mul_hi_i32 _mad_u64_u32 _mad_i64_i32 _mad_u32 _mad_nc_u64_u32 _mad_nc_i64_i32 _mul_u64"):
		return Multiply32
	case hasAny(strings.HasSuffix, name, "_b64 _u64 _i64"):
		return Integer64
	}
	return Plain
}

// SuitsSecondALU reports whether RDNA's second, simpler ALU can take half of a wave64
// instruction. These are the commoner ones that Mesa's cycle estimator lists.
func SuitsSecondALU(in *isa.Inst) bool {
	const (
		floats = "v_add_f v_sub_f v_subrev_f v_mul_f v_fma_f v_fmac_f v_fmaak_f v_fmamk_f v_min_f v_max_f v_min_num_f v_max_num_f"
		others = "v_mov_b v_cndmask_b v_dot2_f v_dot2_bf16 v_dot2acc_f"
	)
	name := in.Op.Name
	plain := in.Ext == isa.Plain && rateOf(name) == Plain
	return plain && (hasAny(strings.HasPrefix, name, floats) || hasAny(strings.HasPrefix, name, others))
}

func (t *Traits) setCounters(in *isa.Inst) {
	target, traffic := in.Arch.Target, in.Traffic()
	for i := range counters[target] {
		c := &counters[target][i]
		t.Raises[i] = traffic&c.Counts != 0
		if count := in.WaitsFor(c); count < c.Max {
			t.Wait[i] = int8(count)
		}
	}
	if vector := traffic&(isa.VectorLoad|isa.VectorStore|isa.CacheControl|isa.AsyncTransfer) != 0; vector || traffic == isa.ScalarAccess {
		// With scope bits, sc0 alone, which GLC holds, is the workgroup's scope.
		t.Coherent = IsAtomic(in) || in.SCC || in.Scope != isa.ScopeCU || in.GLC && (!target.Has(isa.ScopeBits) || !vector)
		t.Polls = t.Coherent && (in.Dst.Kind != isa.None || in.LDS)
	}
}

// InvalidatesL1 reports whether the instruction empties the vector L1.
func InvalidatesL1(in *isa.Inst) bool {
	switch in.Op.Name {
	case "buffer_inv":
		return in.SCC
	case "global_inv", "global_wbinv":
		return in.Scope != isa.ScopeCU
	}
	return hasAny(strings.HasPrefix, in.Op.Name, "buffer_wbinvl1 buffer_gl0_inv buffer_gl1_inv")
}

// HasDeviceScope reports whether an access must be coherent across the whole chip.
func HasDeviceScope(in *isa.Inst) bool { return in.SCC || in.Scope >= isa.ScopeDevice }

// WritesBackL2 reports whether the instruction makes L2 write out what is dirty.
func WritesBackL2(in *isa.Inst) bool {
	return HasDeviceScope(in) && hasAny(strings.HasPrefix, in.Op.Name, "buffer_wbl2 global_wb")
}

// hasAny reports whether match holds for name and one of the space-separated parts.
func hasAny(match func(name, part string) bool, name, parts string) bool {
	for part := range strings.SplitSeq(parts, " ") {
		if match(name, part) {
			return true
		}
	}
	return false
}

// MayReadClock reports whether an instruction can tell a wave the time.
func MayReadClock(in *isa.Inst) bool {
	// This register says which cluster the wave is in, and every gfx1250 kernel asks.
	const clusterStatus = 28
	if id, _, _ := in.HWReg(); in.Op.Name == "s_getreg_b32" && id == clusterStatus {
		return false
	}
	return hasAny(strings.HasPrefix, in.Op.Name, "s_memtime s_memrealtime s_getreg_b32 s_sendmsg_rtn s_get_shader_cycles")
}
