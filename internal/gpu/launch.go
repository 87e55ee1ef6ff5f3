package gpu

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"maps"

	"github.com/wavesim/wavesim/internal/base/limit"
	"github.com/wavesim/wavesim/internal/base/parallel"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/extrapolate"
	"github.com/wavesim/wavesim/internal/gpu/functional"
	"github.com/wavesim/wavesim/internal/gpu/hostcall"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/gpu/reuse"
	"github.com/wavesim/wavesim/internal/gpu/timed"
	"github.com/wavesim/wavesim/sampler/truth"
)

const (
	// MaxGroups bounds a grid.
	MaxGroups = 1 << 40
	// DefaultBudget and DefaultWaveLimit stand for Options that are 0.
	DefaultBudget, DefaultWaveLimit = extrapolate.DefaultBudget, dispatch.DefaultWaveLimit
	// MaxScratchBytes bounds a work-item's private memory, as the hardware does.
	MaxScratchBytes = 256 << 10
	// dynamicStackBytes is the least stack that a kernel with recursion or indirect calls gets.
	dynamicStackBytes = 16 << 10
	queueBytes        = 256
)

// Mode says how much of a launch is timed.
type Mode uint8

// The modes.
const (
	// Budgeted times a launch whole if it is within the budget, and otherwise extrapolates.
	Budgeted Mode = iota
	Exact
	// Extrapolated times a small part of any launch that allows it.
	Extrapolated
	// Functional times nothing.
	Functional
)

// Options say how to run a launch. The zero value is ready to use.
type Options struct {
	Mode Mode
	// Budget and WaveLimit count wave-instructions. 0 is the default.
	Budget, WaveLimit int64
	// SkipResults lets extrapolation leave workgroups unexecuted.
	SkipResults          bool
	CheckWaits, CheckLDS bool
	CheckHazards         bool
	// PassStrays lets waves go on after an access outside LDS, or a load outside every buffer.
	PassStrays bool
	// Reuse spares a launch that repeats an earlier one with the same options. The
	// host must then write the device's allocations only through Space.Bytes.
	Reuse bool
	// Untimed runs this launch functionally, though its like are timed, and share its results under Reuse.
	Untimed bool
	// Thrifty times only 1/thrift of the budget.
	Thrifty bool
	// Census, if set, is shared by runs of one launch on other chips, with SkipResults. Each fills in what it lacks.
	Census   *Census
	Trace    *dispatch.Trace
	Progress func(done, total int64)

	// Recorder, if set, takes the launch's samples and truth.
	Recorder *Recorder
	Timeline *observe.Timeline
	Lift     timed.Lift
	// Rehearsals is how often a timed launch first runs only to warm the caches.
	Rehearsals int
	// VGPRs and LDSBytes, unless 0, replace the kernel's own use when occupancy is worked out.
	VGPRs, LDSBytes int
}

// A Launch is one run of a kernel.
type Launch struct {
	Module *Module
	Kernel *codeobj.Kernel
	codeobj.Shape
	// Args holds the bytes of each explicit argument.
	Args [][]byte
	// Stream and Thread say, for the capture, where a program launched from.
	Stream, Thread uint64
	Options
}

// Launch runs a kernel. A *dispatch.Fault says that the kernel is wrong, or
// uses an instruction that is refused.
func (d *Device) Launch(ctx context.Context, l *Launch) (*truth.Dispatch, error) {
	prepared, occupancy, err := d.prepare(l)
	if err != nil {
		return nil, err
	}
	return d.runOrReuse(ctx, &launching{Launch: l, dispatch: prepared, occupancy: occupancy})
}

func (d *Device) simulate(ctx context.Context, l *launching) (*truth.Dispatch, error) {
	l.pool = parallel.NewPool(d.threads())
	defer l.pool.Close()
	result, err := d.runInLDSOrder(ctx, l)
	if l.recording != nil {
		l.recording.abandon()
	}
	d.warnOfStrays(l)
	return result, cmp.Or(err, d.hostcall.Drain(l.Module.PrintfFormats), l.dispatch.Hazards())
}

