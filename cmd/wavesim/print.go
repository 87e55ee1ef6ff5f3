package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/base/terminal"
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

func printPaths(w io.Writer, paths []string) {
	for _, path := range paths {
		fmt.Fprintln(w, "wrote", terminal.Printable(path))
	}
}
