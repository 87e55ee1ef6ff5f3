package launch

import (
	"cmp"
	"io"
	"path/filepath"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/counters"
	"github.com/wavesim/wavesim/internal/formats/rocprof"
	"github.com/wavesim/wavesim/internal/gpu/chip"
)

// A CounterRequest says which counters and statistics a run writes.
type CounterRequest = counters.Request

// Count has the files of a timed run on a target hold counters and statistics.
func (f *Files) Count(r counters.Request, target string) error {
	f.capture.Statistics = r.Statistics
	for _, pass := range r.Passes {
		names, err := counters.Choose(target, pass.Names)
		if err != nil {
			return err
		}
		f.passes = append(f.passes, counters.Pass{Folder: pass.Folder, Names: names})
	}
	return counters.Describe(f.capture, target, r.Names)
}

// writePasses repeats each pass's counters where rocprofv3 would have put them.
func (f *Files) writePasses() error {
	for _, pass := range f.passes {
		dir := filepath.Join(filepath.Dir(f.Prefix), pass.Folder)
		write := func(suffix string, fill func(io.Writer) error) error {
			path := filepath.Join(dir, filepath.Base(f.Prefix)+suffix)
			w, err := f.Reserve(path)
			if err != nil {
				return err
			} else if err := fill(w); err != nil {
				return output.CannotWrite(path, err)
			}
			return nil
		}
		err := cmp.Or(output.MakeDir(dir),
			write(rocprof.CountersSuffix, func(w io.Writer) error { return rocprof.WriteCounters(w, f.capture, pass.Names...) }),
			write(rocprof.AgentInfoSuffix, func(w io.Writer) error { return rocprof.WriteAgentInfo(w, f.capture) }))
		if err != nil {
			return err
		}
	}
	return nil
}

// RequestCounters joins the counters of --pmc and those of an input file, whose path may be
// empty. It also returns the file's other options, by the names of rocprofv3's flags with _ for -.
func RequestCounters(names []string, inputPath string) (r counters.Request, options map[string][]string, err error) {
	r.Names = counters.SplitNames(names...)
	if inputPath != "" {
		in, err := counters.ReadInput(inputPath)
		if err != nil {
			return r, nil, err
		}
		r.Passes, options = in.Passes, in.Options
	}
	for _, pass := range r.Passes {
		r.Names = append(r.Names, pass.Names...)
	}
	_, err = counters.Choose("", r.Names)
	return r, options, err
}

// WarmCountersNote says how the counters of a launch that follows other work differ from hardware's, if they do.
func WarmCountersNote(r counters.Request, on *chip.Chip) string {
	if len(r.Names) == 0 || on.L2.Persists == 0 {
		return ""
	}
	return "rocprofv3 empties L2 around each dispatch that it counts, so real counters may show fewer hits; --set l2.persists=0 does the same"
}
