package emu

import (
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/loadstore"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

const noGDS = "the global data share is not simulated"

// defineDS adds the instructions that reach LDS.
func defineDS(t *table) {
	for _, e := range loadElements {
		t.exact(spelled("ds_read_ ds_load_", dsSpelling(e.gfx11, "u16")), dsOneAddress(plain(memory.Load, e.Element)))
	}
	for _, e := range storeElements {
		t.exact(spelled("ds_write_ ds_store_", dsSpelling(e.gfx11, "b16")), dsOneAddress(plain(memory.Store, e.Element)))
	}
	for _, a := range ldsAtomics {
		for _, name := range a.names {
			if cut := strings.LastIndexByte(name, '_'); cut >= 0 {
				t.exact(spelled("ds_", name, name[:cut]+"_rtn"+name[cut:]), dsOneAddress(atomically(a.op)))
			}
		}
	}
	t.exact("ds_add_f32 ds_add_rtn_f32", dsAddF32)

	for _, e := range dwordElements[:2] {
		load, store := plain(memory.Load, e.Element), plain(memory.Store, e.Element)
		exchange := atomically(&memory.AtomicOp{Size: e.Bytes, Apply: atomicSwap})
		t.exact(spelled("ds_read2_ ds_load_2addr_", e.gfx11), dsTwoAddresses(load, 1))
		t.exact(spelled("ds_read2st64_ ds_load_2addr_stride64_", e.gfx11), dsTwoAddresses(load, 64))
		t.exact(spelled("ds_write2_ ds_store_2addr_", e.gfx11), dsTwoAddresses(store, 1))
		t.exact(spelled("ds_write2st64_ ds_store_2addr_stride64_", e.gfx11), dsTwoAddresses(store, 64))
		t.exact(spelled("ds_wrxchg2_rtn_ ds_storexchg_2addr_rtn_", e.gfx11), dsTwoAddresses(exchange, 1))
		t.exact(spelled("ds_wrxchg2st64_rtn_ ds_storexchg_2addr_stride64_rtn_", e.gfx11), dsTwoAddresses(exchange, 64))
	}
	dword := loadstore.Element{Bytes: 4}
	t.exact("ds_read_addtid_b32 ds_load_addtid_b32", dsByLaneID(plain(memory.Load, dword)))
	t.exact("ds_write_addtid_b32 ds_store_addtid_b32", dsByLaneID(plain(memory.Store, dword)))
	t.exact("ds_append", dsCount(1))
	t.exact("ds_consume", dsCount(-1))
	defineLaneExchanges(t)

	t.refuse("ds_ordered_count ds_add_gs_reg_rtn ds_sub_gs_reg_rtn", noGDS)
	t.refuse(spelled("ds_gws_", "init", "barrier", "sema_v", "sema_br", "sema_p", "sema_release_all"),
		"global wave sync is not simulated")
	t.refuse(spelled("ds_bvh_stack_", "rtn_b32", "push4_pop1_rtn_b32", "push8_pop1_rtn_b32", "push8_pop2_rtn_b64"), graphicsOnly)
	t.refuse("ds_atomic_async_barrier_arrive_b64 ds_atomic_barrier_arrive_rtn_b64", "barriers in LDS are not simulated")
}

// dsSpelling turns an element's name in gfx11's other families, such as
// d16_hi_u8, into DS's: u8_d16_hi. short is DS's word for 16 bits.
func dsSpelling(name, short string) string {
	cut := strings.LastIndexByte(name, '_')
	if cut < 0 {
		return name
	}
	return strings.Replace(name[cut+1:], "b16", short, 1) + "_" + name[:cut]
}

func (w *Wave) failIf(op *Op, err error) Status {
	if err != nil {
		return w.fail(op, err)
	}
	return Running
}

// ldsOnly is the builder of a DS instruction whose gds form is refused.
func ldsOnly(build func(*Program, *Op) handler) builder {
	return func(p *Program, op *Op) (handler, error) {
		if op.Inst.GDS {
			return nil, unsupported(op.Inst, noGDS)
		}
		return build(p, op), nil
	}
}

//go:noinline
func dsOneAddress(moveOf func(*Program, *isa.Inst) move) builder {
	return ldsOnly(func(p *Program, op *Op) handler {
		in, m := op.Inst, moveOf(p, op.Inst)
		general := dsMove(in, m)
		group := newDSGroup(m, int(in.Addr.Reg), 1, dsPart{m.regs, uint32(in.Offset)})
		if m.kind == memory.Load {
			op.group = group
		}
		return func(w *Wave, op *Op) Status {
			if group.run(w) {
				return Running
			}
			return general(w, op)
		}
	})
}

func dsMove(in *isa.Inst, m move) handler {
	addr, offset := int(in.Addr.Reg), uint32(in.Offset)
	return func(w *Wave, op *Op) Status {
		return w.failIf(op, w.local(op, &m, w.begin(&m), &w.VGPR[addr], offset, w.Exec()))
	}
}

var dsAddF32 = ldsOnly(func(p *Program, op *Op) handler {
	in := op.Inst
	keeping := dsMove(in, atomically(&memory.AtomicOp{Size: 4, Apply: atomicAddF32(false)})(p, in))
	flushing := dsMove(in, atomically(&memory.AtomicOp{Size: 4, Apply: atomicAddF32(true)})(p, in))
	return func(w *Wave, op *Op) Status {
		if w.Mode&modeKeepOutputs32 == 0 {
			return flushing(w, op)
		}
		return keeping(w, op)
	}
})

// dsTwoAddresses does two moves, whose offsets count in stride elements.
//
//go:noinline
func dsTwoAddresses(moveOf func(*Program, *isa.Inst) move, stride int) builder {
	return ldsOnly(func(p *Program, op *Op) handler {
		in := op.Inst
		first := moveOf(p, in)
		second, count := first, first.Registers()
		second.operands[0], second.regs = first.operands[1], first.regs+count
		if first.kind == memory.Store {
			second.regs = p.vectorIndex(in.Data[1])
		}
		addr, unit := int(in.Addr.Reg), uint32(stride*first.Bytes)
		offset0, offset1 := uint32(in.Offset0)*unit, uint32(in.Offset1)*unit
		// The first result waits aside if it would overwrite what the second move reads.
		defers := first.kind == memory.Atomic || first.kind == memory.Load && addr >= first.regs && addr < second.regs
		group := newDSGroup(first, addr, 2, dsPart{first.regs, offset0}, dsPart{second.regs, offset1})
		if first.kind != memory.Atomic {
			op.group = group
		}
		return func(w *Wave, op *Op) Status {
			if first.kind != memory.Atomic && group.run(w) {
				return Running
			}
			regs := w.begin(&first)
			held := regs
			if defers {
				held = w.Temps.inFlight[:count]
				copy(held, regs)
			}
			err := w.local(op, &first, held, &w.VGPR[addr], offset0, w.Exec())
			if err == nil {
				err = w.local(op, &second, w.VGPR[second.regs:], &w.VGPR[addr], offset1, w.Exec())
			}
			if defers {
				copy(regs, held)
			}
			return w.failIf(op, err)
		}
	})
}

func dsByLaneID(moveOf func(*Program, *isa.Inst) move) builder {
	return ldsOnly(func(p *Program, op *Op) handler {
		in := op.Inst
		m := moveOf(p, in)
		return func(w *Wave, op *Op) Status {
			return w.failIf(op, w.local(op, &m, w.begin(&m), loadstore.Ramp(4), w.M0()&0xffff+uint32(in.Offset), w.Exec()))
		}
	})
}

// dsCount adds step for each active lane to the counter at M0, and gives them all its old value.
func dsCount(step int) builder {
	return ldsOnly(func(p *Program, op *Op) handler {
		in := op.Inst
		// The atomic changes nothing: it is there to be bounded, recorded and checked.
		touch := &memory.AtomicOp{Size: 4, Apply: func(old, _, _ uint64) uint64 { return old }}
		dst := p.vectorIndex(in.Dst)
		m := move{kind: memory.Atomic, Element: loadstore.Element{Bytes: 4}, atomic: touch, returns: true, regs: dst}
		return func(w *Wave, op *Op) Status {
			active, offset := w.Exec(), w.M0()&0xffff+uint32(in.Offset)
			if err := w.local(op, &m, w.begin(&m), zeroOffsets, offset, active&-active); err != nil || active == 0 {
				return w.failIf(op, err)
			}
			old := w.VGPR[dst][lowestLane(active)]
			if allocated := w.LDS[:cap(w.LDS)]; int(offset)+4 <= len(allocated) {
				binary.LittleEndian.PutUint32(allocated[offset:], old+uint32(step*bits.OnesCount64(active)))
			}
			for lane := range lanesOf(active) {
				w.VGPR[dst][lane] = old
			}
			return Running
		}
	})
}
