package isa

import (
	"fmt"
	"strings"
)

// An accessor reaches one number in an Inst.
type accessor struct {
	get func(*Inst) uint32
	set func(*Inst, uint32)
}

func numberAt[T ~uint8 | ~uint16 | ~uint32 | ~int32](at func(*Inst) *T) accessor {
	return accessor{func(in *Inst) uint32 { return uint32(*at(in)) }, func(in *Inst, v uint32) { *at(in) = T(v) }}
}

func flagAt(at func(*Inst) *bool) accessor {
	return accessor{func(in *Inst) uint32 { return bit(*at(in)) }, func(in *Inst, v uint32) { *at(in) = v != 0 }}
}

// A syntax is a way to write a modifier.
type syntax struct {
	// keys are the words that may start it. The first is the one printed,
	// unless write is set and prints its own.
	keys []string
	// write appends the modifier, key included.
	write func(text []byte, m *modifier, value uint32) []byte
	// read reads what follows the key. old is the value so far.
	read func(p *parser, m *modifier, key string, old uint32) (uint32, error)
	// toField and fromField convert values that the field does not hold as they are.
	toField, fromField func(m *modifier, value uint32) (uint32, bool)

	initial  uint32 // the value when it is not written
	always   bool   // printed even with its initial value
	required bool   // must be written
	inParts  bool   // may be written more than once, each time in part
	inert    uint32 // bits that LLVM prints, although the hardware ignores them
}

// A modifier is an optional item after an instruction's operands, in one form.
type modifier struct {
	accessor
	syntax
	op     *Opcode
	target Target
	field  field
	// order has, for each element of a list, the digit of its bit, or '-' for none.
	order string
	// unwritable is set where LLVM prints the modifier, but its assembler knows that the instruction has none.
	unwritable bool
}

func (b *formBuilder) modifier(name string, required bool) *modifier {
	kind := modifierKinds[name]
	m := &modifier{accessor: kind.accessor, syntax: kind.syntax, op: b.op, target: b.op.table.target, field: b.layout.fields[name], order: b.words[name]}
	if m.keys == nil {
		m.keys = []string{name}
	}
	if keys := cdna3CacheKeys[name]; keys != nil && m.target.Has(ScopeBits) && b.enc != SMEM {
		m.keys = keys
	}
	switch {
	case required:
		m.required = true
	case m.order != "":
		m.initial = m.field.get(&b.fixed) & m.listMask()
		m.always = name == "op_sel_hi" && strings.Contains(m.order, "-")
		var used words
		m.field.put(&used, m.listMask())
		for i := range used {
			b.covered[i] |= used[i]
		}
	default:
		m.field.cover(&b.covered)
	}
	return m
}

func (b *formBuilder) unwritable(name string) *modifier {
	apart := formBuilder{form: b.form, layout: b.layout, words: map[string]string{name: b.words[name+"?"]}, covered: b.printed}
	m := apart.modifier(name, false)
	m.unwritable, b.printed = true, apart.covered
	return m
}

func (m *modifier) decode(r *reader, in *Inst) (ok bool) {
	if r.lenient && m.unwritable {
		m.set(in, m.initial)
		return true
	}
	value := m.field.get(&r.words)
	if r.lenient {
		value &^= m.inert
	}
	if m.fromField != nil {
		if value, ok = m.fromField(m, value); !ok && (!r.lenient || !m.foreign(value)) {
			return false
		}
	}
	m.set(in, value)
	return true
}

func (m *modifier) encode(w *writer, in *Inst) error {
	value, ok := m.get(in), true
	if m.unwritable && value != m.initial {
		return fmt.Errorf("%s takes no %s on %s", in.Op.Name, m.keys[0], m.target)
	}
	if m.toField != nil {
		value, ok = m.toField(m, value)
	}
	if !ok || value > m.field.max()&^m.inert {
		return fmt.Errorf("%s cannot be %d", m.keys[0], m.get(in))
	}
	if m.order != "" {
		// The bits that the list lacks keep their defaults, or belong to true16 registers.
		value |= m.field.get(&w.words) &^ m.listMask()
	}
	w.put(m.field, value)
	return nil
}

func (m *modifier) print(text []byte, in *Inst) []byte {
	value := m.get(in)
	if m.order != "" {
		value &= m.listMask()
	}
	if value == m.initial && !m.always {
		return text
	}
	return m.write(append(text, ' '), m, value)
}

