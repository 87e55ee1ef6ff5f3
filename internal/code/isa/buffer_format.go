package isa

import (
	"slices"
	"strings"
	"sync"
)

const (
	dataPrefix    = "BUF_DATA_FORMAT_"
	numberPrefix  = "BUF_NUM_FORMAT_"
	unifiedPrefix = "BUF_FMT_"
	// defaultFormat is 8-bit UNORM on every target.
	defaultFormat = 1
)

var (
	dataFormats = []string{
		"INVALID", "8", "16", "8_8", "32", "16_16", "10_11_11", "11_11_10", "10_10_10_2", "2_10_10_10",
		"8_8_8_8", "32_32", "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15",
	}
	numberFormats = []string{"UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "RESERVED_6", "FLOAT"}
)

// unifiedFormats names gfx11's formats, which number the valid pairs of the two lists above.
var unifiedFormats = sync.OnceValue(func() []string {
	const integers, all, wide, floats, unscaled = 0x3f, 0xbf, 0xb0, 0x80, 0x33
	names := []string{"INVALID"}
	for data, numbers := range []uint8{0, integers, all, integers, wide, all, floats, floats, unscaled, integers, integers, wide, all, wide, wide} {
		for i, number := range numberFormats {
			if numbers>>i&1 != 0 {
				names = append(names, dataFormats[data]+"_"+number)
			}
		}
	}
	return names
})

var bufferFormat = syntax{
	keys: []string{"format", "dfmt", "nfmt"}, write: writeBufferFormat, read: readBufferFormat,
	initial: defaultFormat, inParts: true,
}

func writeBufferFormat(text []byte, m *modifier, value uint32) []byte {
	var parts []string
	switch {
	case !m.target.Has(UnifiedBufferFormats):
		if value&15 != defaultFormat {
			parts = append(parts, dataPrefix+dataFormats[value&15])
		}
		if value>>4 != 0 {
			parts = append(parts, numberPrefix+numberFormats[value>>4&7])
		}
	case int(value) < len(unifiedFormats()):
		parts = append(parts, unifiedPrefix+unifiedFormats()[value])
	default:
		return appendDecimal(m.appendKey(text), value)
	}
	return append(m.appendKey(text), "["+strings.Join(parts, ",")+"]"...)
}

func readBufferFormat(p *parser, m *modifier, key string, old uint32) (uint32, error) {
	if key != "format" && m.target.Has(UnifiedBufferFormats) {
		return 0, p.Errorf("%s has no %s; use format", m.target, key)
	}
	switch key {
	case "dfmt":
		n, err := p.keyValue(key, 0, 15)
		return old&^15 | n, err
	case "nfmt":
		n, err := p.keyValue(key, 0, 7)
		return old&15 | n<<4, err
	}
	if err := p.Expect(":"); err != nil {
		return 0, err
	}
	if !p.Accept("[") {
		return p.bounded(key, 0, int64(m.field.max()))
	}
	value, err := p.formatNames(m.target)
	if err != nil {
		return 0, err
	}
	return value, p.Expect("]")
}

func (p *parser) formatNames(target Target) (uint32, error) {
	start := p.Pos()
	data, number := defaultFormat, 0
	for more := true; more; more = p.Accept(",") {
		word := p.Ident()
		index := func(prefix string, names []string) int {
			if name, found := strings.CutPrefix(word, prefix); found {
				return slices.Index(names, name)
			}
			return -1
		}
		if i := index(unifiedPrefix, unifiedFormats()); i >= 0 && target.Has(UnifiedBufferFormats) {
			return uint32(i), nil
		} else if i := index(dataPrefix, dataFormats); i >= 0 {
			data = i
		} else if number = index(numberPrefix, numberFormats); number < 0 {
			return 0, p.ErrorAt(start, "%s has no buffer format %.60q", target, word)
		}
	}
	if !target.Has(UnifiedBufferFormats) {
		return uint32(data | number<<4), nil
	}
	unified := slices.Index(unifiedFormats(), dataFormats[data]+"_"+numberFormats[number])
	if unified < 0 {
		return 0, p.ErrorAt(start, "%s has no buffer format that combines these two", target)
	}
	return uint32(unified), nil
}
