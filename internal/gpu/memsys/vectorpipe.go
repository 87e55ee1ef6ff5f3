package memsys

import (
	"github.com/wavesim/wavesim/internal/base/hostcache"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/chip"
)

// A VectorPipe is one CU's address unit and vector L1. Accesses pass through
// in order, and loads return in order: a hit waits for the misses before it.
type VectorPipe struct {
	unit     *Unit
	l1       *chip.L1
	tags     Tags
	tlb      tlb
	toL2     Port
	inFlight Queue
	served   Level
	// leastCycles is the shortest time for which an access holds the address unit, and busy the sum of those times.
	leastCycles int
	busy        uint64
	// queued and stalled are as in Usage.
	queued, stalled uint64
	// free is when the address unit is.
	free int64
	// resume is when the next line can be looked up, if that is past the window.
	resume int64

	// The accesses before head have looked up all their lines.
	accesses []Access
	head     int
	lines    []memory.Line
	nextLine int
	// lastLoad is when the newest load returns, unless loadsOpen.
	lastLoad  int64
	loadsOpen bool

	requests []Request
	owners   []owner
}

// Control is what an instruction asks of the caches.
type Control struct {
	// Coherent passes the nearest cache by, and Streaming marks lines that will not be used again.
	Coherent, Streaming bool
	// DeviceScope is set if other XCDs must see a store.
	DeviceScope bool
	// Invalidates empties the vector L1, and WritesBack lets other XCDs see this one's dirty lines.
	Invalidates, WritesBack bool
	// AlwaysHits is for what-if runs.
	AlwaysHits bool
}

// An Access is one instruction on its way through a VectorPipe.
type Access struct {
	Client Client
	Ticket Ticket
	// Queued is the access's entry in its SIMD's queue.
	Queued *int64
	// Done starts as the earliest that it can be.
	Issued, Done int64
	Control
	Kind    memory.Kind
	Returns bool

	// open is set while a request of this window is unanswered, and closed once the client knows the end.
	open, closed bool
	// start is when the address unit took it, or Never.
	start int64
	// translation is how much longer than the address unit it waits for the TLB.
	translation     int32
	cycles          int32
	lines, lookedUp int32
}

type owner struct {
	access int
	entry  *int64 // in inFlight
}

func newVectorPipe(u *Unit, lanes int, translator tlb) VectorPipe {
	const usual = 32
	c := u.chip
	return VectorPipe{
		accesses: make([]Access, 0, usual), lines: make([]memory.Line, 0, 2*usual),
		requests: make([]Request, 0, 2*usual), owners: make([]owner, 0, 2*usual),
		unit: u, l1: &c.L1, tags: NewTags(c.L1.Bytes, c.L1.LineBytes, c.L1.Policy), resume: Never, tlb: translator,
		toL2: NewPort(float64(c.L1.BytesPerCycle)), inFlight: NewQueue(c.L1.Queue),
		leastCycles: c.Address.Cycles * max(lanes/c.Unit.Lanes, 1),
	}
}

// Add appends an access, which the caller fills in and then Submits.
func (p *VectorPipe) Add() *Access {
	p.accesses = append(p.accesses, Access{start: Never})
	return &p.accesses[len(p.accesses)-1]
}

// Submit starts the newest access, which touches some lines, moves so many bytes, and whose quads take some cycles.
func (p *VectorPipe) Submit(lines []memory.Line, bytes, quadCycles int) {
	a := &p.accesses[len(p.accesses)-1]
	p.lines = append(p.lines, lines...)
	cycles := max(p.leastCycles, quadCycles, divideUp(len(lines), p.unit.chip.Address.LookupsPerCycle))
	if spared := p.unit.chip.WhatIf.SparedAddress; spared > 0 {
		cycles = max(cycles-int(spared*float64(cycles)), 1)
	}
	cycles = max(cycles, divideUp(bytes, p.l1.BytesPerCycle))
	a.lines, a.cycles = int32(len(lines)), int32(cycles)
	p.busy += uint64(cycles)
	if p.head == len(p.accesses)-1 {
		p.send()
	}
}

func divideUp(a, b int) int { return int((uint32(a) + uint32(b) - 1) / uint32(b)) }

