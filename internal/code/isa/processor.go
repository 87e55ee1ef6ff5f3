package isa

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// Processor is a GPU as compilers and ELF headers name it.
type Processor struct {
	Name string
	Mach uint8 // the EF_AMDGPU_MACH byte of e_flags
	// XNACK and SRAMECC are set if code can demand that they be on or off.
	XNACK, SRAMECC bool

	family family
	// runsOn holds the instruction sets that run its code. The first is its own.
	runsOn targetSet
	// version stands for the name of a generic processor where numbers are needed.
	version string
}

var processors = []Processor{
	{Name: "gfx600", Mach: 0x20, family: family6},
	{Name: "gfx601", Mach: 0x21, family: family6},
	{Name: "gfx602", Mach: 0x3a, family: family6},
	{Name: "gfx700", Mach: 0x22, family: family7},
	{Name: "gfx701", Mach: 0x23, family: family7},
	{Name: "gfx702", Mach: 0x24, family: family7},
	{Name: "gfx703", Mach: 0x25, family: family7},
	{Name: "gfx704", Mach: 0x26, family: family7},
	{Name: "gfx705", Mach: 0x3b, family: family7},
	{Name: "gfx801", Mach: 0x28, family: family8, XNACK: true},
	{Name: "gfx802", Mach: 0x29, family: family8},
	{Name: "gfx803", Mach: 0x2a, family: family8},
	{Name: "gfx805", Mach: 0x3c, family: family8},
	{Name: "gfx810", Mach: 0x2b, family: family8, XNACK: true},
	{Name: "gfx900", Mach: 0x2c, family: family9, XNACK: true, runsOn: on(GFX900)},
	{Name: "gfx902", Mach: 0x2d, family: family9, XNACK: true},
	{Name: "gfx904", Mach: 0x2e, family: family9, XNACK: true},
	{Name: "gfx906", Mach: 0x2f, family: family9, XNACK: true, SRAMECC: true},
	{Name: "gfx908", Mach: 0x30, family: family9, XNACK: true, SRAMECC: true},
	{Name: "gfx909", Mach: 0x31, family: family9, XNACK: true},
	{Name: "gfx90c", Mach: 0x32, family: family9, XNACK: true},
	{Name: "gfx9-generic", Mach: 0x51, family: family9, XNACK: true},
	{Name: "gfx90a", Mach: 0x3f, family: family90a, XNACK: true, SRAMECC: true, runsOn: on(GFX90A)},
	{Name: "gfx940", Mach: 0x40, family: family942, XNACK: true, SRAMECC: true},
	{Name: "gfx941", Mach: 0x4b, family: family942, XNACK: true, SRAMECC: true},
	{Name: "gfx942", Mach: 0x4c, family: family942, XNACK: true, SRAMECC: true, runsOn: on(GFX942)},
	{Name: "gfx950", Mach: 0x4f, family: family950, XNACK: true, SRAMECC: true, runsOn: on(GFX950)},
	{Name: "gfx9-4-generic", Mach: 0x5f, family: family942, XNACK: true, SRAMECC: true, runsOn: on(GFX942, GFX950), version: "gfx940"},
	{Name: "gfx1010", Mach: 0x33, family: family10, XNACK: true},
	{Name: "gfx1011", Mach: 0x34, family: family10, XNACK: true},
	{Name: "gfx1012", Mach: 0x35, family: family10, XNACK: true},
	{Name: "gfx1013", Mach: 0x42, family: family10, XNACK: true},
	{Name: "gfx10-1-generic", Mach: 0x52, family: family10, XNACK: true},
	{Name: "gfx1030", Mach: 0x36, family: family10},
	{Name: "gfx1031", Mach: 0x37, family: family10},
	{Name: "gfx1032", Mach: 0x38, family: family10},
	{Name: "gfx1033", Mach: 0x39, family: family10},
	{Name: "gfx1034", Mach: 0x3e, family: family10},
	{Name: "gfx1035", Mach: 0x3d, family: family10},
	{Name: "gfx1036", Mach: 0x45, family: family10},
	{Name: "gfx10-3-generic", Mach: 0x53, family: family10},
	{Name: "gfx1100", Mach: 0x41, family: family11, runsOn: on(GFX1100)},
	{Name: "gfx1101", Mach: 0x46, family: family11, runsOn: on(GFX1100)},
	{Name: "gfx1102", Mach: 0x47, family: family11, runsOn: on(GFX1100)},
	{Name: "gfx1103", Mach: 0x44, family: family11, runsOn: on(GFX1100)},
	{Name: "gfx1150", Mach: 0x43, family: family115, runsOn: on(GFX1151)},
	{Name: "gfx1151", Mach: 0x4a, family: family115, runsOn: on(GFX1151)},
	{Name: "gfx1152", Mach: 0x55, family: family115, runsOn: on(GFX1151)},
	{Name: "gfx1153", Mach: 0x58, family: family115, runsOn: on(GFX1151)},
	{Name: "gfx11-generic", Mach: 0x54, family: family11, runsOn: on(GFX1100, GFX1151), version: "gfx1103"},
	{Name: "gfx1200", Mach: 0x48, family: family12, runsOn: on(GFX1201)},
	{Name: "gfx1201", Mach: 0x4e, family: family12, runsOn: on(GFX1201)},
	{Name: "gfx1250", Mach: 0x49, family: family125, XNACK: true, SRAMECC: true, runsOn: on(GFX1250)},
	{Name: "gfx1251", Mach: 0x5a, family: family125, XNACK: true, SRAMECC: true},
	{Name: "gfx12-generic", Mach: 0x59, family: family12, runsOn: on(GFX1201), version: "gfx1200"},
}

