package emu

import (
	"math"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/loadstore"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// defineBuffer adds the MUBUF and MTBUF instructions.
func defineBuffer(t *table) {
	defineVectorMemory(t, "buffer", bufferReach)
	defineFormatted(t)
	t.exact("buffer_store_lds_dword", storeFromLDS)
}

// storeFromLDS is the reverse of loadToLDS.
func storeFromLDS(p *Program, op *Op) (handler, error) {
	dword, do := loadstore.Element{Bytes: 4}, bufferReach(p, op)
	load, store := move{kind: memory.Load, Element: dword}, move{kind: memory.Store, Element: dword}
	return func(w *Wave, op *Op) Status {
		w.begin(&store)
		data := w.Temps.inFlight[:]
		err := w.local(op, &load, data, loadstore.Ramp(4), w.M0()&0xffff+uint32(op.Inst.Offset), w.Exec())
		if err == nil {
			err = do(w, &store, data)
		}
		return w.finish(op, &store, err)
	}, nil
}

// A resource is a buffer descriptor.
type resource [4]uint32

func (w *Wave) resource(s scalarSource) *resource { return (*resource)(w.SGPR[s.reg:]) }

func (r *resource) base() uint64        { return uint64(r[1]&0xffff)<<32 | uint64(r[0]) }
func (r *resource) stride() uint64      { return uint64(r[1] >> 16 & 0x3fff) }
func (r *resource) records() uint64     { return uint64(r[2]) }
func (r *resource) indexStride() uint64 { return 8 << (r[3] >> 21 & 3) }
func (r *resource) addsLaneID() bool    { return r[3]>>23&1 != 0 }

// wideExtent returns the base and the bytes of a descriptor in gfx1250's layout.
func (r *resource) wideExtent() (base, bytes uint64) {
	return uint64(r[1]&(1<<25-1))<<32 | uint64(r[0]), uint64(r[1]>>25) | uint64(r[2])<<7 | uint64(r[3]&63)<<39
}

func (r *resource) wideLayout(in *isa.Inst, soffset uint64) bufferLayout {
	base, bytes := r.wideExtent()
	stride := uint64(r[3]>>12&0x3fff) * [...]uint64{1, 4, 8, 32}[r[3]>>26&3]
	b := bufferLayout{base: base + soffset, stride: stride, records: bytes - min(bytes, soffset), check: checkBytes}
	switch swizzled, withinStride := r[3]>>28&1 != 0, r[3]>>29&1 != 0; {
	case swizzled:
		b.elementBytes, b.indexStride, b.check = 16, 32, checkNothing
	case withinStride:
		b.check = checkPlaceAndOffset
	case in.Idxen:
		b.check = checkPlace
	default:
		b.records = min(b.records, math.MaxUint32) // which is as far as an offset reaches
	}
	return b
}

// isUnbound reports whether the data format is INVALID, with which even an untyped
// load reads zero and a store is dropped. A typed instruction brings its own format.
func (r *resource) isUnbound(in *isa.Inst) bool {
	formatBits := uint32(15 << 15)
	if in.Arch.Target.Has(isa.UnifiedBufferFormats) {
		formatBits = 63 << 12
	}
	return r[3]&formatBits == 0 && !r.addsLaneID() && in.Op.Enc != isa.MTBUF
}

// A rangeCheck says which accesses a buffer lets through. The first four are gfx11's OOB_SELECT.
type rangeCheck uint8

const (
	checkIndexAndOffset rangeCheck = iota
	checkIndex
	checkNotEmpty
	checkBytes
	checkNothing
	checkPlace // of the bytes, with the index counted in
	checkPlaceAndOffset
)

// A bufferLayout is a descriptor as one instruction reads it.
type bufferLayout struct {
	// base includes the scalar offset, and records, when it counts bytes, has lost it.
	base, stride, records uint64
	// When swizzled, groups of indexStride records are interleaved by elements of so many bytes.
	elementBytes, indexStride uint64
	addsLaneID                bool
	check                     rangeCheck
}

func (r *resource) layout(in *isa.Inst, soffset uint64, formatted bool) bufferLayout {
	if in.Arch.Target.Has(isa.WideBufferResources) {
		return r.wideLayout(in, soffset)
	}
	b := bufferLayout{
		base: r.base() + soffset, stride: r.stride(), records: r.records(),
		indexStride: r.indexStride(), addsLaneID: r.addsLaneID(), check: checkBytes,
	}
	if in.Arch.Target.Has(isa.BufferRangeSelect) {
		b.check = rangeCheck(r[3] >> 28 & 3)
		if in.Idxen || b.addsLaneID {
			b.elementBytes = [...]uint64{0, 4, 4, 16}[r[1]>>30]
		}
		if b.check == checkBytes && b.elementBytes != 0 && b.stride != 0 {
			b.check = checkIndexAndOffset
		}
	} else {
		b.elementBytes = 4 * uint64(r[1]>>31)
		if b.addsLaneID && !formatted {
			b.stride |= uint64(r[3]>>15&15) << 14 // the data format's bits extend the stride
		}
		if in.Idxen && b.stride != 0 {
			b.check = checkIndex
		} else if b.addsLaneID {
			b.check = checkNothing
		}
	}
	if r.isUnbound(in) {
		b.check, b.records = checkNotEmpty, 0
	}
	if b.check == checkBytes {
		b.records -= min(b.records, soffset)
	}
	return b
}

// admits reports whether the bytes of a record up to end are in range.
func (b *bufferLayout) admits(index, end uint64) bool {
	switch b.check {
	case checkIndexAndOffset:
		return index < b.records && end <= b.stride
	case checkIndex:
		return index < b.records
	case checkNotEmpty:
		return b.records != 0
	case checkBytes:
		return end <= b.records
	case checkPlace, checkPlaceAndOffset:
		return index*b.stride+end <= b.records && (b.check == checkPlace || end <= b.stride)
	}
	return true
}

func (b *bufferLayout) place(index, offset uint64) uint64 {
	if b.elementBytes == 0 {
		return index*b.stride + offset
	}
	within := offset % b.elementBytes
	return (index/b.indexStride*b.stride+offset-within)*b.indexStride + index%b.indexStride*b.elementBytes + within
}

// scratchOffset returns the offset in each lane's scratch at which b starts,
// if b is the descriptor through which the wave reaches its scratch.
func (b *bufferLayout) scratchOffset(s *memory.Scratch) (uint32, bool) {
	start := b.base - s.Base()
	// A frame's scalar offset can be negative, which only a 32-bit sum undoes.
	ok := b.addsLaneID && b.elementBytes == 4 && 4*b.indexStride == s.RowBytes() && start < 1<<33 && start%s.RowBytes() == 0
	return uint32(int32(start) / int32(b.indexStride)), ok
}

func bufferReach(_ *Program, op *Op) reach { return bufferAccess(op.Inst, false) }

func bufferAccess(in *isa.Inst, formatted bool) reach {
	descriptor, soffset, delta := scalarSourceOf(in.Base), scalarSourceOf(in.SOffset), uint32(in.Offset)
	return func(w *Wave, m *move, regs []lanes.Vec) error {
		b, active := w.resource(descriptor).layout(in, uint64(soffset.u32(w)), formatted), w.Exec()
		indexes, offsets := zeroOffsets, zeroOffsets
		if in.Idxen {
			indexes = &w.VGPR[in.Addr.Reg]
		}
		if in.Offen {
			offsets = &w.VGPR[int(in.Addr.Reg)+bit[int](in.Idxen)]
		}
		if !in.Idxen && b.addsLaneID {
			if start, ok := b.scratchOffset(&w.Scratch); ok {
				return w.private(m, regs, offsets, start+delta, active)
			}
		}
		if !in.Idxen && !b.addsLaneID && b.elementBytes == 0 && b.check == checkBytes && b.records >= uint64(m.Bytes) {
			// A raw buffer, unless some lane straddles its end.
			t := w.Temps
			inside := loadstore.Bound(&t.low, offsets, delta, uint32(b.records)-uint32(m.Bytes), active)
			if inside == active || loadstore.Bound(&t.low, offsets, delta, uint32(b.records)-1, active) == inside {
				readZeros(m, regs, active&^inside)
				return w.global(m, regs, pointers{&t.low, zeroOffsets, b.base}, inside)
			}
		}
		return w.bufferByLane(&b, m, regs, indexes, offsets, delta, formatted)
	}
}

// bufferByLane does any buffer access. Plain loads and stores are checked and
// swizzled a dword at a time, and the others as a whole.
func (w *Wave) bufferByLane(b *bufferLayout, m *move, regs []lanes.Vec, indexes, offsets *lanes.Vec, delta uint32, formatted bool) error {
	t, piece, active := w.Temps, *m, w.Exec()
	t.index, t.position = *indexes, *offsets // a load may overwrite them
	if m.kind != memory.Atomic {
		piece.Bytes = min(m.Bytes, 4)
	}
	for done := 0; done < m.Bytes; done += piece.Bytes {
		checked := done + piece.Bytes
		if formatted {
			checked = m.Bytes
		}
		var inside uint64
		for lane := range lanesOf(active) {
			index, offset := uint64(t.index[lane])+bit[uint64](b.addsLaneID)*uint64(lane), uint64(t.position[lane]+delta)
			inside |= bit[uint64](b.admits(index, offset+uint64(checked))) << lane
			place := b.place(index, offset+uint64(done))
			t.low[lane], t.high[lane] = uint32(place), uint32(place>>32)
		}
		if err := w.global(&piece, regs[done/4:], pointers{&t.low, &t.high, b.base}, inside); err != nil {
			return err
		}
		readZeros(&piece, regs[done/4:], active&^inside)
		piece.unrecorded = true
	}
	return nil
}

// readZeros gives the lanes of mask, which are out of range, their result.
func readZeros(m *move, regs []lanes.Vec, mask uint64) {
	if mask != 0 && (m.kind == memory.Load || m.returns) {
		m.Load(regs, zeroElement[:], zeroOffsets, mask)
	}
}

var zeroElement [loadstore.MaxBytes]byte
