package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/gpu/chip"
)

func chipsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "chips [NAME]",
		Short: "List the chips, or print one as a file to edit",
		Example: `  wavesim chips
  wavesim chips mi300x > mine.toml   # then: wavesim run --chip mine.toml ...`,
		Args:      takes(cobra.MaximumNArgs(1)),
		ValidArgs: chip.Names,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return chip.WriteList(cmd.OutOrStdout())
			}
			c, err := chip.Load(args[0])
			if err != nil {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), c.Text())
			return err
		},
	}
}
