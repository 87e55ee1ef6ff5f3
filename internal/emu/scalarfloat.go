package emu

import (
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
)

// defineScalarFloats adds the instructions that do for one value what a vector instruction does for each lane.
func defineScalarFloats(t *table) {
	like := func(prefix, stems string) {
		for name := range strings.FieldsSeq(eachOf([]string{"f16", "f32"}, strings.Fields(stems))) {
			if vector := t.entries["v_"+name]; vector.operation != nil {
				t.add(prefix+name, semantics{Support: vector.Support, build: scalarFloat(*vector.operation)})
			}
		}
	}
	like("s_", "add sub mul fmac fmaak fmamk min max min_num max_num minimum maximum ceil floor trunc rndne")
	like("v_s_", "exp log rcp rsq sqrt")
	t.exact("s_cvt_f32_i32 s_cvt_f32_u32 s_cvt_i32_f32 s_cvt_u32_f32 s_cvt_f16_f32 s_cvt_f32_f16", scalarFloat(conversion))
	t.exact("s_cvt_hi_f32_f16", scalarFloat(operation{lane: func(l *laneState) uint64 {
		l.raw[0] >>= 16
		return conversion.lane(l)
	}}))
	t.exact("s_cvt_pk_rtz_f16_f32", scalarFloat(operation{traits: roundsToZero, lane: func(l *laneState) uint64 {
		high := l.raw[1]
		l.raw[1] = 0
		low := conversion.lane(l)
		l.raw[0] = high
		return low | conversion.lane(l)<<16
	}}))
	for r, name := range strings.Fields(floatRelations) {
		t.exact("s_cmp_"+name+"_f16 s_cmp_"+name+"_f32", scalarFloat(floatComparison(relation(r))))
	}
}

// scalarFloat applies an operation to scalar sources. A 16-bit result clears the rest of its register.
func scalarFloat(o operation) builder {
	return func(_ *Program, op *Op) (handler, error) {
		in := op.Inst
		types, _ := o.resolve(in)
		f, operands, dst := form{types, o.traits, in.Clamp, in.Omod}, in.Src, scalarDest(in.Dst)
		if o.traits&accumulates != 0 {
			operands[2] = in.Dst
		}
		if operands[0].IsVector() {
			return nil, unsupported(in, "its source must be a scalar")
		}
		var sources [3]scalarSource
		for i := range sources {
			sources[i] = scalarSourceOf(operands[i])
		}
		sign := types.src[0].signBits()
		cleared, flipped := sign*bit[uint32](operands[0].Abs), sign*bit[uint32](operands[0].Neg)
		return func(w *Wave, _ *Op) Status {
			l := &w.Temps.alu.lane
			l.form, l.mode = f, f.effectiveMode(w.Mode)
			l.raw = [3]uint64{uint64(sources[0].u32(w)&^cleared ^ flipped), uint64(sources[1].u32(w)), uint64(sources[2].u32(w))}
			if w.SGPR[dst] = uint32(o.lane(l)); in.Enc == isa.SOPC {
				w.SCC = l.flag
			}
			return Running
		}, nil
	}
}
