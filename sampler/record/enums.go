package record

import (
	"fmt"
	"slices"
	"strings"
)

// Method is how samples were triggered.
type Method uint8

// The sampling methods.
const (
	Stochastic Method = iota
	HostTrap
)

var methodNames = []string{"stochastic", "host_trap"}

// String returns the name that rocprofv3's flags and file names use.
func (m Method) String() string { return nameOf(methodNames, m) }

// ParseMethod is the inverse of String.
func ParseMethod(name string) (Method, error) {
	return parseName[Method]("sampling method", methodNames, "", name)
}

// Fields returns what a complete sample of this method holds.
func (m Method) Fields() Fields {
	if m == HostTrap {
		return FieldPC | FieldPlace
	}
	return FieldPC | FieldPlace | FieldStall | FieldArbiter
}

// InstructionType is the kind of instruction that a wave issued.
type InstructionType uint8

// The instruction types, numbered as in rocprofiler-sdk.
const (
	TypeNone InstructionType = iota
	TypeVALU
	TypeMatrix
	TypeScalar
	TypeTex
	TypeLDS
	TypeLDSDirect
	TypeFlat
	TypeExport
	TypeMessage
	TypeBarrier
	TypeBranchNotTaken
	TypeBranchTaken
	TypeJump
	TypeOther
	TypeNoInst
	TypeDualVALU

	NumTypes = iota
)

const typePrefix = "ROCPROFILER_PC_SAMPLING_INSTRUCTION_TYPE_"

var typeNames = []string{
	"NONE", "VALU", "MATRIX", "SCALAR", "TEX", "LDS", "LDS_DIRECT", "FLAT", "EXPORT", "MESSAGE",
	"BARRIER", "BRANCH_NOT_TAKEN", "BRANCH_TAKEN", "JUMP", "OTHER", "NO_INST", "DUAL_VALU",
}

// String returns the short name, such as VALU.
func (t InstructionType) String() string { return nameOf(typeNames, t) }

// FullName returns the name that rocprofv3 writes.
func (t InstructionType) FullName() string { return typePrefix + t.String() }

// ParseInstructionType accepts a short or a full name.
func ParseInstructionType(name string) (InstructionType, error) {
	return parseName[InstructionType]("instruction type", typeNames, typePrefix, name)
}

// StallReason is why a wave did not issue.
type StallReason uint8

// The stall reasons, numbered as in rocprofiler-sdk.
const (
	ReasonNone StallReason = iota
	ReasonNoInstruction
	ReasonALUDependency
	ReasonWaitcnt
	ReasonInternalInstruction
	ReasonBarrierWait
	ReasonArbiterNotWin
	ReasonArbiterWinExStall
	ReasonOtherWait
	ReasonSleepWait

	NumReasons = iota
)

const reasonPrefix = "ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_"

var reasonNames = []string{
	"NONE", "NO_INSTRUCTION_AVAILABLE", "ALU_DEPENDENCY", "WAITCNT", "INTERNAL_INSTRUCTION",
	"BARRIER_WAIT", "ARBITER_NOT_WIN", "ARBITER_WIN_EX_STALL", "OTHER_WAIT", "SLEEP_WAIT",
}

// String returns the short name, such as WAITCNT.
func (r StallReason) String() string { return nameOf(reasonNames, r) }

// FullName returns the name that rocprofv3 writes.
func (r StallReason) FullName() string { return reasonPrefix + r.String() }

// ParseStallReason accepts a short or a full name.
func ParseStallReason(name string) (StallReason, error) {
	return parseName[StallReason]("stall reason", reasonNames, reasonPrefix, name)
}

// Pipe is an execution pipe that the arbiter feeds.
type Pipe uint8

// The pipes, in the order of rocprofv3's arb_state keys.
const (
	PipeVALU Pipe = iota
	PipeMatrix
	PipeLDS
	PipeLDSDirect
	PipeScalar
	PipeTex
	PipeFlat
	PipeExport
	PipeMisc
	PipeBranchMessage

	NumPipes = iota
)

var pipeNames = []string{
	"valu", "matrix", "lds", "lds_direct", "scalar", "vmem_tex", "flat", "exp", "misc", "brmsg",
}

// String returns the name that ends the pipe's arb_state keys.
func (p Pipe) String() string { return nameOf(pipeNames, p) }

// ParsePipe is the inverse of String.
func ParsePipe(name string) (Pipe, error) { return parseName[Pipe]("pipe", pipeNames, "", name) }

// PipeSet holds pipe p in bit p.
type PipeSet uint16

// Has reports whether p is in the set.
func (s PipeSet) Has(p Pipe) bool { return s>>p&1 != 0 }

// With returns the set with p added.
func (s PipeSet) With(p Pipe) PipeSet { return s | 1<<p }

// String joins the pipes' names with "+", or returns "none".
func (s PipeSet) String() string {
	var names []string
	for p := range Pipe(NumPipes) {
		if s.Has(p) {
			names = append(names, p.String())
		}
	}
	if names == nil {
		return "none"
	}
	return strings.Join(names, "+")
}

func nameOf[E ~uint8](names []string, value E) string {
	if int(value) < len(names) {
		return names[value]
	}
	return fmt.Sprintf("UNKNOWN_%d", uint8(value))
}

func parseName[E ~uint8](kind string, names []string, prefix, name string) (E, error) {
	i := slices.Index(names, strings.TrimPrefix(name, prefix))
	if i < 0 {
		return 0, fmt.Errorf("unknown %s %q; the choices are %s", kind, name, strings.Join(names, ", "))
	}
	return E(i), nil
}
