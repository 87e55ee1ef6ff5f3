// Package launch runs one launch from scratch: it makes a device, loads a kernel
// file, fills the buffers and launches. Commands and studies describe their work as Jobs.
package launch

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/wavesim/wavesim/internal/base/advice"
	"github.com/wavesim/wavesim/internal/base/limit"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch/kernelfile"
	"github.com/wavesim/wavesim/sampler/truth"
)

// MaxWarmup bounds Job.Warmup.
const MaxWarmup = 1000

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
	// Type, if known, is that of the value or of the buffer's elements, such as f32.
	Type string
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
	return &Job{File: file, Chip: c, Options: gpu.Options{CheckWaits: file.AssemblyLine != nil}}, nil
}

// Loaded is a job on its device, checked and ready to run.
type Loaded struct {
	Device *gpu.Device
	Launch gpu.Launch
	// Buffers holds the device memory of each argument, or nil for a value.
	Buffers [][]byte
	warmup  int
	replays bool
}

// Load makes the job's device. Whatever is wrong with the call is found here.
func (j *Job) Load() (*Loaded, error) {
	object, kernel, err := j.File.Kernel(j.Kernel)
	if err != nil {
		return nil, err
	}
	if j.Warmup < 0 || j.Warmup > MaxWarmup {
		return nil, limit.Errorf("the number of warm-up launches must be from 0 to %d; %d given", MaxWarmup, j.Warmup)
	}
	l := &Loaded{Device: gpu.NewDevice(j.Chip), warmup: j.Warmup, replays: j.File.Saved != nil}
	l.Device.Threads, l.Device.Stdout, l.Device.Stderr, l.Device.Warn = j.Threads, j.Stdout, j.Stderr, j.Warn
	module, err := j.loadModule(l.Device, object)
	if err != nil {
		return nil, err
	}
	module.AssemblyLine = j.File.AssemblyLine
	if uri, ok := fileURI(j.File.Name, object); ok {
		module.URI = uri
	}
	l.Launch = gpu.Launch{Module: module, Kernel: kernel, Options: j.Options}
	args, err := j.shape(&l.Launch)
	if err != nil {
		return nil, err
	}
	if err := l.allocate(args); err != nil {
		return nil, err
	}
	if err := l.Device.Check(&l.Launch); err != nil {
		return nil, err
	}
	if j.Warn != nil {
		j.warnOfTypes(kernel)
		if err := object.SourceError(); err != nil {
			j.Warn(err.Error())
		}
	}
	for i, arg := range args {
		if arg.Fill != nil {
			if err := arg.Fill(l.Buffers[i]); err != nil {
				return nil, err
			}
		}
	}
	return l, nil
}

// shape sets the launch's sizes, and returns all of its arguments.
func (j *Job) shape(l *gpu.Launch) ([]Arg, error) {
	args := j.Args
	l.Grid, l.Block, l.DynamicLDS = j.Grid, j.Block, j.LDS
	if j.File.Saved != nil {
		args = j.shapeSaved(l)
	}
	if fixed := j.File.Launch; fixed != nil {
		l.DynamicLDS = max(j.LDS, fixed.DynamicLDS)
		if l.Block == [3]int{} {
			l.Block = fixed.Block
		}
		if len(args)+fixed.TrailingNulls == len(l.Kernel.Args) {
			args = slices.Concat(args, slices.Repeat([]Arg{{Value: make([]byte, pointerBytes)}}, fixed.TrailingNulls))
		}
	}
	if l.Block == [3]int{} {
		l.Block = l.Kernel.RequiredBlock
	}
	if l.Grid == [3]int{} || l.Block == [3]int{} {
		return nil, advice.With(errors.New("a launch needs a grid (workgroups) and a block (work-items in each); "+l.Kernel.Signature()),
			"grid", "give --grid and --block")
	}
	return args, nil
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
		if l.replays && buffer == nil {
			buffer = l.bufferAt(value)
		}
		l.Launch.Args, l.Buffers = append(l.Launch.Args, value), append(l.Buffers, buffer)
	}
	return nil
}

// fileURI names a code object as rocprofv3 does, if it is a file of its own.
func fileURI(name string, object *codeobj.Object) (string, bool) {
	path, err := filepath.Abs(name)
	if err != nil {
		return "", false
	}
	info, err := os.Stat(path)
	uri := url.URL{Scheme: "file", Path: filepath.ToSlash(path)}
	return fmt.Sprintf("%s#offset=0&size=%d", uri.String(), len(object.ELF)), err == nil && info.Size() == int64(len(object.ELF))
}

// Run launches the kernel, after the warm-up launches. The recorder may be nil.
func (l *Loaded) Run(ctx context.Context, recorder *gpu.Recorder) (*truth.Dispatch, error) {
	warmup, launch := l.Launch, l.Launch
	warmup.Trace, warmup.Timeline, launch.Recorder = nil, nil, recorder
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
