package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/validate"
)

func validateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate FILE...",
		Short: "Check samples against the stall-reason rules",
		Long: `Check samples, real or simulated, against the stall-reason rules. A FILE is
rocprofv3's CSV or JSON (gzipped or not), Parquet, Arrow, or a folder of them.
Files of one run must also agree with each other.

The exit status is 1 if a rule fails or a capture is empty.`,
		Example: `  wavesim validate out/run_results.json
  wavesim validate out --tolerance 0.1% --tolerance-of capture --junit rules.xml
  wavesim validate out/run_pc_sampling_stochastic.csv --rules mine.toml --json`,
	}
	tolerance := cmd.Flags().String("tolerance", "0", "the `share` of its samples that may violate a rule, as 0.001 or 0.1%")
	toleranceOf := cmd.Flags().String("tolerance-of", "rule", "`WHAT` the tolerance is a share of: the samples that a rule checks, or the whole capture")
	complete(cmd, "tolerance-of", cobra.ShellCompDirectiveNoFileComp, "rule", "capture")
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	junit := cmd.Flags().String("junit", "", "also write the result to a JUnit XML `file`")
	return onCaptures(cmd, func(paths []string, rules *validate.Rules) error {
		share, err := parseTolerance(*tolerance)
		if err != nil {
			return err
		}
		if *toleranceOf != "rule" && *toleranceOf != "capture" {
			return fmt.Errorf("--tolerance-of takes rule or capture; %q given", *toleranceOf)
		}
		result, err := validate.Files(cmd.Context(), paths, validate.Options{Rules: rules, Tolerance: share, OfCapture: *toleranceOf == "capture"})
		if err != nil {
			return err
		}
		if *junit != "" {
			if err := output.Write(*junit, result.WriteJUnit); err != nil {
				return err
			}
		}
		if err := printResult(cmd, result, *asJSON); err != nil {
			return err
		}
		if err := result.Err(); err != nil {
			return launch.Fail(launch.Naming(strings.Join(cmd.Flags().Args(), ", "), err))
		}
		return nil
	})
}

func parseTolerance(text string) (float64, error) {
	digits, isPercent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(digits, 64)
	if isPercent && err == nil {
		// Dividing would put 0.7% just below 7 in 1,000.
		share, err = strconv.ParseFloat(strconv.FormatFloat(share, 'f', -1, 64)+"e-2", 64)
	}
	if inRange := share >= 0 && share < 1; err != nil || !inRange {
		return 0, fmt.Errorf("--tolerance is %q; give a share below 1, such as 0.001 or 0.1%%", text)
	}
	return share, nil
}
