package isa

import (
	"slices"
	"strings"
)

// Traffic is a set of the kinds of work that an instruction can leave under way.
type Traffic uint8

// The kinds of traffic.
const (
	VectorLoad Traffic = 1 << iota // and an atomic that returns
	VectorStore
	CacheControl
	LocalAccess
	ScalarAccess
	MessageReply
)

// A WaitCounter is one of a wave's counts of unfinished instructions.
type WaitCounter struct {
	Name   string
	Counts Traffic
	// Max is the largest count, which waits for nothing.
	Max int
	// OutOfOrder is set if it falls as any of its instructions ends, and not only the oldest.
	OutOfOrder bool
	// field is its place in s_waitcnt, if it has one.
	field field
}

// Only exports raise expcnt, so here it counts nothing.
var (
	gfx9Counters = []WaitCounter{
		{"vmcnt", VectorLoad | VectorStore | CacheControl, 63, false, field{{0, 4}, {14, 2}}},
		{"expcnt", 0, 7, false, field{{4, 3}}},
		{"lgkmcnt", LocalAccess | ScalarAccess | MessageReply, 15, true, field{{8, 4}}},
	}
	gfx11Counters = []WaitCounter{
		{"vmcnt", VectorLoad, 63, false, field{{10, 6}}},
		{"expcnt", 0, 7, false, field{{0, 3}}},
		{"lgkmcnt", LocalAccess | ScalarAccess | MessageReply, 63, true, field{{4, 6}}},
		{"vscnt", VectorStore, 63, false, nil},
	}
)

// WaitCounters returns the target's counters.
func (t Target) WaitCounters() []WaitCounter { return targets[t].counters }

// CounterOf returns the counter that some traffic raises.
func (t Target) CounterOf(traffic Traffic) *WaitCounter {
	counters := t.WaitCounters()
	return &counters[slices.IndexFunc(counters, func(c WaitCounter) bool { return c.Counts&traffic != 0 })]
}

// Traffic returns what the instruction leaves under way.
func (in *Inst) Traffic() Traffic {
	name, returns, vector := in.Op.Name, in.Dst.Kind != None || in.LDS, VectorStore
	if returns {
		vector = VectorLoad
	}
	switch in.Enc {
	case SMEM:
		return ScalarAccess
	case DS:
		return LocalAccess
	case FLAT:
		return vector | LocalAccess
	case GLOBAL, SCRATCH, MTBUF, MIMG:
		return vector
	case MUBUF:
		if strings.Contains(name, "inv") || strings.Contains(name, "_wb") {
			return CacheControl
		}
		return vector
	}
	if returns && strings.HasPrefix(name, "s_sendmsg") {
		return MessageReply
	}
	return 0
}

// WaitsFor returns the count to which a counter must fall before the instruction lets its wave go on.
func (in *Inst) WaitsFor(c *WaitCounter) int {
	switch counter, isOwn := strings.CutPrefix(in.Op.Name, "s_waitcnt_"); {
	case isOwn && counter == c.Name:
		return min(int(in.Imm), c.Max)
	case in.Op.Name == "s_waitcnt" && c.field != nil:
		return int(c.field.get(&words{uint32(in.Imm)}))
	case in.Op.Name == "s_wait_idle":
		return 0
	}
	return c.Max
}

// IsKnownWait reports whether WaitsFor knows what an instruction whose name starts with s_wait waits for.
func (t Target) IsKnownWait(name string) bool {
	// The last two wait for ALU results and for graphics, which take no counter.
	return slices.Contains([]string{"s_waitcnt", "s_wait_idle", "s_waitcnt_depctr", "s_wait_event"}, name) ||
		slices.ContainsFunc(t.WaitCounters(), func(c WaitCounter) bool { return name == "s_waitcnt_"+c.Name })
}
