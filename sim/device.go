// Package sim runs AMD GPU kernels on a simulated device.
//
// Make a Device, Load a kernel file, Alloc its buffers and Launch it. A launch
// gives the kernel's results, its cycles by instruction and stall reason, and on
// request the PC samples that rocprofv3 would have taken. The same calls give
// the same results on every run and at any number of threads.
package sim

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"unsafe"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/kernelfile"
)

// A Device is one simulated GPU. Its memory and its caches last from launch to
// launch. It is not safe for concurrent use.
type Device struct {
	gpu     *gpu.Device
	buffers int
}

// NewDevice returns a device of a built-in chip, such as "mi300x", or of a chip
// file. Each override changes one parameter, as in "dram.latency=400".
func NewDevice(chipName string, overrides ...string) (*Device, error) {
	c, err := chip.Load(chipName)
	if err != nil {
		return nil, err
	}
	if c, err = c.With(overrides...); err != nil {
		return nil, err
	}
	return &Device{gpu: gpu.NewDevice(c)}, nil
}

// A Module is a kernel file that is loaded on a device.
type Module struct {
	program *launch.Program
}

// Load reads any file that "wavesim run" does. A saved dispatch brings its
// memory along, at the addresses that it had, so load it before anything else.
func (d *Device) Load(ctx context.Context, path string) (*Module, error) {
	file, err := kernelfile.Open(ctx, path, d.gpu.Chip.Target)
	if err != nil {
		return nil, err
	}
	return d.load(file)
}

// LoadBytes is Load for a file that is in memory. A name that ends in .s marks assembly.
func (d *Device) LoadBytes(name string, data []byte) (*Module, error) {
	file, err := kernelfile.Read(name, data, d.gpu.Chip.Target)
	if err != nil {
		return nil, err
	}
	return d.load(file)
}

func (d *Device) load(file *kernelfile.File) (*Module, error) {
	program := launch.NewProgram(d.gpu, file)
	for _, object := range file.Objects {
		if _, err := program.Module(object); err != nil {
			return nil, err
		}
	}
	return &Module{program}, nil
}

// Variable returns the device memory of one of the module's global variables.
func (m *Module) Variable(name string) ([]byte, error) {
	p := m.program
	for _, object := range p.File.Objects {
		if symbol, ok := object.Variable(name); ok {
			module, _ := p.Module(object) // which Load has loaded
			return p.Device.Space.Bytes(module.Base+symbol.Address, symbol.Size)
		}
	}
	return nil, fmt.Errorf("%s has no variable %s", p.File.Name, name)
}

// SavedBuffer returns the device memory that an argument of a saved dispatch points to. Arguments count from 0.
func (m *Module) SavedBuffer(index int) ([]byte, error) {
	if saved := m.program.File.Saved; saved != nil && index >= 0 && index < len(saved.Args) {
		if buffer := m.program.BufferAt(saved.Args[index]); buffer != nil {
			return buffer, nil
		}
	}
	return nil, fmt.Errorf("%s is no saved dispatch whose argument %d is a buffer", m.program.File.Name, index)
}

// Number is a type that buffers and scalar arguments can have. Half-precision
// and smaller floats go as their bits.
type Number interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// A Buffer is device memory. It is an Arg.
type Buffer[T Number] struct {
	// Data is the memory itself: fill it before a launch and read it after.
	Data []T

	device  *Device
	address uint64
}

// Alloc returns a buffer of count zeros.
func Alloc[T Number](d *Device, count int) (*Buffer[T], error) {
	size := int(unsafe.Sizeof(T(0)))
	if count < 0 || count > math.MaxInt/size {
		return nil, fmt.Errorf("a buffer cannot have %d elements", count)
	}
	region, err := d.gpu.Space.Alloc(fmt.Sprintf("buffer %d", d.buffers), uint64(count*size))
	if err != nil {
		return nil, err
	}
	d.buffers++
	data := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(region.Data))), count)
	return &Buffer[T]{Data: data, device: d, address: region.Base}, nil
}

// Address returns the device address of the first element.
func (b *Buffer[T]) Address() uint64 { return b.address }

// Free gives the memory back. A kernel that then uses it faults.
func (b *Buffer[T]) Free() error {
	b.Data = nil
	return b.device.gpu.Space.Free(b.address)
}

// An Arg is a kernel argument: a *Buffer, a Value or Bytes.
type Arg interface{ bytes() []byte }

func (b *Buffer[T]) bytes() []byte { return binary.LittleEndian.AppendUint64(nil, b.address) }

// Bytes is an argument given as its bytes, such as a struct.
type Bytes []byte

func (b Bytes) bytes() []byte { return b }

// Value returns a scalar argument.
func Value[T Number](value T) Arg {
	return Bytes(unsafe.Slice((*byte)(unsafe.Pointer(&value)), unsafe.Sizeof(value)))
}
