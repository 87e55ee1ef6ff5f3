package codeobj

import (
	"cmp"
	"debug/elf"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/limit"
	"github.com/wavesim/wavesim/internal/code/isa"
)

// DescriptorSuffix ends the symbol of a kernel's descriptor.
const DescriptorSuffix = ".kd"

const (
	// preloadHeaderBytes is the code that loads the arguments on firmware that
	// cannot preload them, and that other firmware skips.
	preloadHeaderBytes = 256
	minKernargAlign    = 16
	maxKernargBytes    = 1 << 20
)

// Kernel is a function that can be launched.
type Kernel struct {
	// Name is the function's symbol, mangled in C++; Symbol is its descriptor's.
	Name, Symbol      string
	Descriptor        Descriptor
	DescriptorAddress uint64
	// Entry and End bound the kernel's own code, without the functions it calls.
	Entry, End uint64

	// HasMetadata is false for assembly with a descriptor alone. Such a kernel
	// takes whatever arguments it is given.
	HasMetadata bool
	// Args come from the caller, in order; HiddenArgs from the launch.
	Args, HiddenArgs          []Arg
	KernargSize, KernargAlign int
	// MaxBlock is the most work-items in a workgroup, or 0 for no limit.
	MaxBlock int
	// RequiredBlock is the only workgroup shape allowed, or zeros for any.
	RequiredBlock [3]int
	// UniformBlocks says that the code assumes every workgroup to be whole.
	UniformBlocks bool
	Usage         Usage
}

// Start is the address of a wave's first instruction.
func (k *Kernel) Start() uint64 {
	if k.Descriptor.Enabled(PreloadLength) && k.Descriptor.Processor.Has(isa.PreloadHeader) {
		return k.Entry + preloadHeaderBytes
	}
	return k.Entry
}

// readKernels finds kernels by their descriptors, since a function symbol does
// not tell a kernel from any other function.
func (o *Object) readKernels(file *elf.File) error {
	described, err := o.readMetadata(file)
	if err != nil {
		return err
	}
	for _, s := range o.Symbols {
		m, hasMetadata := described[s.Name]
		if !hasMetadata && (s.Kind != Variable || !strings.HasSuffix(s.Name, DescriptorSuffix)) {
			continue
		}
		delete(described, s.Name)
		k, err := o.kernelAt(s)
		if err == nil && hasMetadata {
			err = k.adopt(m)
		}
		if err != nil {
			return fmt.Errorf("kernel %s: %w", strings.TrimSuffix(s.Name, DescriptorSuffix), err)
		}
		o.Kernels = append(o.Kernels, k)
	}
	if len(described) > 0 {
		return fmt.Errorf("the metadata describes %q, but there is no such kernel descriptor", slices.Min(slices.Collect(maps.Keys(described))))
	}
	slices.SortStableFunc(o.Kernels, func(a, b *Kernel) int { return cmp.Compare(a.Entry, b.Entry) })
	for i := 1; i < len(o.Kernels); i++ {
		if previous, next := o.Kernels[i-1], o.Kernels[i]; previous.Entry < next.Entry {
			previous.End = min(previous.End, next.Entry)
		}
	}
	return nil
}

func (o *Object) kernelAt(s Symbol) (*Kernel, error) {
	k := &Kernel{
		Name: strings.TrimSuffix(s.Name, DescriptorSuffix), Symbol: s.Name,
		Descriptor: Descriptor{Processor: o.Processor}, DescriptorAddress: s.Address, KernargAlign: minKernargAlign,
	}
	if n := copy(k.Descriptor.Bytes[:], o.BytesAt(s.Address)); n < DescriptorSize {
		return nil, fmt.Errorf("its descriptor has %d bytes, not %d", n, DescriptorSize)
	}
	k.Entry = s.Address + k.Descriptor.Get(EntryOffset)
	if section := o.SectionAt(k.Entry); section == nil || !section.Executable || k.Entry%4 != 0 {
		return nil, fmt.Errorf("its entry point %#x is not an instruction of an executable section", k.Entry)
	}
	k.End = o.codeEnd(k.Entry)
	k.KernargSize = int(k.Descriptor.Get(KernargSize))
	return k, k.checkKernargSize()
}

func (k *Kernel) checkKernargSize() error {
	if k.KernargSize > maxKernargBytes || k.KernargAlign > maxKernargBytes {
		return limit.Errorf("its arguments take more than the limit of %d bytes", maxKernargBytes)
	}
	return nil
}

func (k *Kernel) adopt(m kernelMetadata) error {
	if min(m.MaxBlock, slices.Min(m.RequiredBlock[:])) < 0 || slices.Contains(m.RequiredBlock[:], 0) && m.RequiredBlock != [3]int{} {
		return fmt.Errorf("its metadata gives workgroups of %v work-items, and at most %d", m.RequiredBlock, m.MaxBlock)
	}
	k.HasMetadata, k.UniformBlocks = true, m.Uniform == 1
	k.MaxBlock, k.RequiredBlock, k.Usage = m.MaxBlock, m.RequiredBlock, m.Usage
	k.KernargSize = max(k.KernargSize, m.KernargSize)
	k.KernargAlign = max(k.KernargAlign, m.KernargAlign)
	for i, arg := range m.Args {
		for _, n := range []int{arg.Offset, arg.Size, arg.PointeeAlign} {
			if n < 0 || n > maxKernargBytes {
				return fmt.Errorf("the metadata of argument %d is out of range", i)
			}
		}
		k.KernargSize = max(k.KernargSize, arg.Offset+arg.Size)
		if strings.HasPrefix(string(arg.Kind), "hidden_") {
			k.HiddenArgs = append(k.HiddenArgs, arg)
		} else {
			k.Args = append(k.Args, arg)
		}
	}
	return k.checkKernargSize()
}

// Arch returns the kernel's instruction set and wave size.
func (k *Kernel) Arch() (isa.Arch, error) {
	target, err := k.Descriptor.Processor.Target()
	return isa.Arch{Target: target, Wave64: k.Descriptor.WaveSize() == 64}, err
}
