package emu

import (
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// opSelResult is the bit of OpSel that puts a 16-bit result in the high half.
const opSelResult = 1 << 3

// sdwaFields are the bit ranges that SDWA selects.
var sdwaFields = [...]struct{ offset, width int }{
	isa.Byte0: {0, 8}, isa.Byte1: {8, 8}, isa.Byte2: {16, 8}, isa.Byte3: {24, 8},
	isa.Word0: {0, 16}, isa.Word1: {16, 16},
}

// dwords is count dwords of source i as they stand, from the given one.
func (b *planner) dwords(i, first, count int) place {
	o := b.in.Src[i]
	switch {
	case o.IsVector() && first+count > int(o.Width):
		b.err = unsupported(b.in, "an operand is narrower than the operation")
	case i == 0 && b.shuffle != nil:
		return place{file: tempFile, index: b.shuffle.dst + first}
	case o.IsVector():
		return place{b.program.vectorIndex(o) + first, vgprFile, role(i)}
	}
	s := scalarSourceOf(o)
	if s.reg == zeroSGPR || first > 1 {
		return b.constant(s.constant >> (32 * first))
	}
	for k := range count {
		b.scalars = append(b.scalars, int(s.reg)+first+k)
	}
	return place{file: tempFile, index: int(s.reg) + first}
}

// result is a dword of the destination.
func (b *planner) result(dword int) place {
	if !b.in.Dst.IsVector() || dword >= int(b.in.Dst.Width) {
		b.err = unsupported(b.in, "its destination is narrower than its result")
	}
	return place{b.program.vectorIndex(b.in.Dst) + dword, vgprFile, resultRole}
}

// source is source i after SDWA, op_sel, abs and neg. Bits above n may be anything.
func (b *planner) source(i int, n number) place {
	o := b.in.Src[i]
	value := b.dwords(i, 0, n.dwords())
	switch {
	case b.in.Ext == isa.SDWA && i < len(b.in.SrcSel) && b.in.SrcSel[i] < isa.Dword:
		field, extract := sdwaFields[b.in.SrcSel[i]], lanes.BfeU
		if o.Sext {
			extract = lanes.BfeI
		}
		value = b.stage(extract, value, b.count(field.offset), b.count(field.width))
	case n.bits() <= 16:
		value = b.half(value, b.in.OpSel>>i&1 != 0)
	}
	return b.signed(value, n, o.Abs, o.Neg)
}

func (b *planner) count(n int) place { return b.constant(uint64(n)) }

// from moves the bits of value that start at offset to the bottom.
func (b *planner) from(value place, offset int) place {
	if offset == 0 {
		return value
	}
	return b.stage(lanes.Shr, value, b.count(offset))
}

func (b *planner) half(value place, high bool) place { return b.from(value, 16*bit[int](high)) }

func (b *planner) signed(value place, n number, abs, neg bool) place {
	if !abs && !neg {
		return value
	}
	keep, flip := b.constant(uint64(^(n.signBits() * bit[uint32](abs)))), b.constant(uint64(n.signBits()*bit[uint32](neg)))
	if n.dwords() == 2 {
		return b.stageAs(n, lanes.AndXor64, value, keep, flip)
	}
	return b.stage(lanes.AndXor, value, keep, flip)
}

// accumulator is the destination as a source.
func (b *planner) accumulator(n number) place {
	b.result(n.dwords() - 1)
	return b.half(b.result(0), n.bits() == 16 && b.in.OpSel&opSelResult != 0)
}

// insert is old with the low bits of value in the given field.
func (b *planner) insert(value place, offset, width int, old place) place {
	field := uint64(uint32((1<<width - 1) << uint64(offset)))
	return b.stage(lanes.Insert, value, b.constant(field|uint64(offset)<<32), old)
}

// store writes a result to the part of the destination that the instruction names.
func (b *planner) store(value place, n number) {
	switch in := b.in; {
	case n == noNumber:
		return
	case in.Ext == isa.SDWA && in.DstSel < isa.Dword:
		value = b.fitSDWA(value)
	case n.bits() == 16 && in.OpSel&opSelResult != 0:
		value = b.insert(value, 16, 16, b.result(0))
	case n.bits() == 16 && keepsHighHalf(in):
		value = b.insert(value, 0, 16, b.result(0))
	}
	b.result(n.dwords() - 1)
	b.write(b.result(0), value, n)
}

// keepsHighHalf reports whether a 16-bit result leaves the rest of its register
// alone. On gfx9 the instructions that are older than op_sel clear it.
func keepsHighHalf(in *isa.Inst) bool {
	return in.Arch.Target.Has(isa.KeptHighHalves) || in.Op.Enc == isa.VOP3 && !strings.Contains(in.Op.Name, "_legacy_")
}

func (b *planner) fitSDWA(value place) place {
	field := sdwaFields[b.in.DstSel]
	switch b.in.DstUnused {
	case isa.UnusedPreserve:
		return b.insert(value, field.offset, field.width, b.result(0))
	case isa.UnusedSext:
		return b.stage(lanes.Shl, b.stage(lanes.BfeI, value, b.count(0), b.count(field.width)), b.count(field.offset))
	}
	return b.insert(value, field.offset, field.width, b.constant(0))
}

// write puts value in a register, straight from the last step if that made it.
func (b *planner) write(register, value place, n number) {
	if last := len(b.steps) - 1; last >= 0 && b.steps[last].dst == value && value.file == tempFile {
		b.steps[last].dst = register
		return
	}
	s := step{kernel: lanes.Move, dst: register, src: b.three([]place{value})}
	if n.dwords() == 2 {
		s.kernel, s.form.dst, s.form.src[0] = lanes.Move64, n, n
	}
	b.steps = append(b.steps, s)
}
