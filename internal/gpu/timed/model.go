package timed

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/gpu/traits"
	"github.com/wavesim/wavesim/sampler/record"
)

// An action is what the scheduler does about an instruction.
type action uint8

const (
	useVALU action = iota
	useScalar
	useMatrix
	useTranscendental // where that is a unit of its own
	branch
	accessScalar
	accessLDS
	accessVector
	joinBarrier
	signalBarrier
	setPriority
	readClock

	// These take no issue slot.
	pause
	waitForCounters
	awaitBarrier
	startClause
	end
)

// An op is one instruction's timing on one chip.
type op struct {
	observe.Op
	line   uint32 // of the instruction cache
	action action
	pipe   record.Pipe
	// usesCounters is set if it raises a wait counter or waits for one.
	usesCounters         bool
	pairable, readsClock bool
	control              memsys.Control
	// inTurn is set if the emulator must wait for it to issue, since its order
	// among other waves' instructions can matter, or since it reads the clock.
	inTurn bool
	// flowsOn is set if the next op competes in the very next slot, just as this one did.
	flowsOn bool
	// entryServesNext is set if the next op meets the same bank conflicts, and so reuses this one's trace entry.
	entryServesNext bool
	// straight is how many instructions the emulator can execute from here before it must add to the trace.
	straight int32
	sparing  sparing
	next     *op
	// cycles is how long it holds its pipe or, if it has none, its wave.
	cycles int32
	// valuCycles is how long it keeps other instructions from the VALU.
	valuCycles int32
	// sendCycles and returnCycles are its times on the buses to LDS and back.
	sendCycles, returnCycles int16
	// sendsData is set if it sends LDS more than addresses.
	sendsData bool
	// dependencies delay its operands, and fetches its arrival.
	dependencies, fetches []dependency

	// limits holds the count to which each counter must fall before the op can go.
	limits [traits.NumCounters]uint8
	// limited has a bit for each counter that has a limit.
	limited uint8
	// raises lists the counters that it raises, and counter is the first of them.
	counter traits.Counter
	raises  []traits.Counter

	*traits.Traits
	source    *emu.Op
	registers registerSet
	// loop is the outermost loop around the op, and freeLoop the outermost without a barrier.
	loop, freeLoop span
}

func (o *op) accesses() bool { return o.action >= accessScalar && o.action <= accessVector }

// jumps reports whether a wave takes a branch or jump. Taking it does not change the answer.
func (o *op) jumps(w *emu.Wave) bool {
	if taken := o.source.Taken; taken != nil {
		return taken(w)
	}
	return !o.isConditional()
}

// A model is a dispatch's code with its timing on one chip.
type model struct {
	*chip.Chip
	generation arbiter.Generation
	slot       int64
	// lanes is the size of the dispatch's waves, and passes how many native waves make one.
	lanes, passes int
	// lineBias takes the numbers of lines past memsys.PresentLines unless all the code fits the instruction cache.
	lineBias uint32
	// polls is set if waves may wait for each other elsewhere than at barriers.
	polls bool
	// drains is set if memory instructions and the ALUs wait for each other whatever registers they use.
	drains bool
	// ordersLDS is set if every LDS access waits for its turn, and landsLate if some are loads to LDS.
	ordersLDS, landsLate bool
	countersUsed         traits.Counter
	waitCounters         *[traits.NumCounters]isa.WaitCounter
	// ops has an entry for each of the program's, and then the end of a wave that is cut short.
	ops []op
}

