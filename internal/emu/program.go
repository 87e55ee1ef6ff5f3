// Package emu computes what AMD GPU instructions do, and knows nothing of time.
//
// Compile turns machine code into a Program, in which every instruction is a
// handler with its operands resolved. Any number of Waves then step through it.
package emu

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// Code is machine code at its device address.
type Code struct {
	Addr  uint64
	Bytes []byte
}

// Config is what a kernel's descriptor says about its waves.
type Config struct {
	Arch isa.Arch
	// VGPRs and AGPRs are the registers allocated to each wave. An instruction
	// that names one beyond them faults.
	VGPRs, AGPRs int
	// Mode is the MODE register of a new wave.
	Mode Mode
	// SRAMECC makes a D16 load write its whole register, with zero in the other half.
	SRAMECC bool
	// DelayLoads lets the few instructions after a load, unless they wait, see its registers as they were.
	DelayLoads bool
}

// A handler executes op, after w has moved on to the op that follows.
type handler func(w *Wave, op *Op) Status

// An Op is one instruction, ready to execute.
type Op struct {
	// block starts at the op. The op can share one if it has a plan, a term or a group.
	block  block
	scalar scalarOp
	next   *Op
	run    handler
	plan   *plan
	term   *term
	group  *dsGroup

	// Index is the op's place in Program.Ops.
	Index int
	Addr  uint64
	// Inst is nil for a word that is no instruction, and for the op that
	// stands just past the end of each piece of code.
	Inst *isa.Inst
	// Err, when set, is the fault that executing the op raises.
	Err error
	// Approximation, when set, says how the result may differ from the hardware's.
	Approximation string
	// Taken, which is set for branches, tells whether a wave about to execute one will take it.
	Taken func(*Wave) bool
	// LDSAhead is what a wave may do to LDS from here up to its next barrier.
	LDSAhead memory.LDSUses
}

// A Program is compiled code. It is read-only, so threads may share it.
type Program struct {
	Config
	// Ops are in address order.
	Ops []Op
	// LoadsToLDS is set if some instruction moves data straight between memory and LDS.
	LoadsToLDS bool

	constantPool
	allLanes uint64
	// indexes is set if the code can turn VGPR indexing on.
	indexes bool
}

// Compile decodes code, whose pieces must not overlap. What cannot be executed
// becomes an Op with Err set, which is harmless until a wave reaches it.
func Compile(config Config, code ...Code) *Program {
	p := &Program{Config: config}
	if !p.Arch.Target.Has(isa.IEEEMode) {
		p.Mode = p.Mode&^modeIEEE | modeDX10Clamp // as such a target always behaves
	}
	byAddr := func(a, b Code) int { return cmp.Compare(a.Addr, b.Addr) }
	for _, piece := range slices.SortedFunc(slices.Values(code), byAddr) {
		p.decode(piece)
	}
	p.link()
	return p
}

func (p *Program) decode(code Code) {
	if last := len(p.Ops) - 1; last >= 0 && p.Ops[last].Addr == code.Addr {
		p.Ops = p.Ops[:last] // the previous piece runs on into this one
	}
	addr, rest := code.Addr, code.Bytes
	decoder := isa.Decoder{Lenient: true}
	for len(rest) >= 4 {
		op, size := Op{Addr: addr}, 4
		if in, err := decoder.Decode(p.Arch, rest); err != nil {
			op.Err = &UndecodableError{Word: binary.LittleEndian.Uint32(rest), Target: p.Arch.Target}
		} else {
			op.Inst, size = new(*in), in.Size
		}
		p.Ops = append(p.Ops, op)
		addr, rest = addr+uint64(size), rest[size:]
	}
	p.Ops = append(p.Ops, Op{Addr: addr, Err: ErrEndOfCode})
}

// link gives every op its successor and its handler.
func (p *Program) link() {
	p.byValue, p.byContent = map[uint64]int{}, map[lanes.Vec]int{}
	p.allLanes, p.indexes = ^uint64(0)>>(lanes.Count-p.Arch.Lanes()), p.canIndex()
	for i := range p.Ops {
		op := &p.Ops[i]
		op.Index, op.next = i, &p.Ops[min(i+1, len(p.Ops)-1)]
	}
	if p.Arch.Target.Has(isa.HighVGPRs) {
		p.extendVGPRs()
	}
	for i := range p.Ops {
		op := &p.Ops[i]
		if op.Err == nil {
			op.run, op.Err = p.build(op)
		}
		if op.Err != nil {
			op.wrap(raiseErr)
		}
	}
	p.findLDSAhead()
	p.followLoadsToLDS()
	p.obeyVectorSkip()
	if p.DelayLoads {
		p.delayLoads()
	}
	p.formBlocks()
}

// wrap gives the op a handler that does more than its own, so that no shorter way may be taken.
func (op *Op) wrap(run handler) {
	op.run, op.scalar, op.plan, op.term, op.group = run, scalarOp{}, nil, nil, nil
}

func raiseErr(w *Wave, op *Op) Status { return w.fail(op, op.Err) }

func (p *Program) build(op *Op) (handler, error) {
	in := op.Inst
	s := semanticsOf(in.Arch.Target, in.Op.Name)
	if s.build == nil {
		return nil, &UnsupportedError{Name: in.Op.Name, Why: s.Why}
	}
	if err := p.checkOperands(in); err != nil {
		return nil, err
	}
	op.Approximation = s.Why
	run, err := s.build(p, op)
	if err != nil {
		return nil, err
	}
	if p.indexes && s.steps == nil && strings.HasPrefix(in.Op.Name, "v_") {
		run = p.withIndexMode(op, s.build, run)
	}
	return withSpecialSources(op, run), nil
}

// At returns the op that starts at addr, or nil.
func (p *Program) At(addr uint64) *Op {
	low, high := 0, len(p.Ops)
	for low < high {
		if middle := (low + high) / 2; p.Ops[middle].Addr < addr {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if low == len(p.Ops) || p.Ops[low].Addr != addr {
		return nil
	}
	return &p.Ops[low]
}

// Entry returns the op at which a wave that starts at addr begins.
func (p *Program) Entry(addr uint64) (*Op, error) {
	if op := p.At(addr); op != nil {
		return op, nil
	}
	return nil, fmt.Errorf("no instruction starts at the entry point %#x", addr)
}

// Unsupported lists the instructions and stray words that fault when executed.
func (p *Program) Unsupported() []*Op {
	var ops []*Op
	for i := range p.Ops {
		if op := &p.Ops[i]; op.Err != nil && op.Err != ErrEndOfCode { //nolint:errorlint // never wrapped
			ops = append(ops, op)
		}
	}
	return ops
}
