package isa

import (
	"errors"
	"fmt"
	"math"
)

// The source codes of constants.
const (
	codeZero       = 128 // up to 64
	codeMinusOne   = 193 // down to -16
	codeLastInt    = 208
	codeFirstFloat = 240
	codeLiteral64  = 254 // where that is not lds_direct
	codeLiteral    = 255
	codeFirstVGPR  = 256
)

// inlineFloats are the floating-point inline constants, from codeFirstFloat.
var inlineFloats = [...]struct {
	text      string
	f16, bf16 uint16
	f32       uint32
	f64       uint64
}{
	{"0.5", 0x3800, 0x3f00, 0x3f000000, 0x3fe0 << 48},
	{"-0.5", 0xb800, 0xbf00, 0xbf000000, 0xbfe0 << 48},
	{"1.0", 0x3c00, 0x3f80, 0x3f800000, 0x3ff0 << 48},
	{"-1.0", 0xbc00, 0xbf80, 0xbf800000, 0xbff0 << 48},
	{"2.0", 0x4000, 0x4000, 0x40000000, 0x4000 << 48},
	{"-2.0", 0xc000, 0xc000, 0xc0000000, 0xc000 << 48},
	{"4.0", 0x4400, 0x4080, 0x40800000, 0x4010 << 48},
	{"-4.0", 0xc400, 0xc080, 0xc0800000, 0xc010 << 48},
	{"0.15915494", 0x3118, 0x3e22, 0x3e22f983, 0x3fc45f306dc9c882},
}

// inverse2Pi is the last of them, as it is usually written.
const inverse2Pi = 0.15915494

const codeInverse2Pi = codeFirstFloat + uint16(len(inlineFloats)) - 1

func (o *Operand) is64() bool {
	return o.Type == B64 || o.Type == I64 || o.Type == F64 || o.Type == Mask && o.Width == 2
}

func (t Type) is16BitFloat() bool { return t == F16 || t == BF16 }

// inlineBits returns the value that a source code has for o's type.
func (o *Operand) inlineBits(code uint16) (bits uint64, ok bool) {
	switch {
	case code >= codeZero && code <= codeLastInt:
		n := int64(code) - codeZero
		if code >= codeMinusOne {
			n = codeMinusOne - 1 - int64(code)
		}
		if o.is64() {
			return uint64(n), true
		}
		return uint64(uint32(n)), true
	case code < codeFirstFloat || code > codeInverse2Pi:
		return 0, false
	}
	switch f := inlineFloats[code-codeFirstFloat]; {
	case o.is64():
		return f.f64, true
	case o.Type == F16 || o.Type == PkF16:
		return uint64(f.f16), true
	case o.Type == SplatF16:
		return uint64(f.f16) * 0x10001, true
	case o.Type == BF16 || o.Type == PkBF16:
		return uint64(f.bf16), true
	default:
		return uint64(f.f32), true
	}
}

// inlineCode finds the inline constant that has the given value for o's type.
func (o *Operand) inlineCode(bits uint64) (code uint16, ok bool) {
	n := int64(bits)
	switch {
	case o.Type.is16BitFloat():
		bits, n = uint64(uint16(bits)), int64(int16(bits))
	case o.Type == SplatF16 && bits>>16 == bits&0xffff && bits&0xffff <= 64:
		n = int64(bits & 0xffff)
	case !o.is64():
		n = int64(int32(bits))
	}
	switch {
	case n >= 0 && n <= 64:
		return codeZero + uint16(n), true
	case n < 0 && n >= -16:
		return uint16(codeMinusOne - 1 - n), true
	}
	for code := uint16(codeFirstFloat); code <= codeInverse2Pi; code++ {
		if value, _ := o.inlineBits(code); value == bits {
			return code, true
		}
	}
	return 0, false
}

func (o *Operand) setInline(code uint16) (ok bool) {
	o.Kind, o.Reg = Inline, code
	o.Bits, ok = o.inlineBits(code)
	return ok
}

func (o *Operand) setLiteral(dword uint32) {
	o.Kind, o.Reg, o.Bits = Literal, 0, uint64(dword)
	switch o.Type {
	case F64:
		o.Bits <<= 32
	case I64:
		o.Bits = uint64(int32(dword))
	}
}

func (o *Operand) setLiteral64(value uint64) { o.Kind, o.Reg, o.Bits = Literal, codeLiteral64, value }

func (o *Operand) isLiteral64() bool { return o.Kind == Literal && o.Reg == codeLiteral64 }

// LiteralSize is the number of bytes that a literal takes at the end of its instruction.
func (o *Operand) LiteralSize() int { return 4 << bit(o.isLiteral64()) }

func (o *Operand) literal() uint32 {
	if o.Type == F64 {
		return uint32(o.Bits >> 32)
	}
	return uint32(o.Bits)
}

func (o *Operand) appendInline(text []byte, code uint16) []byte {
	switch {
	case code <= codeLastInt:
		bits, _ := o.inlineBits(code)
		return appendDecimal(text, int32(bits))
	case o.Type == B16:
		return appendHex(text, uint32(inlineFloats[code-codeFirstFloat].f16))
	case code == codeInverse2Pi && o.is64():
		return append(text, "0.15915494309189532"...)
	}
	return append(text, inlineFloats[code-codeFirstFloat].text...)
}

// isForced reports whether o is a literal that an inline constant could replace, which is written lit(...).
func (o *Operand) isForced() bool {
	if o.Kind != Literal || o.Type == F64 || o.isLiteral64() {
		return false
	}
	_, ok := o.inlineCode(uint64(o.literal()))
	return ok
}

