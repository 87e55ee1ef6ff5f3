package isa

import (
	"errors"

	"github.com/wavesim/wavesim/internal/isa/expr"
)

// Opcode is one line of the instruction table, for one target.
type Opcode struct {
	Name string   // without _e32, _e64, _sdwa or _dpp
	Enc  Encoding // the native format: VOP2 for v_add_f32, even when it is encoded as VOP3
	Code uint16   // the opcode field in that format
}

// IsBranch reports whether the instruction's Imm is a branch offset.
func (op *Opcode) IsBranch() bool { return false }

var errNoTable = errors.New("the instruction table is not written yet")

// Opcodes lists every instruction of a target.
func Opcodes(Target) []*Opcode { return nil }

// Decode decodes the instruction at the start of code.
func Decode(arch Arch, code []byte) (Inst, error) { return Inst{}, errNoTable }

// String returns the instruction as llvm-objdump prints it.
func (in *Inst) String() string { return string(in.AppendText(nil)) }

// AppendText appends what String returns.
func (in *Inst) AppendText(text []byte) []byte { return text }

// Encode appends the instruction's bytes to code.
func Encode(code []byte, in *Inst) ([]byte, error) { return code, errNoTable }

// Parse reads one instruction, without label or comment. env may be nil.
// The error is a *expr.Error.
func Parse(arch Arch, text string, env Env) (Inst, error) { return Inst{}, errNoTable }

// Env is what an assembler knows about an instruction's surroundings.
type Env interface {
	expr.Symbols
	// Branch returns the distance in bytes from the start of the instruction
	// to a target that is not a constant.
	Branch(target expr.Value) (int64, error)
	// Literal returns the dword to store for a value that is not a constant.
	// Such a value always takes a literal, which is the instruction's last dword.
	Literal(value expr.Value) (uint32, error)
}
