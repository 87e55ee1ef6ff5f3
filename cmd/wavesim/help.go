package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// addGroup lists commands under a title in the help, in the order given.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

// addHelpers adds cobra's own commands, with examples.
func addHelpers(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Example = "  wavesim help rules test"
		case "completion":
			cmd.Example = "  source <(wavesim completion bash)"
			for _, shell := range cmd.Commands() {
				shell.Example = fmt.Sprintf("  wavesim completion %[1]s > wavesim.%[1]s", shell.Name())
			}
		}
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; \"%s --help\" lists the flags", err, cmd.CommandPath())
	})
}

// takes checks the number of arguments, and shows a call if that is wrong.
func takes(count cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if count(cmd, args) == nil {
			return nil
		}
		_, wanted, _ := strings.Cut(cmd.Use, " ")
		return fmt.Errorf("%s takes %s; %d given. For example:\n%s", cmd.Name(), wanted, len(args), cmd.Example)
	}
}

// complete lets a shell offer a flag's values.
func complete(cmd *cobra.Command, flag string, directive cobra.ShellCompDirective, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, _ []string, typed string) (matches []string, _ cobra.ShellCompDirective) {
		for _, value := range values {
			if strings.HasPrefix(value, typed) {
				matches = append(matches, value)
			}
		}
		return matches, directive
	}) // it fails only for a flag that does not exist
}
