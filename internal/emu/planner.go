package emu

import (
	"math"
	"slices"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// A planner turns one vector instruction into a plan.
type planner struct {
	program *Program
	in      *isa.Inst
	steps   []step
	temps   int
	shuffle *shuffle
	offsets func(*Wave) registerOffsets
	// scalars are the SGPRs that the steps read as vectors.
	scalars []int
	// flag is the mask that comes in: a carry or a selector.
	flag *scalarSource
	// The mask that goes out is that of steps[maskStep], inverted or not. It is written to masks.
	maskStep int
	inverted bool
	masks    []uint8
	err      error
}

func newPlan(p *Program, in *isa.Inst, steps func(*planner)) (*plan, error) {
	b := planner{program: p, in: in}
	if in.Ext == isa.DPP16 || in.Ext == isa.DPP8 {
		b.planDPP()
	}
	steps(&b)
	return b.finish(), b.err
}

// finish surrounds the steps with those that move scalars and masks.
func (b *planner) finish() *plan {
	writeOut := lanes.WriteOut64
	if b.program.Arch.Lanes() < lanes.Count {
		writeOut = lanes.WriteOut32
	}
	p := &plan{shuffle: b.shuffle, offsets: b.offsets}
	for _, reg := range b.scalars {
		p.add(step{kernel: lanes.Spread, dst: place{file: tempFile, index: reg}, src: [3]place{{file: sgprFile, index: reg}}})
	}
	if b.flag != nil {
		p.add(b.readFlag(*b.flag))
	}
	if len(b.masks) == 0 {
		p.add(b.steps...)
		return p
	}
	p.add(b.steps[:b.maskStep+1]...)
	if b.inverted {
		p.add(step{kernel: lanes.InvertOut})
	}
	for _, reg := range b.masks {
		p.add(step{kernel: writeOut, dst: place{file: sgprFile, index: int(reg)}})
	}
	p.add(b.steps[b.maskStep+1:]...)
	return p
}

// readFlag is the step that brings a mask in.
func (b *planner) readFlag(mask scalarSource) step {
	s := step{kernel: lanes.ReadFlag64, src: [3]place{{file: sgprFile, index: int(mask.reg)}}}
	if b.program.Arch.Lanes() < lanes.Count {
		s.kernel = lanes.ReadFlag32
	}
	if mask.constant != 0 {
		s.src[0] = b.vector(lanes.Vec{uint32(mask.constant), uint32(mask.constant >> 32)})
	}
	return s
}

func (b *planner) temp(dwords int) place {
	b.temps += dwords
	return place{file: tempFile, index: firstPlanTemp + b.temps - dwords}
}

// A constantPool holds the vectors that a program's plans share.
type constantPool struct {
	constants []lanes.Vec
	byValue   map[uint64]int
	byContent map[lanes.Vec]int
}

// constant is value in every lane.
func (b *planner) constant(value uint64) place {
	pool := &b.program.constantPool
	index, ok := pool.byValue[value]
	if !ok {
		index = len(pool.constants)
		pool.byValue[value] = index
		pool.constants = append(pool.constants, lanes.Filled(uint32(value)), lanes.Filled(uint32(value>>32)))
	}
	return place{index: index}
}

// vector is a constant whose lanes differ.
func (b *planner) vector(v lanes.Vec) place {
	pool := &b.program.constantPool
	index, ok := pool.byContent[v]
	if !ok {
		index = len(pool.constants)
		pool.byContent[v] = index
		pool.constants = append(pool.constants, v)
	}
	return place{index: index}
}

// stage adds a step that a kernel defines by itself, with a 32-bit result.
func (b *planner) stage(k lanes.Kernel, src ...place) place {
	return b.stageAs(u32, k, src...)
}

func (b *planner) stageAs(n number, k lanes.Kernel, src ...place) place {
	wide := n.dwords() == 2
	s := step{kernel: k, dst: b.temp(n.dwords()), src: b.three(src), form: form{signature: signature{dst: n}}}
	if wide {
		s.form.src[0] = n
	}
	if !slices.ContainsFunc(src, func(p place) bool { return p.file != constantFile }) {
		var folded [2]lanes.Vec
		pool := b.program.constants
		k.Apply(&folded[0], &pool[s.src[0].index], &pool[s.src[1].index], &pool[s.src[2].index], 1, 0)
		return b.constant(uint64(folded[0][0]) | uint64(folded[1][0])<<32)
	}
	b.steps = append(b.steps, s)
	return s.dst
}

func (b *planner) three(src []place) [3]place {
	zero := b.constant(0)
	all := [...]place{zero, zero, zero}
	copy(all[:], src)
	return all
}

// apply adds the operation's step, with the instruction's clamp and omod.
func (b *planner) apply(o *operation, types signature, k lanes.Kernel, src ...place) place {
	f := form{types, o.traits, b.in.Clamp, b.in.Omod}
	for i := len(src); i < len(f.src); i++ {
		f.src[i] = u32
	}
	if f.clamp && f.omod == isa.OmodNone && f.dst == f32 && k != lanes.None {
		f.clamp = false
		unclamped := b.addStep(o, f, k, src)
		b.maskStep = len(b.steps) - 1
		f = form{signature: signature{f32, [3]number{f32, u32, u32}}, clamp: true}
		return b.addStep(&unchanged, f, lanes.ClampF32, []place{unclamped})
	}
	if o.lane != nil && (f.clamp && f.dst != noNumber || f.omod != isa.OmodNone) {
		k = lanes.None
	}
	b.maskStep = len(b.steps)
	return b.addStep(o, f, k, src)
}

var unchanged = selection(func(_ *laneState, a, _, _ float64) float64 { return a })

func (b *planner) addStep(o *operation, f form, k lanes.Kernel, src []place) place {
	s := step{kernel: k, dst: b.temp(f.dst.dwords()), src: b.three(src), lane: o.lane, form: f}
	if len(src) < len(s.src) {
		s.src[2] = b.constant(o.third)
	}
	if o.lane != nil && k != lanes.None {
		s.sensitive = f.sensitivity()
	}
	b.steps = append(b.steps, s)
	return s.dst
}

// sensitivity is the fields of MODE that a kernel takes for granted.
func (f *form) sensitivity() Mode {
	fields := numbers[f.dst].round | numbers[f.dst].keepOutputs
	if f.dst.isFloat() && f.dst.bits() < 32 {
		fields |= modeFP16Overflow
	}
	for _, n := range f.src {
		fields |= numbers[n].keepInputs
	}
	overridden := ^(f.effectiveMode(0) ^ f.effectiveMode(math.MaxUint32))
	if f.traits&(roundsNearest|roundsToZero) != 0 {
		overridden |= modeRound32 | modeRound64
	}
	return fields &^ overridden
}

// elementwise plans the common case: one operation, on the instruction's operands.
func (b *planner) elementwise(o *operation) {
	types, k := o.resolve(b.in)
	src := b.sources(o, types, b.source)
	if o.traits&accumulates != 0 {
		src = append(src, b.accumulator(types.src[2]))
	}
	b.store(b.apply(o, types, k, src...), types.dst)
}

// sources fetches the instruction's sources in the operation's order, and notes its masks.
func (b *planner) sources(o *operation, types signature, fetch func(i int, n number) place) []place {
	var src []place
	for slot, n := range types.src {
		i := slot
		if o.traits&reversed != 0 && slot < 2 {
			i = 1 - slot
		}
		switch operand := b.in.Src[i]; {
		case operand.Kind == isa.None:
		case operand.Type == isa.Mask:
			b.flag = new(scalarSourceOf(operand))
		default:
			src = append(src, fetch(i, n))
		}
	}
	if b.in.SDst.Kind != isa.None {
		b.masks = append(b.masks, scalarDest(b.in.SDst))
	}
	return src
}

// together plans two parts of an instruction so that both read before either writes.
func (b *planner) together(first, second func()) {
	start := len(b.steps)
	first()
	written, middle := b.steps[len(b.steps)-1].dst, len(b.steps)
	if b.program.indexes { // which registers are the same is known only when the wave runs
		held := b.temp(1)
		b.steps[middle-1].dst = held
		second()
		b.write(written, held, u32)
		return
	}
	end := written.index + b.steps[middle-1].form.dst.dwords()
	second()
	var saves []step
	for i := middle; i < len(b.steps); i++ {
		for k := range b.steps[i].src {
			if p := &b.steps[i].src[k]; p.file == vgprFile && p.index >= written.index && p.index < end {
				saves = append(saves, step{kernel: lanes.Move, dst: b.temp(1), src: b.three([]place{*p})})
				*p = saves[len(saves)-1].dst
			}
		}
	}
	b.steps = slices.Insert(b.steps, start, saves...)
}
