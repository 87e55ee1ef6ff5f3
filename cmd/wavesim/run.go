package main

import (
	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/launch/profiler"
	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/internal/runtime/hipexec"
)

type runFlags struct {
	launchFlags
	kernel      string
	grid, block sizes
	lds, warmup int
	args, saves []string
	axes        []string
	trace       string
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run FILE",
		Short: "Simulate one launch of a kernel",
		Long: `Simulate one launch, write rocprofv3's files and print the profile.

Give one --arg for each of the kernel's arguments, in order:

  TYPE=VALUE         a scalar: i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64
  TYPE:COUNT[=FILL]  a buffer, filled with a number (default 0), iota, rand or rand:N
  PATH.npy           a buffer from a NumPy file
  bytes=HEX          a struct passed by value
  null               a null pointer

"wavesim info FILE" lists a file's kernels and their arguments.`,
		Example: `  wavesim run saxpy.hsaco --grid 4096 --block 256 \
    --arg f32=2.5 --arg f32:1048576=iota --arg f32:1048576=rand --arg i32=1048576 \
    --save 2=y.npy -d out -o saxpy`,
		Args: takes(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.kernel, "kernel", "", "the kernel's `NAME`, or a unique part of it; optional if the file has one")
	flags.Var(&f.grid, "grid", "workgroups")
	flags.Var(&f.block, "block", "work-items in each workgroup")
	flags.IntVar(&f.lds, "lds", 0, "`BYTES` of dynamic LDS")
	flags.StringArrayVar(&f.args, "arg", nil, "the next kernel argument: `SPEC`")
	flags.StringArrayVar(&f.saves, "save", nil, "after the run, write buffer argument N (from 0): `N=FILE.npy`")
	flags.IntVar(&f.warmup, "warmup", 0, "first launch `N` times unrecorded, on the same buffers, to warm the caches")
	flags.StringVar(&f.trace, "trace", "", "print one wave's instructions and the registers they change; pick it as --trace=`GROUP,WAVE`")
	flags.Lookup("trace").NoOptDefVal = "0,0"
	addVaryFlag(cmd, &f.axes)
	f.addTo(cmd, ".", "FILE's name")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, path string) error {
	launched := spec.Spec{
		File: path, Kernel: f.kernel, Chip: f.chip, Overrides: f.overrides, Grid: f.grid, Block: f.block,
		LDS: f.lds, Warmup: f.warmup, Args: f.args, Seed: f.Seed,
	}
	if f.axes != nil {
		return f.vary(cmd, launched, f.axes, hipexec.Settings{})
	}
	return f.profile(cmd, func(o *profiler.Options) error { return o.Run(cmd.Context(), launched, f.saves, f.trace) })
}
