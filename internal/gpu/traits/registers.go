package traits

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/code/isa"
)

// Register numbers the registers of all files in one sequence, SGPRs first.
type Register uint16

const (
	// SCC follows the SGPRs.
	SCC Register = 128
	// NumRegisters is past the last.
	NumRegisters = 1568

	firstVGPR Register = 256
	firstAGPR Register = 1312 // past 1,024 VGPRs, and a range that starts at the last
)

// VectorRegister returns the i-th of a wave's vector registers, whose AGPRs follow so many VGPRs.
func VectorRegister(i, vgprs int) Register {
	if i < vgprs {
		return firstVGPR + Register(i)
	}
	return firstAGPR + Register(i-vgprs)
}

func (r Register) String() string {
	switch {
	case r >= firstAGPR:
		return fmt.Sprintf("a%d", r-firstAGPR)
	case r >= firstVGPR:
		return fmt.Sprintf("v%d", r-firstVGPR)
	}
	if name, ok := registerNames[r]; ok {
		return name
	}
	return fmt.Sprintf("s%d", uint16(r))
}

var registerNames = map[Register]string{
	isa.VCCLo: "vcc_lo", isa.VCCHi: "vcc_hi", isa.M0: "m0", isa.ExecLo: "exec_lo", isa.ExecHi: "exec_hi", SCC: "scc",
}

// A Range is the registers from First up to End, which it leaves out.
type Range struct{ First, End Register }

// IsVector reports whether the range holds VGPRs or AGPRs.
func (r Range) IsVector() bool { return r.First >= firstVGPR }

// VectorPlaces returns where the range lies in a wave's VGPRs, which its AGPRs follow.
func (r Range) VectorPlaces(vgprs int) (first, end int) {
	switch {
	case r.First >= firstAGPR:
		return vgprs + int(r.First-firstAGPR), vgprs + int(r.End-firstAGPR)
	case r.IsVector():
		return int(r.First - firstVGPR), int(r.End - firstVGPR)
	}
	return 0, 0
}

// Unalias renames the VGPRs from accum_offset up as the AGPRs that they are.
func Unalias(ranges []Range, accumOffset int) []Range {
	limit := firstVGPR + Register(accumOffset)
	for i, r := range ranges {
		if !r.IsVector() || r.First >= firstAGPR || r.End <= limit {
			continue
		}
		ranges[i] = Range{firstAGPR + max(r.First, limit) - limit, firstAGPR + r.End - limit}
		if r.First < limit {
			ranges = append(ranges, Range{r.First, limit})
		}
	}
	return ranges
}

// Common returns a register that is in both lists.
func Common(a, b []Range) (Register, bool) {
	for _, x := range a {
		for _, y := range b {
			if x.First < y.End && y.First < x.End {
				return max(x.First, y.First), true
			}
		}
	}
	return 0, false
}

var (
	sccRange  = Range{SCC, SCC + 1}
	execRange = Range{isa.ExecLo, isa.ExecHi + 1}
	vccRange  = Range{isa.VCCLo, isa.VCCLo + 1}
)

const (
	readsSCC = "s_cselect s_cmov s_addc s_subb s_cbranch_scc"
	keepsSCC = "s_mov s_cmov s_cselect s_mul s_bfm s_pack s_brev s_ff s_flbit s_ctz s_clz s_cls s_sext " +
		"s_bitset s_bitreplicate s_getpc s_getreg s_set " +
		"s_add_nc s_sub_nc s_add_f s_sub_f s_min_f s_max_f s_min_num s_max_num s_minimum s_maximum s_fma s_cvt " +
		"s_ceil s_floor s_trunc s_rndne s_get_shader"
	readsResult = "_fmac_ _mac_ _dot2c_ _dot4c_ _dot8c_ _dot2acc_ _smfmac_ _swmmac_ _writelane_ s_addk_ s_mulk_ s_bitset s_cmov"
)

