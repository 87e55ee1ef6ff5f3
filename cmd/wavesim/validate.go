package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/output"
	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/validate"
)

const rulesFlagHelp = "a rule `file`, or a built-in set (default: the set for the capture's GPU and method)"

func validateCommand() *cobra.Command {
	var rules, tolerance, junit string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "validate FILE...",
		Short: "Check samples against the stall-reason rules",
		Long: `Check samples, real or simulated, against the stall-reason rules. A FILE is
rocprofv3's CSV or JSON (gzipped or not), Parquet, Arrow, or a folder of them.
Files of one run must also agree with each other.

The exit status is 1 if a rule fails or a capture is empty.`,
		Example: `  wavesim validate out/run_results.json
  wavesim validate out --tolerance 0.1% --junit rules.xml
  wavesim validate run_pc_sampling_stochastic.csv --rules mine.toml --json`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var options validate.Options
			if options.Tolerance, err = parseTolerance(tolerance); err != nil {
				return err
			}
			if options.Rules, err = loadRules(rules); err != nil {
				return err
			}
			paths, err := capture.Find(args)
			if err != nil {
				return err
			}
			result, err := validate.Files(cmd.Context(), paths, options)
			if err != nil {
				return err
			}
			if junit != "" {
				if err := output.Write(junit, result.WriteJUnit); err != nil {
					return err
				}
			}
			if err := printResult(cmd, result, asJSON); err != nil {
				return err
			}
			if err := result.Err(); err != nil {
				return checkFailed{err}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&rules, "rules", "", rulesFlagHelp)
	cmd.Flags().StringVar(&tolerance, "tolerance", "0", "the `share` of its samples that may violate a rule, as 0.001 or 0.1%")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	cmd.Flags().StringVar(&junit, "junit", "", "also write the result to a JUnit XML `file`")
	return cmd
}

// printable is a result that comes as text or as JSON.
type printable interface {
	WriteText(io.Writer) error
	WriteJSON(io.Writer) error
}

func printResult(cmd *cobra.Command, result printable, asJSON bool) error {
	if asJSON {
		return result.WriteJSON(cmd.OutOrStdout())
	}
	return result.WriteText(cmd.OutOrStdout())
}

// loadRules returns nil, which picks the built-in rules, for an empty name.
func loadRules(name string) (*validate.Rules, error) {
	if name == "" {
		return nil, nil
	}
	return validate.Load(name)
}

func parseTolerance(text string) (float64, error) {
	digits, isPercent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(digits, 64)
	if isPercent {
		share /= 100
	}
	if inRange := share >= 0 && share < 1; err != nil || !inRange {
		return 0, fmt.Errorf("--tolerance is %q; give a share below 1, such as 0.001 or 0.1%%", text)
	}
	return share, nil
}
