package dispatch

import (
	"errors"
	"slices"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

const (
	// These keep the search cheap for kernels that are only slow.
	examinedWaves, examinedLaps = 2, 32
	longestEndlessLoop          = 4096
	examinedAfter               = 8 * longestEndlessLoop // instructions of the wave
)

var errEndless = errors.New("runaway loop: nothing that decides its branches ever changes, so no higher limit would let it end")

// Endless returns a fault if one of a few of the waves provably loops for
// ever, whatever memory holds. Any other loop runs on to the WaveLimit.
func (d *Dispatch) Endless(waves []Resident) *Fault {
	waves = slices.DeleteFunc(slices.Clone(waves), func(w Resident) bool { return w.Executed < examinedAfter })
	temps := emu.BorrowTemps()
	defer temps.Return()
	for i := 0; i < len(waves); i += (len(waves) + examinedWaves - 1) / examinedWaves {
		if branch := d.endlessLoop(waves[i].Wave, temps); branch != nil {
			return d.fault(waves[i].Wave, branch, errEndless)
		}
	}
	return nil
}

// endlessLoop returns the branch that closes the loop. It runs a copy of the
// wave without its memory instructions, whose results must not matter.
func (d *Dispatch) endlessLoop(original *Wave, temps *emu.Temps) *emu.Op {
	w := clone(&original.Wave)
	w.Temps = temps
	for length := 16; length <= longestEndlessLoop; length *= 16 {
		earlier, laps := clone(w), 0
		var path []*emu.Op
		for len(path) < length && laps < examinedLaps {
			op := w.Next()
			if path = append(path, op); op.Err == nil && d.Traits[op.Index].UsesMemory() {
				w.Skip()
			} else if status := w.Step(); status == emu.Ended || status == emu.Faulted {
				return nil
			}
			if w.Next() != earlier.Next() {
				continue
			}
			if laps++; d.repeats(path, earlier, w, false) {
				return slices.MaxFunc(path, func(a, b *emu.Op) int { return a.Index - b.Index })
			}
		}
	}
	return nil
}

// repeats reports whether a wave that a path took from one state to another
// must take that path again and again. It must if no branch depends on a register
// that differs, or on a load. If memory is still, a load from the same place gives the same.
func (d *Dispatch) repeats(path []*emu.Op, from, to *emu.Wave, memoryIsStill bool) bool {
	for atStart := differences(from, to); ; {
		varying := atStart
		for _, op := range path {
			if !varying.follow(op.Inst, &d.Traits[op.Index], memoryIsStill) {
				return false
			}
		}
		for r := range varying {
			varying[r] = varying[r] || atStart[r]
		}
		if varying == atStart {
			return true
		}
		atStart = varying
	}
}

// A registerSet holds the registers that may differ from lap to lap.
type registerSet [traits.NumRegisters]bool

func differences(a, b *emu.Wave) (set registerSet) {
	for r := range tracedSGPRs {
		set[r] = a.SGPR[r] != b.SGPR[r]
	}
	set[traits.SCC] = a.SCC != b.SCC
	for i := range a.VGPR {
		set[traits.VectorRegister(i, a.Program.VGPRs)] = a.VGPR[i] != b.VGPR[i]
	}
	return set
}

// follow passes an instruction, and reports whether the wave's path is still certain.
func (set *registerSet) follow(in *isa.Inst, t *traits.Traits, memoryIsStill bool) bool {
	if traits.HasUnlistedEffects(in) {
		return false
	}
	if in.Arch.Lanes() > 32 && set[isa.VCCHi] {
		set[isa.VCCLo] = true // which stands for both in a branch's traits
	}
	varies := slices.ContainsFunc(t.Reads, func(r traits.Range) bool { return slices.Contains(set[r.First:r.End], true) })
	switch {
	case t.UsesMemory() && !memoryIsStill:
		varies = true
	case t.UsesMemory() && set[isa.M0], varies && (t.UsesMemory() || t.Steers()):
		return false
	}
	if varies || traits.Overwrites(in) {
		for _, written := range t.Writes {
			for r := written.First; r < written.End; r++ {
				set[r] = varies
			}
		}
	}
	return true
}
