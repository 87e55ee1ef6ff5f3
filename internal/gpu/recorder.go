package gpu

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/wavesim/wavesim/internal/base/advice"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/gpu/extrapolate"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/sampler"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

const (
	// A chosen interval gives up to one sample for so many instructions,
	// within these bounds, which keeps writing them a small part of the run.
	instructionsPerSample    = 400
	fewestWanted, mostWanted = 2000, 40_000
	// Once a capture has plentifulSamples, each further halvingSamples halve what a launch gets.
	// That bounds it at about a million, and leaves some for each of thousands of launches.
	plentifulSamples, halvingSamples = 250_000, 50_000

	// epochNS is the timestamp of the device's cycle 0.
	epochNS = 1_000_000_000
	agentID = 1
)

// A Recorder makes one capture of the launches that are given it.
type Recorder struct {
	Capture *record.Capture
	Truth   *truth.File
	// To takes the samples. It can be set once Capture is known.
	To []record.Writer
	// Samples counts what has been written.
	Samples uint64

	device       *Device
	sampling     Sampling
	kernels      map[*codeobj.Kernel]uint64
	instructions map[record.PC]int32
	batch        []record.Sample
	delivery     delivery
	codeObjects  map[uint64]bool
	// forgotten counts the dispatches that Capture no longer holds.
	forgotten uint64
	// resampled counts the samples of extrapolated launches.
	resampled uint64
}

// NewRecorder starts a capture of the device.
func (d *Device) NewRecorder(s Sampling) (*Recorder, error) {
	c := d.Chip
	s = s.On(c)
	agent := record.Agent{
		ID: agentID, Node: 1, Target: c.Target, Product: c.Product, Chiplets: uint32(c.XCDs),
		ShaderEngines: uint32(c.XCDs * c.ShaderEngines), ShaderArraysPerEngine: 1, CUs: uint32(c.ComputeUnits),
		SIMDsPerCU: uint32(c.Unit.SIMDs / c.Unit.CUs), WavesPerSIMD: uint32(c.Unit.WaveSlots), WaveSize: uint32(c.Unit.Lanes),
		LDSKiB: uint32(c.LDS.WorkgroupBytes >> 10), ClockMHz: uint32(c.ClockMHz),
	}
	if c.Unit.CUs > 1 {
		agent.SIMDsPerCU = uint32(c.Unit.SIMDs) // a sample's SIMD counts within the WGP
	}
	fields := s.Method.Fields()
	if s.Method == record.Stochastic {
		fields |= record.FieldLockError
	}
	if target, err := isa.LookupTarget(c.Target); err == nil && s.Method == record.Stochastic && target.Has(isa.SampledCounters) {
		fields |= record.FieldMemoryCounters
	}
	return &Recorder{
		Capture: &record.Capture{Method: s.Method, Fields: fields, Simulated: true, Agents: []record.Agent{agent}},
		Truth:   &truth.File{Chip: c.Name},
		device:  d, sampling: s, kernels: map[*codeobj.Kernel]uint64{}, instructions: map[record.PC]int32{}, codeObjects: map[uint64]bool{},
	}, s.Check()
}

// Forget drops the dispatches so far from Capture and Truth, for a caller that has stored them.
func (r *Recorder) Forget() {
	r.forgotten += uint64(len(r.Capture.Dispatches))
	r.Capture.Dispatches, r.Truth.Dispatches = r.Capture.Dispatches[:0], nil
}

// A recording is the part of a capture that one launch makes.
type recording struct {
	*Recorder
	spoiler
	launch   *launching
	id       uint64
	schedule sampler.Schedule
	// interval is that of the schedule at level 0.
	interval uint64
	// held are the samples so far, up to room of them, while the interval is still being chosen.
	held []observe.Sample
	room int
	// indices holds each op's place in the capture's instructions, plus one.
	indices []int32
	written uint64
	// Samples are flushed in batches of batchSize. The launch's clock is known only at its end.
	batchSize  int
	throttling float64
	// reached holds the cycle of each unit's newest sample, and replayed that of a run that was undone.
	reached, replayed map[record.HardwareID]uint64
}

