package differential

import (
	"fmt"
	"regexp"
	"strings"
)

// A scalar is a type of prelude.h.
type scalar string

const (
	u32 scalar = "u32"
	u64 scalar = "u64"
)

var (
	integers = []scalar{"u8", "i8", "u16", "i16", u32, u32, "i32", "i32", u64, "i64"}
	floats   = []scalar{"f16", "f32", "f32", "f64"}
)

func (t scalar) isFloat() bool { return t[0] == 'f' }

func (g *generator) anyType() scalar {
	if g.IntN(5) < 2 {
		return pick(g, floats...)
	}
	return pick(g, integers...)
}

// In a form, $ is an expression of the same type, # one of any type, @ a u32
// and ? a condition. T is the type.
var (
	commonForms = []string{
		"$ + $", "$ - $", "$ * $", "$ * $ + $", "-$", "choose(?, $, $)", "convert<T>(#)", "convert<T>(#)", "called($, $)",
		"get<T>(array, @ % (sizeof array - 8))", "get<T>(input, @ % 1000)", "get<T>(input, @ % 100 * sizeof(T))",
	}
	integerForms = append([]string{
		"$ & $", "$ | $", "$ ^ $", "~$", "$ & ~$", "($ & $) | $", "$ + $ + $", "quotient($, $)", "modulo($, $)", "$ / 7", "$ % 10",
		"shift_left($, @)", "shift_right($, @)", "$ >> 3 & 31", "shift_left($, 2) + $", "rotate($, @)", "high_product($, $)",
		"__builtin_elementwise_min($, $)", "__builtin_elementwise_max($, $)", "median($, $, $)", "difference($, $)",
		"__builtin_elementwise_add_sat($, $)", "__builtin_elementwise_sub_sat($, $)", "__builtin_elementwise_bitreverse($)",
		"__builtin_popcountll($)", "leading_zeros($)", "trailing_zeros($)", "__builtin_bswap32(@)", "overflows($, $)",
		"(@ & 0xffffff) * (@ & 0xffffff)", "((i32)@ >> 8) * ((i32)@ >> 8)", "(u64)@ * @ + $", "bits(#)", "?", "$ + (?)",
		"paired<i16>(@, @, @)", "paired<u16>(@, @, @)", "paired<f16>(@, @, @)",
	}, commonForms...)
	floatForms = append([]string{
		"$ / $", "$ * $ - $", "$ * (T)0.5", "__builtin_elementwise_abs($)", "__builtin_elementwise_sqrt($)", "fused($, $, $)",
		"__builtin_elementwise_floor($)", "__builtin_elementwise_ceil($)", "__builtin_elementwise_trunc($)",
		"__builtin_elementwise_roundeven($)", "__builtin_elementwise_round($)", "__builtin_elementwise_copysign($, canonical($))",
		"least($, $)", "greatest($, $)", "least(greatest($, (T)0), (T)1)", "scaled($, @)", "fraction($)", "paired_floats($, $, $)",
	}, commonForms...)
	placeholder = regexp.MustCompile(`[$#@?]|\bT\b`)
)

func (g *generator) expression(t scalar, depth int) string {
	if depth == 0 || g.IntN(8) == 0 {
		return g.leaf(t)
	}
	forms := integerForms
	if t.isFloat() {
		forms = floatForms
	}
	text := placeholder.ReplaceAllStringFunc(pick(g, forms...), func(hole string) string {
		switch hole {
		case "$":
			return g.expression(t, depth-1)
		case "#":
			return g.expression(g.anyType(), depth-1)
		case "@":
			return g.expression(u32, depth-1)
		case "?":
			return g.condition(depth - 1)
		}
		return string(t)
	})
	return fmt.Sprintf("(%s)(%s)", t, text)
}

func (g *generator) condition(depth int) string {
	t := g.anyType()
	x, y := g.expression(t, depth), g.expression(t, max(depth-1, 0))
	switch choice := g.IntN(8); {
	case choice == 0 && depth > 0:
		return fmt.Sprintf("(%s %s %s)", g.condition(depth-1), pick(g, "&&", "||", "!="), g.condition(depth-1))
	case choice == 1 && t.isFloat():
		return fmt.Sprintf("__builtin_%s(%s)", pick(g, "isnan", "isinf", "isfinite", "isnormal"), x)
	}
	return fmt.Sprintf("%s(%s %s %s)", pick(g, "", "!"), x, pick(g, "<", "<=", ">", ">=", "<", "==", "!="), y)
}

func (g *generator) variable(t scalar) string { return fmt.Sprintf("s.%s_[%d]", t, g.IntN(2)) }

func (g *generator) leaf(t scalar) string {
	switch choice := g.IntN(16); {
	case choice < 2 && t.isFloat():
		return fmt.Sprintf("(%s)(%s)", t, pick(g, strings.Fields("0.0 -0.0 1.0 -2.0 4.0 0.5 0.1 -3.75 1000.25 1e-6 0.15915494309189532")...))
	case choice < 2:
		return fmt.Sprintf("(%s)%#xull", t, pick(g, uint64(g.IntN(81)-16), g.Uint64(), uint64(g.Uint32()), 1<<g.IntN(64)))
	case choice < 5: // the same in every lane, which is work for the scalar unit
		return fmt.Sprintf("get<%s>(input, %d)", t, 8*g.IntN(InputWords/2))
	case choice < 6 && g.loops > 0:
		return fmt.Sprintf("(%s)i%d", t, 1+g.IntN(g.loops))
	case choice < 8 && g.afterBarrier:
		return fmt.Sprintf("get<%s>(shared.own, (id * %d + %d) %% (sizeof shared.own - 8))", t, pick(g, 4, 16, 24, 7), g.IntN(64))
	}
	return g.variable(t)
}
