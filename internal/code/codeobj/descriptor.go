package codeobj

import (
	"errors"
	"fmt"

	"github.com/wavesim/wavesim/internal/code/isa"
)

// DescriptorSize is the size and the alignment of a kernel descriptor.
const DescriptorSize = 64

// Descriptor tells the hardware how to start a kernel's waves.
type Descriptor struct {
	Processor Processor
	Bytes     [DescriptorSize]byte
}

// NewDescriptor returns a descriptor with the assembler's defaults.
func NewDescriptor(p Processor) Descriptor {
	d := Descriptor{Processor: p}
	for f := range Fields(p) {
		d.Set(f, fields[f].Default)
	}
	return d
}

// Has reports whether the processor has the field.
func (d *Descriptor) Has(f Field) bool { return d.Processor.Has(fields[f].On) }

// Get returns a field, or 0 if the processor lacks it.
func (d *Descriptor) Get(f Field) uint64 {
	if !d.Has(f) {
		return 0
	}
	var value uint64
	first := fields[f].firstBit()
	for i := range fields[f].Width {
		if d.bit(first + i) {
			value |= 1 << i
		}
	}
	return value
}

// Enabled reports whether a field is not 0.
func (d *Descriptor) Enabled(f Field) bool { return d.Get(f) != 0 }

// Set stores as many low bits of value as the field holds.
func (d *Descriptor) Set(f Field, value uint64) {
	first := fields[f].firstBit()
	for i := range fields[f].Width {
		bit := first + i
		d.Bytes[bit/8] &^= 1 << (bit % 8)
		d.Bytes[bit/8] |= byte(value>>i&1) << (bit % 8)
	}
}

func (d *Descriptor) bit(n int) bool { return d.Bytes[n/8]>>(n%8)&1 != 0 }

// Check returns an error for each reserved bit range that is not zero.
func (d *Descriptor) Check() error {
	var defined [8 * DescriptorSize]bool
	for f := range Fields(d.Processor) {
		for i := range fields[f].Width {
			defined[fields[f].firstBit()+i] = true
		}
	}
	var errs []error
	for _, r := range registers {
		base := 8 * r.offset
		for low := 0; low < 8*r.size; low++ {
			end, set := low, false
			for ; end < 8*r.size && !defined[base+end]; end++ {
				set = set || d.bit(base+end)
			}
			if set {
				errs = append(errs, fmt.Errorf("%s %s reserved on %s and must be 0", r.name, bitRange(low, end-1), d.Processor.Name))
			}
			low = end
		}
	}
	return errors.Join(errs...)
}

func bitRange(low, high int) string {
	if low == high {
		return fmt.Sprintf("bit %d is", low)
	}
	return fmt.Sprintf("bits %d:%d are", high, low)
}

// CheckUsable is Check without the SGPR count of gfx10 and later, which the
// hardware ignores and compilers before LLVM 22 filled in.
func (d *Descriptor) CheckUsable() error {
	cleared := *d
	cleared.Set(SGPRBlocks, 0)
	if err := cleared.Check(); err != nil {
		return err
	}
	if implied, count := d.ImpliedUserSGPRs(), d.UserSGPRs(); implied > count {
		return fmt.Errorf("%d user SGPRs are enabled, but USER_SGPR_COUNT is %d", implied, count)
	}
	return nil
}

// LDSBytes is the static LDS of a workgroup.
func (d *Descriptor) LDSBytes() int { return int(d.Get(GroupSegmentSize)) }

// ScratchBytes is the static private memory of a work-item.
func (d *Descriptor) ScratchBytes() int { return int(d.Get(PrivateSegmentSize)) }

// DynamicStack reports whether the kernel may need more than ScratchBytes.
func (d *Descriptor) DynamicStack() bool { return d.Enabled(UsesDynamicStack) }

// WaveSize is 32 or 64.
func (d *Descriptor) WaveSize() int {
	if d.Enabled(WavefrontSize32) || !d.Processor.Has(isa.Wave64) {
		return 32
	}
	return 64
}

// VGPRGranule is the unit in which the descriptor counts VGPRs.
func (d *Descriptor) VGPRGranule() int {
	switch {
	case d.Processor.Has(isa.HighVGPRs):
		return 16
	case d.Processor.Has(isa.AGPRs) || d.WaveSize() == 32:
		return 8
	}
	return 4
}

// VGPRs is the number of vector registers that a wave asks for, AGPRs included.
func (d *Descriptor) VGPRs() int { return int(d.Get(VGPRBlocks)+1) * d.VGPRGranule() }

// AccumGranule is the unit in which the descriptor counts the AGPRs' offset.
const AccumGranule = 4

// ArchVGPRs is the part of VGPRs below the first AGPR.
func (d *Descriptor) ArchVGPRs() int {
	if !d.Has(AccumOffset) {
		return d.VGPRs()
	}
	return int(d.Get(AccumOffset)+1) * AccumGranule
}

// AccumVGPRs is the part of VGPRs that is addressed as AGPRs.
func (d *Descriptor) AccumVGPRs() int { return max(0, d.VGPRs()-d.ArchVGPRs()) }

// SGPRs is the number of scalar registers allocated to a wave, as rocprofv3
// reports it.
func (d *Descriptor) SGPRs() int {
	if !d.Has(SGPRBlocks) {
		return 128
	}
	return int(d.Get(SGPRBlocks)/2+1) * 16
}

// Mode is the initial value of the MODE register.
func (d *Descriptor) Mode() uint32 {
	return uint32(d.Get(RoundMode32) | d.Get(RoundMode16And64)<<2 |
		d.Get(DenormMode32)<<4 | d.Get(DenormMode16And64)<<6 |
		d.Get(DX10Clamp)<<8 | d.Get(IEEEMode)<<9 | d.Get(FP16Overflow)<<23)
}
