package profiler

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/argspec"
	"github.com/wavesim/wavesim/internal/launch/spec"
)

// Run profiles a launch of a kernel file. Each of saves is N=FILE.npy, and trace is empty or GROUP,WAVE.
func (o *Options) Run(ctx context.Context, launched spec.Spec, saves []string, trace string) error {
	j, err := new(spec.Loader).Job(ctx, launched)
	if err != nil {
		return err
	}
	specs, err := j.Specs()
	if err != nil {
		return err
	}
	saved, err := argspec.ParseSaves(saves, specs)
	if err != nil {
		return launch.Naming(launched.File, err)
	}
	j.SkipResults = len(saved) == 0
	if j.Trace, err = parseTrace(trace, o.Stdout); err != nil {
		return err
	}
	name := filepath.Base(launched.File)
	s, err := o.start(j, cmp.Or(strings.Trim(strings.TrimSuffix(name, filepath.Ext(name)), "./"), "wavesim"))
	if err != nil {
		return err
	}
	defer s.files.Abort()
	files := make([]io.Writer, len(saved))
	for i, save := range saved {
		if files[i], err = s.files.Reserve(save.Path); err != nil {
			return err
		}
	}
	if err := s.simulate(ctx); err != nil {
		return err
	}
	for i, save := range saved {
		if err := specs[save.Index].WriteNPY(files[i], s.Buffers[save.Index]); err != nil {
			return output.CannotWrite(save.Path, err)
		}
	}
	return s.finish(os.DirFS(filepath.Dir(launched.File)))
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
