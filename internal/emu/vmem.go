package emu

import (
	"strings"

	"github.com/wavesim/wavesim/internal/isa"
	"github.com/wavesim/wavesim/internal/lanes"
	"github.com/wavesim/wavesim/internal/memory"
	"github.com/wavesim/wavesim/internal/transfer"
)

// An elementName is an element as the mnemonics of each generation spell it.
type elementName struct {
	gfx9, gfx11 string
	transfer.Element
}

var (
	dwordElements = []elementName{
		{"dword", "b32", transfer.Element{Bytes: 4}},
		{"dwordx2", "b64", transfer.Element{Bytes: 8}},
		{"dwordx3", "b96", transfer.Element{Bytes: 12}},
		{"dwordx4", "b128", transfer.Element{Bytes: 16}},
	}
	loadElements = append([]elementName{
		{"ubyte", "u8", transfer.Element{Bytes: 1}},
		{"sbyte", "i8", transfer.Element{Bytes: 1, Signed: true}},
		{"ushort", "u16", transfer.Element{Bytes: 2}},
		{"sshort", "i16", transfer.Element{Bytes: 2, Signed: true}},
		{"ubyte_d16", "d16_u8", transfer.Element{Bytes: 1, Part: transfer.LowHalf}},
		{"sbyte_d16", "d16_i8", transfer.Element{Bytes: 1, Signed: true, Part: transfer.LowHalf}},
		{"short_d16", "d16_b16", transfer.Element{Bytes: 2, Part: transfer.LowHalf}},
		{"ubyte_d16_hi", "d16_hi_u8", transfer.Element{Bytes: 1, Part: transfer.HighHalf}},
		{"sbyte_d16_hi", "d16_hi_i8", transfer.Element{Bytes: 1, Signed: true, Part: transfer.HighHalf}},
		{"short_d16_hi", "d16_hi_b16", transfer.Element{Bytes: 2, Part: transfer.HighHalf}},
	}, dwordElements...)
	storeElements = append([]elementName{
		{"byte", "b8", transfer.Element{Bytes: 1}},
		{"short", "b16", transfer.Element{Bytes: 2}},
		{"byte_d16_hi", "d16_hi_b8", transfer.Element{Bytes: 1, Part: transfer.HighHalf}},
		{"short_d16_hi", "d16_hi_b16", transfer.Element{Bytes: 2, Part: transfer.HighHalf}},
	}, dwordElements...)
)

// spelled joins each of the prefixes, which spaces separate, to each of the suffixes.
func spelled(prefixes string, suffixes ...string) string {
	var names []string
	for prefix := range strings.FieldsSeq(prefixes) {
		for _, suffix := range suffixes {
			names = append(names, prefix+suffix)
		}
	}
	return strings.Join(names, " ")
}

// A reach does a move at the addresses that its instruction names, for the active lanes.
type reach func(w *Wave, m *move, regs []lanes.Vec) error

// defineVectorMemory adds the loads, stores and atomics of one family of mnemonics.
func defineVectorMemory(t *table, family string, reachOf func(*Program, *Op) reach) {
	for _, e := range loadElements {
		t.exact(spelled(family+"_load_ "+family+"_load_lds_", e.gfx9, e.gfx11), vectorMemory(reachOf, plain(memory.Load, e.Element)))
	}
	for _, e := range storeElements {
		t.exact(spelled(family+"_store_", e.gfx9, e.gfx11), vectorMemory(reachOf, plain(memory.Store, e.Element)))
	}
	for _, a := range memoryAtomics(t.target) {
		t.exact(spelled(family+"_atomic_", a.names...), vectorMemory(reachOf, atomically(a.op)))
	}
}

func vectorMemory(reachOf func(*Program, *Op) reach, moveOf func(*Program, *isa.Inst) move) builder {
	return func(p *Program, op *Op) (handler, error) {
		m, do := moveOf(p, op.Inst), reachOf(p, op)
		switch {
		case op.Inst.TFE:
			return nil, unsupported(op.Inst, "tfe reports on partly resident textures")
		case op.Inst.LDS && m.kind == memory.Load:
			return loadToLDS(op.Inst, m, do), nil
		}
		return func(w *Wave, op *Op) Status { return w.finish(op, &m, do(w, &m, w.begin(&m))) }, nil
	}
}

// loadToLDS makes a load write each lane's dwords to LDS at M0 plus the
// instruction's offset, one lane after another.
func loadToLDS(in *isa.Inst, load move, do reach) handler {
	store := move{kind: memory.Store, Element: transfer.Element{Bytes: 4 * load.Registers()}, fromMemory: true}
	slots, m0Mask := transfer.Ramp(4), uint32(0xffff)
	if load.Bytes > 4 {
		slots = transfer.Ramp(16)
	}
	if in.Arch.Target.Has(isa.WideM0ForLDS) {
		m0Mask = 0x3ffff
	}
	return func(w *Wave, op *Op) Status {
		w.begin(&load)
		data := w.Temps.inFlight[:]
		err := do(w, &load, data)
		if err == nil {
			err = w.local(op, &store, data, slots, w.M0()&m0Mask+uint32(in.Offset), w.Exec())
		}
		return w.finish(op, &load, err)
	}
}
