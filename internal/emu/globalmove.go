package emu

import (
	"github.com/wavesim/wavesim/internal/base/hostcache"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/loadstore"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// A globalMove is a load or a store in global memory. It has a short way for the
// commonest case, which is a full wave whose lanes follow one another.
type globalMove struct {
	move
	globalAddress
	// ramp holds the lanes' places among the bytes of the whole wave.
	ramp     *loadstore.Vec
	bytes    uint64
	lastLane uint8
}

//go:noinline
func globalMoveHandler(in *isa.Inst, m move) handler {
	count := in.Arch.Lanes()
	g := &globalMove{m, globalAddressOf(in), loadstore.Ramp(m.Bytes), uint64(m.Bytes * count), uint8(count - 1)}
	return func(w *Wave, op *Op) Status {
		at, active, last := g.pointers(w), w.Exec(), g.lastLane%lanes.Count
		if w.Temps.Record {
			w.begin(&g.move)
		}
		// The last lane spares most other cases the whole check, and shows that no lane carries.
		if active == w.allLanes && uint64(at.low[last]) == uint64(at.low[0])+uint64(g.ramp[last]) && loadstore.IsDense(at.low, at.high, g.ramp, active) {
			var region *memory.Region
			addr := at.of(0)
			if g.kind == memory.Load {
				region = g.loadDense(w, addr)
			} else {
				region = g.storeDense(w, addr)
			}
			if region != nil {
				if w.Temps.Record {
					w.Temps.Access.AddDense(memory.Global, active, region.Stable(addr), 0)
				}
				return Running
			}
		}
		if err := w.global(&g.move, w.VGPR[g.regs:], at, active); err != nil {
			return w.fail(op, err)
		}
		return Running
	}
}

// loadDense returns the region that it has read, or nil if it did nothing. So does storeDense.
func (g *globalMove) loadDense(w *Wave, addr uint64) *memory.Region {
	region := w.View.FindClean(addr, g.bytes)
	if region == nil {
		return nil
	}
	data := region.Data[addr-region.Base:][:g.bytes]
	if w.prefetches() {
		ahead := w.foresee(&g.move, hostAddress(data))
		if ahead == 0 {
			ahead = uintptr(g.bytes) // which the next wave will read
		}
		hostcache.Prefetch(hostcache.OfSlice(data).Shifted(ahead))
	}
	if g.Bytes == 4 {
		copy(loadstore.Bytes(&w.VGPR[g.regs]), data)
	} else {
		g.Load(w.VGPR[g.regs:], data, g.ramp, w.allLanes)
	}
	return region
}

func (g *globalMove) storeDense(w *Wave, addr uint64) *memory.Region {
	region := w.View.Find(addr, g.bytes)
	if region == nil {
		return nil
	}
	if data := w.View.StoreRun(region, addr, int(g.bytes)); g.Bytes == 4 {
		copy(data, loadstore.Bytes(&w.VGPR[g.regs]))
	} else {
		g.Store(w.VGPR[g.regs:], data, g.ramp, w.allLanes)
	}
	return region
}
