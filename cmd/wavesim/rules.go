package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/validate"
)

func rulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rules [SET]",
		Short: "List, print, test or derive stall-reason rules",
		Long:  "List the built-in rule sets, or print one as a file to edit.",
		Example: `  wavesim rules gfx9 > mine.toml
  wavesim rules test out/run_results.json --rules mine.toml
  wavesim rules observe out/run_results.json > seen.toml`,
		Args:      takes(cobra.MaximumNArgs(1)),
		ValidArgs: validate.BuiltinNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listRules(cmd)
			}
			text, err := validate.BuiltinText(args[0])
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(text)
			return err
		},
	}
	cmd.AddCommand(rulesTestCommand(), rulesObserveCommand())
	return cmd
}

func listRules(cmd *cobra.Command) error {
	for _, name := range validate.BuiltinNames() {
		rules, err := validate.Load(name)
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%-10s %3d rules  %s\n", name, rules.Len(), rules.About)
	}
	return nil
}

// onCaptures gives a command the --rules flag, and runs it on the captures that its arguments name.
func onCaptures(cmd *cobra.Command, run func(paths []string, rules *validate.Rules) error) *cobra.Command {
	name := cmd.Flags().String("rules", "", "a rule `file`, or a built-in set (default: the set for the capture's GPU and method)")
	complete(cmd, "rules", cobra.ShellCompDirectiveDefault, validate.BuiltinNames()...)
	cmd.Args = takes(cobra.MinimumNArgs(1))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		paths, err := capture.Find(args)
		var rules *validate.Rules
		if err == nil && cmd.Flags().Changed("rules") {
			rules, err = validate.Load(*name)
		}
		if err != nil {
			return err
		}
		return run(paths, rules)
	}
	return cmd
}

func rulesTestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test FILE...",
		Short: "Corrupt a clean capture and see what the rules catch",
		Long: `Corrupt a sample of each distinct state in a capture: a wrong reason, a wrong type,
a flipped bit, a shifted PC, a field out of range. Report which corruptions the
rules catch and which slip through. The files are not changed.`,
		Example: "  wavesim rules test out/run_results.json --rules mine.toml",
	}
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	return onCaptures(cmd, func(paths []string, rules *validate.Rules) error {
		result, err := validate.Inject(cmd.Context(), paths, rules)
		if err != nil {
			return err
		}
		return printResult(cmd, result, *asJSON)
	})
}

func rulesObserveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "observe FILE...",
		Short: "Print the states that a capture contains, as a rule file",
		Long: `Print the types, reasons and arbiter states that each class of instruction has in
a capture, as a rule file to start from. --rules only sorts instructions into classes.`,
		Example: "  wavesim rules observe out/run_results.json > seen.toml",
	}
	return onCaptures(cmd, func(paths []string, rules *validate.Rules) error {
		text, err := validate.Observe(cmd.Context(), paths, rules)
		if err != nil {
			return err
		}
		_, err = cmd.OutOrStdout().Write(text)
		return err
	})
}
