package timeline

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/wavesim/wavesim/sampler/record"
)

func TestSpansBecomeEvents(t *testing.T) {
	var out bytes.Buffer
	w := NewWriter(&out, `CU "0"`)
	wait := Span{Reason: record.ReasonWaitcnt, Instruction: record.Instruction{Text: "s_waitcnt vmcnt(0)", Comment: `a"\.hip:3`}}
	add := Span{SIMD: 1, Issued: true, Instruction: record.Instruction{Text: "v_add_f32 v0, v0, v1"}}
	at := func(s Span, start, end uint64) Span { s.Start, s.End = start, end; return s }
	for _, s := range []Span{at(wait, 4, 8), at(add, 0, 4), at(wait, 8, 1504), at(add, 4, 8), at(add, 8, 8), at(wait, 2000, 2004)} {
		w.Add(s)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	var trace struct {
		TraceEvents []struct {
			Ph, Name string
			Tid      int
			Ts, Dur  float64
		}
	}
	if err := json.Unmarshal(out.Bytes(), &trace); err != nil {
		t.Fatal(err, out.String())
	}
	var got []string
	for _, e := range trace.TraceEvents {
		if e.Ph == "X" {
			got = append(got, fmt.Sprint(e.Name, " ", e.Tid, e.Ts, e.Dur))
		}
	}
	want := []string{"v_add_f32 2000 0 0.004", "WAITCNT 1000 0.004 1.5", "WAITCNT 1000 2 0.004", "v_add_f32 2000 0.004 0.004"}
	if !slices.Equal(got, want) || w.Truncated() {
		t.Errorf("got %q, want %q", got, want)
	}
}
