package timed

import (
	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/gpu/traits"
	"github.com/wavesim/wavesim/sampler"
	"github.com/wavesim/wavesim/sampler/record"
)

// tickBefore takes the ticks of slots in which nothing happened. A tick only
// reads, so it cannot disturb the run.
func (u *unit) tickBefore(now int64) {
	for ticks := &u.events.Sampler; ticks.Slot < now; ticks.Advance() {
		u.tick(ticks)
	}
}

// tickAt takes the ticks of the slot that is about to be decided.
func (u *unit) tickAt(now int64) {
	for i := range u.simds {
		if s := &u.simds[i]; s.next <= now {
			s.wake(now)
		}
	}
	for ticks := &u.events.Sampler; ticks.Slot == now; ticks.Advance() {
		u.tick(ticks)
	}
}

// tick shows the sampler the waves that it has picked.
func (u *unit) tick(ticks *observe.Sampler) {
	picked := ticks.Tick.Slot
	for i := range u.simds {
		if picked != sampler.AllSlots && picked%len(u.simds) != i {
			continue
		}
		s := &u.simds[i]
		s.hold(ticks.Slot)
		decision := u.generation.Decide(&s.Slot)
		for _, w := range s.waves[:s.count] {
			slot := int(w.Slot)*len(u.simds) + i
			if w.op.Hidden || picked != sampler.AllSlots && picked != slot {
				continue
			}
			seen := w.sighting()
			seen.Decision, seen.Wave, seen.WaveCount = &decision, w.bit(), u.residents.holdingSlots(w.simd, ticks.Slot)
			seen.BranchTaken = decision.Issued&w.bit() != 0 && w.op.Class == arbiter.Branch && w.trace.peek().taken
			if u.run.Arch.Target.Has(isa.SampledCounters) {
				seen.HasMemoryCounters, seen.Memory = true, w.memoryCounters(ticks.Slot)
			}
			ticks.Seen(&w.Stay, &seen, slot)
		}
	}
}

func (w *wave) sighting() observe.Sighting {
	return observe.Sighting{Op: &w.op.Op, Exec: w.exec(), Place: w.place(), Pick: w.group.pickIndex}
}

// memoryCounters reads the wave's wait counters in a cycle. Those that count nothing here stay 0.
func (w *wave) memoryCounters(now int64) record.MemoryCounters {
	u := w.simd.unit
	read := func(traffic isa.Traffic) uint8 {
		which := traits.CounterOf(u.run.Arch.Target, traffic)
		return uint8(w.counters[which].at(now, u.waitCounters[which].OutOfOrder))
	}
	return record.MemoryCounters{
		Load: read(isa.VectorLoad), Store: read(isa.VectorStore), DS: read(isa.LocalAccess), KM: read(isa.ScalarAccess), Async: read(isa.AsyncTransfer),
	}
}

// takeTraps lets a wave that has been sent host traps take those that it has reached.
func (w *wave) takeTraps(instructions int) {
	if w.Trapped {
		seen := w.sighting()
		w.simd.unit.events.Sampler.Moved(&w.Stay, &seen, instructions)
	}
}

func (w *wave) place() record.HardwareID {
	workgroupIDs := uint8(16)
	if w.simd.unit.run.Arch.Target.Has(isa.SampledCounters) {
		workgroupIDs = 32
	}
	id := w.simd.unit.place
	id.SIMD, id.WaveSlot, id.WorkgroupSlot = w.SIMD, w.Slot, w.group.slot%workgroupIDs
	// The first microengine serves compute queues. The kernel driver keeps the lowest queues and address spaces for itself.
	id.MicroEngine, id.Queue, id.VM = 1, 2, 8
	return id
}
