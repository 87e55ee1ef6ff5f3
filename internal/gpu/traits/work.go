package traits

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
)

// Work is what a vector or matrix instruction computes, in the classes of AMD's counters.
type Work struct {
	// Operation is add, mul, fma, trans, dot, cvt, int or mfma, or empty for none of them.
	Operation string
	// Type is that of the sources, such as f32, or the width of an integer.
	Type string
	// Operations counts the floating-point ones of one lane, or all those of a matrix instruction.
	Operations int
}

var floatOperations = []struct {
	operation, stems string
	each             int
}{
	{"add", "add_ sub_ subrev_", 1},
	{"mul", "mul_", 1},
	{"fma", "fma mac_ mad div_fmas_", 2},
	{"trans", "exp_ log_ rcp_ rsq_ sqrt_ sin_ cos_ tanh_", 1},
	{"dot", "dot2", 4},
}

// WorkOf classes an instruction, or one half of a pair. As on hardware, the type in
// the mnemonic decides: a compare of integers counts as one, a shift of bits does not.
func WorkOf(in *isa.Inst) Work {
	if IsMatrix(in.Op.Name) {
		return matrixWork(in)
	}
	stem, packed := strings.CutPrefix(strings.TrimPrefix(strings.TrimPrefix(in.Op.Name, "v_"), "dual_"), "pk_")
	if strings.HasPrefix(stem, "cvt_") {
		return Work{Operation: "cvt"}
	}
	for _, bits := range [...]string{"64", "32"} {
		if strings.Contains(stem, "_i"+bits) || strings.Contains(stem, "_u"+bits) {
			return Work{Operation: "int", Type: bits}
		}
	}
	// bf16 shares f16's pipe.
	kind := stem[max(len(stem)-3, 0):]
	if kind != "f16" && kind != "f32" && kind != "f64" {
		return Work{}
	}
	for _, row := range floatOperations {
		if hasAny(strings.HasPrefix, stem, row.stems) {
			if packed {
				row.each *= 2
			}
			return Work{row.operation, kind, row.each}
		}
	}
	return Work{}
}

var matrixShape = regexp.MustCompile(`_(\d+)x(\d+)x(\d+)(?:_\d+b)?_?([a-z][a-z0-9]+)`)

// MixedFormats is the Type of a matrix mnemonic whose operands choose among 8, 6 and 4 bits.
const MixedFormats = "f8f6f4"

var matrixTypes = map[string]string{"fp8": "f8", "bf8": "f8", "iu8": "i8", "iu4": "i4", "f4": "f6f4"}

// MatrixBlock returns the work of one block of a matrix instruction, and the size of that block's
// result. The zeros that a sparse instruction leaves out do not count.
func MatrixBlock(mnemonic string) (w Work, results int) {
	parts := matrixShape.FindStringSubmatch(mnemonic)
	if parts == nil {
		return Work{}, 0
	}
	m, _ := strconv.Atoi(parts[1])
	n, _ := strconv.Atoi(parts[2])
	k, _ := strconv.Atoi(parts[3])
	if hasAny(strings.HasPrefix, mnemonic, "v_smfmac v_swmmac") {
		k /= 2
	}
	w = Work{Operation: "mfma", Type: parts[4], Operations: 2 * m * n * k}
	if name, ok := matrixTypes[w.Type]; ok {
		w.Type = name
	}
	return w, m * n
}

// Has8BitSource reports whether A or B of an instruction of MixedFormats has 8 bits.
func Has8BitSource(in *isa.Inst) bool {
	const widestSubByteFormat = 2 // cbsz and blgp 0 and 1 are fp8 and bf8
	return min(in.CBSZ, in.BLGP) < widestSubByteFormat
}

func matrixWork(in *isa.Inst) Work {
	w, results := MatrixBlock(in.Op.Name)
	if w.Type == MixedFormats {
		w.Type = "f6f4"
		if Has8BitSource(in) {
			w.Type = "f8"
		}
	}
	if strings.HasPrefix(in.Op.Name, "v_mfma") {
		// Not every mnemonic says how many blocks it has, but its result's size does.
		dwords := int(in.Dst.Width) * in.Arch.Lanes()
		if w.Type == "f64" {
			dwords /= 2
		}
		w.Operations *= dwords / results
	}
	return w
}

// An Access says what an instruction does to memory or to LDS.
type Access string

// The accesses. Others, such as a permute or an invalidation, are empty.
const (
	Read   Access = "read"
	Write  Access = "write"
	Atomic Access = "atomic"
)

// AccessOf classes an instruction that uses memory.
func AccessOf(in *isa.Inst) Access {
	switch name := in.Op.Name; {
	case hasAny(strings.Contains, name, "_load ds_read"):
		return Read
	case hasAny(strings.Contains, name, "_store ds_write"):
		return Write
	case IsAtomic(in), in.Enc == isa.DS && !hasAny(strings.Contains, name, "permute swizzle ds_nop"):
		return Atomic
	}
	return ""
}

// LaneBytes returns how many bytes one lane of an LDS instruction moves.
func LaneBytes(in *isa.Inst) int {
	switch name := in.Op.Name; {
	case strings.Contains(name, "_tr_"):
	case hasAny(strings.Contains, name, "_b8 _i8 _u8"):
		return 1
	case hasAny(strings.Contains, name, "_b16 _i16 _u16"):
		return 2
	}
	switch AccessOf(in) {
	case Read:
		return 4 * int(in.Dst.Width)
	case Write:
		return 4 * int(in.Data[0].Width+in.Data[1].Width)
	}
	return 4 * int(in.Data[0].Width)
}
