// Package timeline writes what each wave of one CU did, cycle by cycle, as a
// JSON trace that Perfetto opens. Perfetto counts whole nanoseconds, so a cycle
// is shown as one.
package timeline

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/sampler/record"
)

// MaxSpans keeps a trace within what a browser can load.
const MaxSpans = 1_000_000

// Write writes the timeline of a launch that has run: a process for each SIMD,
// and in it a thread for each wave slot.
func Write(w io.Writer, l *gpu.Launch) error {
	code, err := l.Module.Compile(l.Kernel)
	if err != nil {
		return err
	}
	type description struct{ mnemonic, args string }
	descriptions := map[int32]description{}
	named := map[int]bool{}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, `{"displayTimeUnit":"ns","otherData":{"version":%d},"traceEvents":[`, versions.Timeline)
	separator := "\n"
	for _, s := range l.Timeline.Spans {
		process := int(s.SIMD) + 1
		thread := 1000*process + int(s.Slot) // distinct across processes, as Perfetto expects
		if out.WriteString(separator); !named[thread] {
			named[thread] = true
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
		length := s.End - s.Start
		fmt.Fprintf(out, `{"ph":"X","name":"%s","cat":"%s","pid":%d,"tid":%d,"ts":%d.%03d,"dur":%d.%03d,"args":{%s,"workgroup":"%d,%d,%d","wave":%d}}`,
			name, category, process, thread, s.Start/1000, s.Start%1000, length/1000, length%1000, d.args, s.Group[0], s.Group[1], s.Group[2], s.Index)
		separator = ",\n"
	}
	out.WriteString("\n]}\n")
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
