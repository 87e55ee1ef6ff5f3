//go:build linux

package hip

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
)

type dim3 struct{ x, y, z uint32 }

func (d dim3) sizes() [3]int { return [3]int{int(d.x), int(d.y), int(d.z)} }

// A configuration is what stands between <<< and >>>.
type configuration struct {
	grid, block dim3
	lds         uint64
	stream      address
}

// A request is a launch as one of the APIs gives it.
type request struct {
	configuration
	function address
	// pointers leads to a pointer to each argument. Without it, extra leads to all of them, packed.
	pointers, extra address
	cooperative     bool
	// remainder is the work-items of the last workgroup in each dimension, or 0 if that is whole.
	remainder dim3
	// start and stop are events to record around the launch, or null.
	start, stop address
}

func (r *Runtime) defineLaunches() {
	r.define("__hipPushCallConfiguration", func(grid, block dim3, lds uint64, stream address) {
		r.thread.configurations = append(r.thread.configurations, configuration{grid, block, lds, stream})
	})
	r.define("__hipPopCallConfiguration", func(grid, block *dim3, lds *uint64, stream *address) error {
		c, ok := pop(&r.thread.configurations)
		if !ok {
			return errMissingConfiguration
		}
		*grid, *block, *lds, *stream = c.grid, c.block, c.lds, c.stream
		return nil
	})
	r.define("hipLaunchKernel", func(f address, grid, block dim3, args address, lds uint64, stream address) error {
		return r.launch(request{configuration: configuration{grid, block, lds, stream}, function: f, pointers: args})
	})
	r.define("hipLaunchCooperativeKernel", func(f address, grid, block dim3, args address, lds uint32, stream address) error {
		return r.launch(request{configuration: configuration{grid, block, uint64(lds), stream}, function: f, pointers: args, cooperative: true})
	})
	r.define("hipExtLaunchKernel", func(f address, grid, block dim3, args address, lds uint64, stream, start, stop address) error {
		return r.launch(request{configuration: configuration{grid, block, lds, stream}, function: f, pointers: args, start: start, stop: stop})
	})
	r.define("hipModuleLaunchKernel", func(f address, gx, gy, gz, bx, by, bz, lds uint32, stream, args, extra address) error {
		c := configuration{dim3{gx, gy, gz}, dim3{bx, by, bz}, uint64(lds), stream}
		return r.launch(request{configuration: c, function: f, pointers: args, extra: extra})
	})
	r.define("hipModuleLaunchCooperativeKernel", func(f address, gx, gy, gz, bx, by, bz, lds uint32, stream, args address) error {
		c := configuration{dim3{gx, gy, gz}, dim3{bx, by, bz}, uint64(lds), stream}
		return r.launch(request{configuration: c, function: f, pointers: args, cooperative: true})
	})
	r.define(`hipExtModuleLaunchKernel _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j
		hipHccModuleLaunchKernel _Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_`,
		r.launchWorkItems)
}

// launchWorkItems takes a grid that counts work-items.
func (r *Runtime) launchWorkItems(f address, x, y, z, bx, by, bz uint32, lds uint64, stream, args, extra, start, stop address) error {
	block := dim3{min(bx, x), min(by, y), min(bz, z)}
	if slices.Contains([]uint32{block.x, block.y, block.z}, 0) {
		return errInvalidConfiguration
	}
	c := configuration{dim3{(x-1)/block.x + 1, (y-1)/block.y + 1, (z-1)/block.z + 1}, block, lds, stream}
	remainder := dim3{x % block.x, y % block.y, z % block.z}
	return r.launch(request{configuration: c, remainder: remainder, function: f, pointers: args, extra: extra, start: start, stop: stop})
}

func (r *Runtime) launch(q request) error {
	w, err := r.kernelWork(q)
	if err != nil {
		return err
	}
	return r.submit(q.stream, w)
}

// kernelWork checks a launch, and copies its arguments.
func (r *Runtime) kernelWork(q request) (work, error) {
	k, err := r.kernel(q.function)
	if err != nil {
		return work{}, err
	}
	l := gpu.Launch{Module: k.module.loaded, Kernel: k.found}
	l.Grid, l.Block, l.Remainder, l.DynamicLDS = q.grid.sizes(), q.block.sizes(), q.remainder.sizes(), int(min(q.lds, 1<<32))
	if l.Args, err = q.arguments(k.found); err != nil {
		return work{}, err
	}
	if err := cmp.Or(k.module.program.Complete(&l), r.device.Check(&l)); err != nil {
		return work{}, fmt.Errorf("%w: %w", r.statusOfMisfit(&l), err)
	}
	var pointers []address
	return work{kind: kernelNode, run: func(s *stream) error { return r.runKernel(q, l, s) }, describe: func(into address) {
		pointers = pointers[:0]
		for _, arg := range l.Args {
			pointers = append(pointers, addressOf(arg))
		}
		*at[kernelParameters](into) = kernelParameters{block: q.block, function: q.function, grid: q.grid, pointers: addressOf(pointers), lds: uint32(q.lds)}
	}}, nil
}

