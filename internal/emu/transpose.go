package emu

import (
	"strings"

	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/loadstore"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// A transposition is a load after which the lanes exchange their elements.
type transposition struct {
	bytes, elementBits int
	// source says which element of which lane becomes element i of a lane.
	source func(lane, i int) (fromLane, element int)
}

// defineTransposes adds the loads that turn a tile of a matrix on its side.
func defineTransposes(t *table) {
	// On gfx950 the elements of each sixteen lanes, in order, make rows of sixteen, and each lane receives a column.
	byColumn := func(bytes, elementBits int) builder {
		perLane := 8 * bytes / elementBits
		return transposition{bytes, elementBits, func(lane, row int) (int, int) {
			element := row*rowLanes + lane%rowLanes
			return lane - lane%rowLanes + element/perLane, element % perLane
		}}.from(dsReach)
	}
	t.exact("ds_read_b64_tr_b4", byColumn(8, 4))
	t.exact("ds_read_b96_tr_b6", byColumn(12, 6))
	t.exact("ds_read_b64_tr_b8", byColumn(8, 8))
	t.exact("ds_read_b64_tr_b16", byColumn(8, 16))

	for names, tr := range map[string]transposition{
		"tr16_b128 tr_b128": {16, 16, func(lane, i int) (int, int) { return lane&^7 + i, lane & 7 }},
		"tr8_b64 tr_b64":    {8, 8, func(lane, i int) (int, int) { return lane&16 + lane&8/2 + i&4*2 + i&3, lane & 7 }},
		"tr6_b96":           {12, 6, func(lane, i int) (int, int) { return lane&16/4 + i&12*2 + i&3, lane & 15 }},
		"tr4_b64":           {8, 4, func(lane, i int) (int, int) { return lane&16/2 + i&8*2 + i&7, lane & 15 }},
	} {
		t.exact(spelled("ds_load_", strings.Fields(names)...), tr.from(dsReach))
		t.exact(spelled("global_load_", strings.Fields(names)...), tr.from(globalReach))
	}
}

func dsReach(_ *Program, op *Op) reach {
	return func(w *Wave, m *move, regs []lanes.Vec) error {
		return w.local(op, m, regs, &w.VGPR[op.Inst.Addr.Reg], uint32(op.Inst.Offset), w.Exec())
	}
}

func (tr transposition) from(reachOf func(*Program, *Op) reach) builder {
	return func(p *Program, op *Op) (handler, error) {
		m, do := plain(memory.Load, loadstore.Element{Bytes: tr.bytes})(p, op.Inst), reachOf(p, op)
		switch {
		case op.Inst.GDS:
			return nil, unsupported(op.Inst, noGDS)
		case int(op.Inst.Dst.Width) != m.Registers():
			return nil, unsupported(op.Inst, "it is simulated only in wave32")
		}
		return func(w *Wave, op *Op) Status {
			regs, read := w.begin(&m)[:m.Registers()], w.Temps.inFlight[:]
			clear(read)
			err := do(w, &m, read)
			for lane := range lanesOf(w.Exec()) {
				var column [2]uint64
				for i := range 8 * tr.bytes / tr.elementBits {
					fromLane, element := tr.source(lane, i)
					value, at := uint64(packedElement(read, fromLane, element, tr.elementBits)), i*tr.elementBits
					column[at/64] |= value << (at % 64)
					column[1] |= value >> (64 - at%64)
				}
				for i := range regs {
					regs[i][lane] = uint32(column[i/2] >> (32 * (i % 2)))
				}
			}
			return w.failIf(op, err)
		}, nil
	}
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
