package disasm

import (
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/code/isa"
)

// Code finds addresses by adding constants to the result of s_getpc_b64. A trace
// follows one such result along every path, through the scalar registers. Each
// constant that is added to an address in the code spans a distance that an edit
// may change, so it must become an expression of labels, or be warned of.

// A value is what a trace knows of a scalar register. Of an address it follows the low half.
type value struct {
	kind     valueKind
	register uint16
	place    place    // of a codeAddress
	constant constant // of a knownNumber
}

type valueKind uint8

const (
	unknown valueKind = iota
	knownNumber
	codeAddress
	dataAddress     // which edits to the code move as a whole
	computedAddress // a dataAddress plus something that only the run knows
)

// A constant is a number that may come from a literal, as sign*literal + bias.
type constant struct {
	number, sign, bias int32
	literalAt          uint64 // the instruction that holds it, if sign is not 0
	wide               bool   // the literal has 64 bits
}

func (c constant) negated() constant {
	return constant{-c.number, -c.sign, -c.bias, c.literalAt, c.wide}
}

func (c constant) plus(d constant) constant {
	if c.sign == 0 {
		c, d = d, c
	}
	if d.sign != 0 && d.literalAt == c.literalAt { // a literal that counts twice is no distance
		return constant{number: c.number + d.number}
	}
	return constant{c.number + d.number, c.sign, c.bias + d.number, c.literalAt, c.wide}
}

// A state is a point on a path, with what the registers hold there.
type state struct {
	address uint64
	values  [8]value
	// carry is the sum whose high half comes next.
	carry span
	// scc is the result of the instruction before, if that compared two constants.
	scc, knowsSCC bool
}

// mostVisits is how many paths may bring constants to a label. Later ones go on
// without theirs, or every path would differ from every other.
const mostVisits = 4

// An origin is an instruction that reads the program counter.
type origin struct {
	address uint64
	// lead is where the scalar instructions before it start, which may set up constants.
	lead uint64
}

type tracer struct {
	*printer
	state
	origin  origin
	started bool // the origin has been passed
	in      *isa.Inst
	pending []state
	seen    map[state]bool
	visits  map[uint64]int
}

func (p *printer) trace(o origin, target isa.Target) {
	t := tracer{printer: p, origin: o, pending: []state{{address: o.lead}}, seen: map[state]bool{}, visits: map[uint64]int{}}
	for len(t.pending) > 0 {
		last := len(t.pending) - 1
		t.state, t.pending = t.pending[last], t.pending[:last]
		for t.fetch(target) && t.execute() {
			if p.traceBudget--; p.traceBudget < 0 {
				p.markFixed(o.address, "the uses of this address are too many to follow")
				return
			}
		}
	}
}

// fetch decodes the path's next instruction, and reports whether there is anything to learn from it.
func (t *tracer) fetch(target isa.Target) bool {
	if t.started && !t.holds(codeAddress) && !t.holds(dataAddress) && !t.holds(computedAddress) {
		return false
	}
	if at := t.at[t.address]; at != nil && !t.join(at) {
		return false
	}
	s := t.object.SectionAt(t.address)
	if s == nil || !s.Executable || s.Data == nil {
		return false
	}
	t.in = t.decode(s.Data[t.address-s.Address:], target)
	return t.in != nil
}

// join passes a label, and reports whether the path brings something new to it.
func (t *tracer) join(at *label) bool {
	isConstant := func(v value) bool { return v.kind == knownNumber }
	if !t.started {
		if at.local != "" { // other paths lead here, with constants of their own
			t.forget(isConstant)
		}
		return true
	}
	if t.visits[t.address] >= mostVisits || !t.holds(codeAddress) {
		t.forget(isConstant)
	}
	if t.seen[t.state] {
		return false
	}
	t.seen[t.state] = true
	t.visits[t.address]++
	return true
}

func (t *tracer) holds(kind valueKind) bool {
	for i := range t.values {
		if t.values[i].kind == kind {
			return true
		}
	}
	return false
}

func (t *tracer) forget(drop func(value) bool) {
	_ = slices.DeleteFunc(t.values[:], drop) // which moves the rest up, and clears the end
}

func covers(o *isa.Operand, register uint16) bool {
	return o.Kind == isa.SGPR && register >= o.Reg && register < o.Reg+uint16(o.Width)
}

// read returns what is known of an operand, or of the first of its registers.
func (t *tracer) read(o *isa.Operand) value {
	number := int32(o.Bits)
	switch o.Kind {
	case isa.Inline:
		return value{kind: knownNumber, constant: constant{number: number}}
	case isa.Literal:
		return value{kind: knownNumber, constant: constant{number: number, sign: 1, literalAt: t.address, wide: o.LiteralSize() == 8}}
	case isa.SGPR:
		for i := range t.values {
			if v := &t.values[i]; v.kind != unknown && v.register == o.Reg {
				return *v
			}
		}
	}
	return value{}
}

func (t *tracer) write(result value) {
	if t.in.Dst.Kind != isa.SGPR && t.in.SDst.Kind != isa.SGPR {
		return
	}
	t.forget(func(v value) bool { return covers(&t.in.Dst, v.register) || covers(&t.in.SDst, v.register) })
	if result.kind == unknown {
		return
	}
	free := slices.IndexFunc(t.values[:], func(v value) bool { return v.kind == unknown })
	if free < 0 {
		oldest := slices.IndexFunc(t.values[:], func(v value) bool { return v.kind == knownNumber })
		if oldest < 0 {
			t.markFixed(t.origin.address, "this address is copied too often to follow")
			return
		}
		free = len(slices.Delete(t.values[:], oldest, oldest+1))
	}
	result.register = t.in.Dst.Reg
	t.values[free] = result
}

