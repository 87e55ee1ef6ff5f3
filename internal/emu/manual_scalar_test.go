package emu

import (
	"math/big"
	"strings"
)

func logic(name string, a, b *big.Int) *big.Int {
	z, not := new(big.Int), func(x *big.Int) *big.Int { return new(big.Int).Not(x) }
	switch name {
	case "and":
		return z.And(a, b)
	case "or":
		return z.Or(a, b)
	case "xor":
		return z.Xor(a, b)
	case "nand", "nor":
		return not(logic(name[1:], a, b))
	case "xnor":
		return not(z.Xor(a, b))
	case "andn2", "and_not1":
		return z.And(a, not(b))
	case "orn2", "or_not1":
		return z.Or(a, not(b))
	case "andn1", "and_not0":
		return z.And(not(a), b)
	}
	return z.Or(not(a), b)
}

const logicNames = `(n?and|n?or|xn?or|andn\d|orn\d|and_not\d|or_not\d)`

func holds(name string, order int) bool {
	return map[string]bool{
		"eq": order == 0, "lg": order != 0, "ne": order != 0, "lt": order < 0, "le": order <= 0,
		"gt": order > 0, "ge": order >= 0, "t": true, "tru": true, "o": true,
	}[name]
}

func shifted(name string, value *big.Int, by int64) *big.Int {
	if name == "lshl" {
		return new(big.Int).Lsh(value, uint(by))
	}
	return new(big.Int).Rsh(value, uint(by))
}

// search finds the first bit that the named instruction looks for, or -1.
func search(name string, value *big.Int, kind string) int64 {
	size := sizeOf(kind)
	for i := range size {
		fromTop := value.Bit(size - 1 - i)
		switch {
		case name == "ff0" && value.Bit(i) == 0,
			(name == "ff1" || name == "ctz" || name == "ffbl") && value.Bit(i) == 1,
			(name == "flbit" || name == "clz" || name == "cls" || name == "ffbh") && (fromTop == 1) != (value.Sign() < 0):
			return int64(i)
		}
	}
	return -1
}

func ones(value *big.Int) int64 { return int64(strings.Count(value.Text(2), "1")) }

// putBits builds a result of the given type bit by bit.
func (x *example) putBits(kind string, bit func(i int) bool) {
	for i := range sizeOf(kind) {
		x.putInt("b1", map[bool]int64{true: 1}[bit(i)])
	}
}

func (x *example) carry() int64 { return map[bool]int64{true: 1}[x.flag] }

// putFlagged sets the flag if the value does not fit.
func (x *example) putFlagged(kind string, value int64) {
	x.putInt(kind, value)
	x.flag = asInteger(num(value), 0, kind).Int64() != value
}

func settingSCC(compute func(x *example)) func(x *example) {
	return func(x *example) {
		compute(x)
		x.flag = x.result.Sign() != 0
	}
}

func fieldMask(x *example) {
	size := int64(sizeOf(x.match[1]))
	width, offset := x.int(0, "u6")%size, x.int(1, "u6")%size
	x.putBits(x.match[1], func(i int) bool { return int64(i) >= offset && int64(i) < offset+width })
}

func (x *example) putField(kind string, offset, width int64) {
	value := shifted("", x.big(0, kind), offset)
	x.putBits(kind, func(i int) bool {
		if int64(i) < width {
			return value.Bit(i) == 1
		}
		return kind[0] == 'i' && width > 0 && value.Bit(int(width)-1) == 1
	})
}