// send looks up the lines whose turn comes within the window.
func (p *VectorPipe) send() {
	for ; p.head < len(p.accesses); p.head++ {
		a := &p.accesses[p.head]
		if a.start == Never {
			p.resume = max(p.free, a.Issued)
			if p.resume >= p.unit.windowEnd {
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
		a.Done = max(a.Done, p.free-int64(p.leastCycles)+int64(p.l1.Latency)+int64(a.translation))
		if a.Returns && (a.open || p.loadsOpen) {
			p.loadsOpen = true
		} else if !a.open {
			p.finish(a)
		}
	}
	p.resume = Never
	p.lines, p.nextLine = p.lines[:0], 0
	if len(p.requests) == 0 {
		p.accesses, p.head = p.accesses[:0], 0
	}
}

func (p *VectorPipe) begin(a *Access) {
	a.start, p.free, *a.Queued = p.resume, p.resume, p.resume
	p.queued += uint64(a.start - a.Issued)
	a.Client.Started(a.start, a.Issued)
	if a.Invalidates {
		p.tags.Clear()
	}
	if c := p.unit.chip; a.WritesBack && c.L2.Coherent == 0 {
		for channel := range c.L2.Channels {
			p.requests = append(p.requests, Request{Cycle: a.start, XCD: p.unit.xcd, fence: true, channel: uint8(channel)})
			p.owners = append(p.owners, owner{p.head, new(int64)})
		}
		a.open = true
	}
}

// lookUp takes one line through the cache, or reports that it must wait for a later window.
func (p *VectorPipe) lookUp(a *Access, line memory.Line) bool {
	p.resume = max(p.free, a.start+int64(a.lookedUp*a.cycles/a.lines))
	if p.resume >= p.unit.windowEnd {
		return false
	}
	if taken := p.tlb.translate(line.Addr(), p.resume); taken > p.resume {
		p.free, p.resume = taken, taken
	}
	if !a.AlwaysHits {
		a.translation = int32(max(p.tlb.ready-p.resume, 0))
	}
	key, bytes := KeyOf(line.Addr(), p.l1.LineBytes), line.Bytes(p.l1.SectorBytes)
	cached := a.Kind == memory.Load && !a.Coherent && (!a.Streaming || p.l1.Streaming != chip.Bypass || a.AlwaysHits)
	portFree := max(p.resume, p.toL2.Free())
	at := max(portFree, p.inFlight.Free())
	if cached && p.hits(a, key, at < p.unit.windowEnd) {
		p.served[memory.Load].count(true, bytes)
		return true
	}
	p.resume = at
	if at >= p.unit.windowEnd {
		return false
	}
	p.served[a.Kind].count(false, bytes)
	p.stalled += uint64(at - portFree)
	if cached {
		bytes = p.l1.LineBytes
	}
	p.toL2.Take(at, bytes)
	r := p.unit.request(&p.requests, line.Addr(), at, bytes)
	r.Kind, r.Streaming = a.Kind, a.Streaming
	if a.Kind != memory.Load {
		r.pieces, r.quarters = uint8(line.Bytes(p.l1.WriteBytes)/p.l1.WriteBytes), quartersOf(line, p.unit.chip.L2.LineBytes)
		r.seams, r.deviceScope = line.Seams(), a.DeviceScope
	} else if n := len(p.requests); n > 1 && p.owners[n-2].access == p.head {
		last := &p.requests[n-2]
		r.joins = last.key == r.key && last.channel == r.channel && !last.joins && at == portFree
	}
	p.owners = append(p.owners, owner{p.head, p.inFlight.Take(Never)})
	p.free, a.open = at, true
	return true
}

// hits looks a load's line up, and fills a missing one if its request can be sent.
func (p *VectorPipe) hits(a *Access, key Key, canSend bool) bool {
	if !canSend || a.AlwaysHits {
		return p.tags.Touch(key) != nil || a.AlwaysHits
	} else if a.Streaming && p.tags.Touch(key) != nil {
		return true
	}
	_, _, hit := p.tags.visit(p.tags.first(key), key, a.Streaming)
	return hit
}

// quartersOf returns which quarters of its line in L2 a line of L1 touches.
func quartersOf(line memory.Line, l2LineBytes int) (quarters uint8) {
	sectors := line.Sectors() << (line.Addr() & uint64(l2LineBytes-1) / memory.SectorBytes)
	if l2LineBytes == 4*memory.SectorBytes {
		return sectors
	}
	for quarter := range 4 {
		first, last := quarter*l2LineBytes/4/memory.SectorBytes, ((quarter+1)*l2LineBytes/4-1)/memory.SectorBytes
		quarters |= (sectors>>first | sectors>>last) & 1 << quarter
	}
	return quarters
}

func (p *VectorPipe) finish(a *Access) {
	if a.Returns {
		// Loads that have queued behind a miss are read out one after another.
		a.Done = max(a.Done, p.lastLoad+int64(a.cycles))
		p.lastLoad = a.Done
	}
	a.closed = true
	p.served[a.Kind].Waited += uint64(a.Done - a.Issued)
	a.Client.Done(a.Ticket, a.Done)
}

func (p *VectorPipe) takeAnswers() {
	if len(p.requests) == 0 {
		return
	}
	for i, o := range p.owners {
		a, r := &p.accesses[o.access], &p.requests[i]
		a.Done, a.open, *o.entry = max(a.Done, r.Done+int64(a.translation)), false, r.Done
		if !r.fence {
			p.served[r.Kind].request(r.requests(), r.Done-r.Cycle)
		}
	}
	for i := range p.accesses[:p.head] {
		if a := &p.accesses[i]; !a.closed {
			p.finish(a)
		}
	}
	p.requests, p.owners, p.loadsOpen = p.requests[:0], p.owners[:0], false
	p.accesses, p.head = p.accesses[:copy(p.accesses, p.accesses[p.head:])], 0
	p.lines, p.nextLine = p.lines[:copy(p.lines, p.lines[p.nextLine:])], 0
	if p.resume >= Never && len(p.accesses) > 0 {
		p.resume = p.inFlight.Free()
	}
}

func (p *VectorPipe) forecast(f *hostcache.Forecast, awaiting func(Client)) {
	const usualGrowth = 8
	if p.busy == 0 {
		return
	}
	f.Add(p.tags.All(), p.inFlight.Around(len(p.requests), 2*usualGrowth), hostcache.OfGrown(p.accesses, usualGrowth),
		hostcache.OfGrown(p.lines, usualGrowth), hostcache.OfGrown(p.requests, usualGrowth), hostcache.OfGrown(p.owners, usualGrowth))
	for i := range p.accesses[:p.head] {
		if a := &p.accesses[i]; !a.closed {
			awaiting(a.Client)
		}
	}
}
