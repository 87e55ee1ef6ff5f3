package codeobj

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/wavesim/wavesim/internal/base/suggest"
	"github.com/wavesim/wavesim/internal/code/isa"
)

// DirectivePrefix starts every directive of an .amdhsa_kernel block.
const DirectivePrefix = ".amdhsa_"

// The directives that no field holds as they are.
const (
	nextFreeVGPR       = "next_free_vgpr"
	nextFreeSGPR       = "next_free_sgpr"
	accumOffset        = "accum_offset"
	reserveVCC         = "reserve_vcc"
	reserveFlatScratch = "reserve_flat_scratch"
	reserveXNACKMask   = "reserve_xnack_mask"
)

type directiveInfo struct {
	name    string
	on      isa.Feature
	largest int64
	field   Field // or fieldCount
}

var allDirectives = sync.OnceValue(func() []directiveInfo {
	list := []directiveInfo{
		{nextFreeVGPR, all, 1024, fieldCount}, {nextFreeSGPR, all, 1 << 16, fieldCount}, {accumOffset, isa.AGPRs, 256, fieldCount},
		{reserveVCC, all, 1, fieldCount}, {reserveFlatScratch, isa.FlatScratchSGPRs, 1, fieldCount},
		{reserveXNACKMask, isa.XNACKMaskDirective, 1, fieldCount},
	}
	for f, info := range fields {
		if info.Directive != "" {
			list = append(list, directiveInfo{info.Directive, info.On, 1<<info.Width - 1, Field(f)})
		}
	}
	return list
})

// DescriptorBuilder makes a descriptor from the directives of an .amdhsa_kernel block.
type DescriptorBuilder struct {
	d     Descriptor
	given map[string]int64
}

// NewDescriptorBuilder starts from the assembler's defaults.
func NewDescriptorBuilder(p Processor, wave64 bool) *DescriptorBuilder {
	b := &DescriptorBuilder{NewDescriptor(p), map[string]int64{}}
	if wave64 && p.Has(isa.Wave64) {
		b.d.Set(WavefrontSize32, 0)
	}
	return b
}

// Set applies one directive, named without DirectivePrefix.
func (b *DescriptorBuilder) Set(name string, value int64) error {
	directives := allDirectives()
	i := slices.IndexFunc(directives, func(d directiveInfo) bool { return d.name == name && b.d.Processor.Has(d.on) })
	if i < 0 && slices.ContainsFunc(directives, func(d directiveInfo) bool { return d.name == name }) {
		return fmt.Errorf("%s has no %s%s", b.d.Processor.Name, DirectivePrefix, name)
	}
	if i < 0 {
		var names []string
		for _, d := range directives {
			names = append(names, d.name)
		}
		return fmt.Errorf("unknown directive %s%.60s; the nearest is %[1]s%[3]s", DirectivePrefix, name, suggest.Nearest(name, names))
	}
	info := directives[i]
	switch _, repeated := b.given[name]; {
	case repeated:
		return fmt.Errorf("%s%s is given twice", DirectivePrefix, name)
	case value < 0 || value > info.largest:
		return fmt.Errorf("%s%s must be from 0 to %d, not %d", DirectivePrefix, name, info.largest, value)
	case info.field != fieldCount:
		b.d.Set(info.field, uint64(value))
	}
	b.given[name] = value
	return nil
}

func (b *DescriptorBuilder) has(name string) bool {
	_, found := b.given[name]
	return found
}

// reserves reports whether a reserve_ directive is in force.
func (b *DescriptorBuilder) reserves(name string, byDefault bool) bool {
	return b.given[name] != 0 || byDefault && !b.has(name)
}

// Descriptor works out the register counts and returns the result, without its entry point.
func (b *DescriptorBuilder) Descriptor() (Descriptor, error) {
	d := &b.d
	for _, name := range []string{nextFreeVGPR, nextFreeSGPR, accumOffset} {
		if !b.has(name) && (name != accumOffset || d.Has(AccumOffset)) {
			return *d, fmt.Errorf("the kernel needs %s%s", DirectivePrefix, name)
		}
	}
	if !b.has(fields[UserSGPRCount].Directive) {
		d.Set(d.userSGPRCount(), uint64(d.ImpliedUserSGPRs()))
	}
	preloadEnd := 4 * (d.Get(PreloadOffset) + d.Get(PreloadLength))
	switch {
	case d.ImpliedUserSGPRs() > d.UserSGPRs():
		return *d, fmt.Errorf("%d user SGPRs are enabled, but their count is %d", d.ImpliedUserSGPRs(), d.UserSGPRs())
	case d.Enabled(PreloadLength) && d.Enabled(KernargSize) && preloadEnd > d.Get(KernargSize):
		return *d, errors.New("the preloaded arguments reach past .amdhsa_kernarg_size")
	case d.Enabled(SharedVGPRCount) && d.WaveSize() == 32:
		return *d, errors.New(".amdhsa_shared_vgpr_count needs wave64")
	}
	err := errors.Join(b.countVGPRs(), b.countSGPRs())
	return *d, err
}

