package isa

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

// An immediate is an operand that is a number in a field of its own.
type immediate struct {
	accessor
	notation
	field field
}

// A notation is a way to write an immediate.
type notation struct {
	write func(text []byte, target Target, value uint32) []byte
	// read reads the symbolic form. It consumes nothing if that does not come
	// next, and the operand is then a number.
	read     func(p *parser) (uint32, error)
	unsigned bool
}

var immediateRoles = map[string]accessor{
	"imm":    numberAt(func(in *Inst) *uint16 { return &in.Imm }),
	"param":  numberAt(func(in *Inst) *uint8 { return &in.Graphics.Param }),
	"target": numberAt(func(in *Inst) *uint8 { return &in.Graphics.ExportTarget }),
	"attr": {
		func(in *Inst) uint32 { return uint32(in.Graphics.Attr) | uint32(in.Graphics.Chan)<<6 },
		func(in *Inst, v uint32) { in.Graphics.Attr, in.Graphics.Chan = uint8(v&63), uint8(v>>6) },
	},
}

var notations = map[string]notation{
	"hex":      {write: writeHex},
	"uhex":     {write: writeHex, unsigned: true},
	"number":   {write: writeNumber},
	"optional": {write: writeOptional, unsigned: true},
	"branch":   {write: writeDecimal, read: readBranch},
	"waitcnt":  {write: writeWaitcnt, read: readWaitcnt},
	"depctr":   {write: writeDepctr, read: readDepctr},
	"delay":    {write: writeDelay, read: readDelay},
	"hwreg":    {write: writeHWReg, read: readHWReg, unsigned: true},
	"sendmsg":  {write: writeMessage, read: readMessage, unsigned: true},
	"gpr_idx":  {write: writeIndexMode, read: readIndexMode, unsigned: true},
	"version":  {write: writeVersion},
	"attr":     {write: writeAttribute, read: readAttribute},
	"param":    {write: writeParameter, read: func(p *parser) (uint32, error) { return p.oneOf(parameters) }},
	"target":   {write: writeExportTarget, read: readExportTarget},
}

func (b *formBuilder) immediate(role, kind string) *immediate {
	b.omitting = b.omitting || kind == "optional"
	return &immediate{immediateRoles[role], notations[kind], b.field(role)}
}

func (m *immediate) decode(r *reader, in *Inst) bool {
	m.set(in, m.field.get(&r.words))
	return true
}

func (m *immediate) encode(w *writer, in *Inst) error {
	if m.get(in) > m.field.max() {
		return errRange
	}
	w.put(m.field, m.get(in))
	return nil
}

func (m *immediate) print(text []byte, in *Inst) []byte {
	return m.write(text, in.Arch.Target, m.get(in))
}

func (m *immediate) parse(p *parser, in *Inst) (err error) {
	if p.omit {
		return nil
	}
	start, value := p.Pos(), uint32(0)
	if m.read != nil {
		value, err = m.read(p)
	}
	if err == nil && p.Pos() == start {
		high := int64(m.field.max())
		value, err = p.bounded("the operand", -int64(bit(!m.unsigned))*(high+1)/2, high)
		value &= m.field.max()
	}
	if err == nil && value > m.field.max() {
		err = p.ErrorAt(start, "%v", errRange)
	}
	m.set(in, value)
	return err
}

func writeHex(text []byte, _ Target, value uint32) []byte     { return appendHex(text, value) }
func writeDecimal(text []byte, _ Target, value uint32) []byte { return appendDecimal(text, value) }

func writeNumber(text []byte, _ Target, value uint32) []byte {
	if value <= 64 {
		return appendDecimal(text, value)
	}
	return appendHex(text, value)
}

func writeOptional(text []byte, _ Target, value uint32) []byte {
	if value == 0 {
		return text
	}
	return appendDecimal(text, value)
}