func (r *Recorder) start(l *launching) *recording {
	rec := &recording{Recorder: r, launch: l, id: r.forgotten + uint64(len(r.Capture.Dispatches)+1), indices: make([]int32, len(l.dispatch.Ops))}
	rec.reached, rec.batchSize, rec.throttling = map[record.HardwareID]uint64{}, batchSamples, 1
	dim := func(sizes [3]int) record.Dim3 {
		return record.Dim3{X: uint32(sizes[0]), Y: uint32(sizes[1]), Z: uint32(sizes[2])}
	}
	start := r.device.Timestamp()
	r.Capture.Dispatches = append(r.Capture.Dispatches, record.Dispatch{
		ID: rec.id, CorrelationID: rec.id, KernelID: r.kernelID(l.Module, l.Kernel), AgentID: agentID, QueueID: 1,
		StreamID: l.Stream, ThreadID: max(l.Thread, 1),
		Start: start, End: start, LDSBytes: uint32(l.dispatch.LDSBytes), ScratchBytes: uint32(l.Kernel.Descriptor.ScratchBytes()),
		WorkgroupSize: dim(l.Block), GridSize: dim(l.WorkItems()),
	})
	return rec
}

// arm returns how to sample a run of the whole launch, or of an excerpt.
func (r *recording) arm(excerpt bool) *observe.Sampling {
	asked, c := r.sampling, r.device.Chip
	r.schedule, r.interval = asked.schedule(c, r.id)
	r.held, r.room = r.held[:0], mostWanted
	if r.device.mayThrottle(r.launch) {
		r.batchSize = mostHeldBack
	}
	sampling := &observe.Sampling{Schedule: &r.schedule, Method: asked.Method, MaxSkid: c.Sampling.HostTrapSkid, Deliver: r.hold}
	if excerpt {
		r.schedule.BaseCycles, r.schedule.Level, r.interval, r.room = denseInterval, 0, denseInterval, mostStates
	} else if asked.Interval != 0 {
		sampling.Deliver = r.stream
	}
	return sampling
}

func (r *Recorder) kernelID(m *Module, k *codeobj.Kernel) uint64 {
	if id, ok := r.kernels[k]; ok {
		return id
	}
	c, descriptor := r.Capture, &k.Descriptor
	if !r.codeObjects[m.ID] {
		r.codeObjects[m.ID] = true
		c.CodeObjects = append(c.CodeObjects, record.CodeObject{ID: m.ID, AgentID: agentID, URI: m.URI, LoadBase: m.Base, LoadSize: m.ImageSize})
	}
	r.kernels[k] = uint64(len(c.Kernels) + 1)
	c.Kernels = append(c.Kernels, record.Kernel{
		ID: r.kernels[k], CodeObjectID: m.ID, Symbol: k.Name, Name: k.FormattedName(),
		Descriptor: m.Base + k.DescriptorAddress, Entry: m.Base + k.Entry,
		KernargBytes: uint32(k.KernargSize), KernargAlign: uint32(k.KernargAlign),
		LDSBytes: uint32(descriptor.LDSBytes()), ScratchBytes: uint32(descriptor.ScratchBytes()),
		SGPRs: uint32(descriptor.SGPRs()), VGPRs: uint32(descriptor.ArchVGPRs()), AccumVGPRs: uint32(descriptor.AccumVGPRs()),
	})
	return r.kernels[k]
}

func (r *recording) dispatch() *record.Dispatch { return &r.Capture.Dispatches[r.id-r.forgotten-1] }

func (r *recording) hold(samples []observe.Sample) error {
	if len(r.held)+len(samples) > cap(r.held) && cap(r.held) > mostWanted {
		// Growing so large a slice by steps would leave more garbage than it holds.
		r.held = slices.Grow(r.held, max(r.room-len(r.held), 0)+batchSamples)
	}
	r.held = append(r.held, samples...)
	if len(r.held) > r.room {
		r.thin(r.room)
	}
	return nil
}

// thin doubles the interval until few enough samples are left.
func (r *recording) thin(wanted int) {
	for {
		r.held = slices.DeleteFunc(r.held, func(s observe.Sample) bool { return uint(s.Depth) < r.schedule.Level })
		if len(r.held) <= wanted || r.interval<<r.schedule.Level >= longestInterval {
			return
		}
		r.schedule.Level++
	}
}

// stream writes one unit's samples, but for those that a run which was undone has written.
func (r *recording) stream(samples []observe.Sample) error {
	if len(samples) == 0 {
		return nil
	}
	newest := &samples[len(samples)-1]
	place := newest.Hardware
	unit := record.HardwareID{Chiplet: place.Chiplet, ShaderEngine: place.ShaderEngine, ShaderArray: place.ShaderArray, CU: place.CU}
	r.reached[unit] = max(r.reached[unit], newest.Timestamp)
	if until, ok := r.replayed[unit]; ok {
		samples = slices.DeleteFunc(samples, func(s observe.Sample) bool { return s.Timestamp <= until })
	}
	return r.write(samples)
}

// startOver readies the recording for a run that repeats the last up to its first race.
func (r *recording) startOver() { r.replayed = maps.Clone(r.reached) }

