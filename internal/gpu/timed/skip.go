package timed

import (
	"cmp"
	"slices"

	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
)

// A shortened wave is timed in chunks. Between two, it skips whole laps of the
// loop that it is in: they are executed, and take no simulated time. A skip ends
// where it began, so the wait counters still fit, or where the loop does, so the
// code between loops is always timed.

// MaxChunks bounds the chunks of a wave whose pace is recorded.
const MaxChunks = 64

// A Chunk is the time that all waves took from one of their skips to the next.
type Chunk struct{ Cycles, Instructions int64 }

// A span is a run of ops, by their indices. The zero span is empty.
type span struct{ first, end int32 }

func (s span) holds(o *op) bool { return s.first <= o.Index && o.Index < s.end }

// findLoops gives each op the outermost loop around it, and the outermost that has no barrier.
func (m *model) findLoops(d *dispatch.Dispatch) {
	ops := m.ops[:len(d.Ops)]
	var all, free []span
	add := func(loops []span, s span) []span {
		for len(loops) > 0 && loops[len(loops)-1].end > s.first {
			s.first, loops = min(s.first, loops[len(loops)-1].first), loops[:len(loops)-1]
		}
		return append(loops, s)
	}
	lastBarrier := -1
	for i := range ops {
		if ops[i].AwaitsGroup {
			lastBarrier = i
		}
		if top := d.LoopTop(i); top >= 0 {
			all = add(all, span{int32(top), int32(i + 1)})
			if top > lastBarrier {
				free = add(free, span{int32(top), int32(i + 1)})
			}
		}
	}
	for _, s := range all {
		for i := s.first; i < s.end; i++ {
			ops[i].loop = s
		}
	}
	for _, s := range free {
		for i := s.first; i < s.end; i++ {
			ops[i].freeLoop = s
		}
	}
}

// skippable returns, for each op, how many a wave can skip from there at once.
// The others must see a barrier, and a clock or a poll depends on the time.
func (m *model) skippable(d *dispatch.Dispatch) []int32 {
	counts := make([]int32, len(m.ops))
	for i := len(d.Ops) - 1; i >= 0; i-- {
		if o := &m.ops[i]; !o.AwaitsGroup && o.action != end && !o.readsClock && !o.Polls {
			counts[i] = min(counts[i+1]+1, d.Straight[i])
		}
	}
	return counts
}

// owed returns the instructions that the wave must skip to keep to its shortening.
func (w *wave) owed() int64 {
	return int64((w.group.pick.Shortening-1)*float64(w.timedInstructions())) - w.omitted
}

// skipAlone skips laps of a loop without barriers.
func (e *emulator) skipAlone(w *wave) {
	// Between barriers that are near each other, the workgroup skips as one.
	const chunksBetweenBarriers = 4
	start, chunk := e.nextOf(w), e.unit.run.Excerpt.Chunk
	if !start.freeLoop.holds(start) || w.barrierLeft-w.left < chunksBetweenBarriers*chunk || e.view.AwaitsReplies() {
		return
	}
	e.endChunk(w)
	// The wave may never come back to where it began.
	until := w.left - w.owed()
	for e.skipRun(w, start.freeLoop) {
		if w.left <= until && (e.nextOf(w) == start || w.left <= until-chunksBetweenBarriers*chunk) {
			break
		}
	}
	e.beginChunk(w)
}

// skipTogether skips laps of a loop with barriers, for waves that all leave one. It reports whether it did.
func (e *emulator) skipTogether(waves []*wave) bool {
	for _, w := range waves {
		w.barrierLeft = w.left
	}
	if len(waves) == 0 || e.view.AwaitsReplies() || slices.ContainsFunc(waves, func(w *wave) bool { return w.trace.ahead > 0 }) {
		return false
	}
	lead := slices.MinFunc(waves, func(a, b *wave) int { return cmp.Compare(a.left-a.skipBelow, b.left-b.skipBelow) })
	start := e.nextOf(lead)
	if lead.left >= lead.skipBelow || !start.loop.holds(start) {
		return false
	}
	for _, w := range waves {
		e.endChunk(w)
	}
	const mostBarriersInALap = 64
	until := lead.left - lead.owed()
	for overdue := 0; overdue < mostBarriersInALap && e.skipToNextBarrier(waves); {
		if lead.left <= until {
			if overdue++; e.nextOf(lead) == start {
				break
			}
		}
	}
	for _, w := range waves {
		e.beginChunk(w)
		w.barrierLeft = w.left
	}
	return true
}

// skipToNextBarrier takes the waves through their next barrier, unless one of them cannot get there.
func (e *emulator) skipToNextBarrier(waves []*wave) bool {
	for _, w := range waves {
		for loop := e.nextOf(w).loop; !e.nextOf(w).AwaitsGroup || !loop.holds(e.nextOf(w)); {
			if !e.skipRun(w, loop) {
				return false
			}
		}
	}
	if slices.ContainsFunc(waves, func(w *wave) bool { return w.left == 0 }) {
		return false
	}
	for _, w := range waves {
		e.omit(w, 1)
	}
	return true
}

// skipRun skips up to the next op that does more than compute, and reports whether the wave may skip on.
func (e *emulator) skipRun(w *wave, loop span) bool {
	u, o := e.unit, e.nextOf(w)
	if !loop.holds(o) {
		return false
	}
	count := min(int64(u.run.skippable[o.Index]), w.left)
	return count > 0 && e.omit(w, count) == emu.Running
}

// omit executes consecutive ops outside simulated time.
func (e *emulator) omit(w *wave, count int64) emu.Status {
	u, first := e.unit, w.emulated.Next().Index
	w.emulated.Temps = e.worker.temps
	e.worker.temps.Record = false
	ran, status := w.emulated.Run(int(count))
	e.worker.temps.Record = true
	w.left, w.omitted = w.left-int64(ran), w.omitted+int64(ran)
	u.events.Tally.Omit(&w.Stay, first, ran)
	if status == emu.Faulted {
		e.fail(w)
	}
	return status
}

func (e *emulator) endChunk(w *wave) {
	if w.chunks < MaxChunks && w.Weight > 0 {
		c := &e.worker.chunks[w.chunks]
		c.Cycles, c.Instructions = c.Cycles+w.Since-w.chunkSince, c.Instructions+w.chunkLeft-w.left
	}
	if w.chunks++; w.chunks == 1 {
		w.becomeLate()
	}
}

func (e *emulator) beginChunk(w *wave) {
	w.chunkSince, w.chunkLeft, w.skipBelow = w.Since, w.left, w.left-e.unit.run.Excerpt.Chunk
}
