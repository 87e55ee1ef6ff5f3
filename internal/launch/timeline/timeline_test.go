package timeline

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"testing"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/sampler/truth"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// On a chip of one CU, the trace must add up to the run's exact totals.
func TestTraceHoldsEveryWaveCycle(t *testing.T) {
	fixture := must(fixtures.Lookup("reduction"))
	sized := fixture.Launch(1)
	sized.Grid = [3]int{12, 1, 1}
	j := must(launch.OfFixture(fixture, sized, must(must(chip.Load("mi300x")).With("xcds=1", "shader_engines=1", "compute_units=1"))))
	j.Timeline = &observe.Timeline{Limit: MaxSpans}
	loaded := must(j.Load())
	exact := must(loaded.Run(t.Context(), nil))
	var out bytes.Buffer
	var trace struct {
		TraceEvents []struct {
			Ph, Name, Cat string
			Tid           int
			TS, Dur       float64
		}
	}
	if err := Write(&out, &loaded.Launch); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(out.Bytes(), &trace); err != nil {
		t.Fatal(err)
	}
	cycles, ends := truth.WaveCycles{}, map[int]float64{}
	for _, e := range trace.TraceEvents {
		if e.Ph != "X" {
			continue
		}
		if e.Cat == "issued" {
			e.Name = truth.Issued
		}
		cycles[e.Name] += uint64(math.Round(1000 * e.Dur))
		if e.TS < ends[e.Tid]-1e-6 {
			t.Fatalf("%+v overlaps the span before it", e)
		}
		ends[e.Tid] = e.TS + e.Dur
	}
	maps.DeleteFunc(exact.WaveCycles, func(_ string, n uint64) bool { return n == 0 })
	if !maps.Equal(cycles, exact.WaveCycles) {
		t.Errorf("the trace has %v, and the run %v", cycles, exact.WaveCycles)
	}
}
