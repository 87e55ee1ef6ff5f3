package emu

import (
	"slices"

	"github.com/wavesim/wavesim/internal/emu/loadstore"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// A dsGroup is loads or stores in LDS at constant distances from one address
// register, so that one check of bounds does for all. It may also be a single atomic.
type dsGroup struct {
	move
	addr  int
	parts []dsPart
	// each is how many parts one instruction has.
	each int
	// distances holds how far each part lies from the lowest.
	distances []uint32
	pieces    []loadstore.Piece
	// span reaches from the lowest offset to the end of the highest part.
	lowest uint32
	span   int
}

type dsPart struct {
	regs   int
	offset uint32
}

func newDSGroup(m move, addr, each int, parts ...dsPart) *dsGroup {
	g := &dsGroup{move: m, addr: addr, parts: parts, each: each, lowest: parts[0].offset}
	highest := g.lowest
	for _, part := range parts {
		g.lowest, highest = min(g.lowest, part.offset), max(highest, part.offset)
	}
	for _, part := range parts {
		g.distances = append(g.distances, part.offset-g.lowest)
		g.pieces = append(g.pieces, loadstore.Piece{Register: uint32(part.regs), Distance: part.offset - g.lowest})
	}
	g.span = int(highest-g.lowest) + m.Bytes
	return g
}

// run does nothing, and reports false, if the parts need checks of their own.
func (g *dsGroup) run(w *Wave) bool {
	t, active, limit := w.Temps, w.Exec(), len(w.LDS)-g.span
	if w.LDSCheck != nil || active == 0 || limit < 0 || loadstore.Bound(&t.offsets, &w.VGPR[g.addr], g.lowest, uint32(limit), active) != active {
		return false
	}
	// If the log objects, it will again when the parts are done one by one.
	if w.LDSLog.Listens() && (g.each == 1 && w.storesFlag(&g.move, active) || !w.LDSLog.Add(w.ldsAccess(&g.move, active), g.distances...)) {
		return false
	}
	if t.Record {
		w.begin(&g.move)
		for range g.each {
			t.Access.AddShared(g.kind, g.Bytes, active, &t.offsets)
		}
	}
	switch g.kind {
	case memory.Load:
		g.LoadPieces(w.VGPR, w.LDS, &t.offsets, active, g.pieces)
	case memory.Store:
		g.StorePieces(w.VGPR, w.LDS, &t.offsets, active, g.pieces)
	case memory.Atomic:
		w.applyAtomic(&g.move, w.VGPR[g.regs:], w.LDS, &t.offsets, active)
	}
	return true
}

// RepeatsInLDS reports whether the next op is the same load from LDS, but for its
// offset and its result. It then meets the same bank conflicts.
func (op *Op) RepeatsInLDS() bool {
	const widestBankRun = 16
	g, next := op.group, op.next.group
	if g == nil || next == nil || g.kind != memory.Load || op.next.Inst.Op != op.Inst.Op || next.addr != g.addr {
		return false
	}
	overwrites := func(part dsPart) bool { return g.addr >= part.regs && g.addr < part.regs+g.Registers() }
	alignment := uint32(max(4, g.Bytes))
	if g.Bytes > 8 {
		alignment = widestBankRun
	}
	return (next.lowest-g.lowest)%alignment == 0 && !slices.ContainsFunc(g.parts, overwrites)
}

// formDSGroups starts a block at each run of loads that repeat.
func (p *Program) formDSGroups() {
	for start := 0; start < len(p.Ops); {
		end := start + 1
		for end-start < longestBlock && p.Ops[end-1].RepeatsInLDS() {
			end++
		}
		if first := p.Ops[start].group; end-start > 1 {
			var parts []dsPart
			for i := start; i < end; i++ {
				parts = append(parts, p.Ops[i].group.parts...)
			}
			group := newDSGroup(first.move, first.addr, first.each, parts...)
			p.Ops[start].block = blockOf(p.Ops[start:end], func(w *Wave, _ *Op) Status {
				if group.run(w) {
					return Running
				}
				return declined
			})
		}
		start = end
	}
}
