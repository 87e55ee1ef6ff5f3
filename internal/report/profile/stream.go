package profile

import (
	"fmt"
	"math/bits"

	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// Stream takes the samples of one capture. It is a record.Writer.
type Stream struct {
	collector *Collector
	capture   *record.Capture
	tables    tables
	launches  map[uint64]*launch // by dispatch ID
	sites     map[siteKey]site
	kernels   map[*record.Kernel]*draft
	truth     *truth.File
}

// launch is a dispatch, of which the capture may know only the ID.
type launch struct {
	dispatch *record.Dispatch
	symbol   *record.Kernel
	agent    record.Agent
	samples  uint64
	counted  bool
}

type siteKey struct {
	symbol      *record.Kernel
	pc          record.PC
	instruction int32
}

type site struct {
	kernel      *draft
	instruction *Instruction
}

// Open starts another capture, whose file's name may be empty.
func (c *Collector) Open(capture *record.Capture, file string) *Stream {
	if file != "" {
		c.profile.Files = append(c.profile.Files, file)
	}
	s := &Stream{
		collector: c,
		capture:   capture,
		tables:    tables{capture: capture},
		launches:  map[uint64]*launch{},
		sites:     map[siteKey]site{},
		kernels:   map[*record.Kernel]*draft{},
	}
	c.streams = append(c.streams, s)
	return s
}

// Write counts a batch of samples.
func (s *Stream) Write(batch []record.Sample) error {
	var l *launch
	for i := range batch {
		sample := &batch[i]
		if sample.Instruction < record.NoInstruction || int(sample.Instruction) >= len(s.capture.Instructions) {
			return fmt.Errorf("a sample names instruction %d, but the capture has %d",
				sample.Instruction, len(s.capture.Instructions))
		}
		if l == nil || sample.DispatchID != batch[i-1].DispatchID {
			l = s.launch(sample.DispatchID)
		}
		s.count(sample, l)
	}
	return nil
}

func (s *Stream) count(sample *record.Sample, l *launch) {
	at := s.site(sample, l)
	k, state, fields := at.kernel, Unknown, s.capture.Fields
	l.samples++
	if !l.counted && l.symbol == nil && sample.DispatchID != 0 {
		l.counted = true
		k.Dispatches++
	}

	time := sample.Timestamp
	if l.dispatch != nil {
		time -= min(time, l.dispatch.Start)
	} else {
		k.History.Absolute = true
	}
	moment := k.History.at(time)

	if fields.Has(record.FieldStall) {
		state = stateOf(sample)
		k.Occupancy.count(sample)
		moment.Occupancy.count(sample)
	}
	if fields.Has(record.FieldArbiter) {
		k.Pipes.count(sample)
	}
	if fields.Has(record.FieldPlace) {
		hw := &sample.Hardware
		k.Units[Unit{l.agent.Node, hw.Chiplet, hw.ShaderEngine, hw.ShaderArray, hw.CU}]++
	}
	moment.Samples[state]++
	at.instruction.Samples[state]++
	at.instruction.Lanes += uint64(bits.OnesCount64(sample.ExecMask))
	k.lanesSeen |= sample.ExecMask
}

func (o *Occupancy) count(sample *record.Sample) {
	o.Samples++
	o.Waves += uint64(sample.WaveCount)
}

func (p *Pipes) count(sample *record.Sample) {
	p.Samples++
	for active := sample.PipesIssued | sample.PipesStalled; active != 0; active &= active - 1 {
		switch pipe := record.Pipe(bits.TrailingZeros16(uint16(active))); {
		case pipe >= record.NumPipes:
		case sample.PipesStalled.Has(pipe):
			p.Refused[pipe]++
		default:
			p.Issued[pipe]++
		}
	}
}

func (s *Stream) launch(id uint64) *launch {
	l := s.launches[id]
	if l == nil {
		l = &launch{dispatch: s.tables.dispatch(id)}
		if l.dispatch != nil {
			l.symbol = s.tables.kernel(l.dispatch.KernelID)
			l.agent = s.tables.agent(l.dispatch.AgentID)
		}
		s.launches[id] = l
	}
	return l
}

func (s *Stream) site(sample *record.Sample, l *launch) site {
	key := siteKey{l.symbol, sample.PC, sample.Instruction}
	if sample.Instruction == record.NoInstruction {
		key.pc = record.PC{} // raw addresses are countless and tell nothing
	}
	at, ok := s.sites[key]
	if !ok {
		at.kernel = s.kernel(s.owner(key), l.agent)
		hasOffset := s.capture.Fields.Has(record.FieldPC) && key.pc.CodeObject != 0
		at.instruction = at.kernel.instruction(instructionKey{key.pc.Offset, hasOffset, s.capture.InstructionOf(sample)})
		s.sites[key] = at
	}
	return at
}

// owner returns the dispatch's kernel, unless there is none or the PC lies in
// another code object.
func (s *Stream) owner(key siteKey) *record.Kernel {
	if key.pc.CodeObject == 0 {
		return key.symbol
	}
	if k := key.symbol; k != nil && (k.CodeObjectID == key.pc.CodeObject || k.CodeObjectID == 0) {
		return k
	}
	k := s.tables.kernelAt(key.pc)
	if k != nil {
		s.collector.Note("Some samples have no dispatch of their code object in the capture. They went to the kernel " +
			"that precedes their PC, which is wrong for called functions. Record with --kernel-trace to avoid this.")
	}
	return k
}

// UnknownKernel names the samples that belong to no known kernel.
const UnknownKernel = "(unknown kernel)"

func (s *Stream) kernel(symbol *record.Kernel, agent record.Agent) *draft {
	if d := s.kernels[symbol]; d != nil {
		return d
	}
	k := Kernel{Name: UnknownKernel, Agent: agent}
	if symbol != nil {
		object := s.tables.codeObject(symbol.CodeObjectID)
		k.Name, k.Symbol, k.CodeObject = nameOf(symbol), *symbol, object.URI
		k.Entry = symbol.Entry - object.LoadBase
		if agent == (record.Agent{}) {
			k.Agent = s.tables.agent(object.AgentID)
		}
	}
	s.kernels[symbol] = s.collector.kernel(k)
	return s.kernels[symbol]
}

func nameOf(symbol *record.Kernel) string {
	switch {
	case symbol.Name != "":
		return symbol.Name
	case symbol.Symbol != "":
		return symbol.Symbol
	}
	return fmt.Sprintf("(kernel %d)", symbol.ID)
}

// finish adds what the capture's tables say, now that they are complete.
func (s *Stream) finish() {
	p := &s.collector.profile
	p.Methods = appendNew(p.Methods, s.capture.Method)
	p.Simulated = p.Simulated || s.capture.Simulated || s.truth != nil
	for i := range s.capture.Dispatches {
		d := &s.capture.Dispatches[i]
		if l := s.launch(d.ID); l.symbol != nil {
			s.kernel(l.symbol, l.agent).addDispatch(d)
		}
	}
	if p.Exact {
		s.applyTruth()
	}
	s.noteGaps()
}

func (k *Kernel) addDispatch(d *record.Dispatch) {
	if k.Workgroups() > 0 && (d.GridSize != k.Launch.GridSize || d.WorkgroupSize != k.Launch.WorkgroupSize) {
		k.MixedShapes = true
	}
	if k.Dispatches == 0 || duration(d) > duration(&k.Launch) {
		k.Launch = *d
	}
	k.Dispatches++
	k.Nanoseconds += duration(d)
}

func duration(d *record.Dispatch) uint64 { return d.End - min(d.End, d.Start) }

func (s *Stream) noteGaps() {
	c := s.collector
	if len(s.sites) == 0 {
		return
	}
	if s.capture.Method == record.HostTrap && !c.profile.Exact {
		c.Note("Host-trap samples carry no stall reasons, and land up to two instructions past the one that held " +
			"the wave. Stochastic sampling (gfx942 and later) gives reasons and exact PCs.")
	}
	if !s.capture.Fields.Has(record.FieldPC) {
		c.Note("A CSV holds no PCs, so equal instructions on one source line count as one. " +
			"The JSON of the same run also has PCs, pipe use and CUs.")
	}
	unsampled := 0
	for _, d := range s.capture.Dispatches {
		if s.launch(d.ID).samples == 0 {
			unsampled++
		}
	}
	if unsampled > 0 && !c.profile.Exact {
		c.Note(fmt.Sprintf("No sample fell on %d of the %d dispatches, so shares leave them out.", unsampled, len(s.capture.Dispatches)))
	}
	if len(s.capture.Kernels) == 0 {
		c.Note("The capture names no kernels, so all its samples are shown together. " +
			"Record with --kernel-trace, and keep the kernel_trace file beside the samples.")
	}
}
