package argspec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// An elementType is a type that a spec can name.
type elementType struct {
	name string
	size int
	// class is NumPy's letter: i signed, u unsigned, f floating point.
	class byte
	// precision counts a float's significant bits.
	precision int
	// round gives the bits of the float that is nearest to a number.
	round func(float64) uint64
}

var elementTypes = []elementType{
	{name: "i8", size: 1, class: 'i'},
	{name: "u8", size: 1, class: 'u'},
	{name: "i16", size: 2, class: 'i'},
	{name: "u16", size: 2, class: 'u'},
	{name: "i32", size: 4, class: 'i'},
	{name: "u32", size: 4, class: 'u'},
	{name: "i64", size: 8, class: 'i'},
	{name: "u64", size: 8, class: 'u'},
	{name: "f16", size: 2, class: 'f', precision: 11, round: roundF16},
	// NumPy has no bfloat16, so it is saved as its bits.
	{name: "bf16", size: 2, class: 'u', precision: 8, round: roundBF16},
	{name: "f32", size: 4, class: 'f', precision: 24, round: roundF32},
	{name: "f64", size: 8, class: 'f', precision: 53, round: math.Float64bits},
}

func roundF16(x float64) uint64 { return round16(x, 11) }

func roundBF16(x float64) uint64 { return round16(x, 8) }

// round16 rounds to nearest even in the 16-bit format of that precision.
func round16(x float64, precision int) uint64 {
	fraction := precision - 1
	bias := 1<<(14-fraction) - 1
	sign, infinity := math.Float64bits(x)>>63<<15, uint64(2*bias+1)<<fraction
	if math.IsNaN(x) {
		return sign | infinity | 1<<(fraction-1)
	}
	x = min(math.Abs(x), math.MaxFloat32)
	exponent := max(math.Ilogb(x), 1-bias)
	significand := uint64(math.RoundToEven(math.Ldexp(x, fraction-exponent)))
	return sign | min(uint64(exponent+bias-1)<<fraction+significand, infinity)
}

func roundF32(x float64) uint64 { return uint64(math.Float32bits(float32(x))) }

func lookupType(name string) (elementType, error) {
	var names []string
	for _, t := range elementTypes {
		if t.name == name {
			return t, nil
		}
		names = append(names, t.name)
	}
	return elementType{}, fmt.Errorf("unknown type %q; the types are %s", name, strings.Join(names, " "))
}

func (t elementType) isFloat() bool { return t.round != nil }

func (t elementType) dtype() dtype { return dtype{class: t.class, size: t.size} }

// parse returns the little-endian bytes of a number.
func (t elementType) parse(text string) ([]byte, error) {
	parseBits := t.parseInteger
	if t.isFloat() {
		parseBits = t.parseFloat
	}
	bits, err := parseBits(text)
	if err != nil {
		return nil, err
	}
	return binary.LittleEndian.AppendUint64(nil, bits)[:t.size], nil
}

var errNotANumber = errors.New("is not a number")

func (t elementType) parseFloat(text string) (uint64, error) {
	// An f32 is rounded from the text, since a detour through f64 would round twice.
	bitSize := 64
	if t.size == 4 {
		bitSize = 32
	}
	x, err := strconv.ParseFloat(text, bitSize)
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, fmt.Errorf("%q %w such as 2.5, -1e-3, inf or nan", text, errNotANumber)
	}
	if err != nil || !math.IsInf(x, 0) && t.round(math.Abs(x)) == t.round(math.Inf(1)) {
		return 0, fmt.Errorf("%s is too large for %s; use a wider type, or inf", text, t.name)
	}
	return t.round(x), nil
}

func (t elementType) parseInteger(text string) (uint64, error) {
	base := 10 // leading zeros do not mean octal
	if strings.ContainsAny(text, "xX") {
		base = 0
	}
	n, ok := new(big.Int).SetString(text, base)
	if !ok {
		return 0, fmt.Errorf("%q %w that %s can hold, such as 42 or 0x2a", text, errNotANumber, t.name)
	}
	lowest, highest := t.limits()
	switch {
	case n.IsUint64() && n.Uint64() <= highest:
		return n.Uint64(), nil
	case n.IsInt64() && n.Sign() < 0 && n.Int64() >= lowest:
		return uint64(n.Int64()), nil
	}
	return 0, fmt.Errorf("%s does not fit %s, which holds %d to %d", text, t.name, lowest, highest)
}

func (t elementType) limits() (lowest int64, highest uint64) {
	highest = math.MaxUint64 >> (64 - 8*t.size)
	if t.class == 'i' {
		return -int64(highest/2) - 1, highest / 2
	}
	return 0, highest
}
