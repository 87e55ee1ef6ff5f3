package profile

import "strings"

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

// Label returns the instruction's text, or says that there is none.
func (i *Instruction) Label() string {
	if i.Text == "" {
		return "(not decoded)"
	}
	return i.Text
}