func readBranch(p *parser) (uint32, error) {
	start := p.Pos()
	r, _ := p.register()
	if p.Seek(start); r.Kind != None {
		return 0, p.Unexpected("a label")
	}
	v, err := p.Expr()
	if err != nil || v.IsConstant() {
		p.Seek(start)
		return 0, err
	}
	p.branch, p.branchPos = &v, start
	return 0, nil
}

var indexModes = []string{"SRC0", "SRC1", "SRC2", "DST"}

func writeIndexMode(text []byte, _ Target, value uint32) []byte {
	if value >= 1<<len(indexModes) {
		return appendHex(text, value)
	}
	var modes []string
	for i, mode := range indexModes {
		if value>>i&1 != 0 {
			modes = append(modes, mode)
		}
	}
	return append(text, "gpr_idx("+strings.Join(modes, ",")+")"...)
}

func readIndexMode(p *parser) (value uint32, err error) {
	if !p.acceptCall("gpr_idx") {
		return p.bounded("the mode", 0, 15)
	}
	for more := p.Peek() != ')'; more; more = p.Accept(",") {
		mode, err := p.oneOf(indexModes)
		if err != nil {
			return 0, err
		}
		value |= 1 << mode
	}
	return value, p.Expect(")")
}

// versionNames are the symbols of s_version: microcode versions, then flags.
var versionNames = map[uint32]string{
	0: "GFX7", 4: "GFX10", 6: "GFX11", 9: "GFX12",
	1 << 13: "W64_BIT", 1 << 14: "W32_BIT", 1 << 15: "MDP_BIT",
}

const versionPrefix = "UC_VERSION_"

func writeVersion(text []byte, _ Target, value uint32) []byte {
	if value&0x1f00 != 0 {
		return appendHex(text, value)
	}
	written := strconv.Itoa(int(value & 0xff))
	if name := versionNames[value&0xff]; name != "" {
		written = versionPrefix + name
	}
	for flag := uint32(1 << 13); flag <= value; flag <<= 1 {
		if value&flag == 0 {
			continue
		}
		if strings.Contains(written, "|") {
			written = "(" + written + ")"
		}
		written += "|" + versionPrefix + versionNames[flag]
	}
	return append(text, written...)
}

// predefined adds the symbols that LLVM defines for instructions to those of an Env, which may be nil.
type predefined struct{ env Env }

func (s predefined) Lookup(name string) expr.Value {
	if suffix, found := strings.CutPrefix(name, versionPrefix); found {
		for value, known := range versionNames {
			if known == suffix {
				return expr.Value{Offset: int64(value)}
			}
		}
	}
	if s.env == nil {
		return expr.Value{Symbol: name}
	}
	return s.env.Lookup(name)
}

func (s predefined) Distance(from, to string) (int64, bool) {
	if s.env == nil {
		return 0, false
	}
	return s.env.Distance(from, to)
}

func writeAttribute(text []byte, _ Target, value uint32) []byte {
	return fmt.Appendf(text, "attr%d.%c", value&63, "xyzw"[value>>6&3])
}

func readAttribute(p *parser) (uint32, error) {
	start := p.Pos()
	name, channel, _ := strings.Cut(p.Ident(), ".")
	digits, isAttribute := strings.CutPrefix(name, "attr")
	n, err := strconv.ParseUint(digits, 10, 8)
	index := slices.Index([]string{"x", "y", "z", "w"}, channel)
	if !isAttribute || err != nil || n > 32 || index < 0 {
		return 0, p.ErrorAt(start, "expected an attribute from attr0.x to attr32.w")
	}
	return uint32(n) | uint32(index)<<6, nil
}

var parameters = []string{"p10", "p20", "p0"}

func writeParameter(text []byte, _ Target, value uint32) []byte {
	if int(value) >= len(parameters) {
		return appendDecimal(append(text, "invalid_param_"...), value)
	}
	return append(text, parameters[value]...)
}