var scalarDefinitions = []definition{
	defined(`[sv]_mov_(b\d+)`, func(x *example) { x.put(x.match[1], x.src[0]) }),
	defined(`s_(?:cmov|cselect)_(b\d+)`, func(x *example) { x.put(x.match[1], x.src[1-x.carry()]) }),
	defined(`s_movk_i32|s_sext_i32_i16`, func(x *example) { x.put("b32", x.big(0, "i16")) }),
	defined(`s_sext_i32_i8`, func(x *example) { x.put("b32", x.big(0, "i8")) }),
	defined(`s_cmovk_i32`, func(x *example) { x.put("b32", [...]*big.Int{x.src[1], x.big(0, "i16")}[x.carry()]) }),
	defined(`s_addk_i32`, func(x *example) { x.putFlagged("i32", x.int(0, "i16")+x.int(1, "i32")) }),
	defined(`s_mulk_i32`, func(x *example) { x.putInt("i32", x.int(0, "i16")*x.int(1, "i32")) }),
	defined(`s_add(c?)_(.32)`, func(x *example) {
		x.putFlagged(x.match[2], x.int(0, x.match[2])+x.int(1, x.match[2])+x.carry()*int64(len(x.match[1])))
	}),
	defined(`s_sub(b?)_(.32)`, func(x *example) {
		x.putFlagged(x.match[2], x.int(0, x.match[2])-x.int(1, x.match[2])-x.carry()*int64(len(x.match[1])))
	}),
	defined(`s_lshl(\d)_add_u32`, func(x *example) {
		x.putFlagged("u32", x.int(0, "u32")<<(x.match[1][0]-'0')+x.int(1, "u32"))
	}),
	defined(`s_mul_i32`, func(x *example) { x.putInt("i32", x.int(0, "i32")*x.int(1, "i32")) }),
	defined(`[sv]_mul_hi(?:_.32)?_(.\d+)`, func(x *example) {
		x.put("b32", shifted("", new(big.Int).Mul(x.big(0, x.match[1]), x.big(1, x.match[1])), 32))
	}),
	defined(`s_(min|max)_(.32)`, func(x *example) {
		x.flag = (x.int(0, x.match[2]) < x.int(1, x.match[2])) == (x.match[1] == "min")
		x.put("b32", x.src[1-x.carry()])
	}),
	defined(`s_abs_i32`, settingSCC(func(x *example) { x.put("b32", new(big.Int).Abs(x.big(0, "i32"))) })),
	defined(`s_absdiff_i32`, settingSCC(func(x *example) {
		x.put("b32", new(big.Int).Abs(asInteger(num(x.int(0, "i32")-x.int(1, "i32")), 0, "i32")))
	})),
	defined(`s_not_(b\d+)`, settingSCC(func(x *example) { x.put(x.match[1], new(big.Int).Not(x.src[0])) })),
	defined(`s_`+logicNames+`_(b\d+)`, settingSCC(func(x *example) { x.put(x.match[2], logic(x.match[1], x.src[0], x.src[1])) })),
	defined(`s_`+logicNames+`_(save|wr)exec_(b\d+)`, func(x *example) {
		size := sizeOf(x.match[3])
		before, after := bitsAt(x.exec, 0, size), bitsAt(logic(x.match[1], x.src[0], x.exec), 0, size)
		x.put(x.match[3], map[string]*big.Int{"save": before, "wr": after}[x.match[2]])
		x.flag = after.Sign() != 0
		x.exec.Sub(x.exec, before).Add(x.exec, after)
	}),
	defined(`s_(lshl|lshr|ashr)_(.\d+)`, settingSCC(func(x *example) {
		x.put(x.match[2], shifted(x.match[1], x.big(0, x.match[2]), x.int(1, "u6")%int64(sizeOf(x.match[2]))))
	})),
	defined(`[sv]_bfm_(b\d+)`, fieldMask),
	defined(`s_bfe_(.\d+)`, settingSCC(func(x *example) {
		x.putField(x.match[1], x.int(1, "u6")%int64(sizeOf(x.match[1])), bitsAt(x.src[1], 16, 7).Int64())
	})),
	defined(`s_bitset(\d)_(b\d+)`, func(x *example) {
		x.put(x.match[2], new(big.Int).SetBit(x.src[1], int(x.int(0, "u6"))%sizeOf(x.match[2]), uint(x.match[1][0]-'0')))
	}),
	defined(`s_bitcmp(\d)_(b\d+)`, func(x *example) {
		x.flag = x.src[0].Bit(int(x.int(1, "u6"))%sizeOf(x.match[2])) == uint(x.match[1][0]-'0')
	}),
	defined(`s_cmp_(..)_(.\d+)`, func(x *example) { x.flag = holds(x.match[1], x.big(0, x.match[2]).Cmp(x.big(1, x.match[2]))) }),
	defined(`s_cmpk_(..)_(.)32`, func(x *example) {
		x.flag = holds(x.match[1], x.big(0, x.match[2]+"32").Cmp(x.big(1, x.match[2]+"16")))
	}),
	defined(`(?:s_brev|v_bfrev)_(b\d+)`, func(x *example) {
		x.putBits(x.match[1], func(i int) bool { return x.src[0].Bit(sizeOf(x.match[1])-1-i) == 1 })
	}),
	defined(`s_bcnt1_i32_b\d+`, settingSCC(func(x *example) { x.putInt("b32", ones(x.src[0])) })),
	defined(`s_bcnt0_i32_(b\d+)`, settingSCC(func(x *example) { x.putInt("b32", int64(sizeOf(x.match[1]))-ones(x.src[0])) })),
	defined(`[sv]_(ff0|ff1|ctz|flbit|clz|cls|ffbh|ffbl)(?:_i32)?_(.\d+)`, func(x *example) {
		x.putInt("b32", search(x.match[1], x.big(0, x.match[2]), x.match[2]))
	}),
	defined(`s_wqm_(b\d+)`, settingSCC(func(x *example) {
		x.putBits(x.match[1], func(i int) bool { return bitsAt(x.src[0], i&^3, 4).Sign() != 0 })
	})),
	defined(`s_quadmask_(b\d+)`, settingSCC(func(x *example) {
		x.putBits(x.match[1], func(i int) bool { return bitsAt(x.src[0], 4*i, 4).Sign() != 0 })
	})),
	defined(`s_bitreplicate_b64_b32`, func(x *example) { x.putBits("b64", func(i int) bool { return x.src[0].Bit(i/2) == 1 }) }),
	defined(`s_pack_(.)(.)_b32_b16`, func(x *example) {
		for i, half := range x.match[1:] {
			x.put("b16", bitsAt(x.src[i], 16*strings.Index("lh", half), 16))
		}
	}),
}