// execute applies an instruction, and reports whether the path goes on to the next.
func (t *tracer) execute() bool {
	in, name := t.in, t.in.Op.Original
	jump := t.read(&in.Src[0])
	taken, knowsTaken := t.scc == (name == "s_cbranch_scc1"), t.knowsSCC && strings.HasPrefix(name, "s_cbranch_scc")
	t.scc, t.knowsSCC = false, false
	t.write(t.result())
	switch {
	case in.Op.IsBranch() && (taken || !knowsTaken):
		t.fork(t.address + uint64(in.BranchOffset()))
	case isIndirectJump(in) && jump.kind == codeAddress && !jump.place.isFunction:
		t.fork(jump.place.address)
	case isIndirectJump(in) && jump.kind > codeAddress:
		t.markFixed(t.address, "this jumps by a distance that is kept in data")
	}
	t.address += uint64(in.Size)
	ends := knowsTaken && taken || name == "s_branch" || name == "s_setpc_b64" || strings.HasPrefix(name, "s_endpgm")
	return !ends
}

func isIndirectJump(in *isa.Inst) bool {
	return in.Op.Original == "s_setpc_b64" || in.Op.Original == "s_swappc_b64"
}

func (t *tracer) fork(address uint64) {
	t.labelAt(address) // paths meet only at labels
	next := t.state
	next.address = address
	t.pending = append(t.pending, next)
}

// result returns what the instruction puts in its destination.
func (t *tracer) result() value {
	in := t.in
	if in.Enc > isa.SOPP {
		t.checkOtherUse()
		return value{}
	}
	a, b := t.read(&in.Src[0]), t.read(&in.Src[1])
	immediate := value{kind: knownNumber, constant: constant{number: int32(int16(in.Imm))}}
	switch in.Op.Original {
	case "s_getpc_b64", "s_call_b64":
		if t.started || t.address != t.origin.address {
			return value{}
		}
		t.started = true
		return value{kind: codeAddress, place: place{address: t.address + 4, follows: true, isReturn: in.Op.IsBranch()}}
	case "s_mov_b32", "s_mov_b64":
		return a
	case "s_movk_i32":
		return immediate
	case "s_addk_i32":
		return t.add(t.read(&in.Dst), immediate)
	case "s_add_u32", "s_add_i32", "s_add_nc_u64":
		return t.add(a, b)
	case "s_sub_u32", "s_sub_i32":
		if b.kind < codeAddress {
			b.constant = b.constant.negated()
			return t.add(a, b)
		}
	case "s_addc_u32":
		if in.Src[0].Kind == isa.Literal || in.Src[1].Kind == isa.Literal {
			t.nameHighHalf(t.address, t.carry, a.constant.number|b.constant.number)
		}
		t.carry = span{}
	case "s_abs_i32":
		if a.constant.number < 0 {
			a.constant = a.constant.negated()
		}
		if a.kind == knownNumber {
			return a
		}
	case "s_cmp_ge_i32", "s_cmp_lt_i32": // which choose between adding and subtracting a distance
		t.knowsSCC = a.kind == knownNumber && b.kind == knownNumber
		t.scc = t.knowsSCC && (a.constant.number < b.constant.number) == (in.Op.Original == "s_cmp_lt_i32")
	case "s_setpc_b64", "s_swappc_b64", "s_cbranch_g_fork", "s_cbranch_join":
		return value{}
	}
	t.checkOtherUse()
	return value{}
}

func (t *tracer) add(a, b value) value {
	if a.kind < b.kind {
		a, b = b, a
	}
	t.carry = span{}
	switch {
	case a.kind == knownNumber && b.kind == knownNumber:
		return value{kind: knownNumber, constant: a.constant.plus(b.constant)}
	case a.kind <= knownNumber:
		return value{}
	case b.kind == knownNumber && a.kind == codeAddress:
		return t.advance(a, b.constant)
	case b.kind == knownNumber:
		return a
	case a.kind == codeAddress || b.kind == codeAddress:
		t.markFixed(t.address, "this adds a distance that only the run knows to an address in the code")
		return value{}
	}
	return value{kind: computedAddress}
}

// advance adds a constant to an address in the code.
func (t *tracer) advance(from value, by constant) value {
	if by.number == 0 && by.sign == 0 {
		return from
	}
	s := span{from.place, from.place.address + uint64(by.number)}
	if !t.nameDistance(t.address, s, by) {
		return value{}
	}
	if t.carry = s; !t.object.SectionAt(s.to).Executable {
		return value{kind: dataAddress}
	}
	isFunction := func(s codeobj.Symbol) bool { return s.Kind == codeobj.Function }
	return value{kind: codeAddress, place: place{address: s.to, isFunction: slices.ContainsFunc(t.labelAt(s.to).symbols, isFunction)}}
}

// checkOtherUse marks an instruction that takes an address in the code where a trace cannot follow.
func (t *tracer) checkOtherUse() {
	in := t.in
	for i := range t.values {
		v := &t.values[i]
		// Functions and return addresses are passed around, but only ever jumped to.
		if v.kind != codeAddress || v.place.isFunction || v.place.isReturn {
			continue
		}
		reads := func(o isa.Operand) bool { return covers(&o, v.register) }
		switch {
		case reads(in.Base) && in.Enc == isa.SMEM && in.Offset == 0 && in.SOffset.Kind == isa.None && in.Base.Width == 2:
		case reads(in.Base):
			t.markFixed(t.address, "this reaches memory at an offset from an address in the code")
		case slices.ContainsFunc(in.Src[:], reads) || reads(in.Data[0]) || in.Y != nil && slices.ContainsFunc(in.Y.Src[:], reads):
			t.markFixed(t.address, "this takes an address in the code, to which a distance may be added later")
		}
	}
}
