package isa

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

// Env is what an assembler knows about an instruction's surroundings.
type Env interface {
	expr.Symbols
	// Branch returns the distance in bytes from the start of the instruction
	// to a target that is not a constant.
	Branch(target expr.Value) (int64, error)
	// Literal returns what to store for a value that is not a constant. Such a
	// value always takes a literal, which is the instruction's last size bytes.
	Literal(value expr.Value, size int) (uint64, error)
}

// A parser tries to read one instruction's text as each form of its opcode in turn.
type parser struct {
	*expr.Scanner
	arch Arch
	env  Env
	attempt
}

// An attempt is what the parser has learnt while reading the text as one form.
type attempt struct {
	omit       bool // leave out the operands that may be left out
	places     []place
	seen       []*modifier
	unsuffixed []*slot // true16 operands written without .l or .h
	addresses  []address
	branch     *expr.Value
	branchPos  int
}

// A place says where an operand was written.
type place struct {
	operand *Operand
	pos     int
}

// An address is an operand whose value only the assembler knows.
type address struct {
	operand *Operand
	value   expr.Value
	text    string
}

// unknownLiteral stands in for an address while forms are tried. No error may show it; see explain.
const unknownLiteral = 0x5eed7e57

// explain words an operand's error as the user wrote the operand. A mistyped
// register or an undefined symbol reads as an address, which few operands take.
func (p *parser) explain(o *Operand, err error) error {
	for _, a := range p.addresses {
		if a.operand == o {
			return fmt.Errorf("%.60q is neither a register nor a constant that is defined by this line, and an address cannot stand here", a.text)
		}
	}
	return err
}

var errNoHalves = errors.New("this operand takes no .l or .h")

// Parse reads one instruction, without label or comment. env may be nil.
// The error is a *expr.Error.
func Parse(arch Arch, text string, env Env) (Inst, error) {
	p := &parser{Scanner: expr.NewScanner(text, predefined{env}), arch: arch, env: env}
	forms, err := p.mnemonic()
	if err != nil {
		return Inst{}, err
	}
	in, start := new(Inst), p.Pos()
	var best error
	bestProgress := -1
	for _, omit := range [...]bool{false, true} {
		for _, f := range forms {
			if omit && !f.omitting {
				continue
			}
			p.Seek(start)
			p.attempt = attempt{omit: omit, places: p.places[:0], seen: p.seen[:0]}
			progress, err := p.try(f, in)
			if err == nil {
				err = p.resolve(in)
				return *in, err
			}
			// The form that gets furthest explains best, and _e64 is the most permissive.
			if progress > bestProgress || progress == bestProgress && f.ext == Plain && !omit {
				best, bestProgress = err, progress
			}
		}
	}
	return Inst{}, best
}

// suffixes choose among an opcode's forms.
var suffixes = []struct {
	text    string
	selects func(*form) bool
}{
	{"_e64_dpp", func(f *form) bool { return f.isDPP() && f.isWide() }},
	{"_e64", func(f *form) bool { return f.ext == Plain && f.isWide() }},
	{"_e32", func(f *form) bool { return f.ext == Plain && !f.isWide() }},
	{"_dpp", func(f *form) bool { return f.isDPP() && !f.isWide() }},
	{"_sdwa", func(f *form) bool { return f.ext == SDWA }},
}

func (f *form) isDPP() bool  { return f.ext == DPP16 || f.ext == DPP8 }
func (f *form) isWide() bool { return f.enc == VOP3 || f.enc == VOP3P }

// mnemonic reads a mnemonic and returns the forms that it may stand for.
func (p *parser) mnemonic() ([]*form, error) {
	start := p.Pos()
	written := strings.ToLower(p.Ident())
	if written == "" {
		return nil, p.Unexpected("an instruction")
	}
	name, selects := written, func(*form) bool { return true }
	for _, suffix := range suffixes {
		if bare, found := strings.CutSuffix(written, suffix.text); found {
			name, selects = bare, suffix.selects
			break
		}
	}
	op := tableOf(p.arch.Target).byName()[name]
	if op == nil {
		return nil, p.ErrorAt(start, "%s", unknownMnemonic(name, p.arch.Target))
	}
	forms := slices.DeleteFunc(slices.Clone(op.allForms()), func(f *form) bool { return !selects(f) })
	if len(forms) == 0 {
		return nil, p.ErrorAt(start, "%s has no %s form on %s", name, written[len(name):], p.arch.Target)
	}
	return forms, nil
}

// try reads the rest of the text as form f. On failure it says how far it got.
func (p *parser) try(f *form, in *Inst) (progress int, err error) {
	start := p.Pos()
	if err = p.read(f, in); err == nil && f.enc == VOPD {
		err = p.secondHalf(in)
	}
	if err == nil && !p.Done() {
		err = p.Unexpected("a modifier of " + f.op.Name + " or the end of the line")
	}
	if syntax, ok := errors.AsType[*expr.Error](err); ok {
		return syntax.Column, err
	}
	var w writer
	if in.Size, err = w.encode(in); err == nil {
		return 0, nil
	}
	if fault, ok := errors.AsType[operandError](err); ok {
		start, err = p.placeOf(fault.operand, start), p.explain(fault.operand, err)
	}
	return p.Pos() + 2, p.ErrorAt(start, "%v", err)
}

