// Command wavesim simulates AMD GPU kernels and writes, checks and explains
// their PC samples.
package main

//go:generate go test -run TestReleasedSurface . -update

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/base/advice"
	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/launch"
)

const (
	exitCheckFailed = 1
	exitBadInput    = 2
)

func main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	// Further signals are caught too: timeout sends two, to the command and to its group.
	ctx, _ := signal.NotifyContext(context.Background(), signals...)
	root := rootCommand()
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		if cmd.Name() != "exec" { // which goes on to save what its program had done
			context.AfterFunc(ctx, giveUp)
		}
	}
	root.SetArgs(respellRocprofv3(root, os.Args[1:]))
	cmd, err := root.ExecuteContextC(ctx)
	exit(err, func(flag string) bool { return cmd.Flags().Lookup(flag) != nil })
}

// giveUp ends an interrupted command that does not stop by itself, such as one that waits for input.
func giveUp() {
	time.Sleep(2 * time.Second)
	output.Abandon()
	exit(context.Canceled, nil)
}

func exit(err error, hasFlag func(name string) bool) {
	if err == nil {
		return
	}
	if status, ok := errors.AsType[programStatus](err); ok {
		os.Exit(int(status))
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(os.Stderr, "wavesim:", advice.Text(err, hasFlag))
	if launch.Failed(err) {
		os.Exit(exitCheckFailed)
	}
	os.Exit(exitBadInput)
}

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "wavesim",
		Short:         "Simulate AMD GPU kernels and their rocprofv3 PC samples, without a GPU",
		Example:       "  wavesim demo\n  wavesim info saxpy.hsaco\n  wavesim report out --html profile.html",
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addGroup(root, "Simulate", demoCommand(), runCommand(), execCommand(), sweepCommand(), datasetCommand(), chipsCommand(), countersCommand())
	addGroup(root, "Samples, real or simulated", reportCommand(), diffCommand(), validateCommand(), rulesCommand(), convertCommand())
	addGroup(root, "Kernel files", infoCommand(), asmCommand(), disasmCommand())
	addHelpers(root)
	return root
}
