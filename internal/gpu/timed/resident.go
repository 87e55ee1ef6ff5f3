package timed

import (
	"math/bits"
	"slices"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/observe"
)

// residents are the workgroups and waves of one unit, from their start to their release.
type residents struct {
	unit     *unit
	arrivals []arrival // by time
	// starting is the workgroup whose waves are arriving.
	starting *group
	live     int
	// An ended wave keeps its slot until its stores are done. drainEnds holds
	// when, for those where that is known and to come, and undrained counts the others.
	drainEnds []int64
	undrained int

	spareWaves  []*wave
	spareGroups []*group
	groups      int
	occupancy   occupancy
}

// occupancy is how full one unit has been.
type occupancy struct {
	end, liveSince int64
	// busyCycles are those in which it held any wave.
	busyCycles int64
	// countedWaveCycles weighs each by the waves that held slots.
	waveCycles, countedWaveCycles float64
}

// An arrival is a wave that the dispatcher has sent.
type arrival struct {
	at          int64
	group       int64 // from takeGroup
	index, simd uint8
}

type group struct {
	dispatch.Group
	slot uint8
	// live counts the waves that have not ended, and held those that still hold resources.
	live, held int
	drained    int64
	// pick is nil outside an excerpt.
	pick      *Pick
	pickIndex int32
	barrier
	// cut is set once one of the waves has been stopped early.
	cut      bool
	landings []*landing
}

func (p *residents) expect(a arrival) {
	p.arrivals = append(p.arrivals, a)
	p.unit.agenda.next = min(p.unit.agenda.next, a.at)
}

func (p *residents) admit(now int64) {
	due := 0
	for ; due < len(p.arrivals) && p.arrivals[due].at <= now; due++ {
		p.startWave(p.arrivals[due], now)
	}
	p.arrivals = slices.Delete(p.arrivals, 0, due)
}

func (p *residents) startGroup(a arrival) {
	var g *group
	if last := len(p.spareGroups) - 1; last >= 0 {
		g, p.spareGroups = p.spareGroups[last], p.spareGroups[:last]
	} else {
		g = &group{slot: uint8(p.groups)}
		p.groups++
	}
	r := p.unit.run
	number := a.group
	if r.Excerpt != nil {
		g.pick, g.pickIndex = &r.Excerpt.Picks[a.group], int32(a.group)
		number, g.pick.Start = g.pick.Number, a.at
	}
	r.StartGroup(&g.Group, number)
	g.live, g.held, g.cut = r.WavesPerGroup(), r.WavesPerGroup(), false
	g.barrier = barrier{atBarrier: g.atBarrier[:0]}
	g.landings, p.starting = g.landings[:0], g
}

func (p *residents) startWave(a arrival, now int64) {
	u := p.unit
	r, s := u.run, &u.simds[a.simd]
	if a.index == 0 {
		p.startGroup(a)
	}
	w, g := p.newWave(), p.starting
	w.timing = timing{simd: s, group: g, banks: u.banksOf(g, s), emulated: u.emulator.acquire(), left: r.WaveLimit}
	w.SIMD, w.Slot, w.Index, w.Group = s.id, uint8(bits.TrailingZeros32(^s.slots)), a.index, &g.ID
	w.counters.reset()
	w.trace.length, w.trace.ahead = 0, 0
	if w.Weight = 1; g.pick != nil {
		w.joinExcerpt(r, now)
	}
	r.StartWave(w.emulated, &g.Group, int(a.index), (u.index*len(u.simds)+int(s.id))*u.Unit.WaveSlots+int(w.Slot), u.emulator.view)
	r.Place(w.emulated, w.place())

	if p.live == 0 {
		u.events.Sampler.Start(now)
	}
	p.setLive(p.live+1, now)
	s.add(w)
	w.moveOn(nil, now, now, now+int64(u.Dispatch.FirstFetch))
	s.sleep(w)
}

func (p *residents) newWave() (w *wave) {
	if last := len(p.spareWaves) - 1; last >= 0 {
		w, p.spareWaves = p.spareWaves[last], p.spareWaves[:last]
		return w
	}
	w = &p.unit.emulator.worker.waves.Take(1)[0]
	w.trace.startIn(&w.inlineTrace)
	for i := range w.counters {
		w.counters[i].pending = w.inlineCounters[i][:0]
	}
	return w
}

// endWave takes a wave off its SIMD. Its resources stay held until its stores are done.
func (p *residents) endWave(w *wave, now int64) {
	w.takeTraps(observe.AllInstructions)
	if w.group.pick != nil {
		w.leaveExcerpt(now)
	}
	w.simd.remove(w)
	p.setLive(p.live-1, now)
	if p.live == 0 {
		p.unit.events.Sampler.Stop()
	}
	w.group.live--
	w.group.openBarrier(p.unit, now)
	w.draining, w.Since = true, now
	p.undrained++
	p.drain(w)
}

// drain releases an ended wave once the end of all its memory instructions is known.
func (p *residents) drain(w *wave) {
	done := max(w.Since, w.counters.allDone())
	if done >= never {
		return
	}
	if p.undrained--; done > p.occupancy.liveSince {
		p.drainEnds = append(p.drainEnds, done)
	}
	u, g := p.unit, w.group
	latency := int64(u.Dispatch.ReleaseLatency)
	g.drained, p.occupancy.end = max(g.drained, done), max(p.occupancy.end, done)
	g.held--
	if g.held == 0 {
		done = g.drained
		p.spareGroups = append(p.spareGroups, g)
		if g.pick != nil {
			g.pick.End = done
		}
	}
	u.outbox.releases = append(u.outbox.releases, release{done + latency, u.agenda.resources, w.SIMD, g.held == 0})
	if w.emulated != nil {
		u.emulator.release(w)
	}
	p.spareWaves = append(p.spareWaves, w)
}

func (p *residents) setLive(live int, now int64) {
	o := &p.occupancy
	span := float64(now - o.liveSince)
	o.waveCycles += span * float64(p.live)
	if p.live > 0 {
		o.busyCycles += now - o.liveSince
	}
	held, later := span*float64(p.live+p.undrained), p.drainEnds[:0]
	for _, end := range p.drainEnds {
		if held += float64(min(end, now) - o.liveSince); end > now {
			later = append(later, end)
		}
	}
	o.countedWaveCycles += held * float64(p.live)
	p.live, o.liveSince, p.drainEnds = live, now, later
}

// holdingSlots returns the wave count of a sample.
func (p *residents) holdingSlots(s *simd, now int64) int {
	if p.unit.run.Arch.Target.Has(isa.WaveCountBySIMD) {
		return int(s.count)
	}
	count := p.live + p.undrained
	for _, end := range p.drainEnds {
		if end > now {
			count++
		}
	}
	return count
}

// appendTo leaves out the waves that the emulator has already taken to their end.
func (p *residents) appendTo(waves []dispatch.Resident) []dispatch.Resident {
	u := p.unit
	for i := range u.simds {
		for _, w := range u.simds[i].waves[:u.simds[i].count] {
			if w.emulated == nil {
				continue
			}
			resident := dispatch.Resident{Wave: w.emulated}
			if !w.isCut() {
				resident.Executed = u.run.WaveLimit - w.left
			}
			if w.AtBarrier && w.Ready >= never && w.trace.ahead == 0 {
				resident.Barrier = w.op.source
			}
			waves = append(waves, resident)
		}
	}
	return waves
}
