package isa

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
)

//go:embed table/formats.txt
var formatsText string

// A format is a line of table/formats.txt: where an encoding keeps its fields.
type format struct {
	name        string
	enc         Encoding
	size        int
	value, mask words // the bits that identify it
	ignore      words
	unused      words // bits that only LLVM checks
	op          field
	fields      map[string]field
	order       []string  // of the fields
	opcodes     []*Opcode // by the value of op
}

// variants are the formats that lay an encoding out in another way.
var variants = map[string]Encoding{
	"MFMA": VOP3P, "SCALED": VOP3P, "SCALE16": VOP3P, "INTERP3": VOP3, "SAMPLE": MIMG, "TENSOR": MIMG,
	"VOPDX": VOPD, "VOPDY": VOPD, "VOPD3X": VOPD, "VOPD3Y": VOPD,
}

// A targetSet has a bit for each Target.
type targetSet uint16

const (
	onGFX9  targetSet = 1<<GFX900 | onCDNA
	onCDNA  targetSet = 1<<GFX90A | onCDNA3
	onCDNA3 targetSet = 1<<GFX942 | 1<<GFX950
	onGFX11 targetSet = 1<<GFX1100 | 1<<GFX1151
	onGFX12 targetSet = 1<<GFX1201 | 1<<GFX1250
	onRDNA            = onGFX11 | onGFX12 // and gfx1250, which shares its encodings
	onAll             = onGFX9 | onRDNA
)

func (s targetSet) has(t Target) bool { return s>>t&1 != 0 }

// isAmong reports whether t is in a table's list of targets and groups.
func (t Target) isAmong(list string) bool {
	groups := map[string]targetSet{"all": onAll, "gfx9": onGFX9, "cdna": onCDNA, "gfx11": onGFX11, "gfx12": onGFX12}
	return slices.ContainsFunc(strings.Split(list, ","), func(name string) bool { return groups[name].has(t) || name == t.String() })
}

func loadFormats(target Target) []*format {
	var formats []*format
	for line := range strings.Lines(strings.ReplaceAll(formatsText, "\n ", " ")) {
		if columns := strings.Fields(line); len(columns) > 0 && line[0] != '#' && target.isAmong(columns[1]) {
			formats = append(formats, parseFormat(columns))
		}
	}
	return formats
}

func parseFormat(columns []string) *format {
	f := &format{name: columns[0], size: int(tableNumber(columns[2])), fields: map[string]field{}}
	var isVariant bool
	if f.enc, isVariant = variants[f.name]; !isVariant {
		f.enc = Encoding(max(0, slices.Index(encodingNames[:], f.name)))
	}
	for _, spec := range columns[3:] {
		name, place, _ := strings.Cut(spec, "=")
		place, value, _ := strings.Cut(place, "=")
		switch bits := parseField(place); name {
		case "is":
			bits.cover(&f.mask)
			bits.put(&f.value, uint32(tableNumber(value)))
		case "ignore":
			bits.cover(&f.ignore)
		case "unused":
			bits.cover(&f.unused)
		case "op":
			f.op, f.opcodes = bits, make([]*Opcode, bits.max()+1)
		default:
			f.fields[name] = bits
			f.order = append(f.order, name)
		}
	}
	return f
}

// The values of src0 that announce an extension.
const (
	codeSDWA   = 0xf9
	codeDPP16  = 0xfa
	codeDPP8   = 0xe9
	codeDPP8FI = 0xea
)

var extensionCodes = [numExtensions]uint32{SDWA: codeSDWA, DPP16: codeDPP16, DPP8: codeDPP8}

func extensionOf(src0 uint32) Extension {
	switch src0 {
	case codeSDWA:
		return SDWA
	case codeDPP16:
		return DPP16
	case codeDPP8, codeDPP8FI:
		return DPP8
	}
	return Plain
}

// extended returns the layout of f followed by the dword of an extension.
func (f *format) extended(ext Extension, extra *format) *format {
	wide := *f
	wide.size += extra.size
	wide.fields = maps.Clone(f.fields)
	wide.order = slices.Concat(slices.DeleteFunc(slices.Clone(f.order), func(name string) bool {
		return extra.fields[name] != nil
	}), extra.order)
	wide.ignore[f.size/4] = extra.ignore[0]
	for name, bits := range extra.fields {
		if f.size == 8 && strings.Contains(name, ".") {
			bits.shifted(8 * f.size).cover(&wide.ignore)
		} else {
			wide.fields[name] = bits.shifted(8 * f.size)
		}
	}
	f.fields["src0"].put(&wide.value, extensionCodes[ext])
	if ext == DPP8 {
		wide.fields["dpp8_fi"] = f.fields["src0"]
		wide.order = append(wide.order, "dpp8_fi")
	}
	return &wide
}
