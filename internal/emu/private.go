package emu

import (
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/loadstore"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// private does m in scratch, each lane at its own address plus delta.
func (w *Wave) private(m *move, regs []lanes.Vec, addresses *lanes.Vec, delta uint32, mask uint64) error {
	if mask == 0 {
		return nil
	}
	t, size := w.Temps, w.Scratch.BytesPerLane()
	if addresses == zeroOffsets && delta%4 == 0 && uint64(delta)+uint64(m.Bytes) <= uint64(size) && m.kind != memory.Atomic {
		w.privateRows(m, regs, delta, mask)
		return nil
	}
	if outside := mask &^ w.bound(m, addresses, delta, uint64(size), mask); outside != 0 {
		return boundsFault(memory.Private, m, outside, addresses, delta, "the work-item's scratch", uint64(size))
	}
	if offset := t.offsets[lowestLane(mask)]; offset%4 == 0 && loadstore.IsUniform(&t.offsets, mask) && m.kind != memory.Atomic {
		w.privateRows(m, regs, offset, mask)
		return nil
	}
	for lane := range lanesOf(mask) {
		t.packed[lane] = uint32(w.Scratch.Position(lane, t.offsets[lane]))
	}
	if w.records(m) {
		t.Access.Add(memory.Private, mask, w.Scratch.Base(), &t.packed, w.Scratch.RowBytes())
	}
	if m.kind != memory.Store {
		w.stagePrivate(m, mask, func(staged, held []byte) { copy(staged, held) })
	}
	w.apply(m, regs, t.staging[:], loadstore.Ramp(m.Bytes), mask)
	if m.kind != memory.Load {
		w.stagePrivate(m, mask, func(staged, held []byte) { copy(held, staged) })
	}
	return nil
}

// privateRows is the case of spills and stack slots: every lane at the same
// aligned offset, so that each register is one row.
func (w *Wave) privateRows(m *move, regs []lanes.Vec, offset uint32, mask uint64) {
	start, rowBytes := w.Scratch.Position(0, offset), w.Scratch.RowBytes()
	if access := &w.Temps.Access; w.records(m) {
		if mask&(mask+1) == 0 && m.Bytes >= 4 && mask == w.Exec() {
			access.AddDense(memory.Private, mask, w.Scratch.Base()+start, rowBytes)
		} else {
			access.Add(memory.Private, mask, w.Scratch.Base()+start, loadstore.Ramp(4), rowBytes)
		}
	}
	rows := w.Scratch.Rows(start + uint64(m.Registers())*rowBytes)
	for i := range m.Registers() {
		switch row := rows[start+uint64(i)*rowBytes:][:rowBytes]; {
		case m.Bytes < 4 || mask != w.allLanes:
			piece := *m
			piece.Bytes = min(m.Bytes, 4)
			w.apply(&piece, regs[i:], row, loadstore.Ramp(4), mask)
		case m.kind == memory.Load:
			copy(loadstore.Bytes(&regs[i]), row)
		default:
			copy(row, loadstore.Bytes(&regs[i]))
		}
	}
}

// stagePrivate pairs each lane's bytes in staging with the same bytes in scratch.
func (w *Wave) stagePrivate(m *move, mask uint64, each func(staged, held []byte)) {
	t := w.Temps
	_, last := loadstore.Span(&t.offsets, mask)
	rows := w.Scratch.Rows(uint64(last+uint32(m.Bytes)+3) / 4 * w.Scratch.RowBytes())
	for lane := range lanesOf(mask) {
		staged, offset := t.staging[lane*m.Bytes:][:m.Bytes], t.offsets[lane]
		for len(staged) > 0 {
			n := min(len(staged), int(4-offset%4))
			each(staged[:n], rows[w.Scratch.Position(lane, offset):][:n])
			staged, offset = staged[n:], offset+uint32(n)
		}
	}
}

// bound leaves addresses plus delta in the temporary offsets, and returns the
// lanes of mask whose element lies within size bytes.
func (w *Wave) bound(m *move, addresses *lanes.Vec, delta uint32, size, mask uint64) uint64 {
	if size < uint64(m.Bytes) {
		return 0
	}
	return loadstore.Bound(&w.Temps.offsets, addresses, delta, uint32(size-uint64(m.Bytes)), mask)
}

// boundsFault describes the first of the lanes that lie outside LDS or scratch.
func boundsFault(space memory.Spaces, m *move, outside uint64, addresses *lanes.Vec, delta uint32, name string, size uint64) *memory.Fault {
	lane := lowestLane(outside)
	offset := addresses[lane] + delta
	return &memory.Fault{
		Space: space, Kind: m.kind, Lane: lane, Addr: uint64(offset), Size: uint64(m.Bytes),
		Where: memory.Locate(int64(int32(offset)), uint64(m.Bytes), name, size),
	}
}
