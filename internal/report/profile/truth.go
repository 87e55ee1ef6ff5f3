package profile

import (
	"fmt"
	"slices"

	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// SetTruth gives the stream, after its last sample, the exact counts of the
// run that made it. It refuses a truth that describes another run.
func (s *Stream) SetTruth(file *truth.File) error {
	if len(file.Dispatches) != len(s.capture.Dispatches) || len(file.Dispatches) == 0 {
		return fmt.Errorf("it has %d dispatches and the capture %d", len(file.Dispatches), len(s.capture.Dispatches))
	}
	totals := map[*truth.Instruction]uint64{}
	for i := range file.Dispatches {
		d := &file.Dispatches[i]
		if _, known := totals[listingOf(d)]; !known {
			for _, instruction := range d.Instructions {
				totals[listingOf(d)] += instruction.WaveCycles.Total()
			}
		}
		if err := s.checkDispatch(d, totals[listingOf(d)]); err != nil {
			return err
		}
	}
	s.truth = file
	return nil
}

// HasTruth reports whether SetTruth has succeeded.
func (s *Stream) HasTruth() bool { return s.truth != nil }

// listingOf is the same for dispatches that share their instructions, as the repeats of a long run do.
func listingOf(d *truth.Dispatch) *truth.Instruction {
	if len(d.Instructions) == 0 {
		return nil
	}
	return &d.Instructions[0]
}

// checkDispatch takes the wave-cycles of the dispatch's instructions.
func (s *Stream) checkDispatch(d *truth.Dispatch, cycles uint64) error {
	switch l := s.launch(d.ID); {
	case l.symbol == nil:
		return fmt.Errorf("the capture has no dispatch %d", d.ID)
	case l.symbol.Symbol != "" && d.Kernel != l.symbol.Symbol && d.Kernel != l.symbol.Name:
		return fmt.Errorf("its dispatch %d runs %s and the capture's %s", d.ID, d.Kernel, nameOf(l.symbol))
	case d.Samples != l.samples:
		return fmt.Errorf("its dispatch %d has %d samples and the capture's %d", d.ID, d.Samples, l.samples)
	case d.TimeNS != duration(l.dispatch):
		return fmt.Errorf("its dispatch %d takes %d ns and the capture's %d", d.ID, d.TimeNS, duration(l.dispatch))
	}
	if cycles != d.WaveCycles.Total() || cycles == 0 && d.Samples > 0 {
		return fmt.Errorf("the instructions of its dispatch %d account for %d of %d wave-cycles", d.ID, cycles, d.WaveCycles.Total())
	}
	return nil
}

func (s *Stream) applyTruth() {
	type use struct {
		kernel  *draft
		listing *truth.Instruction
	}
	repeats := map[use]uint64{}
	for i := range s.truth.Dispatches {
		d := &s.truth.Dispatches[i]
		l := s.launch(d.ID)
		repeats[use{s.kernel(l.symbol, l.agent), listingOf(d)}]++
	}
	for i := range s.truth.Dispatches {
		d := &s.truth.Dispatches[i]
		l := s.launch(d.ID)
		k := s.kernel(l.symbol, l.agent)
		if k.Simulation == nil || d.TimeNS > k.Simulation.TimeNS {
			k.Simulation = &d.Summary
		}
		if u := (use{k, listingOf(d)}); repeats[u] > 0 {
			k.addCycles(d.Instructions, repeats[u], s.capture.Fields.Has(record.FieldPC))
			delete(repeats, u)
		}
		k.addEvents(&d.Summary)
		k.addUsage(&d.Summary)
		s.noteApproximations(k.Kernel, &d.Summary)
	}
}

func (d *draft) addCycles(counted []truth.Instruction, times uint64, hasPCs bool) {
	byOffset := make(map[uint64]*Instruction, len(counted))
	for _, from := range counted {
		key := instructionKey{Instruction: record.Instruction{Text: from.Text, Comment: from.Comment}}
		if hasPCs {
			key.offset, key.hasOffset = from.Offset, true
		}
		inst := d.instruction(key)
		byOffset[from.Offset] = inst
		inst.Executed += times * from.Executed
		inst.Waste.IdleLanes += times * from.IdleLanes
		inst.Waste.ConflictCycles += times * from.ConflictCycles
		inst.Waste.Lines += times * from.Lines
		inst.Waste.SpareLines += times * from.SpareLines
		inst.Waste.ScratchLines += times * from.ScratchLines
		for name, cycles := range from.WaveCycles {
			inst.Time[ParseState(name)] += times * cycles
		}
	}
	for _, from := range counted {
		for _, wait := range from.Waits {
			if load := byOffset[wait.Offset]; load != nil && wait.Cycles > 0 {
				byOffset[from.Offset].blame(load, times*wait.Cycles)
			}
		}
	}
}

func (i *Instruction) blame(load *Instruction, cycles uint64) {
	if known := slices.IndexFunc(i.WaitsFor, func(b Blame) bool { return b.On == load }); known >= 0 {
		i.WaitsFor[known].Cycles += cycles
	} else {
		i.WaitsFor = append(i.WaitsFor, Blame{load, cycles})
	}
}

func (s *Stream) noteApproximations(k *Kernel, summary *truth.Summary) {
	if e := summary.Extrapolation; e != nil {
		note := fmt.Sprintf("%s was extrapolated (%s): %.3g%% of its work was timed. Run with --exact to time all of it.",
			k.Name, e.Method, 100*e.SimulatedShare)
		if e.DistinctStates > 0 {
			note += fmt.Sprintf(" Its %d samples are copies of %d states of the timed part, each moved to a time and a workgroup that it stands for.",
				summary.Samples, e.DistinctStates)
		}
		s.collector.Note(note)
	}
	if summary.Reused {
		s.collector.Note(fmt.Sprintf("Some launches of %s repeated earlier ones and were reused: they count in the exact totals, and have no samples.", k.Name))
	}
	for _, note := range summary.Notes {
		s.collector.Note(note)
	}
}
