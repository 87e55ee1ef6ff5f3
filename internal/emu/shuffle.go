package emu

import (
	"math/bits"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
)

const rowLanes = 16

// A shuffle gives each lane another lane's value of the first source.
type shuffle struct {
	pattern *lanePattern
	// choose, if set, makes the pattern from the wave's registers.
	choose      func(w *Wave, pattern *lanePattern)
	src, dwords int
	dst         int // in aluTemps.vectors
	// enabled are the lanes that row_mask and bank_mask let write.
	enabled uint64
	// A lane without a source reads zero if zeroFill is set, and otherwise does not write.
	zeroFill, fetchInactive bool
}

type lanePattern struct {
	from       lanes.Vec
	valid      uint64
	withinRows bool
}

// set takes each lane's source from a function, which returns a negative number for none.
func (p *lanePattern) set(from func(lane int) int) {
	p.valid, p.withinRows = 0, true
	for lane := range p.from {
		source := from(lane)
		if source < 0 || source >= lanes.Count {
			source = lane
		} else {
			p.valid |= 1 << lane
		}
		p.from[lane] = uint32(source)
		p.withinRows = p.withinRows && source/rowLanes == lane/rowLanes
	}
}

// run returns the lanes that go on to write a result. Relative indexing moves the source by offset.
func (s *shuffle) run(w *Wave, exec uint64, offset int) uint64 {
	first := s.src + offset
	if first+s.dwords > len(w.VGPR) {
		first = 0
	}
	pattern := s.pattern
	if s.choose != nil {
		pattern = &w.Temps.alu.pattern
		s.choose(w, pattern)
	}
	valid := pattern.valid
	if !s.fetchInactive && exec != w.allLanes {
		for rest := exec; rest != 0; rest &= rest - 1 {
			lane := bits.TrailingZeros64(rest) % lanes.Count
			valid &^= (^exec >> pattern.from[lane] & 1) << lane
		}
	}
	for i := range s.dwords {
		dst, src := &w.Temps.alu.vectors[s.dst+i], &w.VGPR[first+i]
		if pattern.withinRows {
			lanes.PermuteRow.Apply(dst, src, &pattern.from, src, w.allLanes, valid)
			continue
		}
		for lane, from := range &pattern.from {
			dst[lane] = src[from%lanes.Count] & -uint32(valid>>lane&1)
		}
	}
	if s.zeroFill {
		return exec & s.enabled
	}
	return exec & s.enabled & valid
}

// shuffleSource puts s between the instruction and its first source.
func (b *planner) shuffleSource(s shuffle) {
	o := b.in.Src[0]
	if !o.IsVector() {
		b.err = unsupported(b.in, "it moves data between the lanes of something that is not a vector register")
		return
	}
	s.src, s.dwords, s.dst = b.program.vectorIndex(o), int(o.Width), b.temp(int(o.Width)).index
	b.shuffle = &s
}

func (b *planner) planDPP() {
	in := b.in
	s := shuffle{pattern: new(lanePattern), zeroFill: in.BoundCtrl, fetchInactive: in.FI}
	if in.Ext == isa.DPP8 {
		s.pattern.set(func(lane int) int { return lane&^7 | int(in.LaneSel>>(lane&7*3)&7) })
		s.enabled, s.zeroFill = u64.mask(), true
		b.shuffleSource(s)
		return
	}
	control := int(in.DPPCtrl)
	if in.Arch.Target.Has(isa.RowShareForBroadcast) && control == rowBroadcast15 {
		control = rowShare // the value is reserved there, and this is what the hardware makes of it
	}
	if s.pattern.set(func(lane int) int { return dppSource(control, lane) }); s.pattern.valid == 0 {
		b.err = unsupported(in, "its dpp_ctrl is a reserved value")
	}
	for lane := range lanes.Count {
		s.enabled |= uint64(in.RowMask>>(lane/rowLanes)&(in.BankMask>>(lane/4%4))&1) << lane
	}
	b.shuffleSource(s)
}

// Two values of dpp_ctrl.
const rowBroadcast15, rowShare = 0x142, 0x150

// dppSource is the lane that a lane reads under dpp_ctrl.
func dppSource(control, lane int) int {
	const none = -1
	row, column, amount := lane&^15, lane&15, control&15
	inRow := func(column int) int {
		if column < 0 || column >= rowLanes {
			return none
		}
		return row + column
	}
	if control < 0x100 { // quad_perm
		return lane&^3 | control>>(lane&3*2)&3
	}
	switch control &^ 15 {
	case 0x100: // row_shl
		return inRow(column + amount)
	case 0x110: // row_shr
		return inRow(column - amount)
	case 0x120: // row_ror
		return row + (column-amount)&15
	case rowShare: // also row_newbcast
		return row + amount
	case 0x160: // row_xmask
		return lane ^ amount
	}
	switch control {
	case 0x130: // wave_shl
		return lane + 1
	case 0x134: // wave_rol
		return (lane + 1) & 63
	case 0x138: // wave_shr
		return lane - 1
	case 0x13c: // wave_ror
		return (lane - 1) & 63
	case 0x140: // row_mirror
		return lane ^ 15
	case 0x141: // row_half_mirror
		return lane ^ 7
	case rowBroadcast15:
		return row - 1
	case 0x143: // row_bcast:31
		return lane&32 - 1
	}
	return none
}
