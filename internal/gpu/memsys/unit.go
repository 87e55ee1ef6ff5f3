package memsys

import (
	"math"

	"github.com/wavesim/wavesim/internal/base/hostcache"
	"github.com/wavesim/wavesim/internal/gpu/chip"
)

// Never is the time of what is not yet known, or will not happen.
const Never = math.MaxInt64 / 4

// MaxCUs is the most CUs that one unit has.
const MaxCUs = 2

// A Client is a wave. It is told the times of its accesses as they become known.
type Client interface {
	// Started says that the address unit has taken an access, which frees its entry in the queue.
	Started(cycle, issued int64)
	Done(t Ticket, cycle int64)
	// Arrived says when the wave's instruction arrives.
	Arrived(cycle int64)
}

// A Ticket is how a client knows one of its accesses again.
type Ticket struct {
	Op int32
	// Numbers holds its place on each wait counter that it raises.
	Numbers [3]uint32
}

// A Unit is the memory inside one compute unit, or on RDNA one WGP. What misses
// there waits in its outbox until the System serves the window.
type Unit struct {
	Code, Constants ScalarCache
	CUs             []CU

	chip      *chip.Chip
	system    *System
	xcd       uint8
	windowEnd int64
}

// A CU is what each half of a WGP has to itself.
type CU struct {
	LDS  LDS
	Pipe VectorPipe
}

// Init readies the unit of an index, on an XCD, for a launch whose waves have so many lanes.
func (u *Unit) Init(s *System, index int, xcd uint8, lanes int) {
	c, code := s.chip, &s.chip.InstructionCache
	*u = Unit{chip: c, system: s, xcd: xcd, CUs: make([]CU, c.Unit.CUs)}
	u.Code = ScalarCache{ScalarCache: &c.InstructionCache, unit: u, tags: lasting(&s.code[index], code.Bytes, code.LineBytes, code.Policy)}
	u.Constants = ScalarCache{ScalarCache: &c.ScalarCache, unit: u, tags: NewTags(c.ScalarCache.Bytes, c.ScalarCache.LineBytes, c.ScalarCache.Policy)}
	for i := range u.CUs {
		u.CUs[i] = CU{LDS: LDS{LDS: &c.LDS, leastCycles: max(lanes/c.LDS.Banks, 1)}, Pipe: newVectorPipe(u, lanes, s.tlb(index*len(u.CUs)+i))}
	}
}

// BeginWindow lets accesses go on up to a cycle.
func (u *Unit) BeginWindow(end int64) {
	u.windowEnd = end
	for i := range u.CUs {
		u.CUs[i].Pipe.send()
	}
}

// Next returns the first cycle past the window at which an access can go on.
func (u *Unit) Next() int64 {
	next := int64(Never)
	for i := range u.CUs {
		next = min(next, u.CUs[i].Pipe.resume)
	}
	return next
}

// An Outbox holds a window's requests: the instruction cache's, the scalar cache's and each vector pipe's.
type Outbox [2 + MaxCUs][]Request

// Post fills an outbox, and reports whether there is any request.
func (u *Unit) Post(to *Outbox) bool {
	to[0], to[1] = u.Code.requests, u.Constants.requests
	count := len(to[0]) + len(to[1])
	for i := range u.CUs {
		to[2+i] = u.CUs[i].Pipe.requests
		count += len(to[2+i])
	}
	return count > 0
}

// TakeAnswers tells the clients what the System has answered.
func (u *Unit) TakeAnswers() {
	u.Code.takeAnswers()
	u.Constants.takeAnswers()
	for i := range u.CUs {
		u.CUs[i].Pipe.takeAnswers()
	}
}

// request adds a request to the shared caches to a list, and returns it.
func (u *Unit) request(list *[]Request, addr uint64, cycle int64, bytes int) *Request {
	*list = append(*list, Request{})
	r := &(*list)[len(*list)-1]
	r.Cycle, r.Bytes, r.XCD, r.quarters = cycle, uint16(bytes), u.xcd, 0xf
	u.system.route(r, addr)
	return r
}

// Forecast lists the host's memory that the unit's next window will use, and shows the clients that await answers.
func (u *Unit) Forecast(f *hostcache.Forecast, awaiting func(Client)) {
	f.Add(hostcache.OfSlice(u.CUs), u.Constants.lastSet)
	for i := range u.CUs {
		u.CUs[i].Pipe.forecast(f, awaiting)
	}
}
