package emu

import (
	"math/bits"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/loadstore"
)

// defineLaneExchanges adds the DS instructions that move data between lanes.
func defineLaneExchanges(t *table) {
	t.exact("ds_swizzle_b32", ldsOnly(dsSwizzle))
	t.exact("ds_bpermute_b32", ldsOnly(dsPermute((*Wave).pull)))
	t.exact("ds_permute_b32", ldsOnly(dsPermute((*Wave).push)))
	t.exact("ds_bpermute_fi_b32", ldsOnly(dsPermute((*Wave).pullAny)))
}

// swizzleSource returns the lane that a lane reads under a ds_swizzle pattern.
func swizzleSource(pattern, lane int) int {
	mask, within := pattern&31, lane&31
	var source int
	switch {
	case pattern >= 0xe000: // a stage of an FFT
		source = int(bits.Reverse8(uint8(within)))>>3>>bits.OnesCount(uint(mask)) | within&mask
	case pattern >= 0xc000: // a rotation
		by := pattern >> 5 & 31
		if pattern&0x400 != 0 {
			by = -by
		}
		source = within&mask | (within+by)&^mask
	case pattern >= 0x8000: // any order within four lanes
		source = within&^3 | pattern>>(2*(lane&3))&3
	default:
		source = (within&mask | pattern>>5) ^ pattern>>10
	}
	return lane&32 | source&31
}

// pull gives each active lane of dst the lane of src at its byte offset, or zero if that one is inactive.
func (w *Wave) pull(dst, src int, offsets *lanes.Vec) {
	data, active := &w.Temps.inFlight[0], w.Exec()
	*data = w.VGPR[src]
	for lane := range lanesOf(w.allLanes &^ active) {
		data[lane] = 0
	}
	loadstore.Element{Bytes: 4}.Load(w.VGPR[dst:], loadstore.Bytes(data), offsets, active)
}

// pullAny is pull from lanes that need not be active.
func (w *Wave) pullAny(dst, src int, offsets *lanes.Vec) {
	data := &w.Temps.inFlight[0]
	*data = w.VGPR[src]
	loadstore.Element{Bytes: 4}.Load(w.VGPR[dst:], loadstore.Bytes(data), offsets, w.Exec())
}

// push is the reverse of pull. A lane that nothing is sent to gets zero.
func (w *Wave) push(dst, src int, offsets *lanes.Vec) {
	data, dword := &w.Temps.inFlight[0], loadstore.Element{Bytes: 4}
	clear(data[:])
	dword.Store(w.VGPR[src:], loadstore.Bytes(data), offsets, w.Exec())
	dword.Load(w.VGPR[dst:], loadstore.Bytes(data), loadstore.Ramp(4), w.Exec())
}

func dsSwizzle(p *Program, op *Op) handler {
	in := op.Inst
	offsets := new(lanes.Vec)
	for lane := range offsets {
		offsets[lane] = 4 * uint32(swizzleSource(int(uint16(in.Offset)), lane))
	}
	src, dst := p.vectorIndex(in.Addr), p.vectorIndex(in.Dst)
	return func(w *Wave, op *Op) Status {
		w.pull(dst, src, offsets)
		return touchNothing(w, op)
	}
}

// dsPermute pairs each lane with the one that its address names, which on gfx11 lies in the same half of the wave.
func dsPermute(pass func(w *Wave, dst, src int, offsets *lanes.Vec)) func(*Program, *Op) handler {
	return func(p *Program, op *Op) handler {
		in := op.Inst
		addr, src, dst := int(in.Addr.Reg), p.vectorIndex(in.Data[0]), p.vectorIndex(in.Dst)
		reachable := uint32(4*lanes.Count - 4)
		if p.Arch.Target.Has(isa.HalfWavePermute) || p.Arch.Lanes() == 32 {
			reachable = 4*32 - 4
		}
		offset, kept := new(lanes.Filled(uint32(in.Offset))), new(lanes.Filled(reachable))
		return func(w *Wave, op *Op) Status {
			offsets, addresses := &w.Temps.offsets, &w.VGPR[addr]
			if offset[0] != 0 {
				lanes.Add.Apply(offsets, addresses, offset, offset, w.allLanes, 0)
				addresses = offsets
			}
			lanes.Bfi.Apply(offsets, kept, addresses, loadstore.Ramp(4), w.allLanes, 0)
			pass(w, dst, src, offsets)
			return touchNothing(w, op)
		}
	}
}
