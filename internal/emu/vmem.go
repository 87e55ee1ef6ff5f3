package emu

import (
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/loadstore"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// An elementName is an element as the mnemonics of each generation spell it.
type elementName struct {
	gfx9, gfx11 string
	loadstore.Element
}

var (
	dwordElements = []elementName{
		{"dword", "b32", loadstore.Element{Bytes: 4}},
		{"dwordx2", "b64", loadstore.Element{Bytes: 8}},
		{"dwordx3", "b96", loadstore.Element{Bytes: 12}},
		{"dwordx4", "b128", loadstore.Element{Bytes: 16}},
	}
	loadElements = append([]elementName{
		{"ubyte", "u8", loadstore.Element{Bytes: 1}},
		{"sbyte", "i8", loadstore.Element{Bytes: 1, Signed: true}},
		{"ushort", "u16", loadstore.Element{Bytes: 2}},
		{"sshort", "i16", loadstore.Element{Bytes: 2, Signed: true}},
		{"ubyte_d16", "d16_u8", loadstore.Element{Bytes: 1, Part: loadstore.LowHalf}},
		{"sbyte_d16", "d16_i8", loadstore.Element{Bytes: 1, Signed: true, Part: loadstore.LowHalf}},
		{"short_d16", "d16_b16", loadstore.Element{Bytes: 2, Part: loadstore.LowHalf}},
		{"ubyte_d16_hi", "d16_hi_u8", loadstore.Element{Bytes: 1, Part: loadstore.HighHalf}},
		{"sbyte_d16_hi", "d16_hi_i8", loadstore.Element{Bytes: 1, Signed: true, Part: loadstore.HighHalf}},
		{"short_d16_hi", "d16_hi_b16", loadstore.Element{Bytes: 2, Part: loadstore.HighHalf}},
	}, dwordElements...)
	storeElements = append([]elementName{
		{"byte", "b8", loadstore.Element{Bytes: 1}},
		{"short", "b16", loadstore.Element{Bytes: 2}},
		{"byte_d16_hi", "d16_hi_b8", loadstore.Element{Bytes: 1, Part: loadstore.HighHalf}},
		{"short_d16_hi", "d16_hi_b16", loadstore.Element{Bytes: 2, Part: loadstore.HighHalf}},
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

//go:noinline
func vectorMemory(reachOf func(*Program, *Op) reach, moveOf func(*Program, *isa.Inst) move) builder {
	return func(p *Program, op *Op) (handler, error) {
		m, do := moveOf(p, op.Inst), reachOf(p, op)
		switch {
		case op.Inst.TFE:
			return nil, unsupported(op.Inst, "tfe reports on partly resident textures")
		case op.Inst.LDS && m.kind == memory.Load:
			return loadToLDS(op.Inst, m, do), nil
		case op.Inst.Enc == isa.GLOBAL && m.kind != memory.Atomic && hasPlainAddress(op.Inst):
			return globalMoveHandler(op.Inst, m), nil
		}
		return func(w *Wave, op *Op) Status { return w.finish(op, &m, do(w, &m, w.begin(&m))) }, nil
	}
}

// loadToLDS makes a load write each lane's dwords to LDS at M0 plus the
// instruction's offset, one lane after another.
func loadToLDS(in *isa.Inst, load move, do reach) handler {
	store := move{kind: memory.Store, Element: loadstore.Element{Bytes: 4 * load.Registers()}, fromMemory: true}
	slots, m0Mask := loadstore.Ramp(4), uint32(0xffff)
	if load.Bytes > 4 {
		slots = loadstore.Ramp(16)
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
