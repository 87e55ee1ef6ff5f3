// Package launch is the one way from a kernel file to results. A Program is a
// file on a device, and completes each launch from what the file says. A Job is
// one launch from scratch: it makes a device, fills the buffers and launches.
package launch

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/wavesim/wavesim/internal/base/advice"
	"github.com/wavesim/wavesim/internal/base/limit"
	"github.com/wavesim/wavesim/internal/base/parallel"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch/argspec"
	"github.com/wavesim/wavesim/internal/launch/kernelfile"
	"github.com/wavesim/wavesim/sampler/truth"
)

// MaxWarmup bounds Job.Warmup.
const MaxWarmup = 1000

// CheckWarmup returns an error for a number of warm-up launches that is out of bounds.
func CheckWarmup(launches int) error {
	if launches < 0 || launches > MaxWarmup {
		return limit.Errorf("the number of warm-up launches must be from 0 to %d; %d given", MaxWarmup, launches)
	}
	return nil
}

// A Job is a launch and all that it needs. Running it changes nothing in it.
type Job struct {
	File *kernelfile.File
	// Kernel is a name, or empty for the file's only kernel.
	Kernel string
	Chip   *chip.Chip
	// Block and LDS may be left 0 where the file or the kernel fixes them.
	Grid, Block [3]int
	LDS         int
	Args        []Arg
	// Warmup is how many launches come first, unrecorded.
	Warmup  int
	Threads int
	// Stdout and Stderr, if set, take what the kernel prints.
	Stdout, Stderr io.Writer
	// Warn, if set, is told of what may be wrong but does not stop the run.
	Warn func(warning string)
	gpu.Options
}

// An Arg is a value or, if it has a Fill, a buffer.
type Arg struct {
	Value []byte
	Size  int64
	// Spec, if set, is what the argument was made from.
	Spec *argspec.Arg
	// Fill is given Size bytes of zeros.
	Fill func(buffer []byte) error
}

// Open starts a job from a kernel file. The chip is a name or a file, or empty
// for the one that fits the code.
func Open(ctx context.Context, path, chipName string, overrides []string) (*Job, error) {
	var c *chip.Chip
	var target string
	var err error
	if chipName != "" {
		if c, err = chip.Load(chipName); err != nil {
			return nil, err
		}
		target = c.Target
	}
	file, err := kernelfile.Open(ctx, path, target)
	if err != nil {
		return nil, err
	}
	return New(file, c, overrides)
}

// New is Open for a file that has been read. The chip may be nil.
func New(file *kernelfile.File, c *chip.Chip, overrides []string) (*Job, error) {
	var err error
	if c == nil && file.Saved != nil && slices.Contains(chip.Names, file.Saved.Chip) {
		c, err = chip.Load(file.Saved.Chip)
	} else if c == nil {
		c, err = gpu.DefaultChip(file.Objects[0])
	} else {
		err = gpu.CheckTarget(c, file.Objects[0])
	}
	if err != nil {
		return nil, err
	}
	if c, err = c.With(overrides...); err != nil {
		return nil, err
	}
	return &Job{File: file, Chip: c}, nil
}

// Loaded is a job on its device, checked and ready to run.
type Loaded struct {
	Device *gpu.Device
	Launch gpu.Launch
	// Buffers holds the device memory of each argument, or nil for a value.
	Buffers [][]byte
	warmup  int
}

// Load makes the job's device. Whatever is wrong with the call is found here.
func (j *Job) Load() (*Loaded, error) {
	if err := CheckWarmup(j.Warmup); err != nil {
		return nil, err
	}
	device := gpu.NewDevice(j.Chip)
	device.Threads, device.Stdout, device.Stderr, device.Warn = j.Threads, j.Stdout, j.Stderr, j.Warn
	program := NewProgram(device, j.File)
	module, kernel, err := program.Kernel(j.Kernel)
	if err != nil {
		return nil, err
	}
	l := &Loaded{Device: device, warmup: j.Warmup, Launch: gpu.Launch{
		Module: module, Kernel: kernel, Shape: codeobj.Shape{Grid: j.Grid, Block: j.Block, DynamicLDS: j.LDS}, Options: j.Options,
	}}
	if err := l.allocate(j.Args); err != nil {
		return nil, err
	}
	if err := program.Complete(&l.Launch); err != nil {
		return nil, err
	}
	if err := device.Check(&l.Launch); err != nil {
		return nil, err
	}
	// What Complete has added may point into a saved dispatch's memory.
	for _, arg := range l.Launch.Args[len(l.Buffers):] {
		l.Buffers = append(l.Buffers, program.BufferAt(arg))
	}
	if j.Warn != nil {
		j.warnOfTypes(kernel)
		if err := module.SourceError(); err != nil {
			j.Warn(err.Error())
		}
	}
	failures := make([]error, len(j.Args))
	err = parallel.Each(context.Background(), len(j.Args), j.Threads, nil, func(_ context.Context, i int) error {
		if fill := j.Args[i].Fill; fill != nil {
			failures[i] = fill(l.Buffers[i])
		}
		return nil
	})
	if err := cmp.Or(err, cmp.Or(failures...)); err != nil {
		return nil, err
	}
	return l, nil
}

func (l *Loaded) allocate(args []Arg) error {
	var total int64
	for _, arg := range args {
		total += arg.Size
	}
	if c := l.Device.Chip; total > int64(c.DRAM.Capacity)<<30 {
		return advice.With(fmt.Errorf("the buffers take %d bytes, and the dram.capacity of %s is %d GiB", total, c.Name, c.DRAM.Capacity),
			"set", "--set dram.capacity=GIB gives it more")
	}
	declared := l.Launch.Kernel.ArgsFor(passedSizes(args))
	for i, arg := range args {
		value, buffer := arg.Value, []byte(nil)
		if arg.Fill != nil {
			name := fmt.Sprintf("argument %d", i)
			if i < len(declared) && declared[i].Name != "" {
				name += ", " + declared[i].Name
			}
			region, err := l.Device.Space.Alloc(name, uint64(arg.Size))
			if err != nil {
				return err
			}
			value, buffer = binary.LittleEndian.AppendUint64(nil, region.Base), region.Data
		}
		l.Launch.Args, l.Buffers = append(l.Launch.Args, value), append(l.Buffers, buffer)
	}
	return nil
}

// Run launches the kernel, after the warm-up launches. The recorder may be nil.
func (l *Loaded) Run(ctx context.Context, recorder *gpu.Recorder) (*truth.Dispatch, error) {
	warmup, launch := l.Launch, l.Launch
	warmup.Trace, warmup.Timeline, warmup.Census, launch.Recorder = nil, nil, nil, recorder
	for range l.warmup {
		if _, err := l.Device.Launch(ctx, &warmup); err != nil {
			return nil, err
		}
	}
	return l.Device.Launch(ctx, &launch)
}

// Run loads the job and runs it without samples.
func (j *Job) Run(ctx context.Context) (*truth.Dispatch, error) {
	loaded, err := j.Load()
	if err != nil {
		return nil, err
	}
	return loaded.Run(ctx, nil)
}
