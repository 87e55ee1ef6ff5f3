package gpu

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/gpu/timed"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// summarise turns a run's counts into the launch's truth.
func (d *Device) summarise(l *launching, result *timed.Result, extrapolation *truth.Extrapolation) *truth.Dispatch {
	throttling := d.throttling(&result.Counters)
	out := &truth.Dispatch{CodeObjectID: l.Module.ID, Summary: truth.Summary{
		Kernel: l.Kernel.FormattedName(), Cycles: uint64(result.Cycles), TimeNS: d.Chip.Nanoseconds(stretched(result.Cycles, throttling)),
		Extrapolated: extrapolation != nil, Extrapolation: extrapolation, Cold: l.cold,
		WaveCycles: truth.WaveCycles{}, Counters: result.Counters,
	}}
	approximated := map[string][]string{}
	for i := range result.Counts[0] {
		op, count := &l.dispatch.Ops[i], &result.Counts[0][i]
		if op.Inst == nil || count.Executed == 0 {
			continue
		}
		instruction := l.instructionTruth(i, count)
		for reason, cycles := range instruction.WaveCycles {
			out.WaveCycles[reason] += cycles
		}
		out.WaveInstructions += instruction.Executed
		out.Instructions = append(out.Instructions, instruction)
		if why, name := op.Approximation, op.Inst.Op.Name; why != "" && !slices.Contains(approximated[why], name) {
			approximated[why] = append(approximated[why], name)
		}
	}
	for why, names := range approximated {
		out.Notes = append(out.Notes, fmt.Sprintf("Approximate results from %s: %s.", strings.Join(names, ", "), why))
	}
	out.Counters.Events, out.Counters.Chip, out.Counters.Target = l.events(result, &out.Summary), d.facts(), d.Chip.Target
	slices.Sort(out.Notes)
	out.Notes = slices.Concat(d.chipNotes(), d.assumptionNotes(result.Reliance()), d.powerNotes(throttling), out.Notes)
	return out
}

func (l *launching) instructionTruth(index int, count *observe.Count) truth.Instruction {
	ops, base := l.dispatch.Ops, l.Module.Base
	offset := ops[index].Addr - base
	listed := l.Module.listing(&ops[index])
	out := truth.Instruction{
		Offset: offset, Text: listed.Text, Comment: listed.Comment,
		Executed: uint64(math.Round(count.Executed)), WaveCycles: truth.WaveCycles{},
	}
	use := func(what observe.Use) uint64 { return uint64(math.Round(count.Uses[what])) }
	out.Waste = truth.Waste{
		IdleLanes: use(observe.IdleLanes), ConflictCycles: use(observe.ConflictCycles), Lines: use(observe.Lines), SpareLines: use(observe.SpareLines),
		ScratchLines: use(observe.ScratchLines),
	}
	for reason, cycles := range count.Cycles {
		name := record.StallReason(reason).String()
		if record.StallReason(reason) == record.ReasonNone {
			name = truth.Issued
		}
		if cycles >= 0.5 {
			out.WaveCycles[name] = uint64(math.Round(cycles))
		}
	}
	for op, cycles := range count.Blames {
		out.Waits = append(out.Waits, truth.Wait{Offset: ops[op].Addr - base, Cycles: uint64(cycles)})
	}
	slices.SortFunc(out.Waits, func(a, b truth.Wait) int {
		return cmp.Or(cmp.Compare(b.Cycles, a.Cycles), cmp.Compare(a.Offset, b.Offset))
	})
	return out
}
