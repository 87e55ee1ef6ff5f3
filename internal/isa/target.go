// Package isa describes AMD GPU machine instructions. One table, with a line
// per instruction, drives decoding, printing, parsing and encoding, and all
// four agree with LLVM 22.
package isa

import (
	"fmt"
	"strings"
)

// Target is an instruction set. Processors that share one map to the same Target.
type Target uint8

// The supported instruction sets.
const (
	GFX900 Target = iota
	GFX90A
	GFX942
	GFX950
	GFX1100
	numTargets
)

// Processor is a GPU as compilers and ELF headers name it.
type Processor struct {
	Name   string
	Mach   uint8 // the EF_AMDGPU_MACH byte of e_flags
	Target Target
}

// processors starts with the namesake of each Target, in order.
var processors = []Processor{
	{"gfx900", 0x2c, GFX900},
	{"gfx90a", 0x3f, GFX90A},
	{"gfx942", 0x4c, GFX942},
	{"gfx950", 0x4f, GFX950},
	{"gfx1100", 0x41, GFX1100},
	{"gfx1101", 0x46, GFX1100},
	{"gfx1102", 0x47, GFX1100},
	{"gfx1103", 0x44, GFX1100},
	{"gfx11-generic", 0x54, GFX1100},
	{genericCDNA3, 0x5f, GFX942},
}

// genericCDNA3 is the part of gfx942's instructions that gfx950 has too.
const genericCDNA3 = "gfx9-4-generic"

// IsGeneric reports whether p stands for a family of processors.
func (p Processor) IsGeneric() bool { return strings.HasSuffix(p.Name, "-generic") }

// RunsOn reports whether code for p runs on the processors of an instruction set.
func (p Processor) RunsOn(t Target) bool {
	return p.Target == t || p.Name == genericCDNA3 && t.IsCDNA3Plus()
}

// Targets lists the supported instruction sets.
func Targets() []Target { return []Target{GFX900, GFX90A, GFX942, GFX950, GFX1100} }

// LookupProcessor finds a processor by a name such as "gfx1101". Feature
// suffixes, as in "gfx90a:xnack-", are ignored.
func LookupProcessor(name string) (Processor, error) {
	bare, _, _ := strings.Cut(name, ":")
	names := make([]string, len(processors))
	for i, p := range processors {
		if p.Name == bare {
			return p, nil
		}
		names[i] = p.Name
	}
	return Processor{}, fmt.Errorf("unsupported target %q; the targets are %s", name, strings.Join(names, ", "))
}

// ProcessorByMach finds a processor by the low byte of an ELF header's e_flags.
func ProcessorByMach(mach uint8) (Processor, bool) {
	for _, p := range processors {
		if p.Mach == mach {
			return p, true
		}
	}
	return Processor{}, false
}

// LookupTarget returns the instruction set of the named processor.
func LookupTarget(name string) (Target, error) {
	p, err := LookupProcessor(name)
	return p.Target, err
}

func (t Target) String() string { return processors[t].Name }

// Mach is the EF_AMDGPU_MACH value of the target's namesake.
func (t Target) Mach() uint8 { return processors[t].Mach }

// IsGFX9 reports whether t is Vega or any CDNA generation.
func (t Target) IsGFX9() bool { return t <= GFX950 }

// IsCDNA reports whether t has AGPRs, MFMA and even-aligned register tuples.
func (t Target) IsCDNA() bool { return t >= GFX90A && t <= GFX950 }

// IsCDNA3Plus reports whether t is gfx942 or gfx950.
func (t Target) IsCDNA3Plus() bool { return t == GFX942 || t == GFX950 }

// IsGFX11 reports whether t is RDNA3.
func (t Target) IsGFX11() bool { return t == GFX1100 }

// Arch is a target at one wave size. Wave64 matters only where there is a
// choice: gfx9 is wave64 whatever it says.
type Arch struct {
	Target Target
	Wave64 bool
}

// Lanes is the number of lanes in a wave.
func (a Arch) Lanes() int {
	if a.Wave64 || a.Target.IsGFX9() {
		return 64
	}
	return 32
}

func (a Arch) String() string {
	if a.Target.IsGFX9() {
		return a.Target.String()
	}
	return fmt.Sprintf("%s wave%d", a.Target, a.Lanes())
}
