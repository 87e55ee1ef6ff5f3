package profile

import (
	"regexp"
	"strconv"
	"strings"
)

// Class is the kind of work that an instruction does. It comes from the text
// alone, so it serves captures of any GPU.
type Class uint8

// The classes.
const (
	Unclassified Class = iota
	VectorALU
	Matrix
	Scalar
	ScalarMemory
	VectorMemory
	Atomic
	Scratch
	LDS
	Wait
	Barrier
	End
)

var classNames = [...]string{
	"unknown", "valu", "matrix", "scalar", "scalar_memory", "vector_memory", "atomic", "scratch", "lds", "wait", "barrier", "end",
}

func (c Class) String() string { return classNames[c] }

// classPrefixes is searched in order.
var classPrefixes = []struct {
	class    Class
	prefixes []string
}{
	{Matrix, []string{"v_mfma", "v_smfmac", "v_wmma", "v_swmmac"}},
	{VectorALU, []string{"v_"}},
	{Atomic, []string{"global_atomic", "flat_atomic", "buffer_atomic"}},
	{VectorMemory, []string{"global_", "flat_", "buffer_", "tbuffer_", "image_"}},
	{Scratch, []string{"scratch_"}},
	{LDS, []string{"ds_"}},
	{ScalarMemory, []string{"s_load", "s_store", "s_buffer_", "s_scratch_", "s_atomic", "s_dcache", "s_memtime", "s_memrealtime"}},
	{Wait, []string{"s_wait"}},
	{Barrier, []string{"s_barrier"}},
	{End, []string{"s_endpgm"}},
	{Scalar, []string{"s_"}},
}

// Class returns the instruction's class.
func (i *Instruction) Class() Class {
	for _, row := range classPrefixes {
		for _, prefix := range row.prefixes {
			if strings.HasPrefix(i.Text, prefix) {
				return row.class
			}
		}
	}
	return Unclassified
}

// Mnemonic returns the first word of the instruction's text.
func (i *Instruction) Mnemonic() string {
	mnemonic, _, _ := strings.Cut(i.Text, " ")
	return mnemonic
}

// Accesses reports whether the instruction reads or writes memory of any kind.
func (i *Instruction) Accesses() bool {
	class := i.Class()
	return class >= ScalarMemory && class <= LDS
}

// returning matches an access that gives its wave a value. An atomic does so only if it is asked to.
var returning = regexp.MustCompile(`^\S*(_load|_read|_rtn|permute|swizzle)|^\S*_atomic.*(\bglc\b|\bsc0\b|TH_ATOMIC_RETURN)`)

// Returns reports whether the instruction brings a value from memory.
func (i *Instruction) Returns() bool { return i.Accesses() && returning.MatchString(i.Text) }

// BranchTarget returns the offset to which a branch goes.
func (i *Instruction) BranchTarget() (offset uint64, isBranch bool) {
	name, operand, _ := strings.Cut(i.Text, " ")
	if !strings.HasPrefix(name, "s_cbranch") && name != "s_branch" {
		return 0, false
	}
	words, err := strconv.ParseInt(operand, 0, 64)
	return i.Offset + 4 + 4*uint64(int16(words)), err == nil
}

// Label returns the instruction's text, or says that there is none.
func (i *Instruction) Label() string {
	if i.Text == "" {
		return "(not decoded)"
	}
	return i.Text
}
