package emu

import (
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// registerOffsets are added to register numbers, by role.
type registerOffsets [resultRole + 1]uint32

func sourceOffset(w *Wave) registerOffsets { return registerOffsets{0: w.M0()} }
func resultOffset(w *Wave) registerOffsets { return registerOffsets{resultRole: w.M0()} }
func bothOffsets(w *Wave) registerOffsets  { return registerOffsets{0: w.M0(), resultRole: w.M0()} }

func separateOffsets(w *Wave) registerOffsets {
	return registerOffsets{0: w.M0() & 0x3ff, resultRole: w.M0() >> 16 & 0x3ff}
}

func defineRelative(t *table) {
	vector := func(mnemonic string, offsets func(*Wave) registerOffsets, steps func(*planner)) {
		t.planned(mnemonic, "", func(b *planner) {
			b.offsets = offsets
			steps(b)
		})
	}
	vector("v_movrels_b32", sourceOffset, planMove)
	vector("v_movreld_b32", resultOffset, planMove)
	vector("v_movrelsd_b32", bothOffsets, planMove)
	vector("v_movrelsd_2_b32", separateOffsets, planMove)
	vector("v_swaprel_b32", separateOffsets, planSwap)
	t.exact("s_movrels_b32 s_movrels_b64", moveRelative(sourceOffset))
	t.exact("s_movreld_b32 s_movreld_b64", moveRelative(resultOffset))
	t.exact("s_movrelsd_2_b32", moveRelative(separateOffsets))
}

// offsetCall is the call of s with its registers moved. As on the hardware, a
// source beyond the wave's registers reads v0, and such a result is dropped.
func (s step) offsetCall(w *Wave, by registerOffsets) lanes.Call {
	move := func(p *place, n number, outside place) {
		if p.file == vgprFile {
			if p.index += int(by[p.role]); p.index+n.dwords() > len(w.VGPR) {
				*p = outside
			}
		}
	}
	move(&s.dst, s.form.dst, place{file: tempFile, index: discardTemp})
	for i := range s.src {
		move(&s.src[i], s.form.src[i], place{file: vgprFile})
	}
	return s.call()
}

func moveRelative(offsets func(*Wave) registerOffsets) builder {
	return effect(func(w *Wave, in *isa.Inst) {
		by, src := offsets(w), scalarSourceOf(in.Src[0])
		moved := func(reg uint8, by uint32, outside uint8) uint8 {
			switch {
			case by == 0:
			case uint64(reg)+uint64(by)+uint64(in.Dst.Width) > architectedSGPRs:
				return outside
			}
			return reg + uint8(by)
		}
		src.reg = moved(src.reg, by[0], 0)
		if dst := moved(scalarDest(in.Dst), by[resultRole], discardSGPR); in.Dst.Width == 2 {
			w.SetSGPR64(dst, src.u64(w))
		} else {
			w.SGPR[dst] = src.u32(w)
		}
	})
}
