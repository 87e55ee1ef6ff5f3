package gpu

import (
	"fmt"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
)

// notes says what a launch's results rest on, beyond its instructions.
func (l *launching) notes() (notes []string) {
	if l.dispatch.LDSOrder == dispatch.InTimeOrder {
		notes = append(notes, "No barrier or wait separates some of this kernel's LDS accesses, so they took effect in the order of "+
			"simulated time. The results are the hardware's if each race is won by a wide margin.")
	}
	if l.approximateCaches {
		notes = append(notes, "The launches just before this one were reused, so what they left in the caches is approximate.")
	}
	if l.Remainder != [3]int{} {
		notes = append(notes, "A partial workgroup was placed as a whole one. The waves that it lacks execute only s_endpgm.")
	}
	if l.PassStrays {
		if strays := len(l.dispatch.Strays.All()); strays > 0 {
			notes = append(notes, fmt.Sprintf("%s went out of bounds: such loads read zero, and such LDS writes were dropped.",
				terminal.Plural(strays, "instruction")))
		}
	}
	return notes
}

// warnOfStrays warns once of each instruction that has gone out of bounds.
func (d *Device) warnOfStrays(l *launching) {
	if !l.PassStrays || d.Warn == nil {
		return
	}
	for _, stray := range l.dispatch.Strays.All() {
		if d.strayed[stray.Op.Addr] {
			continue
		}
		d.strayed[stray.Op.Addr] = true
		outcome := "it reads zero there"
		if stray.Fault.Space == memory.LDS {
			outcome = "past the allocation, LDS reads zero and drops writes"
		}
		d.Warn(fmt.Sprintf("%v; %s\n  at %s\n  in %s", stray.Fault, outcome, l.dispatch.Describe(stray.Op), l.dispatch.DescribeWave(stray.Wave)))
	}
}
