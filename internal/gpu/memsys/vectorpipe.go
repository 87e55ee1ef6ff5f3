package timed

import (
	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/internal/gpu/traits"
	"github.com/wavesim/wavesim/internal/memory"
	"github.com/wavesim/wavesim/sampler/truth"
)

// A vectorPipe is one CU's address unit and vector L1. Accesses pass through
// in order, and loads return in order: a hit waits for the misses before it.
type vectorPipe struct {
	unit     *unit
	tags     memsys.Tags
	toL2     memsys.Port
	inFlight memsys.Queue
	traffic  truth.Traffic
	// free is when the address unit is, and ldsFree the CU's LDS banks.
	free, ldsFree int64
	// resume is when the next line can be looked up, if that is past the window.
	resume int64

	// The accesses before head have looked up all their lines.
	accesses []access
	head     int
	lines    []memory.Line
	nextLine int
	// lastLoad is when the newest load returns, unless loadsOpen.
	lastLoad  int64
	loadsOpen bool

	requests []memsys.Request
	owners   []owner
}

// An access is one instruction's lines.
type access struct {
	wave *wave
	op   *op
	// landing is set for a load to LDS whose data waits for its time.
	landing *landing
	// numbers are those of its tickets.
	numbers [traits.NumCounters]uint32
	// queued is the access's entry in its SIMD's queue.
	queued       *int64
	issued, done int64
	// start is when the address unit took it, or never.
	start           int64
	cycles          int32
	lines, lookedUp int32
	kind            memory.Kind
	repeats         uint8
	returns         bool
	// open is set while a request of this window is unanswered, and closed once its waves know the end.
	open, closed bool
}

type owner struct {
	access int
	entry  *int64 // in inFlight
}

func newVectorPipe(u *unit) vectorPipe {
	const usual = 32
	return vectorPipe{
		accesses: make([]access, 0, usual), lines: make([]memory.Line, 0, 2*usual),
		requests: make([]memsys.Request, 0, 2*usual), owners: make([]owner, 0, 2*usual),
		unit: u, tags: memsys.NewTags(u.L1.Bytes, u.L1.LineBytes, u.L1.Ways), resume: never,
		toL2: memsys.NewPort(float64(u.L1.BytesPerCycle)), inFlight: memsys.NewQueue(u.L1.Queue),
	}
}

// add takes an instruction that cannot be done before a cycle.
func (p *vectorPipe) add(w *wave, n *note, now, done int64, arriving *landing) {
	u, o := p.unit, w.op
	p.accesses = append(p.accesses, access{
		wave: w, op: o, queued: w.simd.vectorQueue.Take(never), issued: now, done: done, start: never,
		returns: len(o.Writes) > 0, landing: arriving,
	})
	a := &p.accesses[len(p.accesses)-1]
	w.simd.watchVectorQueue()
	cycles := u.Address.Cycles * u.passes
	if n.spaces&^memory.LDS != 0 {
		p.lines = append(p.lines, w.takeLines(n)...)
		a.lines, a.kind, a.repeats = int32(n.lines), n.kind, n.repeats
		a.returns = a.kind == memory.Load || n.returns
		moved := int(n.lanes) * int(n.laneBytes)
		cycles = max(cycles, divideUp(moved, u.L1.BytesPerCycle), divideUp(int(a.lines), u.Address.LookupsPerCycle))
	}
	a.cycles = int32(cycles)
	u.usage.addressCycles += uint64(cycles)

	for which := range traits.Counter(traits.NumCounters) {
		if o.Raises[which] {
			a.numbers[which] = w.open(which, now).number
		}
	}
	if p.head == len(p.accesses)-1 {
		p.send()
	}
}

func divideUp(a, b int) int { return int((uint32(a) + uint32(b) - 1) / uint32(b)) }

