package dispatch

import (
	"slices"

	"github.com/wavesim/wavesim/internal/emu/memory"
)

// LDSOrder says how a run makes LDS accesses take effect in the order of
// simulated time. Each is slower than the one before. A run of the first two
// lets waves run ahead of each other, and ends with memory.ErrLDSOrder unless
// it can show that this changed nothing.
type LDSOrder uint8

// The orders.
const (
	// Unordered shows nothing, and lets waves run ahead.
	Unordered LDSOrder = iota
	// ProvenBySpans takes a load to read everything between its first byte and its last.
	ProvenBySpans
	ProvenByLanes
	// InTimeOrder executes each access when it issues, which takes the timed runner.
	InTimeOrder
)

// Proven reports whether a run may end with memory.ErrLDSOrder.
func (o LDSOrder) Proven() bool { return o == ProvenBySpans || o == ProvenByLanes }

// MayRaceInLDS reports whether any two of a workgroup's LDS accesses can pass each other.
func (d *Dispatch) MayRaceInLDS() bool {
	return d.LDSBytes > 0 && (d.WavesPerGroup() > 1 || d.LoadsToLDS)
}

func (d *Dispatch) startLDSLog(g *Group) {
	if !d.LDSOrder.Proven() {
		return
	}
	if g.log == nil {
		g.log = &memory.LDSLog{Exact: d.LDSOrder == ProvenByLanes}
	}
	g.log.Reset(d.WavesPerGroup(), d.Entry.LDSAhead)
}

// Abandon says that the group's results no longer count, as one of its waves was cut short.
func (g *Group) Abandon() {
	if g.log != nil {
		g.log.Stop()
	}
}

// blameOrder returns memory.ErrLDSOrder in place of an error that a value read out of order may have caused.
func blameOrder(err error, waves ...Resident) error {
	var judge memory.LDSJudge
	if slices.ContainsFunc(waves, func(w Resident) bool { return w.Group.log != nil && w.Group.log.MayRace(&judge) }) {
		return memory.ErrLDSOrder
	}
	return err
}
