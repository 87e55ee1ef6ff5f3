package dispatch

import (
	"errors"
	"fmt"

	"github.com/wavesim/wavesim/internal/base/advice"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/sampler/record"
)

// A Wave is a wave of a dispatch.
type Wave struct {
	// watcher is nil unless the wave is checked or traced.
	watcher *watcher
	emu.Wave
	Group *Group
	Index int // within the group
}

// StartWave makes w a new wave of g, reusing its storage. Waves that are
// resident together need different slots.
func (d *Dispatch) StartWave(w *Wave, g *Group, index, slot int, view *memory.View) {
	size, shape := d.lanes, g.shape
	if index < len(shape.ids) {
		w.Start(d.Program, d.Entry, shape.ids[index], d.sgprs)
	} else {
		w.Start(d.Program, d.end, nil, d.sgprs)
	}
	w.Group, w.Index, w.View = g, index, view
	w.Scratch.Reset(slot, d.ScratchBytes, size)
	if items := max(shape.items-index*size, 0); items < size {
		w.SetExec(1<<items - 1)
	}
	for i := range d.varying {
		switch run := &d.varying[i]; run.Kind {
		case codeobj.SGPRWorkgroupIDX, codeobj.SGPRWorkgroupIDY, codeobj.SGPRWorkgroupIDZ:
			w.SGPR[run.First] = g.ID[run.Kind-codeobj.SGPRWorkgroupIDX]
		case codeobj.SGPRWorkgroupIDYZ:
			w.SGPR[run.First] = g.ID[1] | g.ID[2]<<16
		case codeobj.SGPRWaveID:
			const hasYZ, waveIDShift = 1 << 30, 25
			w.SGPR[run.First] = hasYZ | uint32(index)<<waveIDShift
		case codeobj.SGPRPrivateSegmentBuffer:
			descriptor := w.Scratch.Descriptor()
			copy(w.SGPR[run.First:], descriptor[:])
		case codeobj.SGPRFlatScratchInit:
			w.SetSGPR64(uint8(run.First), w.Scratch.Base())
		case codeobj.SGPRWorkgroupInfo:
			w.SGPR[run.First] = d.groupInfo(index, len(shape.ids))
		}
	}
	d.watch(w)
}

func (d *Dispatch) groupInfo(index, waves int) uint32 {
	const firstWave, waveIDShift = 1 << 31, 20
	info := uint32(waves)
	if index == 0 {
		info |= firstWave
	}
	if d.Arch.Target.Has(isa.WaveIDInGroupInfo) {
		info |= uint32(index) << waveIDShift
	}
	return info
}

// Run is emu.Wave.Run, under the dispatch's checks.
func (w *Wave) Run(budget int) (int, emu.Status) {
	if w.watcher == nil {
		return w.Wave.Run(budget)
	}
	for done := 1; done <= budget; done++ {
		if status := w.watcher.step(w); status != emu.Running {
			return done, status
		}
	}
	return budget, emu.Running
}

// IsWatched reports whether Run does more than emu.Wave.Run.
func (w *Wave) IsWatched() bool { return w.watcher != nil }

func (w *Wave) String() string {
	id := w.Group.ID
	return fmt.Sprintf("wave %d of workgroup (%d,%d,%d)", w.Index, id[0], id[1], id[2])
}

// A Fault says that the kernel is wrong, or uses what cannot be simulated.
type Fault struct {
	// Place names the instruction and the wave.
	Place string
	Err   error
}

func (f *Fault) Error() string { return fmt.Sprintf("%v\n  at %s", f.Err, f.Place) }

func (f *Fault) Unwrap() error { return f.Err }

// FaultOf describes what stopped a wave that has faulted.
func (d *Dispatch) FaultOf(w *Wave) *Fault {
	err := w.Fault.Err
	if errors.As(err, new(*emu.StrayError)) {
		err = advice.With(err, "out-of-bounds", "--out-of-bounds continue goes on")
	}
	return d.fault(w, w.Fault.Op, err)
}

// Runaway describes a wave that has passed the WaveLimit.
func (d *Dispatch) Runaway(w *Wave) *Fault {
	err := fmt.Errorf("runaway loop: a wave is still running after %d instructions", d.WaveLimit)
	return d.fault(w, w.Next(), advice.With(err, "wave-limit", "--wave-limit raises the limit"))
}

func (d *Dispatch) fault(w *Wave, op *emu.Op, err error) *Fault {
	return &Fault{Place: fmt.Sprintf("%s\n  in %v", d.Describe(op), w), Err: blameOrder(err, Resident{Wave: w})}
}

// Place tells a wave where it runs, packed as s_getreg reads that.
func (d *Dispatch) Place(w *Wave, id record.HardwareID) {
	slot, simd, cu, array := uint32(id.WaveSlot), uint32(id.SIMD), uint32(id.CU), uint32(id.ShaderArray)
	engine, group, me := uint32(id.ShaderEngine), uint32(id.WorkgroupSlot), uint32(id.MicroEngine)
	w.XCCID = uint32(id.Chiplet)
	if d.Arch.Target.Has(isa.SplitHardwareID) {
		w.HWID = [2]uint32{slot | simd<<8 | cu<<10 | array&1<<16 | engine<<18, me<<8 | group<<16}
	} else {
		w.HWID = [2]uint32{slot | simd<<4 | cu<<8 | array&1<<12 | engine<<13 | group<<16 | me<<30}
	}
}
