package profiles

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/results"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/table"
)

func (c *comparison) vcopy(n int) *truth.Dispatch {
	return c.warm("vcopy", n/256, c.Doubles(n), c.Doubles(n), c.Doubles(n), host.Int(n), host.Int(0))
}

// warmSamples keeps the samples of every dispatch but the first.
type warmSamples []record.Sample

func (kept *warmSamples) Write(batch []record.Sample) error {
	for _, s := range batch {
		if s.DispatchID > 1 {
			*kept = append(*kept, s)
		}
	}
	return nil
}

func (kept *warmSamples) medianWaves() float64 {
	var counts []float64
	for _, s := range *kept {
		counts = append(counts, float64(s.WaveCount))
	}
	if counts == nil {
		return 0
	}
	slices.Sort(counts)
	return counts[len(counts)/2]
}

// vcopySamples compares with a real capture.
func vcopySamples(c *comparison) {
	var real, simulated warmSamples
	r, err := capture.Open(filepath.Join(c.shared, "rocprofv3", "captures", "mi300x-vcopy-16m", "ps_file_results.json"))
	if c.Failed(err) {
		return
	}
	defer r.Close()
	c.Recorder, err = c.Device.NewRecorder(gpu.Sampling{})
	if c.Failed(err) || c.Failed(record.EachBatch(r, real.Write)) {
		return
	}
	reasons, instructions := Counts{}, Counts{}
	for _, s := range real {
		reason, key := s.Reason.String(), r.Capture().InstructionOf(&s).Text
		if s.Issued {
			reason = truth.Issued
		}
		// Registers differ between builds, but the waits can be told apart.
		if !strings.HasPrefix(key, "s_waitcnt") {
			key, _, _ = strings.Cut(key, " ")
		}
		reasons[reason]++
		instructions[key]++
	}
	c.Recorder.To = []record.Writer{&simulated}
	d := c.vcopy(1 << 24)
	c.reasons(reasons, d)
	c.instructions(instructions, d)
	c.figure("median_waves", results.Waves, real.medianWaves(), simulated.medianWaves())
}

// The counters that split a wave's time.
const waiting, waitingToIssue, active = "SQ_WAIT_ANY", "SQ_WAIT_INST_ANY", "SQ_ACTIVE_INST_ANY"

// counterOf says which counter takes a reason's cycles. AMD does not document that: it is inferred from their names.
func counterOf(_ *truth.Instruction, reason string) string {
	switch reason {
	case truth.Issued:
		return active
	case notWin, exStall, dependency:
		return waitingToIssue
	}
	return waiting
}

// vcopyCounters compares with the medians of AMD's counter captures.
func vcopyCounters(c *comparison) {
	medians := Counts{}
	c.Failed(table.Read(filepath.Join(c.shared, "hardware", "vcopy-counters.csv"), func(cells *table.Record) {
		if cells.Text("chip") == c.profile.Chip {
			medians[cells.Text("counter")] = cells.Number("median")
		}
	}))
	if medians[active] == 0 {
		c.Failed(fmt.Errorf("vcopy-counters.csv has no %s for %s", active, c.profile.Chip))
	}
	d := c.vcopy(1 << 20)
	// The counters come from different passes, so they do not quite add up to SQ_WAVE_CYCLES.
	real := Counts{waiting: medians[waiting], waitingToIssue: medians[waitingToIssue], active: medians[active]}.Shares()
	simulated := regrouped(d, counterOf).Shares()
	c.distance("by_counter", real, simulated)
	c.figure("waiting", results.Share, real[waiting], simulated[waiting])
	c.figure("waiting_to_issue", results.Share, real[waitingToIssue], simulated[waitingToIssue])
	c.figure("active", results.Share, real[active], simulated[active])
	c.figure("time", results.Microseconds, medians["duration_ns"]/1000, float64(d.TimeNS)/1000)
}
