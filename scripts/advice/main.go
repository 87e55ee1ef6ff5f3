// Advice checks the findings of reports against what changes really gain on the simulator.
//
//	go run ./scripts/advice tuning       # twenty pairs of kernels, each one edit apart
//	go run ./scripts/advice textbook     # twelve more, which tuning has seen too
//	go run ./scripts/advice applied      # and ten more of those
//	go run ./scripts/advice unseen       # ten more, which no tuning has seen
//	go run ./scripts/advice consistency  # the built-in and generated kernels, against --what-if
//
// The pairs need clang, HIP's headers, the device libraries and a Python with Triton ($WAVESIM_PYTHON).
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/whatif"
	"github.com/wavesim/wavesim/report"
	"github.com/wavesim/wavesim/sampler/record"
)

// slice is 8 CUs of an MI300X with their share of its memory system, which small launches fill.
var slice = []string{
	"compute_units=8", "xcds=1", "shader_engines=1", "l2.channels=4", "l2.bytes=1048576",
	"infinity_cache.bytes=8388608", "infinity_cache.bandwidth=143", "dram.bandwidth=110",
}

var sets = map[string]set{"tuning": tuning, "textbook": textbook, "applied": applied, "unseen": unseen}

func main() {
	only := flag.String("only", "", "run only the kernels of these names, with commas between them")
	verbose := flag.Bool("v", false, "print each report")
	generated := flag.Int("generated", 200, "how many kernels to generate")
	flag.Parse()
	ctx, err := context.Background(), errors.New("give tuning, textbook, applied, unseen or consistency")
	if s, ok := sets[flag.Arg(0)]; ok {
		err = comparePairs(ctx, s, *only, *verbose)
	} else if flag.Arg(0) == "consistency" {
		err = checkConsistency(ctx, *generated, *only, *verbose)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "advice:", err)
		os.Exit(1)
	}
}

// A finding is read from the report's JSON, as a user's script would.
type finding struct {
	ID       string  `json:"id"`
	Place    string  `json:"place"`
	SpeedUp  float64 `json:"speed_up"`
	Trial    string  `json:"what_if"`
	Evidence string  `json:"evidence"`
}

// advice holds a launch's findings with its what-if results and without.
type advice struct {
	tried, estimated []finding
	ranking          *whatif.Ranking
}

func advise(ctx context.Context, j *launch.Job, verbose bool) (a advice, err error) {
	j.Threads = 1
	loaded, err := j.Load()
	if err != nil {
		return a, err
	}
	recorder, err := loaded.Device.NewRecorder(gpu.Sampling{})
	if err != nil {
		return a, err
	}
	builder := report.NewBuilder(recorder.Capture)
	recorder.To = []record.Writer{builder}
	base, err := loaded.Run(ctx, recorder)
	if err != nil {
		return a, err
	}
	profile, err := builder.Finish(recorder.Truth, report.Options{Rows: 5})
	if err != nil {
		return a, err
	}
	if a.estimated, err = findingsOf(profile); err != nil {
		return a, err
	}
	limits, _ := whatif.Choose(true, nil) // it has no line to misread
	if a.ranking, err = whatif.Rank(ctx, *j, base, limits, nil); err != nil {
		return a, err
	}
	var file bytes.Buffer
	if err := errors.Join(output.JSON(&file, a.ranking), profile.AddWhatIf(&file)); err != nil {
		return a, err
	}
	if a.tried, err = findingsOf(profile); verbose {
		err = errors.Join(err, profile.WriteText(os.Stdout))
	}
	return a, err
}

func findingsOf(profile *report.Profile) ([]finding, error) {
	var text bytes.Buffer
	var parsed struct {
		Findings []finding `json:"findings"`
	}
	err := errors.Join(profile.WriteJSON(&text), json.Unmarshal(text.Bytes(), &parsed))
	return parsed.Findings, err
}