// launching is a launch under way.
type launching struct {
	*Launch
	dispatch  *dispatch.Dispatch
	occupancy dispatch.Occupancy
	pool      *parallel.Pool
	recording *recording // nil until samples are taken
	// approximateCaches is set if the launch follows reused ones that the caches have not seen.
	approximateCaches bool
	// known is nil unless the launch may be reused, and census until all its workgroups have run functionally.
	known  *reuse.Launch
	census []functional.Size
	// cold is set if no earlier launch has timed its code.
	cold bool
}

func (d *Device) run(ctx context.Context, l *launching) (*truth.Dispatch, error) {
	if l.timed() {
		return d.runTimed(ctx, l)
	}
	if l.Untimed {
		l.census = extrapolate.NewCensus(l.dispatch.Groups())
	}
	executed, err := d.runFunctional(ctx, l, functional.Config{Sizes: l.census})
	return &truth.Dispatch{
		CodeObjectID: l.Module.ID,
		Summary:      truth.Summary{Kernel: l.Kernel.FormattedName(), WaveInstructions: uint64(executed), Notes: l.notes()},
	}, err
}

func (o *Options) timed() bool { return o.Mode != Functional && !o.Untimed }

func (d *Device) runFunctional(ctx context.Context, l *launching, config functional.Config) (int64, error) {
	if l.dispatch.LDSOrder == dispatch.InTimeOrder {
		return d.runInTimeOrder(ctx, l)
	}
	config.Resident, config.Pool = int64(d.Chip.Units()*l.occupancy.Groups), l.pool
	return functional.Run(ctx, l.dispatch, config)
}

// Check returns the error that Launch would give before it ran anything.
func (d *Device) Check(l *Launch) error {
	_, _, err := d.prepare(l)
	return err
}

// DemandOf returns what a workgroup of a kernel takes from a compute unit.
func DemandOf(k *codeobj.Kernel, items, ldsBytes int) dispatch.Demand {
	descriptor := &k.Descriptor
	return dispatch.Demand{
		Items: items, WaveSize: descriptor.WaveSize(), VGPRs: descriptor.VGPRs(), SGPRs: descriptor.SGPRs(), LDSBytes: ldsBytes,
		OneCU: !descriptor.Enabled(codeobj.WGPMode),
	}
}

func (d *Device) prepare(l *Launch) (*dispatch.Dispatch, dispatch.Occupancy, error) {
	if lanes.ErrSetting != nil {
		return nil, dispatch.Occupancy{}, lanes.ErrSetting
	}
	k := l.Kernel
	shape, err := d.withHostcall(k, l.Shape)
	if err != nil {
		return nil, dispatch.Occupancy{}, err
	}
	kernarg, err := k.Kernarg(l.Args, shape)
	if err != nil {
		return nil, dispatch.Occupancy{}, err
	}
	demand := DemandOf(k, l.Block[0]*l.Block[1]*l.Block[2], cmp.Or(l.LDSBytes, kernarg.LDSBytes))
	demand.VGPRs = cmp.Or(l.VGPRs, demand.VGPRs)
	occupancy, err := dispatch.Fit(d.Chip, demand)
	if err != nil {
		return nil, occupancy, fmt.Errorf("%s: %w", k.FormattedName(), err)
	}
	code, err := l.Module.Compile(k)
	if err != nil {
		return nil, occupancy, err
	}
	prepared := &dispatch.Dispatch{
		Code: code, Space: d.Space, Grid: l.Grid, Block: l.Block, Remainder: l.Remainder,
		LDSBytes: kernarg.LDSBytes, ScratchBytes: k.Descriptor.ScratchBytes(),
		SGPRs: k.Descriptor.InitialSGPRs(), VGPRs: k.Descriptor.InitialVGPRs(), Kernarg: kernarg.Bytes,
		WaveLimit: cmp.Or(l.WaveLimit, dispatch.DefaultWaveLimit), CheckWaits: l.CheckWaits, CheckLDS: l.CheckLDS,
		CheckHazards: l.CheckHazards, Trace: l.Trace, Between: d.hostcall.Serve, Progress: l.Progress,
	}
	if l.PassStrays {
		granule := d.Chip.LDS.Granule
		prepared.Strays, prepared.LDSPadding = new(emu.Strays), (granule-prepared.LDSBytes%granule)%granule
	}
	if err := checkLimits(prepared); err != nil {
		return nil, occupancy, fmt.Errorf("%s: %w", k.FormattedName(), err)
	}
	if k.Descriptor.DynamicStack() {
		prepared.ScratchBytes += max(min(l.StackBytes, MaxScratchBytes)&^3, dynamicStackBytes)
	}
	d.placeArguments(l, prepared)
	return prepared, occupancy, prepared.Prepare()
}

