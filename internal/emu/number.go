package emu

import (
	"math"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/minifloat"
)

// A number is the type of an ALU operand.
type number uint8

const (
	noNumber number = iota
	u8
	u16
	u24
	u32
	u64
	i8
	i16
	i24
	i32
	i64
	halves // two 16-bit floats, taken as one word
	f16
	f32
	f64
	bf16
	fp8
	bf8
	fp8FNUZ
	bf8FNUZ
	fp6
	bf6
	fp4
	numberCount
)

var numbers = [numberCount]struct {
	bits   int
	format *minifloat.Format
	// The fields of MODE that govern the type.
	round, keepInputs, keepOutputs Mode
}{
	u8: {bits: 8}, u16: {bits: 16}, u24: {bits: 24}, u32: {bits: 32}, u64: {bits: 64},
	i8: {bits: 8}, i16: {bits: 16}, i24: {bits: 24}, i32: {bits: 32}, i64: {bits: 64},
	halves:  {bits: 32},
	f16:     {16, minifloat.F16, modeRound64, modeKeepInputs64, modeKeepOutputs64},
	f32:     {32, minifloat.F32, modeRound32, modeKeepInputs32, modeKeepOutputs32},
	f64:     {64, nil, modeRound64, modeKeepInputs64, modeKeepOutputs64},
	bf16:    {bits: 16, format: minifloat.BF16},
	fp8:     {bits: 8, format: minifloat.FP8},
	bf8:     {bits: 8, format: minifloat.BF8},
	fp8FNUZ: {bits: 8, format: minifloat.FP8FNUZ},
	bf8FNUZ: {bits: 8, format: minifloat.BF8FNUZ},
	fp6:     {bits: 6, format: minifloat.FP6},
	bf6:     {bits: 6, format: minifloat.BF6},
	fp4:     {bits: 4, format: minifloat.FP4},
}

var numbersByName = map[string]number{
	"u8": u8, "u16": u16, "u24": u24, "u32": u32, "u64": u64, "b16": u16, "b32": u32, "b64": u64,
	"i8": i8, "i16": i16, "i24": i24, "i32": i32, "i64": i64,
	"f16": f16, "f32": f32, "f64": f64, "bf16": bf16, "fp8": fp8, "bf8": bf8, "fp6": fp6, "bf6": bf6, "fp4": fp4,
}

// numbersOf returns the first and the last type in a mnemonic: its result's and its sources'.
func numbersOf(in *isa.Inst) (first, last number) {
	for word := range strings.SplitSeq(in.Op.Name, "_") {
		n := numbersByName[word]
		if in.Arch.Target.Has(isa.FP8FNUZ) && (n == fp8 || n == bf8) {
			n += fp8FNUZ - fp8
		}
		if n != noNumber {
			last = n
		}
		if first == noNumber {
			first = n
		}
	}
	return first, last
}

func (n number) bits() int      { return numbers[n].bits }
func (n number) isFloat() bool  { return n >= f16 }
func (n number) isSigned() bool { return n >= i8 && n <= i64 }
func (n number) mask() uint64   { return 1<<n.bits() - 1 }

// dwords is the number of registers that a value takes.
func (n number) dwords() int { return 1 + n.bits()/64 }

// signBits are what abs and neg act on, in the value's last dword.
func (n number) signBits() uint32 {
	if n == halves {
		return 0x80008000
	}
	return 1 << ((n.bits() - 1) & 31)
}

// extend returns the integer in the low bits of raw.
func (n number) extend(raw uint64) int64 {
	if spare := 64 - n.bits(); n.isSigned() {
		return int64(raw) << spare >> spare
	}
	return int64(raw & n.mask())
}

// limits are the least and the greatest integer of a type of up to 32 bits.
func (n number) limits() (least, greatest int64) {
	if n.isSigned() {
		return -1 << (n.bits() - 1), 1<<(n.bits()-1) - 1
	}
	return 0, int64(n.mask())
}

func (n number) saturate(x int64) int64 {
	least, greatest := n.limits()
	return max(least, min(x, greatest))
}

// decode returns a float's value. A signalling NaN stays one.
func (n number) decode(raw uint64) float64 {
	if n == f64 {
		return math.Float64frombits(raw)
	}
	return numbers[n].format.Decode(uint32(raw))
}

func (n number) mantissaBits() int {
	if n == f64 {
		return 52
	}
	return numbers[n].format.MantissaBits()
}

// exponent is a float's biased exponent field.
func (n number) exponent(raw uint64) int { return int(raw & (n.mask() >> 1) >> n.mantissaBits()) }

// topExponent is the exponent field of infinity and NaN.
func (n number) topExponent() int { return n.exponent(n.mask()) }

// flush turns a denormal into the zero of its sign.
func (n number) flush(raw uint64) uint64 {
	if n.exponent(raw) == 0 {
		return raw &^ (n.mask() >> 1)
	}
	return raw
}
