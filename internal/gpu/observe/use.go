package observe

// A Use is something that an instruction takes more or less of from one execution to the next.
type Use int

// The uses.
const (
	// Lines are those of the nearest cache. LookUps and Requests are as in memory.QuadCost.
	Lines Use = iota
	LookUps
	Requests
	// Coalesced counts the executions that had fewer Requests than lanes.
	Coalesced
	// BankCycles and the next three are an access's cycles at LDS's banks, as in memory.BankCost.
	BankCycles
	ConflictCycles
	SameAddressCycles
	UnalignedCycles
	// LDSWait is the cycles from its issue to its end.
	LDSWait
	// ReachedLDS counts the executions of a vector-memory instruction in which some lane did, and OnlyLDS those in which all did.
	ReachedLDS
	OnlyLDS
	Jumps
	// IdleLanes are those that EXEC left out.
	IdleLanes
	// SpareLines are those of Lines that a scattered access need not touch.
	SpareLines
	// ScratchLines are those of Lines that lie in scratch.
	ScratchLines
	// Spared counts the executions that a what-if edit made take no time.
	Spared
	NumUses
)

// Uses holds an amount of each.
type Uses [NumUses]int64

// Uses returns where the uses of a stay's op are added, each times the stay's Weight.
func (t *Tally) Uses(s *Stay, op int32) *Uses { return &t.uses[s.Row+op] }

// Idle counts the lanes that consecutive ops ran without.
func (t *Tally) Idle(s *Stay, first int32, ops, lanes int) {
	// Each op holds how many more it had than the one before it.
	t.Uses(s, first)[IdleLanes] += int64(s.Weight) * int64(lanes)
	t.Uses(s, first+int32(ops))[IdleLanes] -= int64(s.Weight) * int64(lanes)
}
