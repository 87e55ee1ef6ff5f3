package emu

import (
	"iter"
	"math/bits"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/loadstore"
	"github.com/wavesim/wavesim/internal/emu/matrix"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// The flat address ranges that reach LDS and scratch.
const (
	SharedBase    = memory.SharedAperture
	PrivateBase   = memory.PrivateAperture
	apertureBytes = memory.ApertureSpan
	// On gfx1250 scratch lies here instead, with the lane's number from bit flatLaneShift up.
	flatScratchBase uint64 = 1 << 58
	flatLaneShift          = 52
)

// MemoryState is the memory that a wave can reach. The scheduler sets it.
type MemoryState struct {
	// View is global memory as the wave's compute unit sees it.
	View    *memory.View
	Scratch memory.Scratch
	LocalState

	// Strays, when set, takes the accesses out of bounds that need not stop
	// the wave. It knows the wave by Number.
	Strays *Strays
	Number int64
}

// memoryTemps is the memory and matrix instructions' part of Temps. The vectors
// come first, so that they stay aligned.
type memoryTemps struct {
	// offsets are the lanes' places in the bytes at hand, and packed their
	// places in staging or in the log of stores.
	offsets, packed lanes.Vec
	// low and high are addresses that no register holds, and index and
	// position a buffer instruction's own copy of its address registers.
	low, high, index, position lanes.Vec
	// inFlight holds data on its way elsewhere, operands an atomic's, and records a formatted buffer's.
	inFlight, operands, records [4]lanes.Vec
	staging                     [lanes.Count * loadstore.MaxBytes]byte
	addresses                   [lanes.Count]uint64
	matrix                      matrix.Temps
	addend                      [32]lanes.Vec

	judge      memory.LDSJudge
	strides    strides
	recordMove move
	// Record makes every memory instruction describe itself in Access.
	Record bool
	Access memory.Access
}

// defineMemory adds the memory and matrix instructions to t.
func defineMemory(t *table) {
	defineScalarMemory(t)
	defineFlat(t)
	defineBuffer(t)
	defineDS(t)
	defineTransposes(t)
	defineMatrix(t)
	t.exact(`s_dcache_inv s_dcache_wb s_dcache_inv_vol s_dcache_wb_vol s_dcache_discard s_dcache_discard_x2
		s_gl1_inv s_atc_probe s_atc_probe_buffer buffer_wbinvl1 buffer_wbinvl1_vol buffer_wbl2 buffer_invl2
		buffer_inv buffer_gl0_inv buffer_gl1_inv ds_nop global_inv global_wb global_wbinv
		global_prefetch_b8 flat_prefetch_b8`, always(touchNothing))
	t.exact("s_prefetch_inst s_prefetch_inst_pc_rel s_prefetch_data s_prefetch_data_pc_rel s_buffer_prefetch_data", noEffect)
	t.refuse("global_atomic_ordered_add_b64", graphicsOnly)
	for _, op := range isa.Opcodes(t.target) {
		switch {
		case strings.HasPrefix(op.Name, "tensor_"):
			t.refuse(op.Name, "the tensor data mover is not simulated")
		case op.Enc == isa.MIMG || op.Enc == isa.EXP || op.Enc == isa.VINTRP || op.Enc == isa.LDSDIR:
			t.refuse(op.Name, graphicsOnly)
		case op.Enc == isa.DS && strings.Contains(op.Name, "_src2_"):
			t.refuse(op.Name, "only gfx900 has it, and no chip is a gfx900")
		}
	}
}

const graphicsOnly = "it belongs to the graphics pipeline"

// touchNothing is the handler of a memory instruction that reads and writes no memory.
func touchNothing(w *Wave, _ *Op) Status {
	w.Temps.Access.Begin(memory.Load, 0, false)
	return Running
}

// A move is what a memory instruction does at each lane's address.
type move struct {
	kind memory.Kind
	loadstore.Element
	atomic *memory.AtomicOp
	// regs is where a load's result or a store's data starts in Wave.VGPR, or
	// an atomic's result if it returns one. operands are an atomic's.
	regs     int
	operands [2]int
	returns  bool
	// unrecorded marks the later pieces of an access that is done in several.
	unrecorded bool
	// fromMemory marks the store with which a load to LDS ends.
	fromMemory bool
}

// plain resolves a load or a store.
func plain(kind memory.Kind, element loadstore.Element) func(*Program, *isa.Inst) move {
	return func(p *Program, in *isa.Inst) move {
		regs := in.Dst
		if kind == memory.Store {
			regs = in.Data[0]
		}
		m := move{kind: kind, Element: element, regs: p.vectorIndex(regs)}
		m.ClearsRest = p.SRAMECC
		return m
	}
}

// atomically resolves an atomic. Outside DS, a second operand follows the first.
func atomically(op *memory.AtomicOp) func(*Program, *isa.Inst) move {
	return func(p *Program, in *isa.Inst) move {
		operand := p.vectorIndex(in.Data[0])
		second := operand + int(in.Data[0].Width) - op.Size/4
		if in.Data[1].IsVector() {
			second = p.vectorIndex(in.Data[1])
		}
		return move{
			kind: memory.Atomic, Element: loadstore.Element{Bytes: op.Size}, atomic: op,
			regs: p.vectorIndex(in.Dst), returns: in.Dst.Kind != isa.None, operands: [2]int{operand, second},
		}
	}
}

// begin starts the record of m, and returns its registers.
func (w *Wave) begin(m *move) []lanes.Vec {
	w.Temps.Access.Begin(m.kind, m.Bytes, m.returns)
	return w.VGPR[m.regs:]
}

func (w *Wave) records(m *move) bool { return w.Temps.Record && !m.unrecorded }

// finish ends a memory instruction. A wave that awaits a global atomic's value
// yields, because the value is known only when its view commits.
func (w *Wave) finish(op *Op, m *move, err error) Status {
	switch {
	case err != nil:
		return w.fail(op, err)
	case m.returns && w.View != nil && w.View.AwaitsReplies():
		return Yielded
	}
	return Running
}

// apply does m at offsets into data, which is the wave's or its workgroup's own.
func (w *Wave) apply(m *move, regs []lanes.Vec, data []byte, offsets *lanes.Vec, mask uint64) {
	switch m.kind {
	case memory.Load:
		m.Load(regs, data, offsets, mask)
	case memory.Store:
		m.Store(regs, data, offsets, mask)
	case memory.Atomic:
		w.applyAtomic(m, regs, data, offsets, mask)
	}
}

func (w *Wave) applyAtomic(m *move, regs []lanes.Vec, data []byte, offsets *lanes.Vec, mask uint64) {
	operand, second, old := w.VGPR[m.operands[0]:], w.VGPR[m.operands[1]:], w.Temps.operands[:]
	if m.returns {
		old = regs
	}
	if m.Bytes == 4 && m.atomic.Adds && !m.returns {
		loadstore.Add(&operand[0], data, offsets, mask)
		return
	}
	if m.Bytes == 4 {
		m.atomic.UpdateLanes(data, offsets, &operand[0], &second[0], &old[0], mask)
		return
	}
	wide := func(pair []lanes.Vec, lane int) uint64 { return uint64(pair[1][lane])<<32 | uint64(pair[0][lane]) }
	for lane := range lanesOf(mask) {
		was := m.atomic.Update(data[offsets[lane]:], wide(operand, lane), wide(second, lane))
		old[0][lane], old[1][lane] = uint32(was), uint32(was>>32)
	}
}

// lanesOf yields the lanes of mask, lowest first.
func lanesOf(mask uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := mask; rest != 0 && yield(lowestLane(rest)); rest &= rest - 1 {
		}
	}
}

func lowestLane(mask uint64) int { return bits.TrailingZeros64(mask) & (lanes.Count - 1) }

// zeroOffsets stands for an address register that an instruction lacks.
var zeroOffsets = loadstore.Ramp(0)
