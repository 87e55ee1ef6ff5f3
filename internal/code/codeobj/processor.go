package codeobj

import (
	"fmt"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
)

// Demand is what code asks of a setting such as XNACK, numbered as in the ELF header.
type Demand uint8

// The settings of a Demand.
const (
	Unsupported Demand = iota
	Any
	Off
	On
)

// Processor is the GPU that a code object was built for.
type Processor struct {
	isa.Processor
	XNACK, SRAMECC Demand
}

const (
	machineMask    = 0xff
	xnackShift     = 8
	srameccShift   = 10
	genericVersion = 1 << 24
)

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
	if known := isa.ProcessorNamed(name); known != nil {
		settings := map[bool]Demand{true: Any}
		return Processor{*known, settings[known.XNACK], settings[known.SRAMECC]}.withFeatures(parts[1:])
	}
	return Processor{}, fmt.Errorf("unknown target %q; expected a processor such as gfx942", id)
}

func (p Processor) withFeatures(settings []string) (Processor, error) {
	features := map[string]*Demand{"xnack": &p.XNACK, "sramecc": &p.SRAMECC}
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
	if known := isa.ProcessorByMach(uint8(flags)); known != nil {
		return Processor{*known, Demand(flags >> xnackShift & 3), Demand(flags >> srameccShift & 3)}, nil
	}
	return Processor{}, fmt.Errorf("built for an unknown processor (ELF machine %#x)", flags&machineMask)
}

// Flags returns the ELF header's e_flags for the processor.
func (p Processor) Flags() uint32 {
	flags := uint32(p.Mach) | uint32(p.XNACK)<<xnackShift | uint32(p.SRAMECC)<<srameccShift
	if p.IsGeneric() {
		flags |= genericVersion
	}
	return flags
}

// ID returns the name with the features that are set, such as gfx90a:xnack-.
func (p Processor) ID() string {
	return p.Name + p.SRAMECC.suffix("sramecc") + p.XNACK.suffix("xnack")
}

func (f Demand) suffix(name string) string {
	switch f {
	case On:
		return ":" + name + "+"
	case Off:
		return ":" + name + "-"
	default:
		return ""
	}
}

// RunsOn reports whether code for p runs on the named processor.
func (p Processor) RunsOn(name string) bool {
	target, err := isa.LookupTarget(name)
	return err == nil && p.Processor.RunsOn(target)
}
