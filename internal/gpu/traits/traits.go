// Package traits says what a scheduler must know of an instruction: its class,
// its rate, the wait counters it uses and the registers it reads and writes.
package traits

import (
	"strings"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/isa"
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

// Counter is one of a wave's counts of unfinished memory instructions.
type Counter uint8

// The counters. Only exports raise expcnt, so a wait on it ends at once.
const (
	VM Counter = iota
	LGKM
	VS
	NumCounters = iota
)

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
	// Computes is set if it only computes: it neither jumps, nor uses memory, nor writes EXEC.
	Computes bool

	Reads, Writes []Range
}

// Of returns an instruction's traits. A word that is no instruction is nil.
func Of(in *isa.Inst) Traits {
	t := Traits{Class: arbiter.Internal, Wait: [NumCounters]int8{NoWait, NoWait, NoWait}}
	if in == nil {
		return t
	}
	t.Class = classOf(in)
	t.Reads, t.Writes = registersOf(in, t.Class)
	switch t.Class {
	case arbiter.Vector:
		t.Rate = rateOf(in.Op.Name)
	case arbiter.Wait:
		t.setWait(in)
	case arbiter.Sleep:
		t.Polls = true
	default:
		t.setCounters(in)
	}
	_, writesExec := Common(t.Writes, []Range{execRange})
	t.Computes = !writesExec && !in.Op.IsBranch() && !t.Steers() && !t.UsesMemory() && t.Class != arbiter.Buffer
	return t
}

// UsesMemory reports whether the instruction goes to memory or to LDS.
func (t *Traits) UsesMemory() bool { return t.Raises != [NumCounters]bool{} }

// Steers reports whether the instruction is a branch or a jump.
func (t *Traits) Steers() bool { return t.Class == arbiter.Branch || t.Class == arbiter.Jump }

// MaxCounts returns how many instructions each counter can hold.
func MaxCounts(target isa.Target) [NumCounters]int {
	most := target.MaxWaitcnt()
	return [NumCounters]int{VM: most.VM, LGKM: most.LGKM, VS: most.VM}
}

// FlatCountsInOrder reports whether a FLAT access lowers both of its counters in
// its turn. On gfx9 the counter of the memory that it did not go to falls early.
func FlatCountsInOrder(target isa.Target) bool { return !target.IsGFX9() }

var classByEncoding = map[isa.Encoding]arbiter.Class{
	isa.SOP1: arbiter.Scalar, isa.SOP2: arbiter.Scalar, isa.SOPK: arbiter.Scalar, isa.SOPC: arbiter.Scalar,
	isa.SOPP: arbiter.Scalar, isa.SMEM: arbiter.Scalar, isa.VOPD: arbiter.DualVector, isa.DS: arbiter.LDS,
	isa.FLAT: arbiter.Flat, isa.GLOBAL: arbiter.Global, isa.SCRATCH: arbiter.Global,
	isa.MUBUF: arbiter.Buffer, isa.MTBUF: arbiter.Buffer, isa.MIMG: arbiter.Buffer,
}

// IsMatrix reports whether an instruction runs in the matrix pipe.
func IsMatrix(mnemonic string) bool {
	return hasAny(strings.HasPrefix, mnemonic, "v_mfma v_smfmac v_wmma") && mnemonic != "v_mfma_ld_scale_b32"
}

var classByPrefix = []struct {
	prefixes string
	class    arbiter.Class
}{
	{"s_branch s_cbranch", arbiter.Branch},
	{"s_setpc s_swappc s_call", arbiter.Jump},
	{"s_sendmsg", arbiter.Message},
	{"s_barrier", arbiter.Barrier},
	{"s_wakeup", arbiter.Wakeup},
	{"s_nop s_delay_alu s_endpgm", arbiter.Internal},
	{"s_sleep", arbiter.Sleep},
	{"s_clause", arbiter.Clause},
	{"s_wait", arbiter.Wait},
}

func classOf(in *isa.Inst) arbiter.Class {
	if IsMatrix(in.Op.Name) {
		return arbiter.Matrix
	}
	for _, row := range classByPrefix {
		if hasAny(strings.HasPrefix, in.Op.Name, row.prefixes) {
			return row.class
		}
	}
	return classByEncoding[in.Enc] // Vector is the zero value
}

func rateOf(name string) Rate {
	transcendental := hasAny(strings.HasPrefix, name, "v_exp_ v_log_ v_rcp_ v_rsq_ v_sqrt_ v_sin_ v_cos_")
	switch f64 := strings.Contains(name, "_f64"); {
	case transcendental && f64:
		return F64Transcendental
	case transcendental:
		return Transcendental
	case f64:
		return F64
	case strings.HasPrefix(name, "v_pk_") && hasAny(strings.HasSuffix, name, "_f32 _b32"):
		return PackedF32
	case hasAny(strings.HasSuffix, name, "_mul_lo_u32 _mul_hi_u32 _mul_hi_i32 _mad_u64_u32 _mad_i64_i32"):
		return Multiply32
	case hasAny(strings.HasSuffix, name, "_b64 _u64 _i64"):
		return Integer64
	}
	return Plain
}

func (t *Traits) setWait(in *isa.Inst) {
	most := MaxCounts(in.Arch.Target)
	wait := func(c Counter, count int) {
		if count < most[c] {
			t.Wait[c] = int8(count)
		}
	}
	switch in.Op.Name {
	case "s_waitcnt":
		wait(VM, in.Waitcnt().VM)
		wait(LGKM, in.Waitcnt().LGKM)
	case "s_waitcnt_vmcnt":
		wait(VM, int(in.Imm))
	case "s_waitcnt_lgkmcnt":
		wait(LGKM, int(in.Imm))
	case "s_waitcnt_vscnt":
		wait(VS, int(in.Imm))
	case "s_wait_idle":
		t.Wait = [NumCounters]int8{}
	}
}

func (t *Traits) setCounters(in *isa.Inst) {
	name, target := in.Op.Name, in.Arch.Target
	returns := in.Dst.Kind != isa.None || in.LDS
	vector := t.Class == arbiter.Flat || t.Class == arbiter.Global || t.Class == arbiter.Buffer
	t.Raises[LGKM] = in.Enc == isa.SMEM || t.Class == arbiter.LDS || t.Class == arbiter.Flat ||
		t.Class == arbiter.Message && returns
	switch {
	case !vector:
	case returns || target.IsGFX9():
		t.Raises[VM] = true
	case !InvalidatesL1(in):
		t.Raises[VS] = true
	}
	if vector || in.Enc == isa.SMEM {
		// On gfx942 and later sc0 alone, which GLC holds, is the workgroup's scope.
		t.Coherent = strings.Contains(name, "_atomic_") || in.SCC || in.GLC && (!target.IsCDNA3Plus() || !vector)
		t.Polls = t.Coherent && returns
	}
}

// InvalidatesL1 reports whether the instruction empties the vector L1.
func InvalidatesL1(in *isa.Inst) bool {
	if in.Op.Name == "buffer_inv" {
		return in.SCC
	}
	return hasAny(strings.HasPrefix, in.Op.Name, "buffer_wbinvl1 buffer_gl0_inv buffer_gl1_inv")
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
