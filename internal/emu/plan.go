package emu

import (
	"math/bits"

	"github.com/wavesim/wavesim/internal/lanes"
)

// The entries of aluTemps.vectors. The first hold each SGPR in every lane.
const (
	flushedTemp   = 256             // three, for sources without their denormals
	discardTemp   = flushedTemp + 3 // two, for results that go nowhere
	firstPlanTemp = discardTemp + 2
	tempCount     = firstPlanTemp + 256
)

// aluTemps is the vector ALU's part of Temps.
type aluTemps struct {
	vectors [tempCount]lanes.Vec
	pattern lanePattern
	lane    laneState
}

// A place is where a step finds or leaves a vector.
type place struct {
	constant *lanes.Vec
	index    int32 // in Wave.VGPR or aluTemps.vectors
	register bool
	role     role
}

// A role is a source's position or resultRole. Relative indexing goes by it.
type role uint8

const resultRole role = 3

func (p *place) in(w *Wave) *lanes.Vec {
	switch {
	case p.register:
		return &w.VGPR[p.index]
	case p.constant != nil:
		return p.constant
	}
	return &w.Temps.alu.vectors[p.index]
}

// A step is one operation on whole vectors.
type step struct {
	kernel lanes.Func
	// kernel is right while these fields of MODE are as in DefaultMode.
	sensitive Mode
	dst       place
	src       [3]place

	lane func(*laneState) uint64
	form form
}

func (s *step) run(w *Wave, exec, flag uint64) uint64 {
	if (w.Mode^DefaultMode)&s.sensitive != 0 || s.kernel == nil {
		return s.runInOtherMode(w, exec, flag)
	}
	out, odd := s.kernel(s.dst.in(w), s.src[0].in(w), s.src[1].in(w), s.src[2].in(w), exec, flag)
	if odd != 0 {
		out |= s.runByLane(w, odd, flag)
	}
	return out
}

var flushKernel = lanes.Flush.Func()

// runInOtherMode still uses the kernel if all that differs is that f32 denormals are flushed.
func (s *step) runInOtherMode(w *Wave, exec, flag uint64) uint64 {
	differing := (w.Mode ^ DefaultMode) & s.sensitive
	if s.kernel == nil || differing&^(modeKeepInputs32|modeKeepOutputs32) != 0 {
		return s.runByLane(w, exec, flag)
	}
	var src [3]*lanes.Vec
	for i := range src {
		if src[i] = s.src[i].in(w); s.form.src[i] == f32 && differing&modeKeepInputs32 != 0 {
			flushed := &w.Temps.alu.vectors[flushedTemp+i]
			flushKernel(flushed, src[i], src[i], src[i], w.allLanes, 0)
			src[i] = flushed
		}
	}
	dst := s.dst.in(w)
	out, odd := s.kernel(dst, src[0], src[1], src[2], exec, flag)
	if differing&modeKeepOutputs32 != 0 {
		flushKernel(dst, dst, dst, dst, exec&^odd, 0)
	}
	return out | s.runByLane(w, odd, flag)
}

func (s *step) runByLane(w *Wave, exec, flag uint64) (out uint64) {
	l := &w.Temps.alu.lane
	l.form, l.mode = s.form, s.form.effectiveMode(w.Mode)
	dst, src := s.dst.in(w), [...]*lanes.Vec{s.src[0].in(w), s.src[1].in(w), s.src[2].in(w)}
	for ; exec != 0; exec &= exec - 1 {
		i := bits.TrailingZeros64(exec) % lanes.Count
		for k, v := range &src {
			if l.raw[k] = uint64(v[i]); l.src[k].bits() == 64 {
				l.raw[k] |= uint64(lanes.High(v)[i]) << 32
			}
		}
		l.flag = flag>>i&1 != 0
		result := s.lane(l)
		if dst[i] = uint32(result); l.dst.bits() == 64 {
			lanes.High(dst)[i] = uint32(result >> 32)
		}
		out |= bit[uint64](l.flag) << i
	}
	return out
}

// A plan is a vector instruction as steps: those that select and modify the
// sources, the operation, and those that fit the result into its register.
type plan struct {
	steps []step
	// scalars are the SGPRs that the steps read.
	scalars []uint8
	shuffle *shuffle
	// offsets, if set, are added to register numbers.
	offsets func(*Wave) registerOffsets

	// flag is the mask that comes in: a carry or a selector.
	flag scalarSource
	// The mask that goes out is that of steps[maskStep], xor invert. It is written to masks.
	maskStep int
	invert   uint64
	masks    []uint8
}

// handler returns the leanest way to run p.
func (p *plan) handler() handler {
	if len(p.steps) != 1 || p.shuffle != nil || p.offsets != nil || len(p.masks) > 0 || p.flag != noFlag {
		return p.run
	}
	s, scalars := p.steps[0], p.scalars
	if s.kernel == nil {
		return p.run
	}
	sensitive := s.sensitive | modeGPRIndex
	return func(w *Wave, op *Op) Status {
		if (w.Mode^DefaultMode)&sensitive != 0 {
			return p.run(w, op)
		}
		for _, reg := range scalars {
			w.spread(reg)
		}
		if _, odd := s.kernel(s.dst.in(w), s.src[0].in(w), s.src[1].in(w), s.src[2].in(w), w.Exec(), 0); odd != 0 {
			p.steps[0].runByLane(w, odd, 0)
		}
		return Running
	}
}

var noFlag = scalarSource{reg: zeroSGPR}

// spread brings the vector that stands for an SGPR up to date.
func (w *Wave) spread(reg uint8) {
	if v := &w.Temps.alu.vectors[reg]; v[0] != w.SGPR[reg] {
		lanes.Fill(v, w.SGPR[reg])
	}
}

func (p *plan) run(w *Wave, _ *Op) Status {
	for _, reg := range p.scalars {
		w.spread(reg)
	}
	offsets := p.offsets
	if w.Mode&modeGPRIndex != 0 {
		offsets = gprIndexOffsets
	}
	exec, flag := w.Exec(), p.flag.u64(w)
	if p.shuffle != nil {
		exec = p.shuffle.run(w, exec)
	}
	var mask uint64
	for i := range p.steps {
		var out uint64
		if offsets == nil {
			out = p.steps[i].run(w, exec, flag)
		} else {
			moved := p.steps[i].offset(w, offsets(w))
			out = moved.run(w, exec, flag)
		}
		if i == p.maskStep {
			mask = (out ^ p.invert) & exec
		}
	}
	for _, reg := range p.masks {
		w.setMask(reg, mask)
	}
	return Running
}
