package codeobj

import (
	"fmt"
	"strings"

	"github.com/wavesim/wavesim/internal/isa"
)

// Generations is a set of processor families that differ in their kernel
// descriptors.
type Generations uint16

// The families. GFX942 includes gfx950.
const (
	GFX6 Generations = 1 << iota
	GFX7
	GFX8
	GFX9
	GFX90A
	GFX942
	GFX10
	GFX11
	GFX12
)

// Sets of families with a common trait.
const (
	// UnifiedVGPRs families carve their AGPRs out of the VGPR file.
	UnifiedVGPRs = GFX90A | GFX942
	// ArchitectedScratch families have the hardware set up FLAT_SCRATCH.
	ArchitectedScratch = GFX942 | GFX11
	// FromGFX10 families have wave32 and give every wave all the SGPRs.
	FromGFX10 = GFX10 | GFX11
	// AllGenerations are the families whose descriptors this package reads.
	AllGenerations = GFX6 | GFX7 | GFX8 | fromGFX9

	fromGFX9          = GFX9 | UnifiedVGPRs | FromGFX10
	packedWorkItemIDs = UnifiedVGPRs | GFX11
)

// Feature is the setting of a target feature such as XNACK, numbered as in the
// ELF header.
type Feature uint8

// The settings of a Feature.
const (
	Unsupported Feature = iota
	Any
	Off
	On
)

// Processor is the GPU that a code object was built for.
type Processor struct {
	Name           string // such as gfx1101
	Generation     Generations
	XNACK, SRAMECC Feature
	machine        uint32
}

const (
	machineMask    = 0xff
	xnackShift     = 8
	srameccShift   = 10
	genericVersion = 1 << 24
)

var processors = []Processor{
	{"gfx600", GFX6, Unsupported, Unsupported, 0x20},
	{"gfx601", GFX6, Unsupported, Unsupported, 0x21},
	{"gfx602", GFX6, Unsupported, Unsupported, 0x3a},
	{"gfx700", GFX7, Unsupported, Unsupported, 0x22},
	{"gfx701", GFX7, Unsupported, Unsupported, 0x23},
	{"gfx702", GFX7, Unsupported, Unsupported, 0x24},
	{"gfx703", GFX7, Unsupported, Unsupported, 0x25},
	{"gfx704", GFX7, Unsupported, Unsupported, 0x26},
	{"gfx705", GFX7, Unsupported, Unsupported, 0x3b},
	{"gfx801", GFX8, Any, Unsupported, 0x28},
	{"gfx802", GFX8, Unsupported, Unsupported, 0x29},
	{"gfx803", GFX8, Unsupported, Unsupported, 0x2a},
	{"gfx805", GFX8, Unsupported, Unsupported, 0x3c},
	{"gfx810", GFX8, Any, Unsupported, 0x2b},
	{"gfx900", GFX9, Any, Unsupported, 0x2c},
	{"gfx902", GFX9, Any, Unsupported, 0x2d},
	{"gfx904", GFX9, Any, Unsupported, 0x2e},
	{"gfx906", GFX9, Any, Any, 0x2f},
	{"gfx908", GFX9, Any, Any, 0x30},
	{"gfx909", GFX9, Any, Unsupported, 0x31},
	{"gfx90c", GFX9, Any, Unsupported, 0x32},
	{"gfx9-generic", GFX9, Any, Unsupported, 0x51},
	{"gfx90a", GFX90A, Any, Any, 0x3f},
	{"gfx940", GFX942, Any, Any, 0x40},
	{"gfx941", GFX942, Any, Any, 0x4b},
	{"gfx942", GFX942, Any, Any, 0x4c},
	{"gfx950", GFX942, Any, Any, 0x4f},
	{"gfx9-4-generic", GFX942, Any, Any, 0x5f},
	{"gfx1010", GFX10, Any, Unsupported, 0x33},
	{"gfx1011", GFX10, Any, Unsupported, 0x34},
	{"gfx1012", GFX10, Any, Unsupported, 0x35},
	{"gfx1013", GFX10, Any, Unsupported, 0x42},
	{"gfx10-1-generic", GFX10, Any, Unsupported, 0x52},
	{"gfx1030", GFX10, Unsupported, Unsupported, 0x36},
	{"gfx1031", GFX10, Unsupported, Unsupported, 0x37},
	{"gfx1032", GFX10, Unsupported, Unsupported, 0x38},
	{"gfx1033", GFX10, Unsupported, Unsupported, 0x39},
	{"gfx1034", GFX10, Unsupported, Unsupported, 0x3e},
	{"gfx1035", GFX10, Unsupported, Unsupported, 0x3d},
	{"gfx1036", GFX10, Unsupported, Unsupported, 0x45},
	{"gfx10-3-generic", GFX10, Unsupported, Unsupported, 0x53},
	{"gfx1100", GFX11, Unsupported, Unsupported, 0x41},
	{"gfx1101", GFX11, Unsupported, Unsupported, 0x46},
	{"gfx1102", GFX11, Unsupported, Unsupported, 0x47},
	{"gfx1103", GFX11, Unsupported, Unsupported, 0x44},
	{"gfx1150", GFX11, Unsupported, Unsupported, 0x43},
	{"gfx1151", GFX11, Unsupported, Unsupported, 0x4a},
	{"gfx1152", GFX11, Unsupported, Unsupported, 0x55},
	{"gfx1153", GFX11, Unsupported, Unsupported, 0x58},
	{"gfx11-generic", GFX11, Unsupported, Unsupported, 0x54},
	{"gfx1200", GFX12, Unsupported, Unsupported, 0x48},
	{"gfx1201", GFX12, Unsupported, Unsupported, 0x4e},
	{"gfx1250", GFX12, Any, Any, 0x49},
	{"gfx1251", GFX12, Any, Any, 0x5a},
	{"gfx12-generic", GFX12, Unsupported, Unsupported, 0x59},
}