func (o *Operand) appendLiteral64(text []byte, mayInline bool) []byte {
	code, inline := o.inlineCode(o.Bits)
	switch {
	case o.Bits>>32 == 0:
		return fmt.Appendf(text, "lit64(%#x)", o.Bits)
	case inline && mayInline:
		return o.appendInline(text, code)
	case o.Type == F64 && uint32(o.Bits) == 0:
		return appendHex(text, o.literal())
	}
	return fmt.Appendf(text, "%#x", o.Bits)
}

func (o *Operand) appendLiteral(text []byte) []byte {
	if o.isForced() {
		return append(appendHex(append(text, "lit("...), o.literal()), ')')
	}
	if code, ok := o.inlineCode(o.Bits); ok && o.Type == F64 {
		return o.appendInline(text, code)
	}
	if o.Type == B16 || o.Type.is16BitFloat() {
		return appendHex(text, o.literal()&0xffff)
	}
	return appendHex(text, o.literal())
}

// A number is a constant as written.
type number struct {
	isFloat  bool
	float    float64
	integer  int64
	forced   bool // written lit(...)
	forced64 bool // written lit64(...)
}

var errRange = errors.New("the constant does not fit in this operand")

// fits reports whether n is a signed or unsigned number of the given size.
func fits(n int64, bits uint8) bool { return n >= -1<<(bits-1) && n < 1<<bits }

// bitsFor converts n to the bits of o's type.
func (n number) bitsFor(o *Operand) (uint64, error) {
	switch {
	case n.isFloat && o.is64():
		return math.Float64bits(n.float), nil
	case n.isFloat && (o.Type == F16 || o.Type == PkF16 || o.Type == SplatF16):
		return narrow(n.float, 5, 10)
	case n.isFloat && (o.Type == BF16 || o.Type == PkBF16):
		if n.float == inverse2Pi {
			return uint64(inlineFloats[len(inlineFloats)-1].bf16), nil // the hardware's 1/2π is rounded down
		}
		return narrow(n.float, 8, 7)
	case n.isFloat:
		if _, err := narrow(n.float, 5, 10); err != nil && o.Type == B16 {
			return 0, err
		}
		return narrow(n.float, 8, 23)
	case o.is64():
		return uint64(n.integer), nil
	case !fits(n.integer, 32), (o.Type == B16 || o.Type.is16BitFloat()) && !fits(n.integer, 16):
		return 0, errRange
	}
	return uint64(uint32(n.integer)), nil
}

// narrow rounds f to a smaller IEEE format. It must neither overflow nor lose bits by underflow.
func narrow(f float64, exponentBits, mantissaBits int) (uint64, error) {
	sign := uint64(bit(math.Signbit(f))) << (exponentBits + mantissaBits)
	infinity := uint64(1<<exponentBits-1) << mantissaBits
	if f == 0 {
		return sign, nil
	}
	bias := 1<<(exponentBits-1) - 1
	_, exponent := math.Frexp(f)
	exponent = max(exponent-1, 1-bias)
	exact := math.Ldexp(math.Abs(f), mantissaBits-exponent)
	rounded := math.RoundToEven(exact)
	bits := uint64(exponent+bias-1)<<mantissaBits + uint64(rounded)
	if math.IsInf(f, 0) || bits >= infinity || bits>>mantissaBits == 0 && rounded != exact {
		return 0, errRange
	}
	return sign | bits, nil
}

// setNumber makes o the constant n. With fold, o's Neg and Abs become part of the value.
func (o *Operand) setNumber(n number, fold, mayInline, mayBe64 bool) error {
	bits, err := n.bitsFor(o)
	if err != nil {
		return err
	}
	if fold {
		sign := uint64(1) << 31
		switch {
		case o.Type.is16BitFloat() || o.Type == PkF16 || o.Type == PkBF16:
			sign = 1 << 15
		case o.is64():
			sign = 1 << 63
		}
		if o.Abs {
			bits &^= sign
		}
		if o.Neg {
			bits ^= sign
		}
		o.Abs, o.Neg = false, false
	}
	code, inline := o.inlineCode(bits)
	inline = inline && mayInline && !n.forced && !n.forced64
	if mayBe64 && !inline && (n.forced64 || o.needs64(bits, n)) {
		o.setLiteral64(bits)
		return nil
	}
	if o.is64() && !inline {
		switch {
		case o.Type == F64 && (n.isFloat || uint32(bits) == 0 && mayBe64):
			bits >>= 32
		case n.isFloat || !fits(int64(bits), 32):
			return errRange
		}
		if o.Type == F64 && mayInline && !n.forced {
			code, inline = o.inlineCode(bits << 32)
		}
	}
	switch {
	case inline:
		o.setInline(code)
	case o.Type.is16BitFloat() && mayInline:
		o.setLiteral(uint32(uint16(bits)))
	default:
		o.setLiteral(uint32(bits))
	}
	if mayBe64 && !mayInline { // the constant of v_fmaak_f64 is always that long
		o.setLiteral64(o.Bits)
	}
	return nil
}

// needs64 reports whether LLVM, given the choice, takes a 64-bit literal for n, whose value is bits.
func (o *Operand) needs64(bits uint64, n number) bool {
	switch {
	case o.Type != F64:
		return !n.isFloat && bits > math.MaxInt32
	case n.isFloat:
		return uint32(bits) != 0
	}
	return !fits(int64(bits), 32) && uint32(bits) != 0
}