// withHostcall adds the hidden arguments through which a kernel prints and allocates.
func (d *Device) withHostcall(k *codeobj.Kernel, l codeobj.Shape) (codeobj.Shape, error) {
	if d.hostcall == nil {
		d.hostcall = hostcall.New(d.Space, d.Chip.Units()*d.Chip.SlotsPerUnit())
	}
	d.hostcall.Stdout, d.hostcall.Stderr = d.Stdout, d.Stderr
	arguments, err := d.hostcall.Arguments(k)
	if err == nil {
		maps.Copy(arguments, l.Runtime)
	}
	l.Runtime = arguments
	return l, err
}

func checkLimits(d *dispatch.Dispatch) error {
	if float64(d.Grid[0])*float64(d.Grid[1])*float64(d.Grid[2]) > MaxGroups {
		return limit.Errorf("the grid has more than the limit of %d workgroups", int64(MaxGroups))
	}
	if d.ScratchBytes > MaxScratchBytes {
		return limit.Errorf("each work-item needs %d bytes of scratch, more than the limit of %d", d.ScratchBytes, MaxScratchBytes)
	}
	waves := (d.Block[0]*d.Block[1]*d.Block[2] + d.Arch.Lanes() - 1) / d.Arch.Lanes()
	if t := d.Trace; t != nil && (t.Group < 0 || t.Group >= d.Groups() || t.Wave < 0 || t.Wave >= waves) {
		return fmt.Errorf("there is no wave %d of workgroup %d to trace: the launch has %d workgroups of %d waves",
			t.Wave, t.Group, d.Groups(), waves)
	}
	return nil
}

// placeArguments writes the dispatch packet, a queue and the arguments to device memory.
func (d *Device) placeArguments(l *Launch, prepared *dispatch.Dispatch) {
	const kernargAt = queueBytes + 4*codeobj.PacketSize
	if d.runtime == nil {
		d.runtime = d.Space.Map("the kernel's arguments", nil)
	}
	base := d.runtime.Base
	packet := l.DispatchPacket(codeobj.Packet{
		ScratchBytes: prepared.ScratchBytes, LDSBytes: prepared.LDSBytes,
		Descriptor: l.Module.Base + l.Kernel.DescriptorAddress, Kernarg: base + kernargAt,
	})
	l.Kernel.SetHiddenArgs(prepared.Kernarg, map[codeobj.ArgKind]uint64{
		codeobj.HiddenQueuePtr: base, codeobj.HiddenSharedBase: memory.SharedAperture >> 32, codeobj.HiddenPrivateBase: memory.PrivateAperture >> 32,
	})
	d.runtime.Data = append(make([]byte, kernargAt), prepared.Kernarg...)
	copy(d.runtime.Data[queueBytes:], packet[:])
	writeApertures(d.runtime.Data)
	d.launches++
	prepared.Pointers = map[codeobj.SGPRKind]uint64{
		codeobj.SGPRQueuePtr: base, codeobj.SGPRDispatchPtr: base + queueBytes,
		codeobj.SGPRKernargPtr: base + kernargAt, codeobj.SGPRDispatchID: d.launches,
	}
}

// writeApertures fills the two fields of amd_queue_t that old code objects read.
func writeApertures(queue []byte) {
	const groupApertureHi, privateApertureHi = 0x40, 0x44
	binary.LittleEndian.PutUint32(queue[groupApertureHi:], uint32(memory.SharedAperture>>32))
	binary.LittleEndian.PutUint32(queue[privateApertureHi:], uint32(memory.PrivateAperture>>32))
}
