package gpu

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/sampler/record"
)

// A Flaw is an imperfection that users find in real captures.
type Flaw uint8

// The flaws.
const (
	Dropped Flaw = iota
	// Invalid puts a sample in unknown code, and so in no dispatch.
	Invalid
	// Skid moves its PC up to MaxSkid instructions on.
	Skid
	LostDispatch
	// LockError marks a sample whose slow read-out costs the next one.
	LockError
	Flawless
)

// MaxSkid is how many instructions late a PC can be.
const MaxSkid = 2

var flawNames = [Flawless]string{"dropped", "invalid", "skid", "lost_dispatch", "lock_error"}

// Flaws holds the chance of each for a sample. It is a flag's value.
type Flaws [Flawless]float64

// Set takes chances written as skid=0.02,invalid=0.001.
func (f *Flaws) Set(text string) error {
	for item := range strings.SplitSeq(text, ",") {
		name, number, _ := strings.Cut(item, "=")
		flaw := slices.Index(flawNames[:], strings.TrimSpace(name))
		if flaw < 0 {
			return fmt.Errorf("%q is none of %s", name, strings.Join(flawNames[:], ", "))
		}
		chance, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if inRange := chance >= 0 && chance <= 1; err != nil || !inRange {
			return fmt.Errorf("%q has no chance from 0 to 1, as in %s=0.01", item, name)
		}
		f[flaw] = chance
	}
	return nil
}

func (f *Flaws) String() string {
	var items []string
	for flaw, chance := range f {
		if chance > 0 {
			items = append(items, fmt.Sprintf("%s=%g", flawNames[flaw], chance))
		}
	}
	return strings.Join(items, ",")
}

// Type names the value in help.
func (*Flaws) Type() string { return "CHANCES" }

// Draw returns what befalls the next sample.
func (f *Flaws) Draw(random *rand.Rand) Flaw {
	for flaw, chance := range f {
		if chance > 0 && random.Float64() < chance {
			return Flaw(flaw)
		}
	}
	return Flawless
}

// Mark changes a sample as rocprofv3 would write it. Dropping it or moving its PC is up to the caller.
func (f Flaw) Mark(s *record.Sample, loadBase uint64) {
	if f == Invalid {
		s.Instruction, s.PC = record.NoInstruction, record.PC{Offset: loadBase + s.PC.Offset}
	}
	if f == Invalid || f == LostDispatch {
		s.DispatchID, s.CorrelationID = 0, 0
	}
	s.LockError = f == LockError
}

// spoiler gives the samples of a recording their flaws.
type spoiler struct {
	random *rand.Rand
	// locked is set after a lock error.
	locked bool
	// orphans counts the samples that have lost their dispatch.
	orphans uint64
}

// spoil is complete for a capture with flaws. It reports whether the sample is kept.
func (r *recording) spoil(sample observe.Sample) (s record.Sample, kept bool) {
	if r.random == nil {
		r.random = rand.New(rand.NewPCG(r.sampling.Seed, r.id))
	}
	flaw := r.sampling.Flaws.Draw(r.random)
	if flaw == Dropped || r.locked {
		r.locked = false
		return s, false
	}
	if flaw == Skid {
		sample.Instruction = r.skidded(sample.Instruction, 1+r.random.IntN(MaxSkid))
	}
	s = r.complete(&sample)
	flaw.Mark(&s, r.launch.Module.Base)
	if r.locked = s.LockError; s.DispatchID == 0 {
		r.orphans++
	}
	return s, true
}

// skidded returns the op so many further on in the listing, or the last before the kernel's end.
func (r *recording) skidded(index int32, steps int) int32 {
	for ops := r.launch.dispatch.Ops; steps > 0 && ops[index].Inst.Op.Name != "s_endpgm" && ops[index+1].Inst != nil; steps-- {
		index++
	}
	return index
}
