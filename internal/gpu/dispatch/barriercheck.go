package dispatch

import (
	"errors"
	"fmt"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// A barrierCheck finds a workgroup whose waves execute different numbers of
// barriers. The hardware lets them, since a barrier does not wait for a wave
// that has ended, but the barriers then pair up otherwise than their author meant.
type barrierCheck struct {
	// most is the wave that has executed the most, and fewest the one that ended with the fewest.
	most, fewest barrierCount
}

// A barrierCount is how many barriers a wave had executed at an op.
type barrierCount struct {
	wave, count int
	op          *emu.Op
	// usedLDS is set if it has since the last of them.
	usedLDS bool
	// signalled is set from the first half of a split barrier to the second.
	signalled bool
}

// pairHalves makes sure that a wave signals a split barrier once before each wait.
func (own *barrierCount) pairHalves(in *isa.Inst) error {
	switch {
	case in == nil || !in.Arch.Target.Has(isa.SplitBarriers):
	case in.SignalsWorkgroup() && own.signalled:
		return errors.New("the wave signals the barrier again before it has waited, and so counts as two")
	case in.AwaitsWorkgroup() && !own.signalled:
		return errors.New("the wave waits at a barrier that it has not signalled, which hangs on the hardware")
	case in.SignalsWorkgroup() || in.AwaitsWorkgroup():
		own.signalled = !own.signalled
	}
	return nil
}

// follow counts an op that a wave has executed.
func (c *barrierCheck) follow(d *Dispatch, own *barrierCount, op *emu.Op, status emu.Status, touched memory.Spaces) error {
	if err := own.pairHalves(op.Inst); err != nil {
		return err
	}
	own.op, own.usedLDS = op, own.usedLDS || touched&memory.LDS != 0
	switch {
	case status == emu.AtBarrier:
		own.count, own.usedLDS = own.count+1, false
		if own.count > c.most.count {
			c.most = *own
		}
	case status != emu.Ended:
		return nil
	case d.Compiled && !own.usedLDS:
		// An early return, which source code may have. No barrier had anything of this wave's to order.
	case c.fewest.op == nil || own.count < c.fewest.count:
		c.fewest = *own
	}
	if c.fewest.op == nil || c.fewest.count >= c.most.count {
		return nil
	}
	other := fmt.Sprintf("wave %d ends at %s", c.fewest.wave, d.Describe(c.fewest.op))
	if status == emu.Ended {
		other = fmt.Sprintf("wave %d waits at %s", c.most.wave, d.Describe(c.most.op))
	}
	return fmt.Errorf("barrier counts differ: wave %d ends after %s, and wave %d executes at least %d\n  %s",
		c.fewest.wave, terminal.Plural(c.fewest.count, "barrier"), c.most.wave, c.most.count, other)
}