// Triple precedes a processor's name in a full target id.
const Triple = "amdgcn-amd-amdhsa--"

// ParseProcessor reads a target id such as gfx90a:xnack-, with or without its
// triple.
func ParseProcessor(id string) (Processor, error) {
	parts := strings.Split(id, ":")
	name := parts[0]
	if start := strings.Index(name, "-gfx"); start >= 0 && strings.HasPrefix(name, "amdgcn-") {
		name = name[start+1:]
	}
	for _, p := range processors {
		if p.Name == name {
			return p.withFeatures(parts[1:])
		}
	}
	return Processor{}, fmt.Errorf("unknown target %q; expected a processor such as gfx942", id)
}

func (p Processor) withFeatures(settings []string) (Processor, error) {
	features := map[string]*Feature{"xnack": &p.XNACK, "sramecc": &p.SRAMECC}
	for _, setting := range settings {
		name := strings.TrimRight(setting, "+-")
		feature := features[name]
		if feature == nil || *feature == Unsupported || len(setting) != len(name)+1 {
			return Processor{}, fmt.Errorf("%s has no feature setting %q", p.Name, setting)
		}
		*feature = Off
		if strings.HasSuffix(setting, "+") {
			*feature = On
		}
	}
	return p, nil
}

func processorFromFlags(flags uint32) (Processor, error) {
	for _, p := range processors {
		if p.machine == flags&machineMask {
			p.XNACK = Feature(flags >> xnackShift & 3)
			p.SRAMECC = Feature(flags >> srameccShift & 3)
			return p, nil
		}
	}
	return Processor{}, fmt.Errorf("built for an unknown processor (ELF machine %#x)", flags&machineMask)
}

// Flags returns the ELF header's e_flags for the processor.
func (p Processor) Flags() uint32 {
	flags := p.machine | uint32(p.XNACK)<<xnackShift | uint32(p.SRAMECC)<<srameccShift
	if strings.HasSuffix(p.Name, "-generic") {
		flags |= genericVersion
	}
	return flags
}

// Is reports whether the processor belongs to one of the families.
func (p Processor) Is(set Generations) bool { return p.Generation&set != 0 }

// ID returns the name with the features that are set, such as gfx90a:xnack-.
func (p Processor) ID() string {
	return p.Name + p.SRAMECC.suffix("sramecc") + p.XNACK.suffix("xnack")
}

func (f Feature) suffix(name string) string {
	switch f {
	case On:
		return ":" + name + "+"
	case Off:
		return ":" + name + "-"
	default:
		return ""
	}
}

// Target returns the processor's instruction set. Descriptors are read for more
// processors than have one.
func (p Processor) Target() (isa.Target, error) { return isa.LookupTarget(p.Name) }

// RunsOn reports whether code for p runs on the named processor.
func (p Processor) RunsOn(name string) bool {
	built, err := isa.LookupProcessor(p.Name)
	target, otherErr := isa.LookupTarget(name)
	return err == nil && otherErr == nil && built.RunsOn(target)
}
