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
			b.permute(func(lane int) int { return lane ^ 32 })
			planMove(b)
		}
	})
	t.planned("v_permlane16_var_b32", "", permuteRows(0))
	t.planned("v_permlanex16_var_b32", "", permuteRows(rowLanes))
	t.planned("v_permlane_bcast_b32", "", permuteGroups(func(_, by, width int) int { return by & 63 & (width - 1) }))
	t.planned("v_permlane_up_b32", "", permuteGroups(func(place, by, _ int) int { return place - by }))
	t.planned("v_permlane_down_b32", "", permuteGroups(func(place, by, _ int) int { return place + by }))
	t.planned("v_permlane_xor_b32", "", permuteByXor)
	t.planned("v_permlane_idx_gen_b32", "", func(b *planner) {
		var numbers lanes.Vec
		for lane := range numbers {
			numbers[lane] = uint32(lane)
		}
		within, chosen := b.stage(lanes.Sub, b.source(1, u32), b.count(1)), b.stage(lanes.And, b.source(0, u32), b.count(63))
		b.store(b.stage(lanes.Shl, b.stage(lanes.Bfi, within, chosen, b.vector(numbers)), b.count(2)), u32)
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

// permute makes each lane read the first source of another, active or not.
func (b *planner) permute(source func(lane int) int) {
	s := shuffle{pattern: new(lanePattern), enabled: u64.mask(), fetchInactive: true}
	s.pattern.set(source)
	b.shuffleSource(s)
}

// permuteByScalars moves the first source between lanes, as the two others say.
func (b *planner) permuteByScalars(source func(lane, by, width int) int) {
	by, width := scalarSourceOf(b.in.Src[1]), scalarSourceOf(b.in.Src[2])
	b.shuffleSource(shuffle{enabled: u64.mask(), fetchInactive: true, choose: func(w *Wave, pattern *lanePattern) {
		pattern.set(func(lane int) int {
			return source(lane, int(by.u32(w)), int(max(1, min(width.u32(w), 32)))) % lanes.Count
		})
	}})
	planMove(b)
}

// permuteGroups reads another place in the lane's group, or its own if there is no such place.
func permuteGroups(source func(place, by, width int) int) func(*planner) {
	return func(b *planner) {
		b.permuteByScalars(func(lane, by, width int) int {
			if place := source(lane%width, by, width); place >= 0 && place < width {
				return lane - lane%width + place
			}
			return lane
		})
	}
}

// permuteByXor may read from an earlier group, but not from a later one.
func permuteByXor(b *planner) {
	b.permuteByScalars(func(lane, by, width int) int {
		if lane^by >= lane-lane%width+width {
			return lane
		}
		return lane ^ by
	})
}

// permuteRows reads from the lane's own row or its neighbour, by a 4-bit selector:
// the lane's own in a VGPR, or one of sixteen in two scalars.
func permuteRows(otherRow int) func(*planner) {
	return func(b *planner) {
		own, low, high := b.in.Src[1], scalarSourceOf(b.in.Src[1]), scalarSourceOf(b.in.Src[2])
		b.shuffleSource(shuffle{
			enabled: u64.mask(), fetchInactive: b.in.OpSel&1 != 0, zeroFill: b.in.OpSel&2 != 0,
			choose: func(w *Wave, pattern *lanePattern) {
				selectors := uint64(low.u32(w)) | uint64(high.u32(w))<<32
				pattern.set(func(lane int) int {
					if own.IsVector() {
						return (lane&^15 ^ otherRow) | int(w.VGPR[own.Reg][lane]&15)
					}
					return (lane&^15 ^ otherRow) | int(selectors>>(lane&15*4)&15)
				})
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
