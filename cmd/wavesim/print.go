package main

import (
	"io"

	"github.com/spf13/cobra"
)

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