func (p *parser) read(f *form, in *Inst) error {
	f.reset(in, p.arch)
	for _, m := range f.modifiers {
		m.set(in, m.initial)
	}
	for i, o := range f.operands {
		start := p.Pos()
		if f.enc == MTBUF && i == len(f.operands)-1 {
			// The older syntax has the format before the last operand.
			if err := p.modifiers(f.modifiers[:1], in); err != nil {
				return err
			}
		}
		if err := o.parse(p, in); err != nil {
			return err
		}
		if p.Pos() > start && p.Accept(",") && p.Done() && i < len(f.operands)-1 {
			return p.Unexpected("another operand")
		}
	}
	if err := p.modifiers(f.modifiers, in); err != nil {
		return err
	}
	for _, m := range f.modifiers {
		if m.required && !slices.Contains(p.seen, m) {
			return p.Unexpected(strings.Join(m.keys, " or "))
		}
	}
	p.settle(f, in)
	return nil
}

// settle works out what depends on modifiers, now that they have been read.
func (p *parser) settle(f *form, in *Inst) {
	for _, s := range p.unsuffixed {
		s.role(in).Hi = in.OpSel>>s.opSelBit&1 != 0
	}
	for _, o := range f.operands {
		if s, ok := o.(*slot); ok {
			s.retype(in)
			if operand := s.role(in); operand.Kind == SGPR && operand.Reg == Null && s.isOptional() {
				*operand = Operand{}
			}
		}
	}
	f.complete(in)
	in.wholeRegisters = len(p.unsuffixed) > 0 && p.arch.Target.Has(WholeRegisterNames)
}

func (p *parser) modifiers(allowed []*modifier, in *Inst) error {
	for {
		start := p.Pos()
		key := p.Ident()
		i := slices.IndexFunc(allowed, func(m *modifier) bool { return slices.Contains(m.keys, key) })
		if i < 0 {
			p.Seek(start)
			return nil
		}
		m := allowed[i]
		if slices.Contains(p.seen, m) && !m.inParts {
			return p.ErrorAt(start, "%s repeats or contradicts an earlier modifier", key)
		}
		p.seen = append(p.seen, m)
		value, err := m.read(p, m, key, m.get(in))
		if err != nil {
			return err
		}
		m.set(in, value)
		p.Accept(",")
	}
}

func (p *parser) secondHalf(in *Inst) error {
	if err := p.Expect("::"); err != nil {
		return err
	}
	start := p.Pos()
	forms, err := p.mnemonic()
	if err != nil {
		return err
	}
	if forms[0].enc != VOPD {
		return p.ErrorAt(start, "expected a v_dual instruction")
	}
	second := forms[0].op.form(VOPD, in.Ext)
	if second == nil {
		return p.ErrorAt(start, "%s cannot be paired with this form of %s", forms[0].op.Name, in.Op.Name)
	}
	in.Y = new(Inst)
	return p.read(second, in.Y)
}

func (p *parser) mark(o *Operand) { p.places = append(p.places, place{o, p.Pos()}) }

func (p *parser) placeOf(o *Operand, otherwise int) int {
	for _, place := range p.places {
		if place.operand == o {
			return place.pos
		}
	}
	return otherwise
}

// resolve asks the assembler for the values of addresses, once the form is certain.
func (p *parser) resolve(in *Inst) error {
	for _, a := range p.addresses {
		pos := p.placeOf(a.operand, 0)
		if p.env == nil {
			return p.ErrorAt(pos, "expected a register or a constant")
		}
		literal, err := p.env.Literal(a.value, a.operand.LiteralSize())
		if err != nil {
			return p.ErrorAt(pos, "%v", err)
		}
		if a.operand.isLiteral64() {
			a.operand.setLiteral64(literal)
		} else {
			a.operand.setLiteral(uint32(literal))
		}
	}
	if p.branch == nil {
		return nil
	}
	if p.env == nil {
		return p.ErrorAt(p.branchPos, "a label needs a whole program; give the offset as a number")
	}
	distance, err := p.env.Branch(*p.branch)
	if err == nil {
		in.Imm, err = BranchImm(distance)
	}
	if err != nil {
		return p.ErrorAt(p.branchPos, "%v", err)
	}
	return nil
}

// bounded reads an integer from low to high.
func (p *parser) bounded(what string, low, high int64) (uint32, error) {
	start := p.Pos()
	n, err := p.Int()
	if err == nil && (n < low || n > high) {
		err = p.ErrorAt(start, "%s must be from %d to %d, not %d", what, low, high, n)
	}
	return uint32(n), err
}

// oneOf reads one of the names and returns its index.
func (p *parser) oneOf(names []string) (uint32, error) {
	start := p.Pos()
	if word := p.Ident(); word != "" && slices.Contains(names, word) {
		return uint32(slices.Index(names, word)), nil
	}
	p.Seek(start)
	return 0, p.Unexpected("one of " + strings.Join(strings.Fields(strings.Join(names, " ")), ", "))
}

// atRegister reports whether a register comes next.
func (p *parser) atRegister() bool {
	defer p.Seek(p.Pos())
	r, err := p.register()
	return r.Kind != None || err != nil
}

// acceptCall consumes a name and an opening parenthesis, if both come next.
func (p *parser) acceptCall(name string) bool {
	start := p.Pos()
	if p.AcceptIdent(name) && p.Accept("(") {
		return true
	}
	p.Seek(start)
	return false
}
