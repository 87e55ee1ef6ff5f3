package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/kernelfile"
	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/internal/study/generate"
)

// leastGain is what a change must gain to be advised.
const leastGain = 1.02

// bounds lists, for a finding, the limits of which at least one must gain if its advice is to.
// These are other runs than the edits by which findings are ranked.
var bounds = map[string][]string{
	"memory-wait": {"latency"}, "scalar-wait": {"latency"}, "memory-queue": {"bandwidth"},
	"memory-bytes": {"bandwidth"}, "memory-roof": {"bandwidth"}, "scattered-access": {"bandwidth", "latency"},
	"bank-conflicts": {"bank_conflicts"}, "occupancy": {"occupancy"}, "barrier": {"barriers"}, "dependency": {"dependencies"},
	"vector-alu": {"valu"}, "costly-math": {"valu", "transcendental"}, "matrix": {"matrix"}, "fetch": {"fetch"},
	"large-code": {"fetch"},
}

// contradictions returns the findings whose own run, or whose limits, gain too little.
func (a *advice) contradictions(findings []finding) (found []string) {
	gains := map[string]float64{}
	for _, g := range slices.Concat(a.ranking.Gains, a.ranking.Edits) {
		if g.Error == "" {
			gains[g.Limit] = g.SpeedUp
		}
	}
	helps := func(limit string) bool { gain, ran := gains[limit]; return !ran || gain >= leastGain }
	for _, f := range findings {
		if limits := bounds[f.ID]; !helps(f.Trial) || limits != nil && !slices.ContainsFunc(limits, helps) {
			found = append(found, fmt.Sprintf("%s promises %.2f, and its run gains %.2f", f.ID, f.SpeedUp, gains[f.Trial]))
		}
	}
	return found
}

// kernel makes the built-in kernels, and after them generated ones for three chips in turn.
func kernel(ctx context.Context, n int) (name string, j *launch.Job, err error) {
	all := fixtures.All()
	if n < len(all) {
		j, err = new(spec.Loader).Job(ctx, spec.Spec{Fixture: all[n].Name, Overrides: slice})
		return all[n].Name, j, err
	}
	n -= len(all)
	chips := []spec.Spec{
		{Chip: "mi300x", Overrides: slice},
		{Chip: "mi210", Overrides: []string{"compute_units=8", "shader_engines=1", "dram.bandwidth=105"}},
		{Chip: "rx7900xtx", Overrides: []string{"compute_units=8", "shader_engines=1", "dram.bandwidth=75", "infinity_cache.bandwidth=180"}},
	}
	kinds := generate.Bottlenecks()
	c, err := chips[n/len(kinds)%len(chips)].LoadChip()
	if err != nil {
		return "", nil, err
	}
	name = fmt.Sprint(kinds[n%len(kinds)], "_", n)
	k := generate.New(generate.Request{
		Name: name, Chip: c, Bottleneck: kinds[n%len(kinds)], Strength: float64(n%7) / 6, Instructions: 50_000, Seed: uint64(n),
	})
	file, err := kernelfile.Read(name+".s", []byte(k.Source), c.Target)
	if err != nil {
		return "", nil, err
	}
	file.AssemblyLine = nil // generated code needs no check of its waits
	return name, &launch.Job{
		File: file, Chip: c, Grid: [3]int{k.Grid, 1, 1}, Block: [3]int{k.Block, 1, 1},
		Args: []launch.Arg{{Size: k.BufferBytes, Fill: func([]byte) error { return nil }}},
	}, nil
}

// checkConsistency fails if any advice that was given with the what-if results contradicts them. It also counts the estimates that do.
func checkConsistency(ctx context.Context, generated int, only string, verbose bool) error {
	var kernels int
	var given, wrong [2]int
	for n := range len(fixtures.All()) + generated {
		name, j, err := kernel(ctx, n)
		if err != nil {
			return err
		} else if only != "" && !slices.Contains(strings.Split(only, ","), name) {
			continue
		}
		a, err := advise(ctx, j, verbose)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		kernels++
		for i, findings := range [][]finding{a.tried, a.estimated} {
			found := a.contradictions(findings)
			given[i], wrong[i] = given[i]+len(findings), wrong[i]+len(found)
			for _, text := range found {
				fmt.Printf("%s, %s --what-if: %s\n", name, []string{"with", "without"}[i], text)
			}
		}
	}
	fmt.Printf("Over %d kernels, --what-if contradicts %d of the %d findings made with it, and %d of the %d made without.\n",
		kernels, wrong[0], given[0], wrong[1], given[1])
	if wrong[0] > 0 {
		return fmt.Errorf("%d findings contradict the runs that they were made with", wrong[0])
	}
	return nil
}