func tooManySamples(limit uint64) error {
	return advice.With(fmt.Errorf("more than the limit of %d samples", limit),
		"sample-limit", "choose a longer --pc-sampling-interval, or raise --sample-limit")
}

func (r *recording) write(samples []observe.Sample) error {
	limit := cmp.Or(r.sampling.Limit, DefaultSampleLimit)
	if r.Samples+uint64(len(samples)) > limit {
		return tooManySamples(limit)
	}
	flawless := r.sampling.Flaws == Flaws{}
	for i := range samples {
		if flawless {
			r.batch = append(r.batch, r.complete(&samples[i]))
		} else if s, kept := r.spoil(samples[i]); kept {
			r.batch = append(r.batch, s)
		} else {
			continue
		}
		if r.Samples, r.written = r.Samples+1, r.written+1; len(r.batch) >= r.batchSize {
			if err := r.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Samples are written in batches. Up to mostHeldBack wait for the launch's end, if only that gives its clock.
const batchSamples, mostHeldBack = 4096, 1 << 19

func (r *recording) complete(sample *observe.Sample) record.Sample {
	s, m := sample.Sample, r.launch.Module
	op := &r.launch.dispatch.Ops[s.Instruction]
	s.DispatchID, s.CorrelationID = r.id, r.id
	s.PC = record.PC{CodeObject: m.ID, Offset: op.Addr - m.Base}
	if r.indices[op.Index] == 0 {
		index, known := r.instructions[s.PC]
		if !known {
			index = int32(len(r.Capture.Instructions))
			r.instructions[s.PC], r.Capture.Instructions = index, append(r.Capture.Instructions, m.listing(op))
		}
		r.indices[op.Index] = index + 1
	}
	s.Instruction = r.indices[op.Index] - 1
	return s
}

func (r *recording) flush() error {
	batch := r.batch
	r.batch = r.batch[:0]
	d, c := r.dispatch(), r.device.Chip
	// Hardware stamps a sample by its real-time clock.
	tick := uint64(1)
	if !r.sampling.EveryWave {
		tick, batch = uint64(max(1000/c.RealTimeMHz, 1)), r.delivery.order(batch, c.Sampling.ReorderCycles)
	}
	for i := range batch {
		s := &batch[i]
		s.Timestamp = d.Start + c.Nanoseconds(stretched(int64(s.Timestamp), r.throttling))/tick*tick
		// The dispatch has lasted at least as long as its samples show.
		d.End = max(d.End, s.Timestamp)
	}
	for _, w := range r.To {
		if err := w.Write(batch); err != nil {
			return err
		}
	}
	return nil
}

// finish takes the launch's truth and, if only an excerpt was timed, the estimate.
func (r *recording) finish(exact *truth.Dispatch, instructions float64, e *extrapolate.Estimate) (err error) {
	r.dispatch().End = r.dispatch().Start + exact.TimeNS
	if throttling := r.device.throttling(&exact.Counters); r.written == uint64(len(r.batch)) {
		r.throttling = throttling
	} else if throttling > 1 {
		exact.Notes = append(exact.Notes, "The samples were too many to hold, so their timestamps are for the full clock.")
	}
	r.batchSize = batchSamples
	wanted := int(min(max(instructions/instructionsPerSample, fewestWanted), mostWanted))
	if halvings := (max(r.Samples, plentifulSamples) - plentifulSamples) / halvingSamples; halvings > 0 && r.sampling.Interval == 0 {
		wanted >>= halvings
		exact.Notes = append(exact.Notes, "The capture is long, so its later launches have fewer samples. A --pc-sampling-interval holds for all.")
	}
	if e != nil {
		err = r.resample(exact, e, wanted)
	} else if r.sampling.Interval == 0 {
		r.thin(wanted)
		err = r.write(r.held)
	}
	if err != nil {
		return err
	}
	if r.sampling.Method == record.Stochastic && r.sampling.Interval > longestOnHardware {
		exact.Notes = append(exact.Notes, fmt.Sprintf("Hardware refuses a stochastic sampling interval above %d cycles.", longestOnHardware))
	}
	if flaws := r.sampling.Flaws.String(); flaws != "" {
		exact.Notes = append(exact.Notes, "The samples were given imperfections: "+flaws+". The exact totals have none.")
	}
	exact.ID, exact.Samples, exact.Interval = r.id, r.written-r.orphans, r.interval<<r.schedule.Level
	r.Truth.Dispatches = append(r.Truth.Dispatches, *exact)
	return r.flush()
}

// abandon drops the samples that a failed launch has not yet written.
func (r *recording) abandon() {
	r.Samples -= uint64(len(r.batch))
	r.batch = r.batch[:0]
}
