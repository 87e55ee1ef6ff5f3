//go:build unix

package main

import (
	"context"
	"fmt"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/sampler/truth"
)

// compareExtrapolation prints how far forced extrapolation is from timing each kernel whole.
func compareExtrapolation(kernels []string) error {
	fmt.Println("| Kernel | M wave-instructions | Timed | Error of time | Its estimate | Distance of shares |")
	fmt.Println("|---|--:|--:|--:|--:|--:|")
	for _, kernel := range kernels {
		var runs [2]*truth.Dispatch
		for i, mode := range []gpu.Mode{gpu.Exact, gpu.Extrapolated} {
			loaded, err := load(kernel)
			if err != nil {
				return err
			}
			loaded.Launch.Mode, loaded.Launch.SkipResults = mode, true
			if runs[i], err = loaded.Run(context.Background(), nil); err != nil {
				return err
			}
		}
		whole, part := runs[0], runs[1]
		fmt.Printf("| %s | %.1f | ", kernel, float64(whole.WaveInstructions)/1e6)
		if e := part.Extrapolation; e != nil {
			fmt.Printf("%.1f%% | %+.1f%% | %.1f%% | %.3f |\n", 100*e.SimulatedShare,
				100*(float64(part.Cycles)/float64(whole.Cycles)-1), 100*e.TimeError, whole.WaveCycles.Distance(part.WaveCycles))
		} else {
			fmt.Println("whole | | | |")
		}
	}
	return nil
}
