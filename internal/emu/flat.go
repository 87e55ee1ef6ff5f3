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
	for _, e := range dwordElements {
		// Outside a cluster, a load is sent to no other workgroup. A monitor only shortens a later sleep.
		t.exact(spelled("cluster_load_ global_load_monitor_", e.gfx11), vectorMemory(globalReach, plain(memory.Load, e.Element)))
		t.exact("flat_load_monitor_"+e.gfx11, vectorMemory(flatReach, plain(memory.Load, e.Element)))
	}
	for _, e := range storeElements {
		t.exact(spelled("global_load_async_to_lds_ cluster_load_async_to_lds_", e.gfx11), asyncTransfer(memory.Load, e.Element))
		t.exact("global_store_async_from_lds_"+e.gfx11, asyncTransfer(memory.Store, e.Element))
	}
	for family, reachOf := range map[string]func(*Program, *Op) reach{"global": globalReach, "scratch": scratchReach} {
		t.exact(family+"_load_block", blockMove(memory.Load, reachOf))
		t.exact(family+"_store_block", blockMove(memory.Store, reachOf))
	}
}

// asyncTransfer moves an element between memory and each lane's own address in LDS. kind is what it does in memory.
func asyncTransfer(kind memory.Kind, element loadstore.Element) builder {
	return func(p *Program, op *Op) (handler, error) {
		in, global, do := op.Inst, move{kind: kind, Element: element}, globalReach(p, op)
		local := move{kind: memory.Load, Element: element}
		if kind == memory.Load {
			local.kind, local.fromMemory = memory.Store, true
		}
		inLDS := func(w *Wave, m *move, data []lanes.Vec) error {
			return w.local(op, m, data, &w.VGPR[in.Data[0].Reg], uint32(in.Offset), w.Exec())
		}
		read, from, write, to := do, &global, reach(inLDS), &local
		if kind == memory.Store {
			read, from, write, to = write, to, read, from
		}
		return func(w *Wave, op *Op) Status {
			w.begin(&global)
			err := read(w, from, w.Temps.inFlight[:])
			if err == nil {
				err = write(w, to, w.Temps.inFlight[:])
			}
			return w.failIf(op, err)
		}, nil
	}
}

// blockMove loads or stores those of 32 registers that M0 picks. Only the first counts for timing.
func blockMove(kind memory.Kind, reachOf func(*Program, *Op) reach) builder {
	return func(p *Program, op *Op) (handler, error) {
		var reaches [32]reach
		for i := range reaches {
			further := *op.Inst
			further.Offset += int32(4 * i)
			reaches[i] = reachOf(p, &Op{Inst: &further})
		}
		dword := plain(kind, loadstore.Element{Bytes: 4})(p, op.Inst)
		return func(w *Wave, op *Op) Status {
			m := dword
			regs := w.begin(&m)
			for i := range lanesOf(uint64(w.M0())) {
				if err := reaches[i](w, &m, regs[i:]); err != nil {
					return w.fail(op, err)
				}
				m.unrecorded = true
			}
			return Running
		}, nil
	}
}

// signedOffsets extends the lanes' offsets to 64 bits, and multiplies them by the size of m if the instruction says so.
func (w *Wave) signedOffsets(in *isa.Inst, m *move) (low, high *lanes.Vec) {
	t, scale := w.Temps, int64(1)
	if in.ScaleOffset {
		scale = int64(m.Bytes)
	}
	for lane, offset := range w.VGPR[in.Addr.Reg][:in.Arch.Lanes()] {
		bytes := int64(int32(offset)) * scale
		t.low[lane], t.high[lane] = uint32(bytes), uint32(bytes>>32)
	}
	return &t.low, &t.high
}

// A globalAddress is a pair of VGPRs, or a scalar base and one unsigned VGPR, plus an offset.
type globalAddress struct {
	reg    int
	isPair bool
	base   scalarSource
	offset uint64
}

// hasPlainAddress reports whether a global instruction has a globalAddress.
func hasPlainAddress(in *isa.Inst) bool {
	return in.Addr.Width == 2 || in.Addr.IsVector() && !in.Arch.Target.Has(isa.SignedVectorOffsets)
}

func globalAddressOf(in *isa.Inst) globalAddress {
	return globalAddress{int(in.Addr.Reg), in.Addr.Width == 2, scalarSourceOf(in.Base), uint64(int64(in.Offset))}
}

func (a *globalAddress) pointers(w *Wave) pointers {
	if a.isPair {
		return pointers{&w.VGPR[a.reg], &w.VGPR[a.reg+1], a.offset}
	}
	return pointers{&w.VGPR[a.reg], zeroOffsets, a.base.u64(w) + a.offset}
}

func globalReach(_ *Program, op *Op) reach {
	in, address := op.Inst, globalAddressOf(op.Inst)
	if !address.isPair && in.Arch.Target.Has(isa.SignedVectorOffsets) {
		return func(w *Wave, m *move, regs []lanes.Vec) error {
			low, high := w.signedOffsets(in, m)
			return w.global(m, regs, pointers{low, high, address.base.u64(w) + address.offset}, w.Exec())
		}
	}
	return func(w *Wave, m *move, regs []lanes.Vec) error {
		return w.global(m, regs, address.pointers(w), w.Exec())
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
	base, offset, byLane := scalarSourceOf(in.Base), uint32(in.Offset), in.Addr.Kind == isa.VGPR
	return func(w *Wave, m *move, regs []lanes.Vec) error {
		addresses := zeroOffsets
		switch {
		case !byLane:
		case in.ScaleOffset:
			addresses, _ = w.signedOffsets(in, m)
		default:
			addresses = &w.VGPR[in.Addr.Reg]
		}
		return w.private(m, regs, addresses, base.u32(w)+offset, w.Exec())
	}
}

// flatReach sends each lane to LDS, scratch or global memory by its address.
func flatReach(_ *Program, op *Op) reach {
	in := op.Inst
	addr, base := int(in.Addr.Reg), scalarSourceOf(in.Base)
	return func(w *Wave, m *move, regs []lanes.Vec) error {
		at, active := pointers{base: base.u64(w) + uint64(int64(in.Offset))}, w.Exec()
		if in.Addr.Width == 2 {
			at.low, at.high = &w.VGPR[addr], &w.VGPR[addr+1]
		} else {
			at.low, at.high = w.signedOffsets(in, m)
		}
		within := func(high *lanes.Vec, aperture uint64) uint64 {
			return loadstore.Locate(&w.Temps.offsets, at.low, high, at.base-aperture, uint32(apertureBytes-1), active)
		}
		shared, private := within(at.high, SharedBase), within(at.high, PrivateBase)
		if in.Arch.Target.Has(isa.FlatScratchBase) {
			withoutLane := &w.Temps.index
			for lane := range lanesOf(active) {
				withoutLane[lane] = at.high[lane] - uint32(lane)<<(flatLaneShift-32)
			}
			private = within(withoutLane, flatScratchBase)
		}
		if err := w.local(op, m, regs, at.low, uint32(at.base), shared); err != nil {
			return err
		}
		if err := w.private(m, regs, at.low, uint32(at.base), private); err != nil {
			return err
		}
		return w.global(m, regs, at, active&^shared&^private)
	}
}