func registersOf(in *isa.Inst, class arbiter.Class) (reads, writes []Range) {
	for half := in; half != nil; half = half.Y {
		reads = appendRanges(reads, half.Src[0], half.Src[1], half.Src[2], half.Addr, half.Base, half.SOffset,
			half.Data[0], half.Data[1], half.Scale[0], half.Scale[1])
		writes = appendRanges(writes, half.Dst, half.SDst)
		if Accumulates(half) {
			reads = appendRanges(reads, half.Dst)
		}
	}
	name := in.Op.Original
	if strings.HasPrefix(name, "v_") && strings.Contains(name, "_swap_") {
		reads, writes = appendRanges(reads, in.Dst), appendRanges(writes, in.Src[0])
	}
	if hasAny(strings.HasPrefix, name, readsSCC) {
		reads = append(reads, sccRange)
	}
	if class == arbiter.Scalar && in.Enc != isa.SMEM && in.Enc != isa.SOPP && !hasAny(strings.HasPrefix, name, keepsSCC) || strings.HasSuffix(name, "_isfirst") {
		writes = append(writes, sccRange)
	}
	if hasAny(strings.HasPrefix, name, "s_cbranch_vcc v_div_fmas") {
		reads = append(reads, vccRange)
	}
	if !strings.HasPrefix(name, "s_") || strings.Contains(name, "exec") {
		reads = append(reads, execRange)
	}
	if hasAny(strings.Contains, name, "v_cmpx saveexec wrexec") {
		writes = append(writes, execRange)
	}
	return reads, writes
}

// AwaitedResults returns the registers for whose results, from the scalar ALU or else from the VALU, an s_wait_alu waits.
func AwaitedResults(in *isa.Inst, scalar bool) (ranges []Range) {
	counted := map[string]Range{"va_vcc": vccRange, "va_sdst": {0, isa.VCCLo}, "va_vdst": {firstVGPR, NumRegisters}}
	if scalar {
		counted = map[string]Range{"sa_sdst": {0, SCC}}
	}
	for name, r := range counted {
		if in.DrainsALU(name) {
			ranges = append(ranges, r)
		}
	}
	return ranges
}

// Accumulates reports whether an instruction reads its result without naming it as a source.
func Accumulates(in *isa.Inst) bool { return hasAny(strings.Contains, in.Op.Original, readsResult) }

// HasUnlistedEffects reports whether an instruction reads or writes state that Reads and Writes leave out.
func HasUnlistedEffects(in *isa.Inst) bool {
	const parts = "movrel gpr_idx v_swap _swap_b s_getreg s_setreg s_setvskip _mode s_sendmsg s_memtime s_memrealtime s_get_shader _block interp"
	isState := func(o isa.Operand) bool { return o.Kind == isa.Special && o.Reg > isa.SrcPrivateLimit }
	return hasAny(strings.Contains, in.Op.Name, parts) || slices.ContainsFunc(in.Src[:], isState) || isState(in.SOffset) ||
		in.Y != nil && HasUnlistedEffects(in.Y)
}

// Overwrites picks the usual instructions that leave no bit of what they write as it was.
func Overwrites(in *isa.Inst) bool {
	return hasAny(strings.HasPrefix, in.Op.Name, "s_mov_b s_cmp s_bitcmp s_and s_or s_cselect v_cmp_")
}

// RangesOf returns the registers among the operands.
func RangesOf(operands ...isa.Operand) []Range { return appendRanges(nil, operands...) }

func appendRanges(ranges []Range, operands ...isa.Operand) []Range {
	for _, o := range operands {
		first := Register(o.Reg)
		switch {
		case o.Kind == isa.VGPR:
			first += firstVGPR
		case o.Kind == isa.AGPR:
			first += firstAGPR
		case o.Kind != isa.SGPR || o.Reg == isa.Null:
			continue
		}
		ranges = append(ranges, Range{first, first + Register(o.Width)})
	}
	return ranges
}
