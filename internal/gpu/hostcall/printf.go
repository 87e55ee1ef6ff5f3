package hostcall

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// arguments are what is left of a message: 8-byte words, and strings padded to whole words.
type arguments []byte

func (a *arguments) word() uint64 {
	var word [8]byte
	*a = (*a)[copy(word[:], *a):]
	return le.Uint64(word[:])
}

func (a *arguments) text() string {
	text, _, _ := bytes.Cut(*a, []byte{0})
	*a = (*a)[min(len(text)/8*8+8, len(*a)):]
	return string(text)
}

var conversionPattern = regexp.MustCompile(`%([-+ #0]*)(\*|\d*)(\.\*|\.\d*)?(hh|h|ll|l|j|z|t|L)?([diouxXfFeEgGaAcspn%])`)

// maxField bounds a width or a precision.
const maxField = 1 << 16

// A conversion is one % of a format. An absent precision is negative.
type conversion struct {
	flags            string
	width, precision int
	length           string
	verb             byte
}

// printf formats as C does.
func printf(format string, args *arguments) string {
	return conversionPattern.ReplaceAllStringFunc(format, func(spec string) string {
		parts := conversionPattern.FindStringSubmatch(spec)
		c := conversion{flags: parts[1], width: field(parts[2], args), precision: -1, length: parts[4], verb: parts[5][0]}
		if c.width < 0 {
			c.flags, c.width = c.flags+"-", -c.width
		}
		if parts[3] != "" {
			c.precision = field(parts[3][1:], args)
		}
		return c.convert(args)
	})
}

func field(text string, args *arguments) int {
	n, _ := strconv.Atoi(text)
	if text == "*" {
		n = int(int32(args.word()))
	}
	return min(max(n, -maxField), maxField)
}

func (c conversion) has(flag string) bool { return strings.Contains(c.flags, flag) }

func (c conversion) convert(args *arguments) string {
	switch c.verb {
	case '%':
		return "%"
	case 'n':
		args.word()
		return ""
	case 'c':
		return c.pad("", string([]byte{byte(args.word())}), false)
	case 's':
		text := args.text()
		if c.precision >= 0 {
			text = text[:min(c.precision, len(text))]
		}
		return c.pad("", text, false)
	case 'p':
		if address := args.word(); address != 0 {
			return c.pad("0x", strconv.FormatUint(address, 16), true)
		}
		return c.pad("", "(nil)", false)
	case 'd', 'i', 'o', 'u', 'x', 'X':
		return c.cased(c.integer(args.word()))
	}
	return c.cased(c.float(math.Float64frombits(args.word())))
}

func (c conversion) cased(text string) string {
	if c.verb < 'a' {
		return strings.ToUpper(text)
	}
	return text
}

// pad fills the width, with zeros after the prefix if they are asked for and allowed.
func (c conversion) pad(prefix, body string, zerosAllowed bool) string {
	missing := max(c.width-len(prefix)-len(body), 0)
	switch {
	case c.has("-"):
		return prefix + body + strings.Repeat(" ", missing)
	case c.has("0") && zerosAllowed:
		return prefix + strings.Repeat("0", missing) + body
	}
	return strings.Repeat(" ", missing) + prefix + body
}

func (c conversion) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case c.has("+"):
		return "+"
	case c.has(" "):
		return " "
	}
	return ""
}

func (c conversion) integer(word uint64) string {
	unused := map[string]int{"hh": 56, "h": 48, "": 32}[c.length]
	value, base, prefix := word<<unused>>unused, 10, ""
	switch c.verb {
	case 'd', 'i':
		signed := int64(word<<unused) >> unused
		value, prefix = uint64(max(signed, -signed)), c.sign(signed < 0)
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; c.has("#") && value != 0 {
			prefix = "0x"
		}
	}
	digits := strconv.FormatUint(value, base)
	if c.precision >= 0 {
		digits = strings.TrimLeft(digits, "0")
		digits = strings.Repeat("0", max(c.precision-len(digits), 0)) + digits
	}
	if base == 8 && c.has("#") && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	return c.pad(prefix, digits, c.precision < 0)
}

func (c conversion) float(x float64) string {
	sign, verb, precision := c.sign(math.Signbit(x)), c.verb|0x20, c.precision
	x = math.Abs(x)
	switch {
	case math.IsNaN(x):
		return c.pad(sign, "nan", false)
	case math.IsInf(x, 0):
		return c.pad(sign, "inf", false)
	case verb == 'a':
		digits, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'x', precision, 64), "p")
		return c.pad(sign+"0x", digits[2:]+"p"+exponent[:1]+strings.TrimPrefix(exponent[1:], "0"), true)
	case precision < 0:
		precision = 6
	}
	if verb == 'g' {
		verb, precision = 'e', max(precision, 1)-1
		_, power, _ := strings.Cut(strconv.FormatFloat(x, 'e', precision, 64), "e")
		if exponent, _ := strconv.Atoi(power); exponent >= -4 && exponent <= precision {
			verb, precision = 'f', precision-exponent
		}
	}
	digits, exponent := strconv.FormatFloat(x, verb, precision, 64), ""
	if at := strings.IndexByte(digits, 'e'); at >= 0 {
		digits, exponent = digits[:at], digits[at:]
	}
	if c.has("#") && precision == 0 {
		digits += "."
	} else if !c.has("#") && c.verb|0x20 == 'g' && precision > 0 {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	return c.pad(sign, digits+exponent, true)
}