// Has reports whether the processor has a feature.
func (p Processor) Has(f Feature) bool { return f.has>>p.family&1 != 0 }

// IsGeneric reports whether p stands for a family of processors.
func (p Processor) IsGeneric() bool { return strings.HasSuffix(p.Name, "-generic") }

// Numbered returns the name from which the processor's version numbers are read.
func (p Processor) Numbered() string { return cmp.Or(p.version, p.Name) }

// RunsOn reports whether code for p runs on the processors of an instruction set.
func (p Processor) RunsOn(t Target) bool { return p.runsOn.has(t) }

// Target returns the processor's instruction set. More processors are known than have one.
func (p Processor) Target() (Target, error) {
	if p.runsOn == 0 {
		return 0, unsupportedTarget(p.Name)
	}
	return Target(bits.TrailingZeros(uint(p.runsOn))), nil
}

func unsupportedTarget(name string) error {
	var names []string
	for _, p := range processors {
		if p.runsOn != 0 {
			names = append(names, p.Name)
		}
	}
	return fmt.Errorf("unsupported target %q; the targets are %s", name, strings.Join(names, ", "))
}

func findProcessor(matches func(Processor) bool) *Processor {
	if i := slices.IndexFunc(processors, matches); i >= 0 {
		return &processors[i]
	}
	return nil
}

// ProcessorNamed finds a processor by a name such as "gfx1101", or returns nil.
// Feature suffixes, as in "gfx90a:xnack-", are ignored.
func ProcessorNamed(name string) *Processor {
	bare, _, _ := strings.Cut(name, ":")
	return findProcessor(func(p Processor) bool { return p.Name == bare })
}

// ProcessorByMach finds a processor by the low byte of an ELF header's e_flags, or returns nil.
func ProcessorByMach(mach uint8) *Processor {
	return findProcessor(func(p Processor) bool { return p.Mach == mach })
}

// LookupTarget returns the instruction set of the named processor.
func LookupTarget(name string) (Target, error) {
	p := ProcessorNamed(name)
	if p == nil {
		return 0, unsupportedTarget(name)
	}
	return p.Target()
}
