package emu

import (
	"math/bits"
	"unsafe"

	"github.com/wavesim/wavesim/internal/emu/lanes"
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

// The files of a lanes.Frame.
const (
	constantFile uint8 = iota
	tempFile
	vgprFile
	sgprFile
)

const vecBytes = int(unsafe.Sizeof(lanes.Vec{}))

// A place is where a step finds or leaves a value.
type place struct {
	index int
	file  uint8
	role  role
}

// A role is a source's position or resultRole. Relative indexing goes by it.
type role uint8

const resultRole role = 3

// A step is one operation on whole vectors.
type step struct {
	kernel lanes.Kernel
	// kernel is right while these fields of MODE are as in DefaultMode.
	sensitive Mode
	dst       place
	src       [3]place

	// lane computes the lanes that kernel does not.
	lane func(*laneState) uint64
	form form
}

func (s *step) call() lanes.Call {
	call := lanes.Call{Kernel: s.kernel}
	for i, p := range [...]place{s.dst, s.src[0], s.src[1], s.src[2]} {
		size := vecBytes
		if p.file == sgprFile {
			size = 4
		}
		call.Files[i], call.Offsets[i] = p.file, uint32(p.index*size)
	}
	return call
}

// A plan is a vector instruction as steps: those that select and modify the
// sources, the operation, and those that fit the result into its register.
type plan struct {
	// calls mirror steps, in the form that the kernels take.
	calls []lanes.Call
	// sensitive is that of all the steps, and of relative indexing.
	sensitive Mode
	shuffle   *shuffle
	steps     []*step
	// offsets, if set, are added to register numbers.
	offsets func(*Wave) registerOffsets
}

func (p *plan) add(steps ...step) {
	for i := range steps {
		p.share(&steps[i])
	}
}

// share adds a step that another plan may have too.
func (p *plan) share(s *step) {
	p.steps, p.calls = append(p.steps, s), append(p.calls, s.call())
	p.sensitive |= s.sensitive | modeGPRIndex
}

// isPlain reports whether, in the right mode, the calls are all there is to p.
func (p *plan) isPlain() bool { return p.shuffle == nil && p.offsets == nil && len(p.calls) > 0 }

func (p *plan) suits(mode Mode) bool { return (mode^DefaultMode)&p.sensitive == 0 }

func (w *Wave) setUp(f *lanes.Frame) {
	f.Files[constantFile] = unsafe.Pointer(unsafe.SliceData(w.Program.constants))
	f.Files[tempFile] = unsafe.Pointer(&w.Temps.alu.vectors)
	f.Files[vgprFile] = unsafe.Pointer(unsafe.SliceData(w.VGPR))
	f.Files[sgprFile] = unsafe.Pointer(&w.SGPR)
	f.Exec = w.Exec()
}

// resume computes the odd lanes at which the calls stopped, and makes the rest.
func (p *plan) resume(w *Wave, f *lanes.Frame) {
	for f.Odd != 0 {
		next := len(p.calls) - f.Left
		if p.steps[next-1].finishByLane(w, f, &p.calls[next-1]); f.Left > 0 {
			f.Run(p.calls[next:])
		}
	}
}

func (p *plan) run(w *Wave, _ *Op) Status {
	var offsets registerOffsets
	if w.Mode&modeGPRIndex != 0 {
		offsets = gprIndexOffsets(w)
	} else if p.offsets != nil {
		offsets = p.offsets(w)
	}
	var f lanes.Frame
	w.setUp(&f)
	if p.shuffle != nil {
		f.Exec = p.shuffle.run(w, f.Exec, int(offsets[0]))
	}
	if p.suits(w.Mode) && p.offsets == nil && len(p.calls) > 0 {
		f.Run(p.calls)
		p.resume(w, &f)
		return Running
	}
	for i := range p.steps {
		s, call := p.steps[i], p.calls[i]
		if offsets != (registerOffsets{}) {
			call = s.offsetCall(w, offsets)
		}
		s.runInAnyMode(w, &f, call)
	}
	return Running
}

// runInAnyMode still uses the kernel if all that differs is that f32 denormals are flushed.
func (s *step) runInAnyMode(w *Wave, f *lanes.Frame, call lanes.Call) {
	differing := (w.Mode ^ DefaultMode) & s.sensitive
	if differing&^(modeKeepInputs32|modeKeepOutputs32) != 0 {
		call.Kernel = lanes.None
	}
	for i, n := range s.form.src {
		if n == f32 && differing&modeKeepInputs32 != 0 {
			flush(&w.Temps.alu.vectors[flushedTemp+i], f.Operand(&call, 1+i), w.allLanes)
			call.Files[1+i], call.Offsets[1+i] = tempFile, uint32((flushedTemp+i)*vecBytes)
		}
	}
	if f.Run([]lanes.Call{call}); differing&modeKeepOutputs32 != 0 {
		flush(f.Operand(&call, 0), f.Operand(&call, 0), f.Exec&^f.Odd)
	}
	if f.Odd != 0 {
		s.finishByLane(w, f, &call)
	}
}

func flush(dst, src *lanes.Vec, exec uint64) { lanes.Flush.Apply(dst, src, src, src, exec, 0) }

func (s *step) finishByLane(w *Wave, f *lanes.Frame, call *lanes.Call) {
	l := &w.Temps.alu.lane
	l.form, l.mode = s.form, s.form.effectiveMode(w.Mode)
	dst, src := f.Operand(call, 0), [...]*lanes.Vec{f.Operand(call, 1), f.Operand(call, 2), f.Operand(call, 3)}
	for ; f.Odd != 0; f.Odd &= f.Odd - 1 {
		i := bits.TrailingZeros64(f.Odd) % lanes.Count
		for k, v := range &src {
			if l.raw[k] = uint64(v[i]); l.src[k].bits() == 64 {
				l.raw[k] |= uint64(lanes.High(v)[i]) << 32
			}
		}
		l.flag = f.Flag>>i&1 != 0
		result := s.lane(l)
		if dst[i] = uint32(result); l.dst.bits() == 64 {
			lanes.High(dst)[i] = uint32(result >> 32)
		}
		f.Out |= bit[uint64](l.flag) << i
	}
}
