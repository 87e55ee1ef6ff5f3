// Package isa describes AMD GPU machine instructions. One table, with a line
// per instruction, drives decoding, printing, parsing and encoding, and all
// four agree with LLVM 22. Two more hold the processors and their features.
package isa

import "fmt"

// Target is an instruction set. Processors that share one map to the same Target.
type Target uint8

// The supported instruction sets.
const (
	GFX900 Target = iota
	GFX90A
	GFX942
	GFX950
	GFX1100
	GFX1151
	GFX1201
	GFX1250
	NumTargets
)

// targets holds what each instruction set has beyond its features.
var targets = [NumTargets]struct {
	namesake *Processor
	// instructions is its table, in which its opcodes are one of so many columns.
	instructions    *string
	column, columns int
	counters        []WaitCounter
}{
	GFX900:  {ProcessorNamed("gfx900"), &gfx9Text, 0, 4, gfx9Counters},
	GFX90A:  {ProcessorNamed("gfx90a"), &gfx9Text, 1, 4, gfx9Counters},
	GFX942:  {ProcessorNamed("gfx942"), &gfx9Text, 2, 4, gfx9Counters},
	GFX950:  {ProcessorNamed("gfx950"), &gfx9Text, 3, 4, gfx9Counters},
	GFX1100: {ProcessorNamed("gfx1100"), &gfx11Text, 0, 2, gfx11Counters},
	GFX1151: {ProcessorNamed("gfx1151"), &gfx11Text, 1, 2, gfx11Counters},
	GFX1201: {ProcessorNamed("gfx1201"), &gfx12Text, 0, 2, gfx1201Counters},
	GFX1250: {ProcessorNamed("gfx1250"), &gfx12Text, 1, 2, gfx1250Counters},
}

// Targets lists the supported instruction sets.
func Targets() (all []Target) {
	for t := range NumTargets {
		all = append(all, t)
	}
	return all
}

func (t Target) String() string { return targets[t].namesake.Name }

// Has reports whether the target's processors have a feature.
func (t Target) Has(f Feature) bool { return f.has>>targets[t].namesake.family&1 != 0 }

func on(members ...Target) (set targetSet) {
	for _, t := range members {
		set |= 1 << t
	}
	return set
}

// Arch is a target at one wave size. Wave64 matters only where there is a choice.
type Arch struct {
	Target Target
	Wave64 bool
}

// Lanes is the number of lanes in a wave.
func (a Arch) Lanes() int {
	if a.Wave64 && a.Target.Has(Wave64) || !a.Target.Has(Wave32) {
		return 64
	}
	return 32
}

func (a Arch) String() string {
	if !a.Target.Has(Wave32) || !a.Target.Has(Wave64) {
		return a.Target.String()
	}
	return fmt.Sprintf("%s wave%d", a.Target, a.Lanes())
}
