package emu

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/loadstore"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// logLDS logs an access that has just been done, and reports false if its order matters.
func (w *Wave) logLDS(m *move, mask uint64) bool {
	switch {
	case m.fromMemory:
		w.LDSLog.AddTransfer(w.ldsAccess(m, mask), w.loads)
	case w.storesFlag(m, mask):
		var value [4]byte
		offset := w.Temps.offsets[lowestLane(mask)]
		copy(value[:], w.LDS[offset:int(offset)+m.Bytes])
		w.LDSLog.AddFlag(w.WaveInGroup, offset, m.Bytes, binary.LittleEndian.Uint32(value[:]))
	default:
		return w.LDSLog.Add(w.ldsAccess(m, mask), 0)
	}
	return true
}

// storesFlag reports whether m, at the temporary offsets, is a store of all lanes to one word.
func (w *Wave) storesFlag(m *move, mask uint64) bool {
	return m.kind == memory.Store && m.Bytes <= 4 && !w.Program.LoadsToLDS && isOneWord(&w.Temps.offsets, mask)
}

func isOneWord(offsets *lanes.Vec, mask uint64) bool {
	rest := mask & (mask - 1)
	return rest == 0 || offsets[lowestLane(rest)] == offsets[lowestLane(mask)] && loadstore.IsUniform(offsets, mask)
}

func (w *Wave) ldsAccess(m *move, mask uint64) memory.LDSAccess {
	return memory.LDSAccess{Wave: w.WaveInGroup, Use: m.ldsUse(), Size: m.Bytes, Lanes: mask, Offsets: &w.Temps.offsets}
}

func (m *move) ldsUse() memory.LDSUse {
	switch {
	case m.kind == memory.Load:
		return memory.LDSLoad
	case m.kind == memory.Store:
		return memory.LDSStore
	case m.returns:
		return memory.LDSExchange
	}
	return memory.LDSUpdate
}

func endProgram(w *Wave, op *Op) Status {
	if w.LDSLog != nil && !w.LDSLog.Leave(&w.Temps.judge) {
		return w.fail(op, memory.ErrLDSOrder)
	}
	w.op = op
	return Ended
}

// followLoadsToLDS makes waves count their loads and heed their waits, in a
// program with loads to LDS. The LDSLog must know how long each may be under way.
func (p *Program) followLoadsToLDS() {
	p.LoadsToLDS = slices.ContainsFunc(p.Ops, func(op Op) bool { return op.Inst != nil && op.Inst.LDS })
	if !p.LoadsToLDS {
		return
	}
	counter := p.Arch.Target.CounterOf(p.Arch.Target.TransferTraffic())
	for i := range p.Ops {
		op := &p.Ops[i]
		if op.Err != nil {
			continue
		}
		run, raises, count := op.run, bit[uint32](op.Inst.Traffic()&counter.Counts != 0), uint32(op.Inst.WaitsFor(counter))
		if raises == 0 && int(count) == counter.Max {
			continue
		}
		op.scalar, op.plan = scalarOp{}, nil
		op.run = func(w *Wave, op *Op) Status {
			w.loads += raises
			if w.LDSLog != nil {
				w.LDSLog.Cover(w.WaveInGroup, w.loads, count)
			}
			return run(w, op)
		}
	}
}

// findLDSAhead follows every path from each op up to a barrier.
func (p *Program) findLDSAhead() {
	// Each pass follows one more backward branch. Past so many, anything is assumed.
	const mostPasses = 32
	for pass, changed := 0, true; changed; pass++ {
		changed = false
		for i := len(p.Ops) - 1; i >= 0; i-- {
			op := &p.Ops[i]
			ahead := memory.AllLDSUses
			if pass < mostPasses {
				ahead = p.ldsAheadOf(op)
			}
			changed = changed || ahead != op.LDSAhead
			op.LDSAhead = ahead
		}
	}
}

func (p *Program) ldsAheadOf(op *Op) memory.LDSUses {
	if op.Err != nil {
		return 0
	}
	ahead := op.next.LDSAhead
	switch in, name := op.Inst, op.Inst.Op.Original; {
	case in.AwaitsWorkgroup() || name == "s_endpgm":
		return 0
	case in.Enc <= isa.SMEM && slices.Contains(jumps, name):
		return memory.AllLDSUses
	case in.Op.IsBranch():
		if name == "s_branch" {
			ahead = 0
		}
		if target := p.At(branchTarget(op)); target != nil {
			ahead |= target.LDSAhead
		}
	case in.LDS:
		ahead |= memory.AllLDSUses
	case in.Enc == isa.DS || in.Enc == isa.FLAT:
		ahead |= ldsUsesByName(name, in.Dst.Kind != isa.None)
	}
	return ahead
}

// jumps go where a register says.
var jumps = strings.Fields("s_setpc_b64 s_swappc_b64 s_call_b64 s_add_pc_i64 s_cbranch_i_fork s_cbranch_g_fork s_cbranch_join")

func ldsUsesByName(name string, returns bool) memory.LDSUses {
	m := move{kind: memory.Atomic, returns: returns}
	switch {
	case strings.Contains(name, "_read") || strings.Contains(name, "_load"):
		m.kind = memory.Load
	case !returns && (strings.Contains(name, "_write") || strings.Contains(name, "_store")):
		m.kind = memory.Store
	}
	return 1 << m.ldsUse()
}
