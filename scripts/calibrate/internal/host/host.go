package host

import (
	"cmp"
	"context"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/kernelfile"
	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/sampler/truth"
)

// A Host drives one device, whose buffers and caches last from launch to launch.
// After an error its calls do nothing, so a program need not check each.
type Host struct {
	Settings
	Device *gpu.Device
	// Recorder, if set, takes the samples of each launch.
	Recorder *gpu.Recorder
	// Extrapolated is set once a launch has been timed only in part.
	Extrapolated bool

	ctx       context.Context
	simulator *Simulator
	programs  map[*kernelfile.File]*launch.Program
	err       error
	// lastNS is how far the last launch moved the device's clock.
	last   *truth.Dispatch
	lastNS uint64
}

// Failed keeps the first error, and reports whether there has been one.
func (h *Host) Failed(err error) bool {
	h.err = cmp.Or(h.err, err)
	return h.err != nil
}

// A Kernel is ready to launch.
type Kernel struct {
	module *gpu.Module
	code   *codeobj.Kernel
	// LDS is the bytes of dynamic LDS that it is launched with.
	LDS int
}

// Kernel loads a kernel from a source of package kernels.
func (h *Host) Kernel(source, name string, defines ...string) Kernel {
	file, err := h.simulator.compile(h.ctx, source, h.Device.Chip.Target, defines)
	if h.Failed(err) {
		return Kernel{}
	}
	if h.programs[file] == nil {
		h.programs[file] = launch.NewProgram(h.Device, file)
	}
	module, code, err := h.programs[file].Kernel(name)
	h.Failed(err)
	return Kernel{module: module, code: code}
}

// A Dim counts workgroups or work-items. An axis that is left 0 has one.
type Dim [3]int

func (d Dim) filled() [3]int { return [3]int{max(d[0], 1), max(d[1], 1), max(d[2], 1)} }

// Launch runs a kernel. What an extrapolated launch writes is not complete.
func (h *Host) Launch(k Kernel, grid, block Dim, args ...Arg) *truth.Dispatch {
	if h.err != nil {
		return new(truth.Dispatch)
	}
	l := &gpu.Launch{
		Module: k.module, Kernel: k.code, Shape: codeobj.Shape{Grid: grid.filled(), Block: block.filled(), DynamicLDS: k.LDS},
		Options: gpu.Options{Budget: h.Budget, SkipResults: true, Recorder: h.Recorder},
	}
	for _, arg := range args {
		l.Args = append(l.Args, arg.bytes())
	}
	before := h.Device.Nanoseconds()
	h.last = h.observed(h.Device.Launch(h.ctx, l))
	h.lastNS = h.Device.Nanoseconds() - before
	return h.last
}

// LaunchAlone runs a launch from a kernel file on a device of its own, after its warm-up.
// It returns the microseconds that a host timer would see.
func (h *Host) LaunchAlone(s spec.Spec) (*truth.Dispatch, float64) {
	s.Overrides = h.Overrides
	j, err := h.simulator.loader.Job(h.ctx, s)
	if h.Failed(err) {
		return new(truth.Dispatch), 0
	}
	j.Budget, j.Threads, j.PassStrays = h.Budget, h.Threads, true
	d := h.observed(j.Run(h.ctx))
	return d, h.Timed(d)
}

// Rebuild changes parameters of the chip. It must come before the device is used.
func (h *Host) Rebuild(overrides ...string) {
	if c, err := h.Device.Chip.With(overrides...); !h.Failed(err) {
		h.start(c)
	}
}

func (h *Host) start(c *chip.Chip) {
	h.Device = gpu.NewDevice(c)
	h.Device.Threads = h.Threads
}

// Economise lowers the budget, for a launch so regular that a small part tells all.
func (h *Host) Economise(budget int64) { h.Budget = min(cmp.Or(h.Budget, budget), budget) }

// Whole has launches timed whole whatever the budget, for those that have been made small.
func (h *Host) Whole() { h.Budget = gpu.DefaultBudget }

func (h *Host) observed(d *truth.Dispatch, err error) *truth.Dispatch {
	if h.Failed(err) {
		return new(truth.Dispatch)
	}
	h.Extrapolated = h.Extrapolated || d.Extrapolated
	if h.Observe != nil {
		h.Observe(d)
	}
	return d
}
