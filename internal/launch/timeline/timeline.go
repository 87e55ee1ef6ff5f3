// Package timeline writes what each wave of one CU did, cycle by cycle, as a
// JSON trace that Perfetto opens. Perfetto counts whole nanoseconds, so a cycle
// is shown as one.
package timeline

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/sampler/record"
)

// MaxSpans keeps a trace within what a browser can load.
const MaxSpans = 1_000_000

// Head and Tail stand before and after a trace's events.
var Head, Tail = fmt.Sprintf(`{"displayTimeUnit":"ns","otherData":{"version":%d},"traceEvents":[`, versions.Timeline), "\n]}\n"

// Write writes the trace of one launch that has run.
func Write(w io.Writer, l *gpu.Launch) error {
	_, headErr := io.WriteString(w, Head)
	err := new(Events).Write(w, l, 0)
	_, tailErr := io.WriteString(w, Tail)
	return cmp.Or(headErr, err, tailErr)
}

// Events writes those of one trace. The zero Events has written none.
type Events struct {
	started bool
	named   map[int]bool // by thread
}

func (e *Events) separator() string {
	if e.started {
		return ",\n"
	}
	e.started, e.named = true, map[int]bool{}
	return "\n"
}

// Mark shows a launch as a whole, on a track of its own.
func (e *Events) Mark(w io.Writer, kernel string, start, cycles int64) error {
	const process = 999 // past every SIMD's, and below every slot's thread
	if fmt.Fprint(w, e.separator()); !e.named[process] {
		e.named[process] = true
		fmt.Fprintf(w, `{"ph":"M","name":"process_name","pid":%d,"args":{"name":"Launches"}},`+"\n", process)
	}
	_, err := fmt.Fprintf(w, `{"ph":"X","name":%s,"cat":"launch","pid":%d,"tid":%[2]d,"ts":%d.%03d,"dur":%d.%03d}`,
		quote(kernel), process, start/1000, start%1000, cycles/1000, cycles%1000)
	return err
}

// Write writes the spans of a launch that began at a cycle: a process for each
// SIMD, and in it a thread for each wave slot.
func (e *Events) Write(w io.Writer, l *gpu.Launch, start int64) error {
	code, err := l.Module.Compile(l.Kernel)
	if err != nil {
		return err
	}
	type description struct{ mnemonic, args string }
	descriptions := map[int32]description{}
	out := bufio.NewWriter(w)
	for _, s := range l.Timeline.Spans {
		process := int(s.SIMD) + 1
		thread := 1000*process + int(s.Slot) // distinct across processes, as Perfetto expects
		if out.WriteString(e.separator()); !e.named[thread] {
			e.named[thread] = true
			fmt.Fprintf(out, `{"ph":"M","name":"process_name","pid":%d,"args":{"name":"CU %d SIMD %d (1 ns = 1 cycle)"}},`+"\n", process, l.Timeline.Unit, s.SIMD)
			fmt.Fprintf(out, `{"ph":"M","name":"thread_name","pid":%d,"tid":%d,"args":{"name":"wave slot %d"}},`+"\n", process, thread, s.Slot)
		}
		d, known := descriptions[s.Op]
		if !known {
			op := &code.Ops[s.Op]
			text, offset := op.Inst.String(), op.Addr-l.Module.Base
			d.mnemonic, _, _ = strings.Cut(text, " ")
			d.args = fmt.Sprintf(`"pc":"%#x","instruction":%s,"source":%s`, offset, quote(text), quote(l.Module.Comment(offset)))
			descriptions[s.Op] = d
		}
		name, category := nameOf(&s, d.mnemonic)
		from, length := start+s.Start, s.End-s.Start
		fmt.Fprintf(out, `{"ph":"X","name":"%s","cat":"%s","pid":%d,"tid":%d,"ts":%d.%03d,"dur":%d.%03d,"args":{%s,"workgroup":"%d,%d,%d","wave":%d}}`,
			name, category, process, thread, from/1000, from%1000, length/1000, length%1000, d.args, s.Group[0], s.Group[1], s.Group[2], s.Index)
	}
	return out.Flush()
}

// nameOf names a stall by its reason, because Perfetto colours a span by its name.
func nameOf(s *observe.Span, mnemonic string) (name, category string) {
	if s.Reason == record.ReasonNone {
		return mnemonic, "issued"
	}
	return s.Reason.String(), "stalled"
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}

// CheckUnit returns an error unless a chip has the CU.
func CheckUnit(c *chip.Chip, unit int) error {
	if unit < 0 || unit >= c.Units() {
		return fmt.Errorf("--timeline-cu must be from 0 to %d; %d given", c.Units()-1, unit)
	}
	return nil
}
