// Package inspect describes, assembles and disassembles kernel files, without running them.
package inspect

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/wavesim/wavesim/internal/base/terminal"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/spec"
)

const (
	// usualBlock is the workgroup size that info assumes.
	usualBlock = 256
	// listedUnsupported bounds the unsupported instructions shown for one kernel.
	listedUnsupported = 20
)

// Describe lists a file's kernels, or the one that is named, with their occupancy in a launch of that block and LDS.
func Describe(ctx context.Context, w, warnings io.Writer, described spec.Spec) error {
	j, err := new(spec.Loader).Job(ctx, described)
	if err != nil {
		return err
	}
	warnOfUnreadableLines(warnings, j.File.Objects...)
	var only *codeobj.Kernel
	if j.Kernel != "" {
		if _, only, err = j.File.Kernel(j.Kernel); err != nil {
			return err
		}
	}
	if fixed := j.File.Fixed; fixed != nil {
		j.Block, j.LDS = cmp.Or(j.Block, fixed.Block), max(j.LDS, fixed.DynamicLDS)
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
			describeKernel(w, j, k)
			count, err := describeCode(w, module, k)
			if err != nil {
				return err
			}
			kernels, unsupported = kernels+1, unsupported+count
		}
	}
	_, err = fmt.Fprintf(w, "\n%s, %s\n", terminal.Plural(kernels, "kernel"), terminal.Plural(unsupported, "unsupported instruction"))
	return err
}

func field(w io.Writer, label, text string) {
	fmt.Fprintf(w, "  %-12s %s\n", label, terminal.Printable(text))
}

func describeKernel(w io.Writer, j *launch.Job, k *codeobj.Kernel) {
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

	block := cmp.Or(j.Block, k.RequiredBlock, [3]int{min(cmp.Or(k.MaxBlock, usualBlock), usualBlock), 1, 1})
	items := min(block[0], 1<<16) * min(block[1], 1<<16) * min(block[2], 1<<16)
	occupancy, err := dispatch.Fit(j.Chip, gpu.DemandOf(k, items, d.LDSBytes()+max(j.LDS, 0)))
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

// warnOfUnreadableLines says why code that has debug information will show no source lines.
func warnOfUnreadableLines(w io.Writer, objects ...*codeobj.Object) {
	for _, object := range objects {
		if err := object.SourceError(); err != nil {
			fmt.Fprintf(w, "wavesim: %s\n", terminal.Printable(err.Error()))
			return
		}
	}
}
