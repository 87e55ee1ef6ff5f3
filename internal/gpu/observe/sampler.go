package timed

import (
	"slices"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/sampler"
	"github.com/wavesim/wavesim/sampler/record"
)

// Sampling says when to sample, and where the samples go.
type Sampling struct {
	// Deliver may raise the Schedule's Level.
	Schedule *sampler.Schedule
	Method   record.Method
	// Deliver does not keep the slice.
	Deliver func([]Sample) error
}

// A Sample lacks what only the caller knows. Its Timestamp is the cycle, and
// its Instruction the index of the op.
type Sample struct {
	record.Sample
	// Depth is that of the tick.
	Depth uint8
}

// A trap is a host trap that a wave takes after some more instructions.
type trap struct {
	wave *wave
	skid int
	tick sampler.Tick
}

func (r *run) deliverSamples() error {
	for _, room := range r.due {
		if u := room.unit; room.sampled {
			if err := r.Sampling.Deliver(u.samples); err != nil {
				return err
			}
			u.samples = u.samples[:0]
		}
	}
	return nil
}

func (u *unit) findTick(from int64) {
	if s := u.run.Sampling; s != nil {
		u.tick = s.Schedule.Next(u.room.index, from)
		u.tickSlot = u.tick.Cycle - u.tick.Cycle%u.slot
	}
}

func (u *unit) nextTick() {
	u.tick = u.run.Sampling.Schedule.After(u.room.index, u.tick)
	u.tickSlot = u.tick.Cycle - u.tick.Cycle%u.slot
}

// sampleBefore takes the ticks of slots in which nothing happened. Sampling
// only reads, so it cannot disturb the run.
func (u *unit) sampleBefore(now int64) {
	for ; u.tickSlot < now; u.nextTick() {
		u.sampleTick()
	}
}

// sampleAt takes the ticks of the slot that is about to be decided.
func (u *unit) sampleAt(now int64) {
	for i := range u.simds {
		if s := &u.simds[i]; s.next <= now {
			s.wake(now)
		}
	}
	for ; u.tickSlot == now; u.nextTick() {
		u.sampleTick()
	}
}

func (u *unit) sampleTick() {
	picked := u.tick.Slot
	for i := range u.simds {
		if picked != sampler.AllSlots && picked%len(u.simds) != i {
			continue
		}
		s := &u.simds[i]
		s.hold(u.tickSlot)
		decision := u.generation.Decide(&s.Slot)
		for _, w := range s.waves[:s.count] {
			if w.op == u.cutOp() || picked != sampler.AllSlots && picked/len(u.simds) != int(w.slot) {
				continue
			}
			if u.run.Sampling.Method == record.Stochastic {
				u.samples = append(u.samples, w.snapshot(u.tick, u.tickSlot, &decision))
				continue
			}
			skid := u.tick.Skid(int(w.slot)*len(u.simds)+i, u.Sampling.HostTrapSkid)
			u.traps, w.trapped = append(u.traps, trap{w, skid, u.tick}), true
			u.takeTraps(w, false)
		}
	}
}

// skid counts an instruction that a wave has run since it was sent a trap.
func (u *unit) skid(w *wave) {
	for i := range u.traps {
		if u.traps[i].wave == w {
			u.traps[i].skid--
		}
	}
}

// takeTraps samples the traps that a wave has reached, or at its end all of them.
func (u *unit) takeTraps(w *wave, all bool) {
	if !w.trapped {
		return
	}
	w.trapped = false
	u.traps = slices.DeleteFunc(u.traps, func(t trap) bool {
		due := t.wave == w && (all || t.skid <= 0)
		if due {
			u.samples = append(u.samples, w.locate(t.tick))
		}
		w.trapped = w.trapped || t.wave == w && !due
		return due
	})
}

// locate returns the part of a sample that both methods have.
func (w *wave) locate(tick sampler.Tick) Sample {
	id := w.group.ID
	return Sample{Depth: uint8(tick.Depth), Sample: record.Sample{
		Timestamp: uint64(tick.Cycle), ExecMask: w.exec(), Instruction: w.op.index, Hardware: w.place(),
		Workgroup: record.Dim3{X: id[0], Y: id[1], Z: id[2]}, WaveInGroup: w.index,
	}}
}

func (w *wave) snapshot(tick sampler.Tick, now int64, d *arbiter.Decision) Sample {
	s, profile := w.locate(tick), w.op.profile
	s.WaveCount = uint32(w.simd.unit.live)
	s.PipesIssued, s.PipesStalled, s.DualIssueVALU = d.PipesIssued, d.PipesStalled, d.DualVALU
	if s.Issued = d.Issued&w.bit() != 0; s.Issued {
		s.Type, s.Reason = profile.Type, record.ReasonOtherWait // as hardware leaves it
		if w.op.Class == arbiter.Branch && w.notes[w.nextNote].taken {
			s.Type = record.TypeBranchTaken
		}
		return s
	}
	s.Type, s.Reason = record.TypeNoInst, profile.Reasons[w.cause(now, d)]
	if s.Reason == record.ReasonArbiterNotWin || s.Reason == record.ReasonArbiterWinExStall {
		s.Type = profile.Type
	}
	return s
}

// cause says why a wave does not issue in a slot. The tally charges the same.
func (w *wave) cause(now int64, d *arbiter.Decision) arbiter.Cause {
	switch {
	case w.state == atBarrier:
		return arbiter.AtBarrier
	case w.state == competing && d.Refused&w.bit() != 0:
		return arbiter.PipeRefused
	case w.state == competing:
		return arbiter.Lost
	case now < w.fetched:
		return arbiter.Fetching
	case w.op.issues():
		return arbiter.Operand
	}
	return arbiter.Executing
}

func (w *wave) place() record.HardwareID {
	const workgroupIDs = 16
	id := w.simd.unit.room.place
	id.SIMD, id.WaveSlot, id.WorkgroupSlot = w.simd.id, w.slot, w.group.slot%workgroupIDs
	id.MicroEngine = 1 // the one that serves compute queues
	return id
}

// hardwareRegisters packs a place as s_getreg reads it.
func hardwareRegisters(g arbiter.Generation, id record.HardwareID) [2]uint32 {
	slot, simd, cu, array := uint32(id.WaveSlot), uint32(id.SIMD), uint32(id.CU), uint32(id.ShaderArray)
	engine, group, me := uint32(id.ShaderEngine), uint32(id.WorkgroupSlot), uint32(id.MicroEngine)
	if g == arbiter.GFX11 {
		return [2]uint32{slot | simd<<8 | cu<<10 | array&1<<16 | engine<<18, me<<8 | group<<16}
	}
	return [2]uint32{slot | simd<<4 | cu<<8 | array&1<<12 | engine<<13 | group<<16 | me<<30}
}
