package timed

import (
	"math/bits"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/sampler/record"
)

const maxWaveSlots = 16

// A simd holds waves, oldest first, and the pipes that only they use. A wave
// either sleeps until a known cycle or competes in every slot.
type simd struct {
	// next is the next slot in which anything can change, and nextWake the next in which a sleeper does.
	next, nextWake int64
	unit           *unit
	arbiter.Slot

	asleep arbiter.Waves
	// late are the waves that compete although an operand is not ready.
	late           arbiter.Waves
	transcendental arbiter.Waves
	// refused are the waves that the pipes have refused since refusedAt.
	refused   arbiter.Waves
	refusedAt int64

	// free holds the cycle from which each pipe can take an instruction.
	free               [record.NumPipes]int64
	transcendentalFree int64
	lds                ldsPath
	vectorQueue        memsys.Queue
	cu                 *memsys.CU

	id    uint8
	count uint8
	slots uint32 // the wave slots in use
	// ages holds the place in waves of each slot's wave.
	ages  [maxWaveSlots]uint8
	waves [maxWaveSlots]*wave
	// wakeTimes spares a search of the sleepers a visit to each.
	wakeTimes [maxWaveSlots]int64
}

func (s *simd) oldest(waves arbiter.Waves) *wave {
	return s.waves[bits.TrailingZeros32(uint32(waves))%maxWaveSlots]
}

// step runs one issue slot.
func (s *simd) step(now int64) {
	u := s.unit
	if s.refused != 0 || s.nextWake <= now {
		s.wake(now)
	}
	if s.Wanted == 0 {
		s.next = s.nextWake
		return
	}
	freed := s.hold(now)
	issued, refused := u.generation.Winners(&s.Slot)
	s.refused, s.refusedAt = refused, now
	if issued == 0 {
		s.next = min(u.onSlot(freed), s.nextWake)
		return
	}
	if u.Issue.Arbitration == chip.RoundRobin {
		s.Serve(issued)
	}
	for ; issued != 0; issued &= issued - 1 {
		s.issue(s.oldest(issued), issued&-issued, now)
	}
	s.next = s.nextWake
	if s.Wanted != 0 {
		s.next = now + u.slot
	}
}

// wake brings the SIMD up to the start of a slot.
func (s *simd) wake(now int64) {
	for ; s.refused != 0; s.refused &= s.refused - 1 {
		s.oldest(s.refused).Refused += now - s.refusedAt
	}
	if s.nextWake > now {
		return
	}
	s.nextWake = never
	// Youngest first, since a wave that ends moves the younger ones.
	for rest := s.asleep; rest != 0; {
		age := bits.Len32(uint32(rest)) - 1
		rest &^= 1 << age
		if at := s.wakeTimes[age%maxWaveSlots]; at > now {
			s.nextWake = min(s.nextWake, at)
		} else {
			s.asleep &^= 1 << age
			s.waves[age%maxWaveSlots].wake(now)
		}
	}
}

// hold marks the waves whose pipe is busy, and returns when the first of those is freed.
func (s *simd) hold(now int64) (freed int64) {
	held, freed := arbiter.Waves(0), int64(never)
	for pipes := s.Wanted; pipes != 0; pipes &= pipes - 1 {
		pipe := record.Pipe(bits.TrailingZeros16(uint16(pipes)))
		free := s.free[pipe]
		if pipe == record.PipeMatrix {
			free = max(free, s.free[record.PipeVALU])
		}
		if free > now {
			held, freed = held|s.Wants[pipe], min(freed, free)
		}
	}
	if s.transcendental != 0 && s.transcendentalFree > now {
		held, freed = held|s.transcendental, min(freed, s.transcendentalFree)
	}
	for late := s.late; late != 0; late &= late - 1 {
		if ready := s.oldest(late).Ready; ready > now {
			held, freed = held|late&-late, min(freed, ready)
		}
	}
	s.Held = held
	return freed
}

// watchVectorQueue is called when the queue's next entry may have changed.
func (s *simd) watchVectorQueue() {
	free := s.vectorQueue.Free()
	s.free[record.PipeFlat], s.free[record.PipeTex] = free, free
}

// queue makes a wave compete if it can by a cycle, and otherwise sleep.
func (s *simd) queue(w *wave, bit arbiter.Waves, by int64) {
	o := w.op
	if !o.Issues || w.wakesAt() > by {
		s.sleep(w)
		return
	}
	s.Wants[o.pipe] |= bit
	s.Wanted |= 1 << o.pipe
	if o.pairable {
		s.Pairable |= bit
	}
	if o.action == useTranscendental {
		s.transcendental |= bit
	}
	if w.Ready > by {
		s.late |= bit
	}
}

func (s *simd) withdraw(pipe record.Pipe, bit arbiter.Waves) {
	s.Wants[pipe] &^= bit
	if s.Wants[pipe] == 0 {
		s.Wanted &^= 1 << pipe
	}
	s.Pairable &^= bit
	s.transcendental &^= bit
	s.late &^= bit
}

func (s *simd) sleep(w *wave) {
	age, at := s.ages[w.Slot%maxWaveSlots]%maxWaveSlots, w.wakesAt()
	s.asleep |= 1 << age
	s.wakeTimes[age] = at
	s.nextWake = min(s.nextWake, at)
	s.next = min(s.next, s.nextWake)
}

// raise puts a wave at a level of priority.
func (s *simd) raise(w *wave, level int) {
	for i := range s.Raised {
		s.Raised[i] &^= w.bit()
		if i < level {
			s.Raised[i] |= w.bit()
		}
	}
}

func (s *simd) add(w *wave) {
	s.ages[w.Slot], s.waves[s.count] = s.count, w
	s.slots |= 1 << w.Slot
	s.count++
}

func (s *simd) remove(w *wave) {
	older := w.bit() - 1
	closeUp := func(waves *arbiter.Waves) { *waves = *waves&older | *waves>>1&^older }
	for pipes := s.Wanted; pipes != 0; pipes &= pipes - 1 {
		closeUp(&s.Wants[bits.TrailingZeros16(uint16(pipes))])
	}
	for i := range s.Raised {
		closeUp(&s.Raised[i])
	}
	closeUp(&s.Pairable)
	closeUp(&s.Served)
	closeUp(&s.asleep)
	closeUp(&s.late)
	closeUp(&s.transcendental)
	s.count--
	gone := s.ages[w.Slot]
	for age := gone; age < s.count; age++ {
		s.waves[age], s.wakeTimes[age] = s.waves[age+1], s.wakeTimes[age+1]
	}
	s.slots &^= 1 << w.Slot
	for slots := s.slots; slots != 0; slots &= slots - 1 {
		if age := &s.ages[bits.TrailingZeros32(slots)%maxWaveSlots]; *age > gone {
			*age--
		}
	}
}
