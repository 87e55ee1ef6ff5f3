package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/inspect"
)

func countersCommand() *cobra.Command {
	var target string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "counters [CHIP]",
		Short: "List the hardware counters that --pmc takes",
		Long: `List the hardware counters that are modelled, for all chips or for one chip or target.
Each is marked exact, modelled or unchecked.`,
		Example: "  wavesim counters\n  wavesim counters mi300x --json",
		Args:    takes(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return inspect.WriteCounters(cmd.OutOrStdout(), append(args, target)[0], asJSON)
		},
	}
	cmd.Flags().StringVar(&target, "chip", "", "the same as CHIP: a `NAME`, a chip file or a target")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print them as JSON, with their expressions")
	return cmd
}

// counterFlags are rocprofv3's for counters and statistics.
type counterFlags struct {
	names      []string
	input      string
	statistics bool
	// request joins those three, once the flags have been parsed.
	request launch.CounterRequest
}

func (f *counterFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.names, "pmc", nil, "write the hardware counters of these `NAMES`, or all; \"wavesim counters\" lists them")
	flags.StringVarP(&f.input, "input", "i", "", "take counters and options from rocprofv3's input `FILE`: .txt, .yaml or .json")
	flags.BoolVar(&f.statistics, "stats", false, "write the statistics of each kernel's times")
	cmd.PreRunE = f.read
}

// read makes the request, and puts the input file's other options into the command's flags.
func (f *counterFlags) read(cmd *cobra.Command, _ []string) error {
	request, options, err := launch.RequestCounters(f.names, f.input)
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(options)) {
		name := strings.ReplaceAll(key, "_", "-")
		switch flag := cmd.Flags().Lookup(name); {
		case flag == nil && slices.Contains(slices.Concat(impliedSwitches, ignoredSwitches), name):
		case flag == nil || name == "input":
			return fmt.Errorf("%s: the key %q is no option of wavesim %s", f.input, key, cmd.Name())
		case !flag.Changed: // the command line wins
			for _, value := range options[key] {
				if err := cmd.Flags().Set(name, value); err != nil {
					return fmt.Errorf("%s: %w", f.input, err)
				}
			}
		}
	}
	request.Statistics = f.statistics
	f.request = request
	return nil
}
