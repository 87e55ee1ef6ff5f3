package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/launch"
)

const (
	// usualBlock is the workgroup size that info assumes.
	usualBlock = 256
	// listedUnsupported bounds the unsupported instructions shown for one kernel.
	listedUnsupported = 20
)

type infoFlags struct {
	chipFlags
	kernel string
	block  sizes
	lds    int
}

func infoCommand() *cobra.Command {
	var f infoFlags
	cmd := &cobra.Command{
		Use:     "info FILE",
		Short:   "List a file's kernels: arguments, resources, occupancy, unsupported instructions",
		Example: "  wavesim info saxpy.hsaco\n  wavesim info gemm.hsaco --kernel gemm --block 16,16 --lds 8192",
		Args:    takes(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			j, err := launch.Open(cmd.Context(), args[0], f.chip, f.overrides)
			if err != nil {
				return err
			}
			warnOfUnreadableLines(cmd, j.File.Objects...)
			return f.describe(cmd.OutOrStdout(), j)
		},
	}
	f.addTo(cmd)
	cmd.Flags().StringVar(&f.kernel, "kernel", "", "show only the kernel of this `NAME`")
	cmd.Flags().Var(&f.block, "block", "work-items in each workgroup, for the occupancy")
	cmd.Flags().IntVar(&f.lds, "lds", 0, "`BYTES` of dynamic LDS, for the occupancy")
	return cmd
}

// warnOfUnreadableLines says why code that has debug information will show no source lines.
func warnOfUnreadableLines(cmd *cobra.Command, objects ...*codeobj.Object) {
	for _, object := range objects {
		if err := object.SourceError(); err != nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "wavesim: %s\n", terminal.Printable(err.Error()))
			return
		}
	}
}

func (f *infoFlags) describe(w io.Writer, j *launch.Job) error {
	var only *codeobj.Kernel
	if f.kernel != "" {
		var err error
		if _, only, err = j.File.Kernel(f.kernel); err != nil {
			return err
		}
	}
	if fixed := j.File.Launch; fixed != nil {
		f.block, f.lds = cmp.Or(f.block, fixed.Block), max(f.lds, fixed.DynamicLDS)
	}
	first := j.File.Objects[0]
	fmt.Fprintf(w, "%s: %s, code object v%d\n", terminal.Printable(j.File.Name), first.Processor.Name, first.Version)
	kernels, unsupported := 0, 0
	for _, object := range j.File.Objects {
		module, err := gpu.NewDevice(j.Chip).Load(object)
		if err != nil {
			return err
		}
		for _, k := range object.Kernels {
			if only != nil && k != only {
				continue
			}
			f.describeKernel(w, j, k)
			count, err := describeCode(w, module, k)
			if err != nil {
				return err
			}
			kernels, unsupported = kernels+1, unsupported+count
		}
	}
	_, err := fmt.Fprintf(w, "\n%s, %s\n", terminal.Plural(kernels, "kernel"), terminal.Plural(unsupported, "unsupported instruction"))
	return err
}

func field(w io.Writer, label, text string) {
	fmt.Fprintf(w, "  %-12s %s\n", label, terminal.Printable(text))
}

func (f *infoFlags) describeKernel(w io.Writer, j *launch.Job, k *codeobj.Kernel) {
	fmt.Fprintf(w, "\n%s\n", terminal.Printable(k.FormattedName()))
	if k.Name != k.FormattedName() {
		field(w, "symbol", k.Name)
	}
	var args []string
	for _, arg := range k.Args {
		args = append(args, strings.TrimSpace(arg.String()+" "+arg.Name))
	}
	switch {
	case !k.HasMetadata:
		args = []string{"not declared"}
	case len(args) == 0:
		args = []string{"none"}
	}
	field(w, "arguments", strings.Join(args, ", "))
	d := &k.Descriptor
	field(w, "registers", fmt.Sprintf("%d VGPRs, %d AGPRs and %d SGPRs allocated; wave%d", d.ArchVGPRs(), d.AccumVGPRs(), d.SGPRs(), d.WaveSize()))
	field(w, "memory", fmt.Sprintf("%d bytes of LDS per workgroup, %d of scratch per work-item", d.LDSBytes(), d.ScratchBytes()))

	block := cmp.Or(f.block, k.RequiredBlock, sizes{min(cmp.Or(k.MaxBlock, usualBlock), usualBlock), 1, 1})
	items := min(block[0], 1<<16) * min(block[1], 1<<16) * min(block[2], 1<<16)
	occupancy, err := dispatch.Fit(j.Chip, gpu.DemandOf(k, items, d.LDSBytes()+max(f.lds, 0)))
	if err != nil {
		field(w, "occupancy", "none: "+err.Error())
		return
	}
	field(w, "occupancy", fmt.Sprintf("%d of %d waves per compute unit on %s with blocks of %d, limited by %s",
		occupancy.Waves, j.Chip.SlotsPerUnit(), j.Chip.Name, items, occupancy.LimitedBy))
}

func describeCode(w io.Writer, m *gpu.Module, k *codeobj.Kernel) (unsupported int, err error) {
	support, err := m.Support(k)
	if err != nil {
		return 0, err
	}
	field(w, "code", fmt.Sprintf("%s at %#x", terminal.Plural(support.Instructions, "instruction"), k.Entry))
	if len(support.Approximate) > 0 {
		field(w, "approximate", strings.Join(support.Approximate, ", "))
	}
	for _, op := range support.Refused[:min(len(support.Refused), listedUnsupported)] {
		field(w, "unsupported", fmt.Sprintf("%s: %v", m.Describe(op), op.Err))
	}
	if more := len(support.Refused) - listedUnsupported; more > 0 {
		field(w, "unsupported", fmt.Sprintf("and %d more", more))
	}
	return len(support.Refused), nil
}
