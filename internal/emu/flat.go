package emu

import (
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/loadstore"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// defineFlat adds the FLAT, GLOBAL and SCRATCH instructions.
func defineFlat(t *table) {
	defineVectorMemory(t, "flat", flatReach)
	defineVectorMemory(t, "global", globalReach)
	defineVectorMemory(t, "scratch", scratchReach)
	for name, kind := range map[string]memory.Kind{"load": memory.Load, "load_lds": memory.Load, "store": memory.Store} {
		t.exact("global_"+name+"_addtid_b32", vectorMemory(laneIDReach, plain(kind, loadstore.Element{Bytes: 4})))
	}
}

func globalReach(_ *Program, op *Op) reach {
	in := op.Inst
	addr, base, offset := int(in.Addr.Reg), scalarSourceOf(in.Base), uint64(int64(in.Offset))
	if in.Addr.Width == 2 {
		return func(w *Wave, m *move, regs []lanes.Vec) error {
			return w.global(m, regs, pointers{&w.VGPR[addr], &w.VGPR[addr+1], offset}, w.Exec())
		}
	}
	return func(w *Wave, m *move, regs []lanes.Vec) error {
		return w.global(m, regs, pointers{&w.VGPR[addr], zeroOffsets, base.u64(w) + offset}, w.Exec())
	}
}

func laneIDReach(_ *Program, op *Op) reach {
	base, offset := scalarSourceOf(op.Inst.Base), uint64(int64(op.Inst.Offset))
	return func(w *Wave, m *move, regs []lanes.Vec) error {
		return w.global(m, regs, pointers{loadstore.Ramp(4), zeroOffsets, base.u64(w) + offset}, w.Exec())
	}
}

func scratchReach(_ *Program, op *Op) reach {
	in := op.Inst
	base := scalarSourceOf(in.Base)
	return func(w *Wave, m *move, regs []lanes.Vec) error {
		addresses := zeroOffsets
		if in.Addr.Kind == isa.VGPR {
			addresses = &w.VGPR[in.Addr.Reg]
		}
		return w.private(m, regs, addresses, base.u32(w)+uint32(in.Offset), w.Exec())
	}
}

// flatReach sends each lane to LDS, scratch or global memory by its address.
func flatReach(_ *Program, op *Op) reach {
	addr, offset := int(op.Inst.Addr.Reg), op.Inst.Offset
	return func(w *Wave, m *move, regs []lanes.Vec) error {
		at, active := pointers{&w.VGPR[addr], &w.VGPR[addr+1], uint64(int64(offset))}, w.Exec()
		within := func(aperture uint64) uint64 {
			return loadstore.Locate(&w.Temps.offsets, at.low, at.high, at.base-aperture, uint32(apertureBytes-1), active)
		}
		shared, private := within(SharedBase), within(PrivateBase)
		if err := w.local(op, m, regs, at.low, uint32(offset), shared); err != nil {
			return err
		}
		if err := w.private(m, regs, at.low, uint32(offset), private); err != nil {
			return err
		}
		return w.global(m, regs, at, active&^shared&^private)
	}
}
