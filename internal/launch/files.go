package launch

import (
	"io"
	"path/filepath"
	"slices"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/internal/counters"
	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// Files are the outputs of one run. None appears before Close.
type Files struct {
	// Prefix starts the path of each file.
	Prefix  string
	samples *capture.Writer // nil for a functional run
	capture *record.Capture
	passes  []counters.Pass
	pending []pendingFile
	// truth is nil for a functional run.
	truth, summary *dispatchList
}

type pendingFile struct {
	*output.File
	path string
}

// A dispatchList is a file with an item for each dispatch.
type dispatchList struct {
	pendingFile
	list *output.List
}

// CreateFiles starts the outputs of a run on a chip. The capture is nil for a functional run.
func CreateFiles(dir, prefix, chip string, formats []capture.Format, c *record.Capture) (_ *Files, err error) {
	f := &Files{Prefix: filepath.Join(dir, prefix), capture: c}
	if c == nil {
		err = output.MakeDir(filepath.Dir(f.Prefix))
	} else if f.samples, err = capture.Create(dir, prefix, formats, c); err == nil {
		f.truth, err = createList(f.Prefix+truth.Suffix, versions.Truth, chip, false)
	}
	if err == nil {
		f.summary, err = createList(f.Prefix+summarySuffix, versions.Summary, chip, true)
	}
	if err != nil {
		f.Abort()
		return nil, err
	}
	return f, nil
}

func createList(path string, version int, chip string, indented bool) (*dispatchList, error) {
	file, err := output.Create(path)
	if err != nil {
		return nil, err
	}
	frame := struct {
		Version    int         `json:"version"`
		Chip       string      `json:"chip"`
		Dispatches [0]struct{} `json:"dispatches"`
	}{Version: version, Chip: chip}
	return &dispatchList{pendingFile{file, path}, output.NewList(file, frame, indented)}, nil
}

// add puts the item of a reused launch on one line, since there may be very many.
func (l *dispatchList) add(item []byte, reused bool) error {
	add := l.list.Add
	if reused {
		add = l.list.AddAsIs
	}
	if err := add(item); err != nil {
		return output.CannotWrite(l.path, err)
	}
	return nil
}

// AddDispatch adds the summary of the capture's newest launch, and its truth as a truth.Encoder gives it. A functional run has no truth.
func (f *Files) AddDispatch(s *truth.Summary, exact []byte) error {
	if c := f.capture; c != nil && c.Counters != nil {
		counters.Record(c, c.Dispatches[len(c.Dispatches)-1].ID, &s.Counters)
	}
	item, err := summaryEntry(s)
	if err == nil && f.truth != nil {
		err = f.truth.add(exact, s.Reused)
	}
	if err != nil {
		return err
	}
	return f.summary.add(item, s.Reused)
}

func (f *Files) lists() []*dispatchList {
	return slices.DeleteFunc([]*dispatchList{f.truth, f.summary}, func(l *dispatchList) bool { return l == nil })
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

// Close takes the dispatches of a run that has not added them one by one. It
// makes all the files appear, the summary last, and returns their paths.
func (f *Files) Close(dispatches ...truth.Dispatch) (paths []string, err error) {
	defer f.Abort()
	var encoder truth.Encoder
	for i := range dispatches {
		exact, err := encoder.Encode(&dispatches[i])
		if err == nil {
			err = f.AddDispatch(&dispatches[i].Summary, exact)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := f.writePasses(); err != nil {
		return nil, err
	}
	for _, l := range f.lists() {
		if err := l.list.Close(); err != nil {
			return nil, output.CannotWrite(l.path, err)
		}
		f.pending = append(f.pending, l.pendingFile)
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

// Abort drops all that was written. After Close it does nothing, so it can be deferred.
func (f *Files) Abort() {
	if f.samples != nil {
		f.samples.Abort()
	}
	for _, file := range f.pending {
		file.Discard()
	}
	for _, l := range f.lists() {
		l.Discard()
	}
}
