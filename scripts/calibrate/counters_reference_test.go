//go:build reference

package main

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/counters"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/table"
)

// trafficCounters must be within 5% of hardware's, but for the knownMisses that docs/counters.md explains.
var (
	trafficCounters = strings.Fields(`TCP_TOTAL_CACHE_ACCESSES TCP_TCC_READ_REQ TCP_TCC_WRITE_REQ TCC_REQ TCC_READ TCC_WRITE TCC_HIT TCC_MISS
		TCC_BUBBLE TCC_EA_RDREQ TCC_EA0_RDREQ TCC_EA_WRREQ TCC_EA0_WRREQ TCC_EA0_WRREQ_64B SQC_DCACHE_HITS`)
	knownMisses = []string{"mi210 TCC_READ", "mi210 TCC_HIT", "mi210 TCC_EA_WRREQ"}
)

// With -v this lists every counter's error.
func TestCountersOfVcopyAreHardwares(t *testing.T) {
	const n = 1 << 20
	for name, measuredOn := range map[string]string{"mi210": "mi210", "mi300a": "mi300a", "mi300x": "mi300x-rocm7"} {
		var simulated *counters.Source
		// The profiler empties the caches, so a first launch is the like of every one that it counts.
		err := new(host.Simulator).Run(t.Context(), name, host.Settings{}, func(h *host.Host) {
			d := h.Launch(h.Kernel("vcopy", "vcopy"), host.Dim{n / 256}, host.Dim{256}, h.Doubles(n), h.Doubles(n), h.Doubles(n), host.Int(n), host.Int(0))
			simulated = counters.OfLaunch(&d.Counters)
		})
		if err != nil {
			t.Fatal(err)
		}
		compared := 0
		err = table.Read("../../../shared/hardware/vcopy-counters.csv", func(cells *table.Record) {
			c := counters.Lookup(simulated.Target, cells.Text("counter"))
			if cells.Text("chip") != measuredOn || c == nil {
				return
			}
			compared++
			want := cells.Number("median")
			got, _ := simulated.Value(c.Name)
			if got != want {
				t.Logf("%s %s (%s): %.0f for %.0f, %+.1f%%", name, c.Name, c.Mark, got, want, 100*(got/want-1))
			}
			isTraffic := slices.Contains(trafficCounters, c.Name) && !slices.Contains(knownMisses, name+" "+c.Name)
			if c.Mark == counters.Exact && got != want || isTraffic && math.Abs(got-want) > 0.05*want {
				t.Errorf("%s: %s is %.0f; on hardware, %.0f", name, c.Name, got, want)
			}
		})
		if err != nil || compared < 90 {
			t.Errorf("%s: %d counters were compared: %v", name, compared, err)
		}
	}
}
