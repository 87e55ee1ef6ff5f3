package launch

import (
	"io"
	"path/filepath"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// Files are the outputs of one run. None appears before Close.
type Files struct {
	// Prefix starts the path of each file.
	Prefix  string
	samples *capture.Writer // nil for a functional run
	pending []pendingFile
}

type pendingFile struct {
	*output.File
	path string
}

// CreateFiles starts a run's outputs. The capture is nil for a functional run.
func CreateFiles(dir, prefix string, formats []capture.Format, c *record.Capture) (*Files, error) {
	f := &Files{Prefix: filepath.Join(dir, prefix)}
	if c == nil {
		if err := output.MakeDir(filepath.Dir(f.Prefix)); err != nil {
			return nil, err
		}
		return f, nil
	}
	var err error
	f.samples, err = capture.Create(dir, prefix, formats, c)
	return f, err
}

// Write adds samples.
func (f *Files) Write(batch []record.Sample) error { return f.samples.Write(batch) }

// Reserve starts a further file, so that a path that cannot be written is found before the run.
func (f *Files) Reserve(path string) (io.Writer, error) {
	file, err := output.Create(path)
	if err != nil {
		return nil, err
	}
	f.pending = append(f.pending, pendingFile{file, path})
	return file, nil
}

// Close writes the summary, and the truth unless the run was functional. It
// makes all the files appear, the summary last, and returns their paths.
func (f *Files) Close(exact *truth.File) (paths []string, err error) {
	defer f.Abort()
	if f.samples != nil {
		if err := f.add(f.Prefix+truth.Suffix, exact.Write); err != nil {
			return nil, err
		}
	}
	if err := f.add(f.Prefix+summarySuffix, func(w io.Writer) error { return writeSummary(w, exact) }); err != nil {
		return nil, err
	}
	for _, file := range f.pending {
		if err := file.Finish(); err != nil {
			return nil, err
		}
	}
	if f.samples != nil {
		if paths, err = f.samples.Close(); err != nil {
			return nil, err
		}
	}
	for _, file := range f.pending {
		if err := file.Commit(); err != nil {
			return nil, err
		}
		paths = append(paths, file.path)
	}
	return paths, nil
}

func (f *Files) add(path string, write func(io.Writer) error) error {
	w, err := f.Reserve(path)
	if err != nil {
		return err
	}
	if err := write(w); err != nil {
		return output.CannotWrite(path, err)
	}
	return nil
}

// Abort drops all that was written. After Close it does nothing, so it can be deferred.
func (f *Files) Abort() {
	if f.samples != nil {
		f.samples.Abort()
	}
	for _, file := range f.pending {
		file.Discard()
	}
}
