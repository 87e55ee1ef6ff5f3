package timed

import (
	"math/bits"
	"slices"

	"github.com/wavesim/wavesim/internal/gpu/dispatch"
)

// residents are the workgroups and waves of one unit.
type residents struct {
	arrivals []arrival // by time
	// starting is the workgroup whose waves are arriving.
	starting *group
	live     int

	spareWaves  []*wave
	spareGroups []*group
	groups      int
}

// An arrival is a wave that the dispatcher has sent.
type arrival struct {
	at          int64
	group       int64 // in the selection
	index, simd uint8
}

type group struct {
	dispatch.Group
	slot uint8
	// live counts the waves that have not ended, and held those that still hold resources.
	live, held       int
	started, drained int64
	steady           bool
	atBarrier        []*wave
	// cut is set once one of the waves has been stopped early.
	cut      bool
	landings []*landing
}

func (u *unit) expect(a arrival) {
	u.arrivals = append(u.arrivals, a)
	u.room.next = min(u.room.next, a.at)
}

func (u *unit) admit(now int64) {
	due := 0
	for ; due < len(u.arrivals) && u.arrivals[due].at <= now; due++ {
		u.startWave(u.arrivals[due], now)
	}
	if due > 0 {
		u.arrivals = slices.Delete(u.arrivals, 0, due)
	}
}

func (u *unit) startGroup(a arrival) {
	var g *group
	if last := len(u.spareGroups) - 1; last >= 0 {
		g, u.spareGroups = u.spareGroups[last], u.spareGroups[:last]
	} else {
		g = &group{slot: uint8(u.groups)}
		u.groups++
	}
	u.run.StartGroup(&g.Group, u.run.Config.Groups.Number(a.group))
	g.started, g.steady = a.at, u.run.Steady[0] <= a.group && a.group < u.run.Steady[1]
	g.live, g.held, g.cut = u.run.WavesPerGroup(), u.run.WavesPerGroup(), false
	g.landings, u.starting = g.landings[:0], g
}

func (u *unit) startWave(a arrival, now int64) {
	r, s := u.run, &u.simds[a.simd]
	if a.index == 0 {
		u.startGroup(a)
	}
	var w *wave
	if last := len(u.spareWaves) - 1; last >= 0 {
		w, u.spareWaves = u.spareWaves[last], u.spareWaves[:last]
	} else {
		w = u.newWave()
	}
	w.timing = timing{simd: s, group: u.starting, index: a.index, body: u.takeBody(), left: r.WaveLimit, slot: uint8(bits.TrailingZeros32(^s.slots))}
	w.counters.reset()
	w.length, w.ahead = 0, 0
	if r.Cut != nil {
		total := r.Cut(w.group.Number, int(a.index))
		w.left, w.lateLeft = total/earlyShare, total-total/earlyShare
	}
	if w.group.steady {
		w.tallyRow = int32(int(Steady) * len(u.ops))
	}
	r.StartWave(w.body, &w.group.Group, int(a.index), (u.room.index*len(u.simds)+int(s.id))*u.Unit.WaveSlots+int(w.slot), u.view)
	w.body.HWID, w.body.XCCID = hardwareRegisters(u.generation, w.place()), uint32(u.room.place.Chiplet)

	if u.live == 0 {
		u.findTick(now)
	}
	u.setLive(u.live+1, now)
	s.add(w)
	w.moveOn(nil, now, now, now+int64(u.Dispatch.FirstFetch))
	s.sleep(w)
}

func (u *unit) newWave() *wave {
	w := &u.worker.waves.Take(1)[0]
	w.startIn(&w.scriptRoom)
	for i := range w.counters {
		w.counters[i].pending = w.counterRoom[i][:0]
	}
	return w
}

// endWave takes a wave off its SIMD. Its resources stay held until its stores are done.
func (u *unit) endWave(w *wave, now int64) {
	u.takeTraps(w, true)
	w.simd.remove(w)
	u.setLive(u.live-1, now)
	if u.live == 0 {
		u.tickSlot = never
	}
	w.group.live--
	u.openBarrier(w.group, now)
	w.state, w.since = draining, now
	u.drain(w)
}

func (u *unit) drain(w *wave) {
	done := max(w.since, w.counters.allDone())
	if done >= never {
		return
	}
	g := w.group
	g.drained, u.usage.end = max(g.drained, done), max(u.usage.end, done)
	if g.held--; g.held == 0 {
		done = g.drained
		u.spareGroups = append(u.spareGroups, g)
		if g.steady {
			u.usage.steadyResidence += done + int64(u.Dispatch.ReleaseLatency) - g.started
		}
	}
	u.releases = append(u.releases, release{done + int64(u.Dispatch.ReleaseLatency), u.room, w.simd.id, g.held == 0})
	if w.body != nil {
		u.releaseBody(w)
	}
	w.state, u.spareWaves = gone, append(u.spareWaves, w)
}

func (u *unit) setLive(live int, now int64) {
	span := float64(now - u.usage.liveSince)
	u.usage.waveCycles += span * float64(u.live)
	u.usage.squaredWaveCycles += span * float64(u.live*u.live)
	u.live, u.usage.liveSince = live, now
}

// appendResidents leaves out the waves that the emulator has already taken to their end.
func (u *unit) appendResidents(waves []dispatch.Resident) []dispatch.Resident {
	for i := range u.simds {
		for _, w := range u.simds[i].waves[:u.simds[i].count] {
			if w.body == nil {
				continue
			}
			resident := dispatch.Resident{Wave: w.body}
			if u.run.Cut == nil {
				resident.Executed = u.run.WaveLimit - w.left
			}
			if w.state == atBarrier && w.ready >= never && w.ahead == 0 {
				resident.Barrier = w.op.source
			}
			waves = append(waves, resident)
		}
	}
	return waves
}
