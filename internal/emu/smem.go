package emu

import (
	"encoding/binary"
	"strconv"
	"strings"
	"unsafe"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// A scalarPlace returns an SMEM instruction's address, and how many of size bytes there are in range.
type scalarPlace func(w *Wave, size uint64) (addr, inRange uint64)

// defineScalarMemory adds the SMEM instructions.
func defineScalarMemory(t *table) {
	for family, placeOf := range map[string]func(*isa.Inst) scalarPlace{
		"s_": scalarPointer(1), "s_scratch_": scalarPointer(64), "s_buffer_": scalarBuffer,
	} {
		for _, e := range loadElements[:4] {
			t.exact(family+"load_"+e.gfx11, narrowScalarLoad(placeOf, numbersByName[e.gfx11]))
		}
		for _, dwords := range []int{1, 2, 3, 4, 8, 16} {
			gfx9, gfx11 := "dwordx"+strconv.Itoa(dwords), "b"+strconv.Itoa(32*dwords)
			if dwords == 1 {
				gfx9 = "dword"
			}
			t.exact(spelled(family+"load_", gfx9, gfx11), scalarLoad(placeOf, 4*uint64(dwords)))
			t.exact(family+"store_"+gfx9, scalarStore(placeOf, 4*uint64(dwords)))
		}
		for _, a := range memoryAtomics(t.target) {
			t.exact(spelled(family+"atomic_", a.names...), scalarAtomic(placeOf, a.op))
		}
	}
	t.exact("s_memtime", readClock(func(w *Wave) uint64 { return w.Clock }))
	t.exact("s_memrealtime", readClock(func(w *Wave) uint64 { return w.RealTime }))
}

// scalarPointer addresses from a pointer, with a register offset that counts in units.
// Each part of a scalar address is aligned before they are added.
//
//go:noinline
func scalarPointer(unit uint64) func(*isa.Inst) scalarPlace {
	return func(in *isa.Inst) scalarPlace {
		base, soffset, offset := scalarSourceOf(in.Base), scalarSourceOf(in.SOffset), uint64(int64(in.Offset))
		return func(w *Wave, size uint64) (uint64, uint64) {
			scale, low := unit, min(size, 4)-1
			if in.ScaleOffset {
				scale = size
			}
			return base.u64(w)&^low + (scale*uint64(soffset.u32(w)))&^low + offset&^low, size
		}
	}
}

func scalarBuffer(in *isa.Inst) scalarPlace {
	base, soffset := scalarSourceOf(in.Base), scalarSourceOf(in.SOffset)
	return func(w *Wave, size uint64) (uint64, uint64) {
		r, low := w.resource(base), min(size, 4)-1
		start, end := r.base(), r.records()*max(r.stride(), 1)
		if in.Arch.Target.Has(isa.WideBufferResources) {
			start, end = r.wideExtent()
		}
		offset := uint64(soffset.u32(w))&^low + uint64(int64(in.Offset))&^low
		return start&^low + offset, min(size, end-min(end, offset)) &^ low
	}
}

// scalarBytes views size bytes of SGPRs from reg, as little-endian hosts allow.
func (w *Wave) scalarBytes(reg uint8, size uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&w.SGPR)), unsafe.Sizeof(w.SGPR))[4*uint64(reg):][:size]
}

// scalarRegion finds and records size bytes at addr.
func (w *Wave) scalarRegion(addr, size uint64) *memory.Region {
	region := w.View.Find(addr, size)
	if region != nil && w.Temps.Record {
		w.Temps.Access.AddDense(memory.Scalar, 1, region.Stable(addr), 0)
	}
	return region
}

// scalarScratch returns size bytes at addr if they lie in the wave's scratch.
func (w *Wave) scalarScratch(addr, size uint64) []byte {
	offset := addr - w.Scratch.Base()
	if offset >= w.Scratch.Size() || size > w.Scratch.Size()-offset {
		return nil
	}
	w.Temps.Access.AddDense(memory.Scalar, 1, addr, 0)
	return w.Scratch.Rows(offset + size)[offset:][:size]
}

