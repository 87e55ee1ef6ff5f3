package emu

import (
	"strings"
	"sync"

	"github.com/wavesim/wavesim/internal/code/isa"
)

//go:generate go run ../../scripts/gensupport

// Fidelity says how an instruction's emulation compares with the hardware.
type Fidelity uint8

// The degrees of fidelity.
const (
	Missing Fidelity = iota // nothing is known of the instruction
	Exact
	Approximate
	Refused
)

func (f Fidelity) String() string {
	return [...]string{"missing", "exact", "approximate", "refused"}[f]
}

// Support is an instruction's fidelity, with the reason unless it is Exact.
type Support struct {
	Fidelity Fidelity
	Why      string
}

// SupportFor says how far the named instruction is emulated.
func SupportFor(target isa.Target, mnemonic string) Support {
	return semanticsOf(target, mnemonic).Support
}

// A builder resolves op.Inst into its handler. The instruction's registers are
// known to lie within the wave's allocation.
type builder func(p *Program, op *Op) (handler, error)

type semantics struct {
	Support
	build builder
	// steps is what build is made from, for a vector ALU instruction.
	steps func(*planner)
	// operation is what each lane computes, if that is all there is to the steps.
	operation *operation
}

// A table holds one target's semantics by mnemonic. Its methods take several
// mnemonics separated by spaces, and those that the target lacks do no harm.
type table struct {
	target  isa.Target
	entries map[string]semantics
}

func (t *table) exact(mnemonics string, build builder) {
	t.add(mnemonics, semantics{Support: Support{Exact, ""}, build: build})
}

func (t *table) approximate(mnemonics, why string, build builder) {
	t.add(mnemonics, semantics{Support: Support{Approximate, why}, build: build})
}

func (t *table) refuse(mnemonics, why string) {
	t.add(mnemonics, semantics{Support: Support{Refused, why}})
}

func (t *table) add(mnemonics string, s semantics) {
	for name := range strings.FieldsSeq(mnemonics) {
		t.entries[name] = s
	}
}

var tables [isa.NumTargets]struct {
	once sync.Once
	table
}

func semanticsOf(target isa.Target, mnemonic string) semantics {
	lazy := &tables[target]
	lazy.once.Do(func() {
		lazy.table = table{target, map[string]semantics{}}
		defineALU(&lazy.table)
		defineMemory(&lazy.table)
	})
	if s, ok := lazy.entries[isa.OriginalName(mnemonic)]; ok {
		return s
	}
	return semantics{Support: Support{Missing, "the emulator has no semantics for it"}}
}

// always is the builder of a handler that needs nothing resolved.
func always(run handler) builder {
	return func(*Program, *Op) (handler, error) { return run, nil }
}

// noEffect is the builder of an instruction that a block can simply leave out.
func noEffect(_ *Program, op *Op) (handler, error) {
	op.plan = &plan{}
	return doNothing, nil
}

// doNothing is the handler of instructions that only affect timing.
func doNothing(*Wave, *Op) Status { return Running }
