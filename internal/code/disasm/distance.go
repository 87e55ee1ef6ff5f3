package disasm

import (
	"fmt"
	"maps"
	"slices"

	"github.com/wavesim/wavesim/internal/code/codeobj/link"
)

// distances holds what the listing says of the numbers that span parts of the code.
type distances struct {
	// literals holds the expression for the literal of the instruction at each address.
	literals map[uint64]string
	// anchors holds the instructions that read the program counter, and whether an expression counts from each.
	anchors map[uint64]bool
	// fixed says why an instruction depends on a distance that no label gives.
	fixed map[uint64]string
	// traceBudget is how many more instructions traces may look at.
	traceBudget int
}

// A place is an address in the code.
type place struct {
	address uint64
	// follows is set for the end of the instruction that read the program counter.
	// Its label shares that instruction's line, so that nothing can come between them.
	follows              bool
	isFunction, isReturn bool
}

// A span is the distance from a place to an address.
type span struct {
	from place
	to   uint64
}

func anchorName(address uint64) string { return fmt.Sprintf(".Lpc%x", address) }

func (p *printer) printAnchor(address uint64) {
	if p.anchors[address] {
		p.printf("%s:", anchorName(address))
	}
}

// labelOf returns a label, and how far the place lies after it.
func (p *printer) labelOf(at place) (name string, offset int32) {
	if !at.follows {
		return p.localName(at.address), 0
	}
	p.anchors[at.address-4] = true
	return anchorName(at.address - 4), 4
}

func signed(n int32) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("%+d", n)
}

// relative returns the expression for the low or high half of a span plus a bias, or
// for all 64 bits where half is "", in a literal, or "" if there is none. A specifier counts from the literal, which
// follows the instruction's first dword, and keeps a small value from being inlined.
func (p *printer) relative(s span, half string, bias int32) string {
	var name, specifier string
	if p.object.SectionAt(s.to).Name == link.GOT {
		name, specifier = p.relocationTarget(p.relocations[s.to]), "gotpcrel32"
	} else {
		name, specifier = p.nameOf(s.to), "rel32"
	}
	if name == "" {
		return ""
	}
	if specifier += "@" + half; half == "" {
		specifier = map[string]string{"gotpcrel32@": "gotpcrel", "rel32@": "rel64"}[specifier]
	}
	from, offset := p.labelOf(s.from)
	return fmt.Sprintf("%s@%s+(.-%s)%s", name, specifier, from, signed(4-offset+bias))
}

// nameDistance turns the constant that the instruction at an address adds into an
// expression. Where it cannot, it marks the instruction and reports false.
func (p *printer) nameDistance(address uint64, s span, c constant) bool {
	code := p.object.SectionAt(s.from.address)
	expression := ""
	switch literal := c.sign * (c.number - c.bias); {
	case p.object.SectionAt(s.to) == nil:
		p.markFixed(address, "this makes an address outside the file's sections")
		return false
	case p.object.SectionAt(s.to).Executable && s.to%4 != 0: // a label there would turn the code after it into bytes
		p.markFixed(address, "this makes an address within a dword of the code")
		return false
	case c.sign == 0 || p.object.SectionAt(c.literalAt) != code:
	case c.sign > 0 && c.wide:
		expression = p.relative(s, "", -c.bias)
	case c.sign > 0:
		expression = p.relative(s, "lo", -c.bias)
	case p.object.SectionAt(s.to) == code && (literal < -16 || literal > 64): // or it would be inlined
		from, offset := p.labelOf(s.from)
		expression = fmt.Sprintf("%s-%s%s", from, p.localName(s.to), signed(offset+c.bias))
	}
	switch known, shared := p.literals[c.literalAt]; {
	case expression == "":
		p.markFixed(address, fmt.Sprintf("this spans %d bytes, to %s, with a number that cannot be written as a label", c.number, p.nameOf(s.to)))
	case shared && known != expression:
		p.literals[c.literalAt] = ""
		p.markFixed(c.literalAt, "this distance is added to several addresses in the code")
		return false
	default:
		p.literals[c.literalAt] = expression
	}
	return expression != ""
}

// nameHighHalf names the literal that completes a span, which only gives its sign.
func (p *printer) nameHighHalf(address uint64, s span, literal int32) {
	if s == (span{}) || literal != int32(int64(s.to-s.from.address)>>32) || p.object.SectionAt(address) != p.object.SectionAt(s.from.address) {
		return
	}
	expression := p.relative(s, "hi", 0)
	if known, shared := p.literals[address]; shared && known != expression {
		expression = ""
	}
	p.literals[address] = expression
}

func (p *printer) markFixed(address uint64, why string) {
	if p.fixed[address] == "" {
		p.fixed[address] = why
	}
}

// FixedMark starts the comment above an instruction that a Warning is about.
const FixedMark = "FIXED DISTANCE"

func (p *printer) printMark(address uint64) {
	if why := p.fixed[address]; why != "" {
		p.printf("\t; %s: %s\n", FixedMark, why)
	}
}

// A Warning names an instruction that goes wrong if an edit changes a distance in the code.
type Warning struct {
	Address uint64
	Why     string
}

func (p *printer) warnings() (all []Warning) {
	for _, address := range slices.Sorted(maps.Keys(p.fixed)) {
		all = append(all, Warning{address, p.fixed[address]})
	}
	return all
}
