package rocprof

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/sampler/record"
)

// times are the statistics of some dispatches' nanoseconds, under the keys of rocprofv3's JSON.
type times struct {
	Count    uint64  `json:"count"`
	Sum      uint64  `json:"sum"`
	Squares  float64 `json:"sqr"`
	Min      uint64  `json:"min"`
	Max      uint64  `json:"max"`
	Mean     float64 `json:"mean"`
	StdDev   float64 `json:"stddev"`
	Variance float64 `json:"variance"`
}

func timesOf(durations []uint64) times {
	t := times{Count: uint64(len(durations)), Min: slices.Min(durations), Max: slices.Max(durations)}
	for _, d := range durations {
		t.Sum, t.Squares = t.Sum+d, t.Squares+float64(float64(d)*float64(d))
	}
	t.Mean = float64(t.Sum) / float64(t.Count)
	for _, d := range durations {
		t.Variance += (float64(d) - t.Mean) * (float64(d) - t.Mean) / float64(max(t.Count-1, 1))
	}
	t.StdDev = math.Sqrt(t.Variance)
	return t
}

// statisticsOf needs a capture with dispatches.
func statisticsOf(c *record.Capture) (all times, byKernel map[string]times) {
	kernels, durations := newTraceRows(c).kernels, map[string][]uint64{}
	var every []uint64
	for _, d := range c.Dispatches {
		name, duration := kernels[d.KernelID].Name, d.End-min(d.Start, d.End)
		every, durations[name] = append(every, duration), append(durations[name], duration)
	}
	byKernel = map[string]times{}
	for name, own := range durations {
		byKernel[name] = timesOf(own)
	}
	return timesOf(every), byKernel
}

func longestFirst(byName map[string]times) []string {
	return slices.SortedFunc(maps.Keys(byName), func(a, b string) int { return cmp.Or(cmp.Compare(byName[b].Sum, byName[a].Sum), cmp.Compare(a, b)) })
}

// WriteKernelStatistics writes the capture's kernel_stats CSV.
func WriteKernelStatistics(w io.Writer, c *record.Capture) error {
	all, byKernel := statisticsOf(c)
	return writeStatistics(w, byKernel, all.Sum)
}

// WriteDomainStatistics writes the capture's domain_stats CSV, in which dispatches are the only domain.
func WriteDomainStatistics(w io.Writer, c *record.Capture) error {
	all, _ := statisticsOf(c)
	return writeStatistics(w, map[string]times{dispatchDomain: all}, all.Sum)
}

func writeStatistics(w io.Writer, byName map[string]times, total uint64) error {
	const small = 0.01
	rows := headerRow(strings.Fields("Name Calls TotalDurationNs AverageNs Percentage MinNs MaxNs StdDev"))
	for _, name := range longestFirst(byName) {
		t := byName[name]
		rows = appendFloat(appendNumber(appendNumber(appendText(rows, name), t.Count), t.Sum), t.Mean, t.Mean > small)
		switch percent := 100 * float64(t.Sum) / float64(max(total, 1)); {
		case percent >= 1:
			rows = strconv.AppendFloat(rows, percent, 'f', 2, 64)
		case percent > small:
			rows = strconv.AppendFloat(rows, percent, 'f', 4, 64)
		default:
			rows = strconv.AppendFloat(rows, percent, 'e', 3, 64)
		}
		rows = endRow(appendFloat(appendNumber(appendNumber(append(rows, ','), t.Min), t.Max), t.StdDev, t.StdDev > small))
	}
	_, err := w.Write(rows)
	return err
}

// summaryJSON returns a results file's "summary", in which a map is a list of keys and values.
func summaryJSON(c *record.Capture) json.RawMessage {
	type operation struct {
		Key   string `json:"key"`
		Value times  `json:"value"`
	}
	type domain struct {
		Domain string `json:"domain"`
		Stats  struct {
			times
			Operations []operation `json:"operations"`
		} `json:"stats"`
	}
	if !c.Statistics || len(c.Dispatches) == 0 {
		return compact([]domain{})
	}
	all, byKernel := statisticsOf(c)
	d := domain{Domain: dispatchDomain}
	d.Stats.times = all
	for _, name := range slices.Sorted(maps.Keys(byKernel)) {
		d.Stats.Operations = append(d.Stats.Operations, operation{name, byKernel[name]})
	}
	return compact([]domain{d})
}
