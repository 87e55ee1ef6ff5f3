package emu

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
)

func words(compute func(a, b, c int64) int64) func(x *example) {
	return func(x *example) { x.putInt("b32", compute(x.int(0, "u32"), x.int(1, "u32"), x.int(2, "u32"))) }
}

// differences sums how far the fields of a are from those of b.
func differences(a, b *big.Int, width int, masked bool) (sum int64) {
	for at := 0; at < 32; at += width {
		if reference := bitsAt(b, at, width); !masked || reference.Sign() != 0 {
			sum += reference.Abs(reference.Sub(reference, bitsAt(a, at, width))).Int64()
		}
	}
	return sum
}

var integerDefinitions = []definition{
	defined(`[sv]_add_nc_u64`, func(x *example) { x.put("u64", new(big.Int).Add(x.src[0], x.src[1])) }),
	defined(`[sv]_sub_nc_u64`, func(x *example) { x.put("u64", new(big.Int).Sub(x.src[0], x.src[1])) }),
	defined(`[sv]_mul_u64`, func(x *example) { x.put("u64", new(big.Int).Mul(x.src[0], x.src[1])) }),
	defined(`v_mad_nc_(.)64_.32`, func(x *example) {
		product := new(big.Int).Mul(x.big(0, x.match[1]+"32"), x.big(1, x.match[1]+"32"))
		x.put("u64", product.Add(product, x.src[2]))
	}),
	defined(`v_(min|max)_([iu]64)`, func(x *example) {
		x.put("u64", x.src[bit[int](x.big(0, x.match[2]).Cmp(x.big(1, x.match[2])) < 0 == (x.match[1] == "max"))])
	}),
	defined(`v_add_(min|max)_([iu]\d+)`, func(x *example) {
		kind, sum := x.match[2], example{result: num(0)}
		sum.putFloat(kind, float64(x.int(0, kind)+x.int(1, kind))) // which saturates
		a, b := asInteger(sum.result, 0, kind).Int64(), x.int(2, kind)
		x.putInt(kind, map[string]int64{"min": min(a, b), "max": max(a, b)}[x.match[1]])
	}),
	defined(`v_perm_pk16_(b\d)_u4`, func(x *example) {
		table := new(big.Int).Lsh(x.src[0], map[bool]uint{true: 32, false: 64}[x.match[1] == "b4"])
		table.Or(table, x.src[1])
		for i := range 16 {
			x.put(x.match[1], bitsAt(table, int(bitsAt(x.src[2], 4*i, 4).Int64())*sizeOf(x.match[1]), 8))
		}
	}),
	defined(`v_cndmask_(b\d+)`, func(x *example) { x.put(x.match[1], x.src[x.carry()]) }),
	defined(`v_not_(b\d+)`, func(x *example) { x.put(x.match[1], new(big.Int).Not(x.src[0])) }),
	defined(`v_`+logicNames+`_(b\d+)`, func(x *example) { x.put(x.match[2], logic(x.match[1], x.src[0], x.src[1])) }),
	defined(`v_(lshl|lshr|ashr)rev_(.\d+)`, func(x *example) {
		x.put(x.match[2], shifted(x.match[1], x.big(1, x.match[2]), x.int(0, "u6")%int64(sizeOf(x.match[2]))))
	}),
	defined(`v_or3_b32`, words(func(a, b, c int64) int64 { return a | b | c })),
	defined(`v_xor3_b32`, words(func(a, b, c int64) int64 { return a ^ b ^ c })),
	defined(`v_and_or_b32`, words(func(a, b, c int64) int64 { return a&b | c })),
	defined(`v_lshl_or_b32`, words(func(a, b, c int64) int64 { return a<<(b%32) | c })),
	defined(`v_bfi_b32`, words(func(a, b, c int64) int64 { return a&b | ^a&c })),
	defined(`v_add3_u32`, words(func(a, b, c int64) int64 { return a + b + c })),
	defined(`v_xad_u32`, words(func(a, b, c int64) int64 { return a ^ b + c })),
	defined(`v_lshl_add_u32`, words(func(a, b, c int64) int64 { return a<<(b%32) + c })),
	defined(`v_add_lshl_u32`, words(func(a, b, c int64) int64 { return (a + b) << (c % 32) })),
	defined(`v_alignbit_b32`, words(func(a, b, c int64) int64 { return (a<<32 | b) >> (c % 32) })),
	defined(`v_alignbyte_b32`, words(func(a, b, c int64) int64 { return (a<<32 | b) >> (c % 4 * 8) })),
	defined(`v_bcnt_u32_b32`, words(func(a, b, _ int64) int64 { return ones(num(a)) + b })),
	defined(`v_prng_b32`, func(x *example) { x.putInt("b32", x.int(0, "u32")<<1^197*int64(x.src[0].Bit(31))) }),
	defined(`v_mbcnt_(lo|hi)_u32_b32`, func(x *example) {
		below := max(x.lane-16*strings.Index("lohi", x.match[1]), 0)
		x.putInt("b32", ones(bitsAt(x.src[0], 0, below))+x.int(1, "u32"))
	}),
	defined(`v_bfe_(.32)`, func(x *example) { x.putField(x.match[1], x.int(1, "u5"), x.int(2, "u5")) }),
	defined(`v_lshl_add_u64`, func(x *example) {
		x.put("b64", new(big.Int).Add(shifted("lshl", x.src[0], x.int(1, "u3")), x.src[2]))
	}),
	defined(`v_perm_b32`, func(x *example) {
		data := num(x.int(0, "u32")<<32 | x.int(1, "u32"))
		x.putBits("b32", func(i int) bool {
			selector := int(bitsAt(x.src[2], i&^7, 8).Int64())
			if selector < 8 {
				return data.Bit(8*selector+i%8) == 1
			}
			return selector > 12 || selector < 12 && data.Bit([...]int{15, 31, 47, 63}[selector-8]) == 1
		})
	}),

	defined(`v_(add|sub|subb?rev)[cb]?(?:_nc|_co|_co_ci)?_([iu]\d+)`, func(x *example) {
		a, b := x.int(0, x.match[2]), x.int(1, x.match[2])
		if strings.HasSuffix(x.match[1], "rev") {
			a, b = b, a
		}
		x.putFlagged(x.match[2], a+(b+x.carry())*map[bool]int64{true: 1, false: -1}[x.match[1] == "add"])
	}),
	defined(`v_mul(?:_lo)?_([iu]\d+)(_.24)?`, func(x *example) {
		kind := x.match[0][len(x.match[0])-3:]
		x.put(x.match[1], new(big.Int).Mul(x.big(0, kind), x.big(1, kind)))
	}),
	defined(`v_mad(?:_legacy)?_([iu]\d+)(_.\d+)?`, func(x *example) {
		kind := x.match[0][len(x.match[0])-3:]
		sum := new(big.Int).Mul(x.big(0, kind), x.big(1, kind))
		x.put(x.match[1], sum.Add(sum, x.big(2, x.match[1])))
		x.flag = sum.Bit(64) == 1
	}),
	defined(`v_(min|max|med)(3?)_([iu]\d+)`, func(x *example) {
		values := []int64{x.int(0, x.match[3]), x.int(1, x.match[3]), x.int(2, x.match[3])}[:2+len(x.match[2])]
		slices.Sort(values)
		x.putInt(x.match[3], values[map[string]int{"med": 1, "max": len(values) - 1}[x.match[1]]])
	}),
	defined(`v_(minmax|maxmin)_([iu]32)`, func(x *example) {
		a, b, c := x.int(0, x.match[2]), x.int(1, x.match[2]), x.int(2, x.match[2])
		x.putInt("b32", map[string]int64{"minmax": max(min(a, b), c), "maxmin": min(max(a, b), c)}[x.match[1]])
	}),
	defined(`v_cmpx?_(\w+)_([iu]\d+)`, func(x *example) {
		x.flag = holds(x.match[1], x.big(0, x.match[2]).Cmp(x.big(1, x.match[2])))
	}),

	defined(`v_(m?)sad(_hi)?_(u\d+)`, func(x *example) {
		sum := differences(x.src[0], x.src[1], sizeOf(x.match[3]), x.match[1] == "m")
		x.putInt("b32", sum<<(len(x.match[2])/3*16)+x.int(2, "u32"))
	}),
	defined(`v_(m?)qsad(?:_pk)?_(u\d+)_u8`, func(x *example) {
		for i := range 4 {
			sum := differences(bitsAt(x.src[0], 8*i, 32), x.src[1], 8, x.match[1] == "m")
			x.putInt(x.match[2], sum+asInteger(x.src[2], x.bits, x.match[2]).Int64())
		}
	}),
	defined(`v_lerp_u8`, func(x *example) {
		for at := 0; at < 32; at += 8 {
			x.putInt("u8", (bitsAt(x.src[0], at, 8).Int64()+bitsAt(x.src[1], at, 8).Int64()+int64(x.src[2].Bit(at)))/2)
		}
	}),
	defined(`v_dot\dc?_[iu]32_i?([iu])(\d+)`, func(x *example) {
		kind, sum := fmt.Sprint(x.match[1], x.match[2]), x.int(2, "u32")
		for at := 0; at < 32; at += sizeOf(kind) {
			sum += asInteger(x.src[0], at, kind).Int64() * asInteger(x.src[1], at, kind).Int64()
		}
		x.putInt("b32", sum)
	}),
}
