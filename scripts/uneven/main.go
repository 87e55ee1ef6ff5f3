// Uneven compares extrapolation with timing whole, above all on launches whose
// work is uneven. It needs clang, and takes the file of a suite:
//
//	go run ./scripts/uneven scripts/uneven/tuning.txt
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/sampler/truth"
)

var (
	slice   = flag.Int("slice", 1, "divide the chip, the grids and the budget by 1, 2, 4 or 8")
	only    = flag.String("only", "", "run the launches whose names match this pattern")
	threads = flag.Int("threads", 0, "host threads")
)

// An outcome is how one extrapolated run compares with the exact one.
type outcome struct {
	error, bound, distance float64
	whole                  bool
}

func (o outcome) String() string {
	if o.whole {
		return "whole | |"
	}
	return fmt.Sprintf("%+.1f%% | %.1f%% | %.3f", 100*o.error, 100*o.bound, o.distance)
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := runSuite(flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func runSuite(path string) error {
	text, readErr := os.ReadFile(path)
	wanted, patternErr := regexp.Compile(*only)
	if err := errors.Join(readErr, patternErr); err != nil {
		return err
	}
	fmt.Println("| Launch | M wave-instructions | Error | Bound | Distance | At a third | Bound | Distance |\n|---|--:|--:|--:|--:|--:|--:|--:|")
	var loader spec.Loader
	var all []outcome
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		if len(fields) < 3 || fields[0] == "#" || !wanted.MatchString(fields[0]) {
			continue
		}
		outcomes, err := compare(&loader, filepath.Dir(path), fields)
		if err != nil {
			return fmt.Errorf("%s: %s: %w", path, fields[0], err)
		}
		all = append(all, outcomes...)
	}
	summarise(slices.DeleteFunc(all, func(o outcome) bool { return o.whole }))
	return nil
}

func launchOf(dir string, fields []string) (spec.Spec, error) {
	n := *slice
	s := spec.Spec{Dir: dir}
	if strings.Contains(fields[1], "=") {
		err := describe(&s, fields[1:])
		return s, err
	}
	groups, err := strconv.Atoi(fields[2])
	err = errors.Join(err, describe(&s, append([]string{
		"file=kernels.hip", "kernel=" + fields[1], "chip=mi300x", fmt.Sprint("grid=", groups/n), "block=256", "--", "f32:16777216",
	}, fields[3:]...)))
	for key, whole := range map[string]int{"compute_units": 304, "xcds": 8, "infinity_cache.bytes": 256 << 20, "infinity_cache.bandwidth": 5420, "dram.bandwidth": 4199} {
		if n > 1 {
			s.Overrides = append(s.Overrides, fmt.Sprintf("%s=%d", key, whole/n))
		}
	}
	return s, err
}

// describe takes a spec's settings as KEY=VALUE, then "--" and its arguments.
func describe(s *spec.Spec, fields []string) (err error) {
	split := slices.Index(fields, "--")
	if split < 0 {
		return errors.New(`"--" must come before the arguments`)
	}
	for _, setting := range fields[:split] {
		key, value, _ := strings.Cut(setting, "=")
		err = errors.Join(err, s.Set(key, value))
	}
	for _, arg := range fields[split+1:] {
		err = errors.Join(err, s.AddArg(arg))
	}
	return err
}

// compare runs a launch whole, at the default budget, and at a third of its size.
func compare(loader *spec.Loader, dir string, fields []string) (outcomes []outcome, err error) {
	s, err := launchOf(dir, fields)
	if err != nil {
		return nil, err
	}
	j, err := loader.Job(context.Background(), s)
	if err != nil {
		return nil, err
	}
	run := func(mode gpu.Mode, budget int64) (*truth.Dispatch, error) {
		j.Mode, j.Budget, j.SkipResults, j.Threads = mode, budget, true, *threads
		return j.Run(context.Background())
	}
	exact, err := run(gpu.Exact, 0)
	if err != nil {
		return nil, err
	}
	for _, budget := range []int64{gpu.DefaultBudget / int64(*slice), int64(exact.WaveInstructions / 3)} {
		part, err := run(gpu.Budgeted, budget)
		if err != nil {
			return nil, err
		}
		o := outcome{error: float64(part.Cycles)/float64(exact.Cycles) - 1, distance: exact.WaveCycles.Distance(part.WaveCycles), whole: !part.Extrapolated}
		if e := part.Extrapolation; e != nil && *e.TimeErrorKnown {
			o.bound = e.TimeError
		} else if e != nil {
			o.bound = math.Inf(1)
		}
		outcomes = append(outcomes, o)
	}
	fmt.Printf("| %s | %.0f | %v | %v |\n", fields[0], float64(exact.WaveInstructions)/1e6, outcomes[0], outcomes[1])
	return outcomes, nil
}

func summarise(all []outcome) {
	var mean, worst, farthest float64
	var bounds []float64
	held := 0
	for _, o := range all {
		size := math.Abs(o.error)
		mean, worst, farthest, bounds = mean+size/float64(len(all)), max(worst, size), max(farthest, o.distance), append(bounds, o.bound)
		if size <= o.bound {
			held++
		}
	}
	if slices.Sort(bounds); len(all) > 0 {
		fmt.Printf("\n%d extrapolated runs: mean error %.1f%%, worst %.1f%%; greatest distance %.3f; the bound holds in %d, and its median is %.1f%%.\n",
			len(all), 100*mean, 100*worst, farthest, held, 100*bounds[len(bounds)/2])
	}
}
