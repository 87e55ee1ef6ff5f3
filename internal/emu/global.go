package emu

import (
	"math"
	"math/bits"

	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/loadstore"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// pointers are a wave's 64-bit addresses: high:low plus base.
type pointers struct {
	low, high *lanes.Vec
	base      uint64
}

func (p pointers) of(lane int) uint64 {
	return (uint64(p.high[lane])<<32 | uint64(p.low[lane])) + p.base
}

// A window is the part of a region that 32-bit offsets from base reach.
type window struct {
	region *memory.Region
	base   uint64
	data   []byte
}

// global does m in global memory, a region at a time. Nearly always the first
// lane's region holds all the others.
func (w *Wave) global(m *move, regs []lanes.Vec, at pointers, mask uint64) error {
	size, offsets := uint64(m.Bytes), &w.Temps.offsets
	for rest := mask; rest != 0; {
		addr := at.of(lowestLane(rest))
		region := w.View.Find(addr, size)
		if region == nil {
			if err := w.strayLane(m, regs, lowestLane(rest), addr); err != nil {
				return err
			}
			rest &= rest - 1
			continue
		}
		start := addr - region.Base - min(addr-region.Base, math.MaxInt32)
		win := window{region, region.Base + start, region.Data[start:]}
		limit := uint32(min(uint64(len(win.data)), math.MaxUint32) - size)
		inside := loadstore.Locate(offsets, at.low, at.high, at.base-win.base, limit, rest)
		rest &^= inside

		if w.records(m) {
			w.Temps.Access.Add(memory.Global, inside, region.Stable(win.base), offsets, 0)
		}
		switch m.kind {
		case memory.Load:
			w.loadGlobal(m, regs, win, inside)
		case memory.Store:
			w.storeGlobal(m, regs, win, inside)
		case memory.Atomic:
			w.atomicGlobal(m, regs, win, inside)
		}
	}
	return nil
}

func (w *Wave) globalFault(kind memory.Kind, lane int, addr, size uint64) *memory.Fault {
	fault := w.View.Space().Fault(addr, size)
	fault.Kind, fault.Lane = kind, lane
	return fault
}

func (w *Wave) loadGlobal(m *move, regs []lanes.Vec, win window, mask uint64) {
	t := w.Temps
	if w.View.Clean(win.region, win.base, uint64(len(win.data))) || w.spanIsClean(win, mask, m.Bytes) {
		if m.Load(regs, win.data, &t.offsets, mask); w.prefetches() {
			w.anticipate(m, win.data, lowestLane(mask))
		}
		return
	}
	if loadstore.IsRamp(&t.offsets, mask, m.Bytes) {
		w.View.Load(win.region, win.base+uint64(t.offsets[0]), t.staging[:m.Bytes*bits.OnesCount64(mask)])
	} else {
		for lane := range lanesOf(mask) {
			w.View.Load(win.region, win.base+uint64(t.offsets[lane]), t.staging[lane*m.Bytes:][:m.Bytes])
		}
	}
	m.Load(regs, t.staging[:], loadstore.Ramp(m.Bytes), mask)
}

func (w *Wave) spanIsClean(win window, mask uint64, size int) bool {
	low, high := loadstore.Span(&w.Temps.offsets, mask)
	return w.View.Clean(win.region, win.base+uint64(low), uint64(high-low)+uint64(size))
}

func (w *Wave) storeGlobal(m *move, regs []lanes.Vec, win window, mask uint64) {
	t := w.Temps
	run := loadstore.Runs(&t.offsets, mask, m.Bytes)
	if run == 0 {
		m.Store(regs, w.View.Store(win.region, w.packAddresses(win, mask, m.Bytes), m.Bytes), &t.packed, mask)
		return
	}
	starts := t.addresses[:0]
	for lane := 0; lane < lanes.Count && mask>>lane != 0; lane += run {
		starts = append(starts, win.base+uint64(t.offsets[lane]))
	}
	m.Store(regs, w.View.Store(win.region, starts, run*m.Bytes), loadstore.Ramp(m.Bytes), mask)
}

// packAddresses lists the addresses of the lanes of mask, and leaves in packed
// where each lane's size bytes go when they follow one another.
func (w *Wave) packAddresses(win window, mask uint64, size int) []uint64 {
	t, count := w.Temps, uint(0)
	if mask == 1<<lanes.Count-1 {
		for lane, offset := range &t.offsets {
			t.addresses[lane] = win.base + uint64(offset)
		}
		t.packed = *loadstore.Ramp(size)
		return t.addresses[:]
	}
	for ; mask != 0; mask &= mask - 1 {
		lane := lowestLane(mask)
		t.addresses[count%lanes.Count], t.packed[lane] = win.base+uint64(t.offsets[lane]), uint32(count)*uint32(size)
		count++
	}
	return t.addresses[:count]
}

func (w *Wave) atomicGlobal(m *move, regs []lanes.Vec, win window, mask uint64) {
	var reply memory.Reply
	if m.returns {
		reply = memory.Reply{Lanes: mask, Lo: regs[0][:], Hi: regs[m.Registers()-1][:]}
	}
	log := w.View.Atomics(win.region, w.packAddresses(win, mask, memory.AtomicOperandBytes), m.atomic, reply)
	// The log holds four dwords for each lane, so it is filled by one store.
	t := w.Temps
	for i, operand := range m.operands {
		if t.operands[2*i], t.operands[2*i+1] = w.VGPR[operand], *zeroOffsets; m.Bytes == 8 {
			t.operands[2*i+1] = w.VGPR[operand+1]
		}
	}
	loadstore.Element{Bytes: memory.AtomicOperandBytes}.Store(t.operands[:], log, &t.packed, mask)
}
