package dispatch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

const (
	tracedSGPRs  = isa.ExecHi + 1
	lanesPerLine = 8
)

// A tracer prints each instruction of a wave, and the registers that it changed.
type tracer struct {
	sgprs [tracedSGPRs]uint32
	vgprs []lanes.Vec
	scc   bool
}

func (t *tracer) before(d *Dispatch, w *Wave) {
	if t.vgprs == nil {
		fmt.Fprintf(d.Trace.To, "%v starts with\n", w)
		t.vgprs = make([]lanes.Vec, len(w.VGPR))
	}
	// A returning atomic's value arrives between instructions.
	t.printChanges(d, w)
}

func (t *tracer) after(d *Dispatch, w *Wave, op *emu.Op) {
	fmt.Fprintln(d.Trace.To, d.Describe(op))
	t.printChanges(d, w)
}

func (t *tracer) printChanges(d *Dispatch, w *Wave) {
	var text strings.Builder
	for i := range t.sgprs {
		if t.sgprs[i] != w.SGPR[i] {
			t.sgprs[i] = w.SGPR[i]
			fmt.Fprintf(&text, "    %v = %08x\n", traits.Register(i), w.SGPR[i])
		}
	}
	if t.scc != w.SCC {
		t.scc = w.SCC
		fmt.Fprintf(&text, "    scc = %d\n", map[bool]int{true: 1}[w.SCC])
	}
	size := d.Arch.Lanes()
	for i := range t.vgprs {
		if values := w.VGPR[i][:size]; !slices.Equal(t.vgprs[i][:size], values) {
			t.vgprs[i] = w.VGPR[i]
			name := fmt.Sprintf("v%d", i)
			if i >= d.Program.VGPRs {
				name = fmt.Sprintf("a%d", i-d.Program.VGPRs)
			}
			printLanes(&text, name, values)
		}
	}
	fmt.Fprint(d.Trace.To, text.String())
}

func printLanes(text *strings.Builder, name string, values []uint32) {
	if slices.Min(values) == slices.Max(values) {
		fmt.Fprintf(text, "    %s = %08x in every lane\n", name, values[0])
		return
	}
	lead := fmt.Sprintf("    %s =", name)
	for line := range slices.Chunk(values, lanesPerLine) {
		fmt.Fprintf(text, "%s %s\n", lead, strings.Trim(fmt.Sprintf("%08x", line), "[]"))
		lead = strings.Repeat(" ", len(lead))
	}
}
