package profile

import (
	"cmp"
	"slices"

	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// State is what a wave was doing: issuing, or stalled for a reason.
type State uint8

// The states. A stall's state has the number of its record.StallReason.
const (
	Unknown       = State(record.ReasonNone) // host-trap samples give no reason
	NoInstruction = State(record.ReasonNoInstruction)
	Dependency    = State(record.ReasonALUDependency)
	Waitcnt       = State(record.ReasonWaitcnt)
	Internal      = State(record.ReasonInternalInstruction)
	BarrierWait   = State(record.ReasonBarrierWait)
	NotChosen     = State(record.ReasonArbiterNotWin)
	Refused       = State(record.ReasonArbiterWinExStall)
	OtherWait     = State(record.ReasonOtherWait)
	Sleep         = State(record.ReasonSleepWait)
	Issued        = State(record.NumReasons)

	NumStates = record.NumReasons + 1
)

// States lists every state in the order in which pictures stack them.
var States = [NumStates]State{
	Issued, Waitcnt, NotChosen, Refused, BarrierWait, Dependency, NoInstruction, Internal, Sleep, OtherWait, Unknown,
}

// String returns ISSUED, UNKNOWN or a stall reason without its prefix.
func (s State) String() string {
	switch s {
	case Issued:
		return truth.Issued
	case Unknown:
		return "UNKNOWN"
	}
	return record.StallReason(s).String()
}

// ParseState is the inverse of String. A name from a later release is Unknown.
func ParseState(name string) State {
	for _, s := range States {
		if s.String() == name {
			return s
		}
	}
	return Unknown
}

func stateOf(s *record.Sample) State {
	switch {
	case s.Issued:
		return Issued
	case s.Reason >= record.NumReasons:
		return Unknown
	}
	return State(s.Reason)
}

// Counts holds samples or wave-cycles by state.
type Counts [NumStates]uint64

// Total returns the sum over all states.
func (c *Counts) Total() uint64 {
	var total uint64
	for _, n := range c {
		total += n
	}
	return total
}

// Add adds other to c.
func (c *Counts) Add(other *Counts) {
	for s, n := range other {
		c[s] += n
	}
}

// Share returns the part of the total, 0 to 1, that is in state s.
func (c *Counts) Share(s State) float64 { return Ratio(c[s], c.Total()) }

// Ranked returns the states that occur, the most frequent first.
func (c *Counts) Ranked() []State {
	states := slices.DeleteFunc(slices.Clone(States[:]), func(s State) bool { return c[s] == 0 })
	slices.SortStableFunc(states, func(a, b State) int { return cmp.Compare(c[b], c[a]) })
	return states
}

// Ratio returns part/whole, or 0 if whole is 0.
func Ratio(part, whole uint64) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
