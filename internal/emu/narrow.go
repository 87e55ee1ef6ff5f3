package emu

import (
	"math"
	"strings"

	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// defineNarrowConversions adds those that scale, round stochastically or unpack the narrowest floats.
func defineNarrowConversions(t *table) {
	const why = "the manuals do not say which random bits round a denormal result"
	for _, wide := range []string{"f32", "f16", "bf16"} {
		for _, narrow := range []string{"fp8", "bf8", "fp6", "bf6", "fp4"} {
			to, from := []string{narrow + "_" + wide}, []string{wide + "_" + narrow}
			scaled := strings.Fields(spelled("v_cvt_scalef32", "", "_pk", "_pk8", "_pk16", "_pk32", "_2xpk16"))
			stochastic := strings.Fields(spelled("v_cvt_scalef32_sr", "", "_pk", "_pk8", "_pk16", "_pk32") + " v_cvt_sr")
			t.planned(eachOf(to, scaled)+eachOf(from, scaled), "", planNarrow)
			t.planned(eachOf(to, stochastic), why, planNarrow)
			t.planned(eachOf(from, []string{"v_cvt_scale_pk8", "v_cvt_scale_pk16"}), "", planSharedScale)
		}
	}
	t.planned("v_cvt_sr_f16_f32 v_cvt_sr_bf16_f32 v_cvt_sr_pk_f16_f32 v_cvt_sr_pk_bf16_f32", why, planNarrow)
}

// planNarrow reads the layout of the elements from the mnemonic.
func planNarrow(b *planner) {
	has := func(word string) bool { return strings.Contains(b.in.Op.Name, "_"+word+"_") }
	to, from := b.convertedTypes()
	count := elementCount(b.in.Op.Name)
	// The elements alternate between two sources if they are f32 and one is free.
	sources := 1 + bit[int](from == f32 && (count == 2 && !has("scalef32_sr") || has("2xpk16")))
	// gfx1250's packed forms round two elements with the halves of each random number.
	sharesRandom := count == 8 || count == 16 || has("sr_pk") && !has("scalef32")

	o, random, scale := scaledConversion(has("sr")), b.constant(0), b.constant(uint64(math.Float32bits(1)))
	if has("sr") {
		random = b.source(sources, u32)
	}
	if has("scalef32") {
		scale = b.dwords(sources+bit[int](has("sr")), 0, 1)
	}
	values := make([]place, count)
	for i := range values {
		var value place
		if group := count * from.bits(); group < 32 {
			value = b.field(0, group*(int(b.in.OpSel)%(32/group))+i*from.bits(), from)
		} else {
			value = b.field(i%sources, i/sources*from.bits(), from)
		}
		if i > 0 && has("sr") && (!sharesRandom || i%2 == 0) {
			random = b.apply(&nextRandom, signature{u32, [3]number{u32}}, lanes.None, random)
		}
		own := random
		if has("sr") && sharesRandom && i%2 == 0 {
			own = b.stage(lanes.Shl, random, b.count(16))
		}
		values[i] = b.apply(&o, signature{to, [3]number{from, u32, u32}}, lanes.None, value, own, scale)
	}
	b.storeElements(values, to)
}

func elementCount(mnemonic string) int {
	counts := map[string]int{"pk": 2, "pk8": 8, "pk16": 16, "pk32": 32, "2xpk16": 32}
	for word := range strings.SplitSeq(mnemonic, "_") {
		if count, ok := counts[word]; ok {
			return count
		}
	}
	return 1
}

// planSharedScale widens the elements of a matrix's rows. Two lanes hold a row, and
// take their scales from the bytes of one lane, which scale_sel picks.
func planSharedScale(b *planner) {
	to, from := numbersOf(b.in)
	swapped, sel := *b.in, int(b.in.ScaleSel)
	swapped.Src[0], swapped.Src[1] = b.in.Src[1], b.in.Src[0] // only the first can be shuffled
	if b.in = &swapped; swapped.Src[0].IsVector() {
		b.permute(func(lane int) int { return lane%rowLanes + sel&1*rowLanes })
	}
	// The bytes for the low lanes and the high ones, by the rest of scale_sel.
	picks := [8][2]int{{0, 1}, {2, 3}, {0, 2}, {1, 3}, {0, 1}, {2, 3}, {0, 2}, {1, 3}}
	if from.bits() == 8 {
		picks = [8][2]int{{0, 0}, {2, 2}, {1, 1}, {3, 3}, {0, 1}, {2, 3}, {0, 1}, {2, 3}}
	}
	var shifts lanes.Vec
	for lane := range shifts {
		shifts[lane] = uint32(8 * picks[sel>>1][lane/rowLanes%2])
	}
	scale := b.stage(lanes.Shl, b.stage(lanes.Shr, b.dwords(0, 0, 1), b.vector(shifts)), b.count(f32.mantissaBits()))
	o, values := scaledConversion(false), make([]place, elementCount(b.in.Op.Name))
	for i := range values {
		values[i] = b.apply(&o, signature{to, [3]number{from, u32, u32}}, lanes.None, b.field(1, i*from.bits(), from), b.count(0), scale)
	}
	b.storeElements(values, to)
}

// scaledConversion divides by the third source's power of two when it narrows, and
// multiplies when it widens. If it is stochastic, the second source is a fraction
// of an ulp to add before truncating.
func scaledConversion(stochastic bool) operation {
	return operation{traits: roundsNearest, lane: func(l *laneState) uint64 {
		const bias = 127
		x, scale := l.real(0), f32.exponent(l.raw[2])
		switch {
		case math.IsNaN(x) || scale == f32.topExponent():
			return l.fromReal(firstNaN(x))
		case l.dst.bits() > l.src[0].bits():
			return l.fromReal(x * powerOfTwo(scale-bias))
		}
		if x *= powerOfTwo(bias - scale); stochastic && isFinite(x) {
			format := numbers[l.dst].format
			_, exponent := math.Frexp(max(math.Abs(x), format.MinNormal()))
			ulp := powerOfTwo(exponent - 1 - format.MantissaBits())
			dropped := f32.mantissaBits() - format.MantissaBits()
			chance := float64(l.raw[1]>>(32-dropped)) * powerOfTwo(-dropped)
			x = math.Copysign(math.Floor(math.Abs(x)/ulp+chance)*ulp, x)
		}
		return l.fromReal(x)
	}}
}

// powerOfTwo is 2^n, for n within the normal range of f64.
func powerOfTwo(n int) float64 { return math.Float64frombits(uint64(n+1023) << 52) }