//go:noinline
func scalarLoad(placeOf func(*isa.Inst) scalarPlace, size uint64) builder {
	return func(_ *Program, op *Op) (handler, error) {
		place, dst := placeOf(op.Inst), scalarDest(op.Inst.Dst)
		if in := op.Inst; size >= 4 && strings.HasPrefix(in.Op.Name, "s_load_") && scalarSourceOf(in.SOffset) == scalarSourceOf(isa.Operand{}) {
			offset := scalarSource{constant: uint64(int64(in.Offset)) &^ 3, reg: zeroSGPR}
			op.scalar = scalarOp{kind: loadDwords, dst: dst, a: scalarSourceOf(in.Base), b: offset, bytes: size}
		}
		return func(w *Wave, op *Op) Status {
			w.Temps.Access.Begin(memory.Load, int(size), false)
			addr, inRange := place(w, size)
			result := w.scalarBytes(dst, size)
			if inRange < size {
				clear(result)
				if result = result[:inRange]; inRange == 0 {
					return Running
				}
			}
			if region := w.scalarRegion(addr, inRange); region != nil {
				w.View.Load(region, addr, result)
			} else if held := w.scalarScratch(addr, inRange); held != nil {
				copy(result, held)
			} else if !w.loadWidened(addr, result) {
				return w.failIf(op, w.strayLoad(memory.NoLane, addr, result))
			}
			return Running
		}, nil
	}
}

// narrowScalarLoad extends a byte or a short to a dword.
func narrowScalarLoad(placeOf func(*isa.Inst) scalarPlace, n number) builder {
	return func(p *Program, op *Op) (handler, error) {
		load, err := scalarLoad(placeOf, uint64(n.bits()/8))(p, op)
		dst := scalarDest(op.Inst.Dst)
		return func(w *Wave, op *Op) Status {
			status := load(w, op)
			w.SGPR[dst] = uint32(n.extend(uint64(w.SGPR[dst])))
			return status
		}, err
	}
}

// loadWidened does a load that a compiler may have widened past the end of its
// data: one aligned to its size, of which more than half the dwords are needed.
func (w *Wave) loadWidened(addr uint64, result []byte) bool {
	size := uint64(len(result))
	region := w.scalarRegion(addr, size/2&^3+1)
	if region == nil || addr%size != 0 {
		return false
	}
	clear(result)
	w.View.Load(region, addr, result[:region.End()-addr])
	return true
}

func scalarStore(placeOf func(*isa.Inst) scalarPlace, size uint64) builder {
	return func(_ *Program, op *Op) (handler, error) {
		place, src := placeOf(op.Inst), scalarSourceOf(op.Inst.Data[0]).reg
		return func(w *Wave, op *Op) Status {
			w.Temps.Access.Begin(memory.Store, int(size), false)
			addr, inRange := place(w, size)
			if inRange == 0 {
				return Running
			}
			var room []byte
			if region := w.scalarRegion(addr, inRange); region != nil {
				room = w.View.StoreRun(region, addr, int(inRange))
			} else if room = w.scalarScratch(addr, inRange); room == nil {
				return w.fail(op, w.globalFault(memory.Store, memory.NoLane, addr, inRange))
			}
			copy(room, w.scalarBytes(src, inRange))
			return Running
		}, nil
	}
}

func scalarAtomic(placeOf func(*isa.Inst) scalarPlace, atomic *memory.AtomicOp) builder {
	return func(_ *Program, op *Op) (handler, error) {
		in, size := op.Inst, uint64(atomic.Size)
		place, data, dst := placeOf(in), scalarSourceOf(in.Data[0]).reg, scalarDest(in.Dst)
		second, returns := data+in.Data[0].Width-uint8(size/4), in.Dst.Kind != isa.None
		return func(w *Wave, op *Op) Status {
			w.Temps.Access.Begin(memory.Atomic, atomic.Size, returns)
			addr, inRange := place(w, size)
			if inRange < size {
				clear(w.scalarBytes(dst, size))
				return Running
			}
			region := w.scalarRegion(addr, size)
			if region == nil {
				return w.fail(op, w.globalFault(memory.Atomic, memory.NoLane, addr, size))
			}
			reply, status := memory.Reply{}, Running
			if returns {
				reply, status = memory.Reply{Lanes: 1, Lo: w.SGPR[dst:], Hi: w.SGPR[dst+1:]}, Yielded
			}
			keep := ^uint64(0) >> (64 - 8*size)
			putAtomicOperands(w.View.Atomics(region, []uint64{addr}, atomic, reply), w.SGPR64(data)&keep, w.SGPR64(second)&keep)
			return status
		}, nil
	}
}

func readClock(now func(*Wave) uint64) builder {
	return func(_ *Program, op *Op) (handler, error) {
		dst := scalarDest(op.Inst.Dst)
		return func(w *Wave, op *Op) Status {
			w.SetSGPR64(dst, now(w))
			return touchNothing(w, op)
		}, nil
	}
}

func putAtomicOperands(log []byte, operand, second uint64) {
	binary.LittleEndian.PutUint64(log, operand)
	binary.LittleEndian.PutUint64(log[8:], second)
}
