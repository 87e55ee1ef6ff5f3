package isa

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed table/gfx9.txt
	gfx9Text string
	//go:embed table/gfx11.txt
	gfx11Text string
	//go:embed table/gfx12.txt
	gfx12Text string
	//go:embed table/aliases.txt
	aliasesText string
)

// Opcode is one line of the instruction table, for one target.
type Opcode struct {
	Name string   // without _e32, _e64, _sdwa or _dpp
	Enc  Encoding // the native format: VOP2 for v_add_f32, even when it is encoded as VOP3
	Code uint16   // the opcode field in that format
	// Original is Name, unless the target has renamed an instruction of earlier ones.
	Original string

	table  *table
	format *format
	// The rest of the line is read on first use: a kernel needs few opcodes.
	line  string
	once  sync.Once
	forms []*form
}

// IsBranch reports whether the instruction's Imm is a branch offset.
func (op *Opcode) IsBranch() bool {
	return (op.Enc == SOPP || op.Enc == SOPK) && strings.Contains(op.line, "imm:branch")
}

// Opcodes lists every instruction of a target.
func Opcodes(target Target) []*Opcode { return slices.Clone(tableOf(target).opcodes) }

// A table is one target's instruction set.
type table struct {
	target  Target
	opcodes []*Opcode
	formats map[string]*format
	// byTop lists the formats that a dword's top bits allow, the most specific first.
	byTop  [1 << topBits][]*format
	byName func() map[string]*Opcode
}

const topBits = 9

var tables = func() (all [NumTargets]func() *table) {
	for target := range NumTargets {
		all[target] = sync.OnceValue(func() *table { return loadTable(target) })
	}
	return all
}()

func tableOf(target Target) *table { return tables[target]() }

func loadTable(target Target) *table {
	t := &table{target: target, formats: map[string]*format{}}
	t.byName = sync.OnceValue(t.indexNames)
	for _, f := range loadFormats(target) {
		t.formats[f.name] = f
		for top := range uint32(len(t.byTop)) {
			if f.op != nil && !f.isSecondHalf() && (top^f.value[0]>>(32-topBits))&(f.mask[0]>>(32-topBits)) == 0 {
				t.byTop[top] = append(t.byTop[top], f)
			}
		}
	}
	row := &targets[target]
	for line := range strings.Lines(*row.instructions) {
		if line[0] != '#' {
			t.addLine(line, row.column, row.columns)
		}
	}
	return t
}

func (t *table) addLine(line string, column, columns int) {
	next := func() (word string) {
		word, line, _ = strings.Cut(strings.TrimLeft(line, " "), " ")
		return word
	}
	name, formatName, code := next(), next(), ""
	for i := range columns {
		if word := next(); i == column {
			code = word
		}
	}
	if code == "-" {
		return
	}
	f := t.formats[formatName]
	op := &Opcode{Name: name, Original: OriginalName(name), Enc: f.enc, Code: uint16(tableNumber(code)), table: t, format: f, line: line}
	t.opcodes = append(t.opcodes, op)
	f.opcodes[op.Code] = op
	if wide, code := op.wideFormat(); wide != nil {
		wide.opcodes[code] = op
	}
}

// wideFormat returns the format and opcode that a one-dword vector instruction's _e64
// form has, or the VOPD3 form of a dual one.
func (op *Opcode) wideFormat() (*format, uint16) {
	formats := op.table.formats
	switch {
	case op.Enc == VINTRP:
		return formats["INTERP3"], op.Code
	case op.Enc == VOPD:
		return formats["VOPD3Y"], op.Code
	case op.Enc == VOPC:
		return formats["VOP3"], op.Code
	case op.Enc == VOP2:
		return formats["VOP3"], op.Code + 0x100
	case op.Enc == VOP1 && !op.table.target.Has(WideVOP1Range):
		return formats["VOP3"], op.Code + 0x140
	case op.Enc == VOP1:
		return formats["VOP3"], op.Code + 0x180
	}
	return nil, 0
}

// indexNames maps mnemonics and their aliases to opcodes. Only parsing needs it.
func (t *table) indexNames() map[string]*Opcode {
	names := make(map[string]*Opcode, len(t.opcodes))
	for _, op := range t.opcodes {
		names[op.Name] = op
	}
	for line := range strings.Lines(aliasesText) {
		if columns := strings.Fields(line); line[0] != '#' && t.target.isAmong(columns[2]) {
			names[columns[0]] = names[columns[1]]
		}
	}
	return names
}

// allForms lists the ways to encode op, in the order in which an assembler prefers them.
func (op *Opcode) allForms() []*form {
	op.once.Do(op.build)
	return op.forms
}

func (op *Opcode) build() { op.forms = buildForms(op) }

// form returns nil if op has no such form.
func (op *Opcode) form(enc Encoding, ext Extension) *form {
	for _, f := range op.allForms() {
		if f.enc == enc && f.ext == ext {
			return f
		}
	}
	return nil
}
