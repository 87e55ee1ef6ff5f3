package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/argspec"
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
	flags.StringArrayVar(&f.axes, "vary", nil, "run a quick study instead: `KEY=VALUE,VALUE,...`, such as dram.latency=400,800,1600")
	f.addTo(cmd, ".", "FILE's name")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, path string) error {
	if f.axes != nil {
		return f.vary(cmd, path)
	}
	j, err := launch.Open(cmd.Context(), path, f.chip, f.overrides)
	if err != nil {
		return err
	}
	specs, err := argspec.ParseAll(f.args)
	if err != nil {
		return err
	}
	j.Args = launch.ArgsOf(specs, f.Seed)
	if j.File.Saved != nil && len(specs) == 0 {
		if specs, err = argspec.ParseAll(j.SavedSpecs()); err != nil {
			return fmt.Errorf("%s holds a damaged argument: %w", path, err)
		}
	}
	saves, err := argspec.ParseSaves(f.saves, specs)
	if err != nil {
		return naming(path, err)
	}
	j.Kernel, j.Grid, j.Block, j.LDS, j.Warmup = f.kernel, f.grid, f.block, f.lds, f.warmup
	j.SkipResults = len(saves) == 0
	out := bufio.NewWriter(cmd.OutOrStdout())
	defer out.Flush()
	j.Stdout, j.Stderr = out, cmd.ErrOrStderr()
	if j.Trace, err = parseTrace(f.trace, out); err != nil {
		return err
	}

	name := filepath.Base(path)
	s, err := f.start(j, cmp.Or(f.prefix, strings.Trim(strings.TrimSuffix(name, filepath.Ext(name)), "./"), "wavesim"))
	if err != nil {
		return err
	}
	defer s.files.Abort()
	saved := make([]io.Writer, len(saves))
	for i, save := range saves {
		if saved[i], err = s.files.Reserve(save.Path); err != nil {
			return err
		}
	}
	if err := s.run(cmd); err != nil {
		return err
	}
	for i, save := range saves {
		if err := specs[save.Index].WriteNPY(saved[i], s.Buffers[save.Index]); err != nil {
			return output.CannotWrite(save.Path, err)
		}
	}
	return cmp.Or(s.finish(out, []fs.FS{os.DirFS(filepath.Dir(path))}), out.Flush())
}

func parseTrace(text string, to io.Writer) (*dispatch.Trace, error) {
	if text == "" {
		return nil, nil
	}
	groupText, waveText, _ := strings.Cut(text, ",")
	group, groupErr := strconv.ParseInt(groupText, 10, 64)
	wave, waveErr := strconv.Atoi(cmp.Or(waveText, "0"))
	if groupErr != nil || waveErr != nil {
		return nil, fmt.Errorf("--trace takes a workgroup's number and a wave's, such as --trace=5,1; %q given", text)
	}
	return &dispatch.Trace{Group: group, Wave: wave, To: to}, nil
}
