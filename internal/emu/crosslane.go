package emu

import (
	"math/bits"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
)

func defineCrossLane(t *table) {
	t.exact("v_readlane_b32 v_readfirstlane_b32", readLane)
	t.exact("v_writelane_b32", writeLane)
	t.planned("v_mbcnt_lo_u32_b32", "", countLanesBelow(0))
	t.planned("v_mbcnt_hi_u32_b32", "", countLanesBelow(32))
	t.planned("v_permlane16_b32", "", permuteRows(0))
	t.planned("v_permlanex16_b32", "", permuteRows(rowLanes))
	t.planned("v_permlane64_b32", "", func(b *planner) {
		if b.program.Arch.Lanes() == lanes.Count { // it does nothing in wave32
			s := shuffle{pattern: new(lanePattern), enabled: u64.mask(), fetchInactive: true}
			s.pattern.set(func(lane int) int { return lane ^ 32 })
			b.shuffleSource(s)
			planMove(b)
		}
	})
	t.exact("v_permlane16_swap_b32", swapLanes(16))
	t.exact("v_permlane32_swap_b32", swapLanes(32))
	t.planned("v_swap_b16 v_swap_b32", "", planSwap)
}

func readLane(p *Program, op *Op) (handler, error) {
	in := op.Inst
	dst, last := scalarDest(in.Dst), uint32(p.Arch.Lanes()-1)
	if !in.Src[0].IsVector() {
		return scalarMove(p, op)
	}
	src, lane, first := p.vectorIndex(in.Src[0]), scalarSourceOf(in.Src[1]), in.Src[1].Kind == isa.None
	return func(w *Wave, _ *Op) Status {
		index := lane.u32(w)
		if first {
			index = uint32(bits.TrailingZeros64(w.Exec())) // lane 0 if none is active
		}
		w.SGPR[dst] = w.VGPR[src][index&last]
		return Running
	}, nil
}

func writeLane(p *Program, op *Op) (handler, error) {
	in := op.Inst
	dst, last := p.vectorIndex(in.Dst), uint32(p.Arch.Lanes()-1)
	value, lane := scalarSourceOf(in.Src[0]), scalarSourceOf(in.Src[1])
	return func(w *Wave, _ *Op) Status {
		w.VGPR[dst][lane.u32(w)&last] = value.u32(w)
		return Running
	}, nil
}

// countLanesBelow counts the first source's bits for lower lanes, among the 32 from first.
func countLanesBelow(first int) func(*planner) {
	var below lanes.Vec
	for lane := range below {
		below[lane] = uint32((uint64(1)<<lane - 1) >> first)
	}
	return func(b *planner) {
		count := kernel(lanes.CountBits)
		types, k := count.resolve(b.in)
		b.store(b.apply(&count, types, k, b.source(0, u32), b.source(1, u32), b.vector(below)), u32)
	}
}

// permuteRows reads, by sixteen 4-bit selectors, from the lane's own row or its neighbour.
func permuteRows(otherRow int) func(*planner) {
	return func(b *planner) {
		low, high := scalarSourceOf(b.in.Src[1]), scalarSourceOf(b.in.Src[2])
		b.shuffleSource(shuffle{
			enabled: u64.mask(), fetchInactive: b.in.OpSel&1 != 0, zeroFill: b.in.OpSel&2 != 0,
			choose: func(w *Wave, pattern *lanePattern) {
				selectors := uint64(low.u32(w)) | uint64(high.u32(w))<<32
				pattern.set(func(lane int) int { return (lane&^15 ^ otherRow) | int(selectors>>(lane&15*4)&15) })
			},
		})
		planMove(b)
	}
}

// swapLanes trades the destination's odd groups of lanes for the source's even ones.
func swapLanes(group int) builder {
	return func(p *Program, op *Op) (handler, error) {
		in := op.Inst
		if !in.Src[0].IsVector() {
			return nil, unsupported(in, "it swaps with something that is not a vector register")
		}
		dstIndex, srcIndex := p.vectorIndex(in.Dst), p.vectorIndex(in.Src[0])
		fetchInactive, zeroFill := in.OpSel&1 != 0 || in.FI, in.OpSel&2 != 0 || in.BoundCtrl
		return func(w *Wave, _ *Op) Status {
			dst, src, exec := &w.VGPR[dstIndex], &w.VGPR[srcIndex], w.Exec()
			receive := func(v *lanes.Vec, lane int, value uint32) {
				switch {
				case exec>>lane&1 == 0:
				case fetchInactive || exec>>(lane^group)&1 != 0:
					v[lane] = value
				case zeroFill:
					v[lane] = 0
				}
			}
			for even := range lanes.Count {
				if odd := even | group; odd != even {
					fromSrc, fromDst := src[even], dst[odd]
					receive(dst, odd, fromSrc)
					receive(src, even, fromDst)
				}
			}
			return Running
		}, nil
	}
}

func planSwap(b *planner) {
	n, _ := numbersOf(b.in)
	if !b.in.Src[0].IsVector() {
		b.err = unsupported(b.in, "it swaps with something that is not a vector register")
		return
	}
	fromSrc, fromDst := b.stage(lanes.Move, b.source(0, n)), b.stage(lanes.Move, b.accumulator(n))
	b.store(fromSrc, n)
	src := b.dwords(0, 0, 1)
	if n == u16 {
		fromDst = b.insert(fromDst, 16*int(b.in.OpSel&1), 16, src)
	}
	b.write(src, fromDst, u32)
}
