package emu

import (
	"math/bits"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/loadstore"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// defineLaneExchanges adds the DS instructions that move data between lanes.
func defineLaneExchanges(t *table) {
	t.exact("ds_swizzle_b32", ldsOnly(dsSwizzle))
	t.exact("ds_bpermute_b32", ldsOnly(dsPermute((*Wave).pull)))
	t.exact("ds_permute_b32", ldsOnly(dsPermute((*Wave).push)))
	t.exact("ds_read_b64_tr_b4", dsTransposedRead(8, 4))
	t.exact("ds_read_b96_tr_b6", dsTransposedRead(12, 6))
	t.exact("ds_read_b64_tr_b8", dsTransposedRead(8, 8))
	t.exact("ds_read_b64_tr_b16", dsTransposedRead(8, 16))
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
		if p.Arch.Target.Has(isa.HalfWavePermute) {
			reachable = 4*32 - 4
		}
		return func(w *Wave, op *Op) Status {
			loadstore.Wrap(&w.Temps.offsets, &w.VGPR[addr], uint32(in.Offset), reachable)
			pass(w, dst, src, &w.Temps.offsets)
			return touchNothing(w, op)
		}
	}
}

// dsTransposedRead reads size bytes a lane. The elements of each sixteen lanes,
// in order, make rows of sixteen, and each lane receives a column.
func dsTransposedRead(size, elementBits int) builder {
	const group = 16
	perLane := 8 * size / elementBits
	return ldsOnly(func(p *Program, op *Op) handler {
		in := op.Inst
		m := plain(memory.Load, loadstore.Element{Bytes: size})(p, in)
		return func(w *Wave, op *Op) Status {
			regs, read, active := w.begin(&m)[:m.Registers()], w.Temps.inFlight[:], w.Exec()
			clear(read)
			err := w.local(op, &m, read, &w.VGPR[in.Addr.Reg], uint32(in.Offset), active)
			for lane := range lanesOf(active) {
				var column [2]uint64
				for row := range perLane {
					element, at := row*group+lane%group, row*elementBits
					value := uint64(packedElement(read, lane-lane%group+element/perLane, element%perLane, elementBits))
					column[at/64] |= value << (at % 64)
					column[1] |= value >> (64 - at%64)
				}
				for i := range regs {
					regs[i][lane] = uint32(column[i/2] >> (32 * (i % 2)))
				}
			}
			return w.failIf(op, err)
		}
	})
}

// packedElement returns one of the elements of width bits that fill a lane of regs.
func packedElement(regs []lanes.Vec, lane, index, width int) uint32 {
	at := index * width
	value := regs[at/32][lane] >> (at % 32)
	if at%32+width > 32 {
		value |= regs[at/32+1][lane] << (32 - at%32)
	}
	return value & uint32(1<<width-1)
}
