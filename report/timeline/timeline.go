// Package timeline writes what each wave of one CU did, cycle by cycle, as a
// JSON trace that Perfetto opens.
package timeline

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/wavesim/wavesim/sampler/record"
)

// MaxSpans keeps a trace within what a browser can load.
const MaxSpans = 1_000_000

// Span is a stretch of cycles that a wave spent in one state at one instruction.
// The spans of a wave slot must come in order and not overlap.
type Span struct {
	SIMD, Slot  int
	Start, End  uint64 // cycles; End is the first one after the span
	Issued      bool
	Reason      record.StallReason // unless Issued
	Offset      uint64
	Instruction record.Instruction
	Workgroup   record.Dim3
	WaveInGroup int
}

// Writer streams spans. Perfetto counts whole nanoseconds, so a cycle is shown as one.
type Writer struct {
	out     *bufio.Writer
	unit    string
	open    map[[2]int]int // by SIMD and slot: the index in pending
	pending []Span         // the last span of each slot, which the next may extend
	written int
	dropped bool
}

// NewWriter starts the trace of the CU with the given name.
func NewWriter(out io.Writer, unit string) *Writer {
	w := &Writer{out: bufio.NewWriter(out), unit: unit, open: map[[2]int]int{}}
	w.out.WriteString(`{"displayTimeUnit":"ns","otherData":{"version":1,"cycles_per_ns":1},"traceEvents":[`)
	return w
}

// Add takes a span, and joins it to its slot's last one if it only continues that.
func (w *Writer) Add(s Span) {
	if s.End <= s.Start {
		return
	}
	index, known := w.open[[2]int{s.SIMD, s.Slot}]
	if !known {
		w.startTrack(s)
		return
	}
	last := &w.pending[index]
	joined := *last
	if joined.Start, joined.End = s.Start, s.End; joined == s && last.End == s.Start && !s.Issued {
		last.End = s.End
		return
	}
	w.write(last)
	*last = s
}

func (w *Writer) startTrack(s Span) {
	if len(w.pending) > 0 {
		w.out.WriteByte(',')
	}
	w.open[[2]int{s.SIMD, s.Slot}], w.pending = len(w.pending), append(w.pending, s)
	fmt.Fprintf(w.out, "\n"+`{"ph":"M","name":"process_name","pid":%d,"args":{"name":%s}},`,
		s.SIMD+1, quote(fmt.Sprintf("%s SIMD %d (1 ns = 1 cycle)", w.unit, s.SIMD)))
	fmt.Fprintf(w.out, "\n"+`{"ph":"M","name":"thread_name","pid":%d,"tid":%d,"args":{"name":"wave slot %d"}}`, s.SIMD+1, thread(&s), s.Slot)
}

// thread is distinct across SIMDs and from every process, as Perfetto expects.
func thread(s *Span) int { return 1000*(s.SIMD+1) + s.Slot }

func (w *Writer) write(s *Span) {
	if w.written == MaxSpans {
		w.dropped = true
		return
	}
	w.written++
	name, category := s.Reason.String(), "stalled"
	if s.Issued {
		name, _, _ = strings.Cut(s.Instruction.Text, " ")
		category = "issued"
	}
	length := s.End - s.Start
	fmt.Fprintf(w.out, ",\n"+`{"ph":"X","name":%s,"cat":"%s","pid":%d,"tid":%d,"ts":%d.%03d,"dur":%d.%03d,`+
		`"args":{"pc":"%#x","instruction":%s,"source":%s,"workgroup":"%d,%d,%d","wave":%d}}`,
		quote(name), category, s.SIMD+1, thread(s), s.Start/1000, s.Start%1000, length/1000, length%1000,
		s.Offset, quote(s.Instruction.Text), quote(s.Instruction.Comment), s.Workgroup.X, s.Workgroup.Y, s.Workgroup.Z, s.WaveInGroup)
}

// Truncated reports whether spans past MaxSpans were left out.
func (w *Writer) Truncated() bool { return w.dropped }

// Close ends the trace. It does not close the underlying writer.
func (w *Writer) Close() error {
	for i := range w.pending {
		w.write(&w.pending[i])
	}
	w.out.WriteString("\n]}\n")
	return w.out.Flush()
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}
