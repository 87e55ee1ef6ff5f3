package memsys

import (
	"github.com/wavesim/wavesim/internal/base/hostcache"
	"github.com/wavesim/wavesim/internal/gpu/chip"
)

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

// A bankedPort is a port with banks behind it. The banks together are faster than the
// port, but lines meet in them by chance, and the more often the busier it is.
type bankedPort struct {
	Port
	banks []Port
}

func newBankedPort(bytesPerCycle float64, lineBytes int, c chip.Banks) bankedPort {
	const mostBanks = 1 << 12
	p := bankedPort{Port: NewPort(bytesPerCycle)}
	together := bytesPerCycle / c.BankLoad
	if c.BankCycles > 0 {
		p.banks = make([]Port, min(max(int(together*float64(c.BankCycles)/float64(lineBytes)), 1), mostBanks))
	}
	for i := range p.banks {
		p.banks[i] = NewPort(together / float64(len(p.banks)))
	}
	return p
}

func (p *bankedPort) take(key Key, cycle int64, bytes int) int64 {
	start := p.Take(cycle, bytes)
	if len(p.banks) == 0 {
		return start
	}
	return max(start, p.banks[uint64(scramble(^uint32(key)))*uint64(len(p.banks))>>32].Take(cycle, bytes))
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
