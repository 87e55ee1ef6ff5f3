package isa

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

var dimensions = []struct {
	name                   string
	coordinates, gradients uint8
}{
	{"1D", 1, 2}, {"2D", 2, 4}, {"3D", 3, 6}, {"CUBE", 3, 4},
	{"1D_ARRAY", 2, 2}, {"2D_ARRAY", 3, 4}, {"2D_MSAA", 3, 4}, {"2D_MSAA_ARRAY", 4, 4},
}

const dimensionPrefix = "SQ_RSRC_IMG_"

var imageDimension = syntax{
	write: func(text []byte, m *modifier, value uint32) []byte {
		return append(append(m.appendKey(text), dimensionPrefix...), dimensions[value].name...)
	},
	read: func(p *parser, _ *modifier, _ string, _ uint32) (uint32, error) {
		p.Accept(":")
		p.Accept(dimensionPrefix)
		for i := len(dimensions) - 1; i >= 0; i-- { // the longer names first
			if p.Accept(dimensions[i].name) {
				return uint32(i), nil
			}
		}
		return 0, p.Unexpected("a dimension such as " + dimensionPrefix + "2D")
	},
	always: true, required: true,
}

// An imageAddress is one range of VGPRs or, in the NSA form, a list of up to five.
// gfx12 has only lists, whose later registers are in rest.
type imageAddress struct {
	first, nsa, rest field
	// parts are the table's words for what the address holds besides
	// coordinates: an offset (o), bias (b), comparand (c), gradients (d, which
	// g16 packs) and a level of detail (lod, or only_lod without coordinates).
	// A ray's address is bvh, bvh64, bvh8 or bvh_dual.
	parts []string
}

func (b *formBuilder) imageAddress(kind string) *imageAddress {
	return &imageAddress{b.field("addr"), b.field("addr.nsa"), b.field("addr.rest"), strings.Split(kind, "+")}
}

func (a *imageAddress) count(part string) uint8 { return uint8(bit(slices.Contains(a.parts, part))) }

// widths returns the dwords of each of the address's ranges.
func (a *imageAddress) widths(g *Graphics, nsa bool) []uint8 {
	var widths []uint8
	switch a.parts[0] {
	case "image":
		widths = a.imageWidths(g)
	case "bvh8", "bvh_dual":
		widths = []uint8{2, 2, 3, 3, 1 + a.count("bvh_dual")}
	default:
		widths = []uint8{1 + a.count("bvh64"), 1, 3, 3, 3}[:5-bit(g.A16)]
	}
	if nsa {
		return widths
	}
	var total uint8
	for _, width := range widths {
		total += width
	}
	return []uint8{total}
}

func (a *imageAddress) imageWidths(g *Graphics) []uint8 {
	dimension := dimensions[g.Dim%8]
	dwords := dimension.coordinates + a.count("lod")
	if a.count("only_lod") > 0 {
		dwords = 1
	}
	if g.A16 {
		dwords = (dwords + 1) / 2
	}
	gradients := dimension.gradients
	if a.count("g16") > 0 {
		gradients = (gradients/2 + 1) &^ 1
	}
	dwords += a.count("o") + a.count("b") + a.count("c") + a.count("d")*gradients
	widths := slices.Repeat([]uint8{1}, int(min(dwords, 1+cmp.Or(a.rest.width(), 32)/8)))
	widths[len(widths)-1] += dwords - uint8(len(widths))
	return widths
}

func addressRanges(in *Inst) []*Operand {
	ranges := []*Operand{&in.Addr}
	for i := range in.Graphics.NSA {
		if o := &in.Graphics.NSA[i]; o.Kind != None {
			ranges = append(ranges, o)
		}
	}
	return ranges
}

func (a *imageAddress) decode(r *reader, in *Inst) bool {
	nsa := a.nsa.get(&r.words) != 0
	widths, rest := a.widths(in.Graphics, nsa || a.rest != nil), a.rest.get(&r.words)
	if nsa && len(widths) > 1 {
		rest = r.takeNext()
	}
	in.Addr = vgprs(a.first.get(&r.words), widths[0])
	for i, width := range widths[1:] {
		in.Graphics.NSA[i] = vgprs(rest>>(8*i), width)
	}
	if a.rest != nil && rest>>(8*(len(widths)-1)) != 0 && !r.lenient {
		return false
	}
	missing := func(o *Operand) bool { return o.checkRange(in.Arch.Target) != nil }
	return (a.rest != nil || nsa == (len(widths) > 1)) && !slices.ContainsFunc(addressRanges(in), missing)
}

func (a *imageAddress) encode(w *writer, in *Inst) error {
	ranges := addressRanges(in)
	want := a.widths(in.Graphics, len(ranges) > 1 || a.rest != nil)
	fits := func(o *Operand, width uint8) bool {
		// Older assemblers had no ranges of five to seven registers.
		return o.Width == width || len(ranges) == 1 && o.Width == 8 && width >= 5 && width < 8
	}
	if !slices.EqualFunc(ranges, want, fits) {
		return operandError{fmt.Errorf("with this dim and a16, the address takes ranges of %d registers", want), &in.Addr}
	}
	w.put(a.first, uint32(in.Addr.Reg))
	w.put(a.nsa, bit(len(ranges) > 1))
	var rest uint32
	for i, o := range ranges[1:] {
		rest |= uint32(o.Reg) << (8 * i)
	}
	if w.put(a.rest, rest); a.rest == nil && len(ranges) > 1 {
		w.next, w.nextSize = uint64(rest), 4
	}
	return nil
}

func (a *imageAddress) print(text []byte, in *Inst) []byte {
	ranges := addressRanges(in)
	if len(ranges) == 1 {
		return in.Addr.appendRegister(text, in.Arch.Target)
	}
	separator := "["
	for _, o := range ranges {
		text, separator = o.appendRegister(append(text, separator...), in.Arch.Target), ", "
	}
	return append(text, ']')
}

func (a *imageAddress) parse(p *parser, in *Inst) error {
	p.mark(&in.Addr)
	listed := p.Accept("[")
	for i := 0; i == 0 || listed && p.Accept(","); i++ {
		start := p.Pos()
		r, err := p.register()
		switch {
		case err != nil || r.Kind != VGPR || r.suffixed:
			return p.ErrorAt(start, "expected VGPRs for the address")
		case i > len(in.Graphics.NSA):
			return p.ErrorAt(start, "an address has at most five ranges")
		case i == 0:
			in.Addr = r.Operand
		default:
			in.Graphics.NSA[i-1] = r.Operand
		}
	}
	if listed {
		return p.Expect("]")
	}
	return nil
}

func validateImage(in *Inst, f *form) error {
	g := in.Graphics
	gathers := f.operands[0].(*slot).rule == sizeRules["gather"]
	switch {
	case gathers && bits.OnesCount8(g.DMask) != 1:
		return errors.New("dmask must have exactly one bit set")
	case gathers && g.Sampler.Kind == None && !strings.Contains(dimensions[g.Dim].name, "MSAA"):
		return errors.New("dim must be an MSAA type")
	case f.returns > 0 && (g.DMask != 1 && g.DMask != 3 && g.DMask != 15 || in.Data[0].Width < f.returns || in.Data[0].Width > 2*f.returns+1):
		return fmt.Errorf("dmask must be %#x or %#x", 1<<f.returns-1, 1<<(2*f.returns)-1)
	}
	return nil
}