func (b *DescriptorBuilder) countVGPRs() error {
	d := &b.d
	count, offset := max(int(b.given[nextFreeVGPR]), 1), int(b.given[accumOffset])
	if most := d.VGPRGranule() << fields[VGPRBlocks].Width; count > most {
		return fmt.Errorf("%s%s must be at most %d", DirectivePrefix, nextFreeVGPR, most)
	}
	d.Set(VGPRBlocks, uint64((count-1)/d.VGPRGranule()))
	if !d.Has(AccumOffset) {
		return nil
	}
	if most := alignUp(count, AccumGranule); offset < AccumGranule || offset%AccumGranule != 0 || offset > most {
		return fmt.Errorf("%s%s must be a multiple of 4 from 4 to %d, the kernel's VGPRs", DirectivePrefix, accumOffset, most)
	}
	d.Set(AccumOffset, uint64(offset/AccumGranule-1))
	return nil
}

const sgprGranule = 8

func (p Processor) mayUseXNACK() bool { return p.XNACK == Any || p.XNACK == On }

// addressableSGPRs is the most that .amdhsa_next_free_sgpr can be.
func (p Processor) addressableSGPRs() int64 {
	if p.Has(isa.SGPRs104) {
		return 104 - p.ExtraSGPRs(true, true, false)
	}
	return 102
}

// ExtraSGPRs counts the registers that vcc, flat_scratch and xnack_mask take after a kernel's own.
func (p Processor) ExtraSGPRs(vcc, flatScratch, xnack bool) int64 {
	switch {
	case p.Has(isa.XNACKMaskSGPRs) && flatScratch, p.Has(isa.FixedExtraSGPRs):
		return 6
	case p.Has(isa.SGPRs104) && flatScratch, p.Has(isa.XNACKMaskSGPRs) && xnack:
		return 4
	case vcc:
		return 2
	}
	return 0
}

func (b *DescriptorBuilder) countSGPRs() error {
	p, count := b.d.Processor, b.given[nextFreeSGPR]
	if !b.d.Has(SGPRBlocks) {
		return nil
	}
	if count > p.addressableSGPRs() {
		return fmt.Errorf("%s%s must be at most %d", DirectivePrefix, nextFreeSGPR, p.addressableSGPRs())
	}
	if b.d.Enabled(PreloadLength) { // the hardware writes these, whether or not the code names them
		count = max(count, int64(b.d.UserSGPRs()))
	}
	count += p.ExtraSGPRs(b.reserves(reserveVCC, true), b.reserves(reserveFlatScratch, true), b.reserves(reserveXNACKMask, p.mayUseXNACK()))
	b.d.Set(SGPRBlocks, uint64(max(count-1, 0)/sgprGranule))
	return nil
}

// A Setting is a line of an .amdhsa_kernel block, or a field that no directive sets.
type Setting struct {
	// Directive lacks DirectivePrefix. Where it is empty, Field is the field's name.
	Directive, Field string
	Value            int64
}

// Settings describes d, without its entry point. exact reports whether
// assembling the directives gives the same bytes.
func (d *Descriptor) Settings() (settings []Setting, exact bool) {
	p := d.Processor
	for f := range Fields(p) {
		s := Setting{Directive: fields[f].Directive, Value: int64(d.Get(f))}
		switch {
		case f == EntryOffset:
			continue
		case f == AccumOffset:
			s = Setting{Directive: accumOffset, Value: int64(d.ArchVGPRs())}
		case f == VGPRBlocks:
			settings = append(settings, Setting{Directive: nextFreeVGPR, Value: int64(d.VGPRs())})
			s = Setting{Directive: nextFreeSGPR, Value: d.nextFreeSGPR()}
		case f == SGPRBlocks:
			continue
		case s.Directive == "", f == SharedVGPRCount && d.WaveSize() == 32:
			s.Directive, s.Field = "", fields[f].Name
		}
		settings = append(settings, s)
	}
	b := NewDescriptorBuilder(p, false)
	for _, s := range settings {
		if s.Directive != "" && b.Set(s.Directive, s.Value) != nil {
			return settings, false
		}
	}
	again, err := b.Descriptor()
	again.Set(EntryOffset, d.Get(EntryOffset))
	return settings, err == nil && again.Bytes == d.Bytes
}

// nextFreeSGPR is the largest count that gives d's allocation under the default reservations.
func (d *Descriptor) nextFreeSGPR() int64 {
	p := d.Processor
	if !d.Has(SGPRBlocks) {
		return 106
	}
	return min(int64(d.Get(SGPRBlocks)+1)*sgprGranule-p.ExtraSGPRs(true, true, p.mayUseXNACK()), p.addressableSGPRs())
}
