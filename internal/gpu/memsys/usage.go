package memsys

import (
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/sampler/truth"
)

// Served is what one level of memory did for one kind of access.
type Served struct {
	// Pending counts the Hits on a line whose data was still on its way.
	Lines, Hits, Pending, Bytes uint64
	// Requests are of the hardware's sizes: those that a cache in a unit sent, or that a
	// level beyond took. RequestCycles sums the time for which each was under way.
	Requests, RequestCycles uint64
	// Waited sums the time from each instruction's issue to its end, for a cache in a unit.
	Waited uint64
}

// Misses counts the lines that were not there.
func (s *Served) Misses() uint64 { return s.Lines - s.Hits }

func (s *Served) count(hit bool, bytes int) {
	s.Lines++
	if hit {
		s.Hits++
	}
	s.Bytes += uint64(bytes)
}

func (s *Served) request(requests int, cycles int64) {
	s.Requests += uint64(requests)
	s.RequestCycles += uint64(requests) * uint64(cycles)
}

func (s *Served) fields() [7]*uint64 {
	return [...]*uint64{&s.Lines, &s.Hits, &s.Pending, &s.Bytes, &s.Requests, &s.RequestCycles, &s.Waited}
}

// NumKinds counts the kinds of access.
const NumKinds = memory.Atomic + 1

// A Level holds what was served by memory.Kind.
type Level [NumKinds]Served

func (l *Level) add(other *Level, times [NumKinds]float64) {
	for kind := range l {
		from := other[kind].fields()
		for i, field := range l[kind].fields() {
			*field += uint64(float64(*from[i])*times[kind] + 0.5)
		}
	}
}

var once = [NumKinds]float64{1, 1, 1}

// Scale multiplies what was served of each kind.
func (l *Level) Scale(times [NumKinds]float64) {
	timed := *l
	*l = Level{}
	l.add(&timed, times)
}

// Total sums the kinds.
func (l *Level) Total() (total Served) {
	for kind := range l {
		from := l[kind].fields()
		for i, field := range total.fields() {
			*field += *from[i]
		}
	}
	return total
}

// Traffic is the level as a summary gives it.
func (l *Level) Traffic() (t truth.Traffic) {
	all, read := l.Total(), l[memory.Load].Bytes
	t.Add(truth.Traffic{Accesses: all.Lines, Hits: all.Hits, BytesRead: read, BytesWritten: all.Bytes - read})
	return t
}

// Usage is what the memory has served in a launch.
type Usage struct {
	// Fabric is what passes between the L2s and the levels below.
	Code, Constants, L1, L2, Fabric, InfinityCache, DRAM Level
	// AddressCycles is the time for which address units were busy, QueuedCycles that for
	// which instructions waited for one, and StalledCycles that for which L1s could not send.
	AddressCycles, QueuedCycles, StalledCycles uint64
}

// AddTo adds what the unit has served.
func (u *Unit) AddTo(total *Usage) {
	total.Code.add(&u.Code.served, once)
	total.Constants.add(&u.Constants.served, once)
	for i := range u.CUs {
		p := &u.CUs[i].Pipe
		total.L1.add(&p.served, once)
		total.AddressCycles += p.busy
		total.QueuedCycles += p.queued
		total.StalledCycles += p.stalled
	}
}

// moveTo adds what the channel has served, and starts counting again.
func (ch *channel) moveTo(total *Usage) {
	f := &ch.below
	total.L2.add(&ch.served, once)
	total.Fabric.add(&f.crossed, once)
	total.InfinityCache.add(&f.cacheServed, once)
	total.DRAM.add(&f.dramServed, once)
	ch.served, f.crossed, f.cacheServed, f.dramServed = Level{}, Level{}, Level{}, Level{}
}
