package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/internal/runtime/hipexec"
	"github.com/wavesim/wavesim/internal/study/batch"
	"github.com/wavesim/wavesim/internal/study/sweep"
)

func addVaryFlag(cmd *cobra.Command, axes *[]string) {
	cmd.Flags().StringArrayVar(axes, "vary", nil, "run a quick study instead: `KEY=VALUE,VALUE,...`, such as dram.latency=400,800,1600")
}

// vary is the quick form of a study. It leaves files only if -d names a folder.
func (f *captureFlags) vary(cmd *cobra.Command, base spec.Spec, texts []string, options hipexec.Settings) (err error) {
	for _, name := range []string{"functional", "save", "save-dispatch", "trace", "timeline", "what-if", "what-if-hit"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--vary runs many launches, so it cannot take --%s", name)
		}
	}
	options.Settings, err = f.simulation()
	var axes []spec.Axis
	for _, text := range texts {
		axis, axisErr := spec.ParseAxis(text)
		axes, err = append(axes, axis), errors.Join(err, axisErr)
	}
	if err != nil {
		return err
	}
	study, err := sweep.New(cmd.Context(), base, axes, options)
	if err != nil {
		return err
	}
	o, keepsFiles := batch.Options{Dir: f.dir, Threads: f.threads}, cmd.Flags().Changed("output-directory")
	if !keepsFiles {
		if o.Dir, err = os.MkdirTemp("", "wavesim-"); err != nil {
			return err
		}
		defer os.RemoveAll(o.Dir)
	}
	return runStudy(cmd, study, o, keepsFiles)
}