func newModel(d *dispatch.Dispatch, config *Config) (*model, error) {
	c, target := config.Chip, d.Arch.Target
	m := &model{
		Chip: c, generation: traits.Generation(target), slot: int64(c.Issue.SlotCycles), passes: max(d.Arch.Lanes()/c.Unit.Lanes, 1),
		lanes: d.Arch.Lanes(), waitCounters: traits.Counters(target), countersUsed: traits.CountersUsed(target), ops: make([]op, len(d.Ops)+1),
	}
	m.drains = c.Forward.Drains == 1 && !slices.ContainsFunc(d.Ops, func(op emu.Op) bool { return op.SetsScheduling() })
	lineBytes := uint64(c.InstructionCache.LineBytes)
	for i := range d.Ops {
		o := &m.ops[i]
		if err := m.check(&d.Ops[i]); err != nil {
			return nil, err
		}
		m.describe(o, i, &d.Ops[i], &d.Traits[i], &config.Lift)
		if !config.Lift.Fetch {
			o.line = 1 + uint32(o.source.Addr/lineBytes-d.Ops[0].Addr/lineBytes)
		}
	}
	if int(m.ops[len(d.Ops)-1].line)*c.InstructionCache.LineBytes > c.InstructionCache.Bytes/2 {
		m.lineBias = memsys.PresentLines
	}
	cut := traits.Of(nil)
	*m.cutOp() = op{Op: observe.Op{Index: int32(len(d.Ops)), Hidden: true, Profile: m.generation.Profile(cut.Class)}, action: end, Traits: &cut}
	if c.VALU.Banks > 0 && m.passes == 1 {
		m.addBankStalls()
	}
	ways := newPaths(m, d)
	ways.findDependencies()
	if c.Fetch.Latency > 0 && !config.Lift.Fetch {
		ways.findFetches()
	}
	m.findTurns(d)
	m.planSparing(d)
	for i := range d.Ops {
		o, next := &m.ops[i], &m.ops[i+1]
		o.flowsOn = next.Issues && o.action != branch && next.action == o.action && next.pipe == o.pipe && next.pairable == o.pairable &&
			next.line == o.line && next.dependencies == nil && next.fetches == nil && next.sparing == sparing{} && (!next.usesCounters || o.entryServesNext)
	}
	m.findRegisters(d.Code.VGPRs, d.AGPRs)
	return m, nil
}

// check refuses an instruction that would run, but has no time.
func (m *model) check(source *emu.Op) error {
	if source.Err != nil {
		return nil //nolint:nilerr // a wave that reaches it faults
	}
	name := source.Inst.Op.Name
	if _, ok := m.Matrix.Cycles[name]; !ok && traits.IsMatrix(name) {
		return fmt.Errorf("%s cannot be timed: the chip %s lacks matrix.cycles.%[1]s", name, m.Name)
	}
	return traits.Check(source.Inst.Arch.Target, source.Inst.Op)
}

// describe fills in all of an op that does not depend on its neighbours.
func (m *model) describe(o *op, index int, source *emu.Op, t *traits.Traits, lift *Lift) {
	profile := m.generation.Profile(t.Class)
	*o = op{Traits: t, source: source, pipe: profile.Pipe}
	o.Index, o.Profile, o.CompetesEarly = int32(index), profile, profile.CompetesWithoutOperands()
	for which, count := range t.Wait {
		o.limits[which] = uint8(count)
		if t.Raises[which] {
			o.limits[which] = uint8(m.waitCounters[which].Max - 1)
			o.raises = append(o.raises, traits.Counter(which))
			o.counter = o.raises[0]
		}
		if count != traits.NoWait || t.Raises[which] {
			o.limited |= 1 << which
		}
	}
	o.usesCounters = t.Class == arbiter.Wait || o.raises != nil
	if in := source.Inst; in != nil {
		o.readsClock = traits.MayReadClock(in)
		if t.Class == arbiter.Jump && in.Arch.Target.Has(isa.ScalarJumps) {
			o.pipe = record.PipeScalar
		}
		o.control = memsys.Control{
			Coherent: t.Coherent, Streaming: in.NonTemporal(), Invalidates: traits.InvalidatesL1(in), AlwaysHits: lift.Hits != nil && lift.Hits(source),
			DeviceScope: traits.HasDeviceScope(in), WritesBack: traits.WritesBackL2(in),
		}
	}
	m.plan(o, lift)
	m.planLDS(o, source.Inst)
	o.Issues = o.action < pause
}

func (m *model) cutOp() *op { return &m.ops[len(m.ops)-1] }

// onSlot returns the first issue slot at or after a cycle.
func (m *model) onSlot(cycle int64) int64 {
	return (cycle + m.slot - 1) &^ (m.slot - 1) // a slot is a power of two
}