// statusOfMisfit is the error of a launch that the kernel or the chip cannot take.
func (r *Runtime) statusOfMisfit(l *gpu.Launch) status {
	c, items := r.device.Chip, product(product(uint64(l.Block[0]), uint64(l.Block[1])), uint64(l.Block[2]))
	switch {
	case l.DynamicLDS+l.Kernel.Descriptor.LDSBytes() > c.LDS.WorkgroupBytes:
		return errInvalidValue
	case items > uint64(c.Unit.WorkgroupSize):
		return errInvalidConfiguration
	case items > uint64(r.largestBlock(l.Kernel)):
		return errLaunchFailure
	case l.Kernel.UniformBlocks && l.Remainder != [3]int{}:
		return errInvalidValue
	}
	return errInvalidConfiguration
}

func (r *Runtime) runKernel(q request, l gpu.Launch, s *stream) error {
	l.StackBytes = int(r.limits[stackLimit])
	if q.cooperative {
		release, err := r.prepareGridSync(&l)
		if err != nil {
			return err
		}
		defer release()
	}
	r.stamp(q.start)
	defer r.stamp(q.stop)
	if err := r.session.Launch(&l, s.number, uint64(r.thread.number)); err != nil {
		r.fault = statusOfFault(err)
		return fmt.Errorf("%w: %s: %w", r.fault, l.Kernel.FormattedName(), err)
	}
	return nil
}

func statusOfFault(err error) status {
	switch {
	case errors.As(err, new(*memory.Fault)):
		return errIllegalAddress
	case errors.As(err, new(*emu.TrapError)):
		return errAssert
	}
	return errLaunchFailure
}

func (q request) arguments(k *codeobj.Kernel) ([][]byte, error) {
	values := make([][]byte, len(k.Args))
	var packed []byte
	if q.pointers == 0 && q.extra != 0 {
		packed = packedArguments(q.extra)
	}
	if !k.HasMetadata && packed != nil {
		return [][]byte{packed}, nil
	}
	for i, arg := range k.Args {
		values[i] = make([]byte, arg.Size)
		switch {
		case q.pointers != 0:
			copy(values[i], at[address](q.pointers+address(8*i)).bytes(uint64(arg.Size)))
		case packed == nil:
			return nil, fmt.Errorf("%w: %s; none given", errInvalidValue, k.Signature())
		default:
			copy(values[i], packed[min(arg.Offset, len(packed)):])
		}
	}
	return values, nil
}

// packedArguments follows the list of keys and values that the module API calls extra.
func packedArguments(extra address) []byte {
	const pointerKey, sizeKey = 1, 2
	var start address
	var size uint64
	for ; ; extra += 16 {
		switch *at[uint64](extra) {
		case pointerKey:
			start = *at[address](extra + 8)
		case sizeKey:
			size = **at[*uint64](extra + 8)
		default:
			return start.bytes(size)
		}
	}
}

// prepareGridSync gives a cooperative launch the record that the device library's grid barrier counts in.
func (r *Runtime) prepareGridSync(l *gpu.Launch) (release func(), err error) {
	const gridCount, totalItems, groupCount, recordBytes = 12, 24, 40, 48
	items, groups := l.Block[0]*l.Block[1]*l.Block[2], l.Grid[0]*l.Grid[1]*l.Grid[2]
	fit, err := dispatch.Fit(r.device.Chip, gpu.DemandOf(l.Kernel, items, l.Kernel.Descriptor.LDSBytes()+l.DynamicLDS))
	if err != nil || groups > fit.Groups*r.device.Chip.Units() {
		return nil, errCooperativeLaunchLarge
	}
	region := r.device.Space.Map("the grid barrier", make([]byte, recordBytes))
	binary.LittleEndian.PutUint32(region.Data[gridCount:], 1)
	binary.LittleEndian.PutUint64(region.Data[totalItems:], uint64(items*groups))
	binary.LittleEndian.PutUint32(region.Data[groupCount:], uint32(groups))
	l.Runtime = map[codeobj.ArgKind]uint64{codeobj.HiddenMultigridSync: region.Base}
	return func() { _ = r.device.Space.Free(region.Base) }, nil // it was just mapped
}
