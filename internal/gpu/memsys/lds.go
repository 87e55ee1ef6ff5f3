package memsys

import "github.com/wavesim/wavesim/internal/gpu/chip"

// An LDS is one CU's banks, which serve one access at a time.
type LDS struct {
	*chip.LDS
	// leastCycles is the time of an access that touches no bank, such as a permute. It still crosses the switch.
	leastCycles int
	free        int64
}

// Book books the banks for some passes, of which some are due to conflicts.
// It returns when they take the access, for how long, and how much of that the conflicts cost.
func (l *LDS) Book(now int64, passes, conflicts int) (start, cycles, conflictCycles int64) {
	conflictCycles = int64(conflicts * l.ConflictCycles)
	cycles = int64(max(passes-conflicts, l.leastCycles)) + conflictCycles
	start = max(now, l.free)
	l.free = start + cycles
	return start, cycles, conflictCycles
}
