package emu

import (
	"errors"
	"fmt"

	"github.com/wavesim/wavesim/internal/code/isa"
)

// A Fault is what stopped a wave, and where.
type Fault struct {
	Op *Op
	// Err is one of this package's errors, or a *memory.Fault, which names the lane.
	Err error
}

func (f *Fault) Error() string {
	if f.Op.Inst == nil {
		return fmt.Sprintf("at %#x: %v", f.Op.Addr, f.Err)
	}
	return fmt.Sprintf("%v at %#x: %v", f.Op.Inst, f.Op.Addr, f.Err)
}

func (f *Fault) Unwrap() error { return f.Err }

// fail stops the wave at op.
func (w *Wave) fail(op *Op, err error) Status {
	w.op, w.Fault = op, &Fault{Op: op, Err: err}
	return Faulted
}

// ErrEndOfCode is the fault of a wave that runs past the last instruction.
var ErrEndOfCode = errors.New("the wave ran off the end of the code")

// An UnsupportedError is the fault of an instruction that is refused.
type UnsupportedError struct {
	Name, Why string
}

func (e *UnsupportedError) Error() string {
	return fmt.Sprintf("%s is not supported: %s", e.Name, e.Why)
}

// unsupported refuses one form of an instruction whose other forms work.
func unsupported(in *isa.Inst, why string) error {
	return &UnsupportedError{Name: in.Op.Name, Why: why}
}

// An UndecodableError is the fault of a word that is no instruction.
type UndecodableError struct {
	Word   uint32
	Target isa.Target
}

func (e *UndecodableError) Error() string {
	return fmt.Sprintf("%#08x is not a %v instruction", e.Word, e.Target)
}

// A JumpError is the fault of a jump to where no instruction starts.
type JumpError struct {
	Target uint64
}

func (e *JumpError) Error() string {
	return fmt.Sprintf("jump to %#x, where no instruction starts", e.Target)
}

// A RegisterError is the fault of naming a register that the wave does not have.
type RegisterError struct {
	File             string // "v", "a" or "s"
	Index, Allocated int
}

func (e *RegisterError) Error() string {
	return fmt.Sprintf("%s%d is beyond the %d such registers that the kernel allocates", e.File, e.Index, e.Allocated)
}

// A TrapError is the fault of s_trap.
type TrapError struct {
	ID int
}

func (e *TrapError) Error() string {
	const abort = 2 // the HSA ABI's number for llvm.trap
	if e.ID == abort {
		return "the kernel aborted (a failed assertion, or a call of abort or __builtin_trap)"
	}
	return fmt.Sprintf("the kernel raised trap %d", e.ID)
}