// send looks up the lines whose turn comes within the window.
func (p *vectorPipe) send() {
	u := p.unit
	for ; p.head < len(p.accesses); p.head++ {
		a := &p.accesses[p.head]
		if a.start == never {
			if p.resume = max(p.free, a.issued); p.resume >= u.windowEnd {
				return
			}
			p.begin(a)
		}
		for ; a.lookedUp < a.lines; a.lookedUp++ {
			if !p.lookUp(a, p.lines[p.nextLine]) {
				return
			}
			p.nextLine++
		}
		p.free = max(p.free, a.start+int64(a.cycles))
		a.done = max(a.done, p.free-int64(u.Address.Cycles*u.passes)+int64(u.L1.Latency))
		if a.returns && (a.open || p.loadsOpen) {
			p.loadsOpen = true
		} else if !a.open {
			p.finish(a)
		}
	}
	p.resume = never
	p.lines, p.nextLine = p.lines[:0], 0
	if len(p.requests) == 0 {
		p.accesses, p.head = p.accesses[:0], 0
	}
}

func (p *vectorPipe) begin(a *access) {
	a.start, p.free, *a.queued = p.resume, p.resume, p.resume
	s := a.wave.simd
	if s.watchVectorQueue(); s.Wanted != 0 && a.start > a.issued {
		s.next = min(s.next, p.unit.onSlot(a.start))
	}
	if a.lines == 0 && traits.InvalidatesL1(a.op.source.Inst) {
		p.tags.Clear()
	}
}

// lookUp takes one line through the cache, or reports that it must wait for a later window.
func (p *vectorPipe) lookUp(a *access, line memory.Line) bool {
	u := p.unit
	at := max(p.free, a.start+int64(a.lookedUp*a.cycles/a.lines))
	if p.resume = at; at >= u.windowEnd {
		return false
	}
	key, bytes := memsys.KeyOf(line.Addr(), u.L1.LineBytes), line.Bytes()
	cached := a.kind == memory.Load && !a.op.Coherent
	if cached && (p.tags.Touch(key) != nil || a.op.alwaysHits) {
		p.traffic.Count(true, false, bytes)
		return true
	}
	at = max(at, p.inFlight.Free(), p.toL2.Free())
	if p.resume = at; at >= u.windowEnd {
		return false
	}
	p.traffic.Count(false, a.kind != memory.Load, bytes)
	streaming := a.op.source.Inst.SLC
	if cached {
		p.tags.Fill(key, streaming)
		bytes = u.L1.LineBytes
	}
	p.toL2.Take(at, bytes)
	r := u.request(&p.requests, line.Addr(), at, bytes)
	r.Kind, r.Repeats, r.Streaming = a.kind, a.repeats, streaming
	p.owners = append(p.owners, owner{p.head, p.inFlight.Take(never)})
	p.free, a.open = at, true
	return true
}

func (p *vectorPipe) finish(a *access) {
	if a.returns {
		a.done = max(a.done, p.lastLoad)
		p.lastLoad = a.done
	}
	if a.closed = true; a.landing != nil {
		a.landing.at = a.done
	}
	for which := range traits.Counter(traits.NumCounters) {
		if a.op.Raises[which] {
			ticket{a.wave, a.numbers[which], which}.close(a.done)
		}
	}
}

func (p *vectorPipe) takeAnswers() {
	if len(p.requests) == 0 {
		return
	}
	for i, o := range p.owners {
		a, done := &p.accesses[o.access], p.requests[i].Done
		a.done, a.open, *o.entry = max(a.done, done), false, done
	}
	for i := range p.accesses[:p.head] {
		if a := &p.accesses[i]; !a.closed {
			p.finish(a)
		}
	}
	p.requests, p.owners, p.loadsOpen = p.requests[:0], p.owners[:0], false
	p.accesses, p.head = p.accesses[:copy(p.accesses, p.accesses[p.head:])], 0
	p.lines, p.nextLine = p.lines[:copy(p.lines, p.lines[p.nextLine:])], 0
	if p.resume >= never && len(p.accesses) > 0 {
		p.resume = p.inFlight.Free()
	}
}
