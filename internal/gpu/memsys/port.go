package memsys

import "github.com/wavesim/wavesim/internal/base/hostcache"

const fractionBits = 16

// Port moves bytes at a fixed rate, first come first served.
type Port struct {
	free    int64 // in fractions of a cycle
	perByte int64
}

// NewPort returns an idle port.
func NewPort(bytesPerCycle float64) Port {
	return Port{perByte: int64((1<<fractionBits)/bytesPerCycle + 0.5)}
}

// Free returns the first cycle at which the port is idle.
func (p *Port) Free() int64 { return p.free >> fractionBits }

// Take books a transfer that arrives at a cycle, and returns when it starts.
func (p *Port) Take(cycle int64, bytes int) int64 {
	start := max(p.free, cycle<<fractionBits)
	p.free = start + int64(bytes)*p.perByte
	return start >> fractionBits
}

// Queue has a fixed number of entries, which are reused in the order taken.
type Queue struct {
	freed []int64
	next  int
}

// NewQueue returns an empty queue.
func NewQueue(entries int) Queue { return Queue{freed: make([]int64, entries)} }

// QueueIn returns an empty queue whose entries are some zeros.
func QueueIn(entries []int64) Queue { return Queue{freed: entries} }

// Around returns where the host keeps some of the entries last taken, and some of the next.
func (q *Queue) Around(last, next int) hostcache.Span {
	return hostcache.OfSlice(q.freed[max(q.next-last, 0):min(q.next+next, len(q.freed))])
}

// Free returns the cycle from which there is room.
func (q *Queue) Free() int64 { return q.freed[q.next] }

// Take occupies an entry until a cycle, which the caller may correct through the pointer.
func (q *Queue) Take(until int64) *int64 {
	entry := &q.freed[q.next]
	*entry = until
	if q.next++; q.next == len(q.freed) {
		q.next = 0
	}
	return entry
}
