package isa

import (
	"fmt"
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
	AsyncTransfer // between memory and LDS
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
	// Images and tensors are refused, so their counters count nothing either.
	gfx1201Counters = []WaitCounter{
		{"loadcnt", VectorLoad, 63, false, nil},
		{"expcnt", 0, 7, false, nil},
		{"dscnt", LocalAccess, 63, false, nil},
		{"storecnt", VectorStore, 63, false, nil},
		{"kmcnt", ScalarAccess | MessageReply, 31, true, nil},
		{"samplecnt", 0, 63, false, nil},
		{"bvhcnt", 0, 7, false, nil},
	}
	// xcnt counts the accesses whose addresses are not yet translated, which matters only after a page fault.
	gfx1250Counters = []WaitCounter{
		{"loadcnt", VectorLoad, 63, false, nil},
		{"dscnt", LocalAccess, 63, false, nil},
		{"storecnt", VectorStore, 63, false, nil},
		{"kmcnt", ScalarAccess | MessageReply, 31, true, nil},
		{"asynccnt", AsyncTransfer, 63, false, nil},
		{"tensorcnt", 0, 63, false, nil},
		{"xcnt", 0, 63, false, nil},
	}
)

// WaitCounters returns the target's counters.
func (t Target) WaitCounters() []WaitCounter { return targets[t].counters }

// CounterOf returns the counter that some traffic raises.
func (t Target) CounterOf(traffic Traffic) *WaitCounter {
	counters := t.WaitCounters()
	return &counters[slices.IndexFunc(counters, func(c WaitCounter) bool { return c.Counts&traffic != 0 })]
}

// TransferTraffic is the kind of a load from memory to LDS.
func (t Target) TransferTraffic() Traffic {
	if t.Has(AsyncTransfers) {
		return AsyncTransfer
	}
	return VectorLoad
}

// WaitFor returns the text of an instruction that waits until a counter has fallen to count.
func (t Target) WaitFor(c *WaitCounter, count int) string {
	switch {
	case t.Has(SplitCounters):
		return fmt.Sprintf("s_wait_%s %d", c.Name, count)
	case c.field == nil:
		return fmt.Sprintf("s_waitcnt_%s null, %d", c.Name, count)
	}
	return fmt.Sprintf("s_waitcnt %s(%d)", c.Name, count)
}

// Traffic returns what the instruction leaves under way.
func (in *Inst) Traffic() Traffic {
	name, returns, vector := in.Op.Name, in.Dst.Kind != None || in.LDS, VectorStore
	if returns {
		vector = VectorLoad
	}
	if strings.Contains(name, "prefetch_") {
		return 0
	}
	switch in.Enc {
	case SMEM:
		return ScalarAccess
	case DS:
		return LocalAccess
	case FLAT:
		return vector | LocalAccess
	case GLOBAL:
		switch {
		case strings.Contains(name, "_async_"):
			return AsyncTransfer
		case name == "global_inv":
			return VectorLoad
		}
		return vector
	case SCRATCH, MTBUF, MIMG:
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
	switch named := namedCounters(in.Op.Name); {
	case len(named) == 1 && named[0] == c.Name:
		return min(int(in.Imm), c.Max)
	case len(named) == 2 && slices.Contains(named, c.Name): // each has a byte, the first the high one
		return int(in.Imm>>(8*bit(named[0] == c.Name))) & c.Max
	case in.Op.Name == "s_waitcnt" && c.field != nil:
		return int(c.field.get(&words{uint32(in.Imm)}))
	case in.Op.Name == "s_wait_idle", in.Op.Name == "s_waitcnt" && in.Arch.Target.Has(SplitCounters):
		return 0
	}
	return c.Max
}

// namedCounters returns the words that follow s_wait or s_waitcnt in a mnemonic.
func namedCounters(name string) []string {
	if !strings.HasPrefix(name, "s_wait") {
		return nil
	}
	return strings.Split(name, "_")[2:]
}

// IsKnownWait reports whether WaitsFor knows what an instruction whose name starts with s_wait waits for.
func (t Target) IsKnownWait(name string) bool {
	isUnknown := func(word string) bool {
		// The last three wait for ALU results and for graphics, which take no counter.
		return !slices.Contains([]string{"idle", "depctr", "alu", "event"}, word) &&
			!slices.ContainsFunc(t.WaitCounters(), func(c WaitCounter) bool { return c.Name == word })
	}
	return !slices.ContainsFunc(namedCounters(name), isUnknown)
}