// plan gives an op its action and its cycles.
func (m *model) plan(o *op, lift *Lift) {
	in := o.source.Inst
	if in == nil {
		o.action = pause
		return
	}
	name := in.Op.Name
	o.action, o.cycles = useScalar, int32(m.slot)
	switch o.Class {
	case arbiter.Vector, arbiter.DualVector:
		m.planVector(o, in)
		if lift.VALU && o.Rate != traits.Transcendental && o.Rate != traits.F64Transcendental {
			o.action, o.cycles, o.CompetesEarly = pause, 0, false
		}
	case arbiter.Matrix:
		m.planMatrix(o, in)
	case arbiter.LDS:
		o.action = accessLDS
	case arbiter.Flat, arbiter.Global, arbiter.Buffer:
		o.action = accessVector
	case arbiter.Branch, arbiter.Jump:
		o.action, o.cycles = branch, int32(m.Issue.BranchTaken)
		if lift.Fetch {
			o.cycles = int32(m.Issue.BranchNotTaken)
		}
	case arbiter.Barrier:
		if o.AwaitsGroup && !lift.Barriers {
			o.action = joinBarrier
		} else if in.SignalsWorkgroup() && !lift.Barriers {
			o.action = signalBarrier
		}
	case arbiter.BarrierWait:
		o.action, o.cycles = pause, 0
		if o.AwaitsGroup && !lift.Barriers {
			o.action = awaitBarrier
		}
	case arbiter.Wait:
		o.action, o.cycles = waitForCounters, int32(m.Issue.WaitSlots)*int32(m.slot)
		if m.waitsForALU(o) {
			o.cycles = 0
		}
	case arbiter.Clause:
		o.action = startClause
	case arbiter.Sleep:
		o.action, o.cycles = pause, max(int32(in.Imm&0x7f)*int32(m.Issue.SleepCycles), o.cycles)
	case arbiter.Internal:
		o.action, o.cycles = pause, 0
		if name == "s_nop" {
			o.cycles = int32(in.Imm&0xf+1) * int32(m.slot)
		} else if strings.HasPrefix(name, "s_endpgm") {
			o.action = end
		}
	default:
		switch {
		case o.UsesMemory():
			o.action = accessScalar
		case name == "s_setprio":
			o.action = setPriority
		case o.readsClock:
			o.action = readClock
		}
	}
}

func (m *model) planVector(o *op, in *isa.Inst) {
	v := &m.VALU
	cycles := [...]int{
		traits.Plain: v.Cycles, traits.Transcendental: v.Transcendental, traits.F64: v.F64,
		traits.F64Transcendental: v.F64Transcendental, traits.PackedF32: v.PackedF32,
		traits.Multiply32: v.Multiply32, traits.Integer64: v.Integer64,
	}[o.Rate]
	o.action, o.cycles = useVALU, int32(cycles*m.passes)
	if v.SecondALU == 1 && traits.SuitsSecondALU(in) {
		o.cycles = int32(cycles)
	}
	if in.Dst.Kind == isa.SGPR && o.Rate == traits.Transcendental { // of a single value
		o.cycles = int32(v.Cycles)
	}
	o.valuCycles = o.cycles
	if o.Rate == traits.Transcendental && v.SeparateTrans == 1 {
		o.action, o.valuCycles = useTranscendental, min(int32(v.Cycles*m.passes), o.cycles)
	}
	vectorReads := 0
	for _, r := range o.Reads {
		if r.IsVector() {
			vectorReads++
		}
	}
	o.pairable = v.DualIssue == 1 && o.Rate == traits.Plain && vectorReads <= v.DualIssueVGPRs &&
		(in.Enc == isa.VOP1 || in.Enc == isa.VOP2) && in.Ext == isa.Plain
}

func (m *model) planMatrix(o *op, in *isa.Inst) {
	name := in.Op.Name
	cycles := m.Matrix.Cycles[name]
	if wide, ok := m.Matrix.Cycles8Bit[name]; ok && traits.Has8BitSource(in) {
		cycles = wide
	}
	o.action, o.cycles = useMatrix, max(int32(math.Ceil(float64(cycles)/m.Matrix.Speed)), int32(m.slot))
	o.valuCycles = o.cycles
	if blocked, ok := m.Matrix.VALUBlocked[name]; ok {
		o.valuCycles = min(int32(blocked), o.cycles)
	}
}