func (m *modifier) appendKey(text []byte) []byte { return append(append(text, m.keys[0]...), ':') }

func (m *modifier) listMask() (mask uint32) {
	for _, digit := range []byte(m.order) {
		if digit != '-' {
			mask |= 1 << (digit - '0')
		}
	}
	return mask
}

// bareWord is the syntax of a flag, which "no" in front turns off.
func bareWord(name string) syntax {
	return syntax{
		keys:  []string{name, "no" + name},
		write: func(text []byte, m *modifier, _ uint32) []byte { return append(text, m.keys[0]...) },
		read:  func(_ *parser, m *modifier, key string, _ uint32) (uint32, error) { return bit(key == m.keys[0]), nil },
	}
}

// numeric is the syntax of "name:number", in hexadecimal from hexFrom on.
func numeric(name string, hexFrom uint32) syntax {
	return syntax{
		keys: []string{name},
		write: func(text []byte, m *modifier, value uint32) []byte {
			if value >= hexFrom {
				return appendHex(m.appendKey(text), value)
			}
			return appendDecimal(m.appendKey(text), value)
		},
		read: func(p *parser, m *modifier, key string, _ uint32) (uint32, error) {
			return p.keyValue(key, 0, int64(m.field.max()&^m.inert))
		},
	}
}

func decimal(name string) syntax { return numeric(name, 1<<31) }

// keyValue reads the colon and number that follow a key.
func (p *parser) keyValue(key string, low, high int64) (uint32, error) {
	if err := p.Expect(":"); err != nil {
		return 0, err
	}
	return p.bounded(key, low, high)
}

// shown makes a modifier print even when it has its initial value.
func (s syntax) shown(initial uint32) syntax {
	s.initial, s.always = initial, true
	return s
}

// choice is the syntax of "key:NAME".
func choice(names ...string) syntax {
	known := func(_ *modifier, value uint32) (uint32, bool) { return value, int(value) < len(names) }
	return syntax{
		write: func(text []byte, m *modifier, value uint32) []byte { return append(m.appendKey(text), names[value]...) },
		read: func(p *parser, _ *modifier, _ string, _ uint32) (uint32, error) {
			if err := p.Expect(":"); err != nil {
				return 0, err
			}
			return p.oneOf(names)
		},
		toField: known, fromField: known,
	}
}

// numbered lets a choice be written as a number too.
func (s syntax) numbered() syntax {
	byName := s.read
	s.read = func(p *parser, m *modifier, key string, old uint32) (uint32, error) {
		start := p.Pos()
		if value, err := p.keyValue(key, 0, int64(m.field.max())); err == nil {
			return value, nil
		}
		p.Seek(start)
		return byName(p, m, key, old)
	}
	return s
}

// bitList is the syntax of "key:[0,1,0]".
var bitList = syntax{
	write: func(text []byte, m *modifier, value uint32) []byte {
		text = m.appendKey(text)
		for i, digit := range []byte(m.order) {
			text = append(text, "[,"[min(i, 1)], '0'+byte(value>>(digit-'0')&1))
		}
		return append(text, ']')
	},
	read: func(p *parser, m *modifier, key string, _ uint32) (value uint32, err error) {
		elements, err := p.numberList(key, 1, 4, 1)
		for i, element := range elements[:min(len(elements), len(m.order))] {
			value |= element << (m.order[i] - '0')
		}
		return value, err
	},
	toField:   listedBits,
	fromField: listedBits,
}

func listedBits(m *modifier, value uint32) (uint32, bool) { return value & m.listMask(), true }

// numberList reads ":[a,b,...]".
func (p *parser) numberList(key string, fewest, most int, high int64) ([]uint32, error) {
	start := p.Pos()
	if !p.Accept(":") || !p.Accept("[") {
		return nil, p.Unexpected(`":[" and a list`)
	}
	var list []uint32
	for more := true; more; more = p.Accept(",") {
		n, err := p.bounded("each element of "+key, 0, high)
		if err != nil {
			return nil, err
		}
		list = append(list, n)
	}
	if len(list) < fewest || len(list) > most {
		return nil, p.ErrorAt(start, "%s cannot have %d elements", key, len(list))
	}
	return list, p.Expect("]")
}
