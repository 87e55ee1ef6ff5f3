package capture

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/formats/columnar"
	"github.com/wavesim/wavesim/internal/formats/rocprof"
	"github.com/wavesim/wavesim/internal/formats/spool"
	"github.com/wavesim/wavesim/sampler/record"
)

// Writer writes the files of one capture. None of them appears before Close.
type Writer struct {
	capture *record.Capture
	files   []*file
	samples int64
	csv     *rocprof.CSVWriter // nil without a CSV, the one format that can be streamed
	spool   *spool.File        // nil without another format
	// runPrefix is the start of every path, or empty if the caller named one file.
	runPrefix string
	// csvPrefix starts the paths of the sample CSV's siblings, if there is one.
	csvPrefix string
	// stopped, if set, returns an error once the caller has given up.
	stopped func() error
}

type file struct {
	*output.File
	path   string
	zipper *gzip.Writer // nil for a plain file
	end    func() error // writes what the file still lacks; may be nil
}

// Create starts the files of a run in dir, which it makes if need be, under
// the names that rocprofv3 would use. The capture's Method and Fields must be
// set; its tables may grow until Close.
func Create(dir, prefix string, formats []Format, c *record.Capture) (*Writer, error) {
	w := &Writer{capture: c, runPrefix: filepath.Join(dir, prefix)}
	if filepath.Base(prefix+"_") == "_" || prefix == "." || prefix == ".." {
		return nil, fmt.Errorf("the output prefix %q is not a file name", prefix)
	}
	if err := output.MakeDir(filepath.Dir(w.runPrefix)); err != nil {
		return nil, err
	}
	for _, format := range formats {
		suffix := columnarInfix + "." + string(format)
		switch format {
		case CSV:
			suffix = rocprof.SamplesSuffix(c.Method)
		case JSON:
			suffix = rocprof.ResultsSuffix
		}
		if err := w.addSampleFile(w.runPrefix+suffix, format); err != nil {
			w.Abort()
			return nil, err
		}
	}
	return w, nil
}

// CreateFile starts one file, whose extension tells its format. A further .gz
// compresses CSV and JSON. A CSV gets its kernel trace and agent list beside it.
func CreateFile(path string, c *record.Capture) (*Writer, error) {
	format, err := formatOfName(path)
	if err != nil {
		return nil, err
	}
	w := &Writer{capture: c}
	if err := w.addSampleFile(path, format); err != nil {
		w.Abort()
		return nil, err
	}
	return w, nil
}

func (w *Writer) addFile(path string) (*file, io.Writer, error) {
	out, err := output.Create(path)
	if err != nil {
		return nil, nil, err
	}
	f := &file{File: out, path: path}
	w.files = append(w.files, f)
	if isGzipName(path) {
		f.zipper = gzip.NewWriter(out)
		return f, f.zipper, nil
	}
	return f, out, nil
}

// addWholeFile adds a file that is written at Close.
func (w *Writer) addWholeFile(path string, write func(io.Writer) error) error {
	f, out, err := w.addFile(path)
	if err == nil {
		f.end = func() error { return write(out) }
	}
	return err
}

func (w *Writer) addSampleFile(path string, format Format) error {
	f, out, err := w.addFile(path)
	if err != nil {
		return err
	}
	switch format {
	case CSV:
		w.csv, w.csvPrefix = rocprof.NewCSVWriter(out, w.capture), rocprof.Prefix(path)
		f.end = w.csv.Close
		return nil
	case JSON:
		f.end = func() error { return rocprof.WriteJSON(out, w.capture, w.replay) }
	case Parquet:
		f.end = func() error { return columnar.WriteSamples(out, columnar.Parquet, w.capture, w.replay) }
	case Arrow:
		f.end = func() error { return columnar.WriteSamples(out, columnar.Arrow, w.capture, w.replay) }
	default:
		return fmt.Errorf("unknown output format %q; the choices are %s", format, formatChoices)
	}
	if w.spool == nil {
		if w.spool, err = spool.Create(filepath.Dir(path)); err != nil {
			return f.failed(err)
		}
	}
	return nil
}

// replay reads the samples back, which for a large capture is most of Close's time.
func (w *Writer) replay(size int, visit func([]record.Sample) error) error {
	return w.spool.Replay(size, func(batch []record.Sample) error {
		if w.stopped != nil && w.stopped() != nil {
			return w.stopped()
		}
		return visit(batch)
	})
}

// Write adds samples to every file.
func (w *Writer) Write(batch []record.Sample) error {
	for i := range batch {
		s := &batch[i]
		if s.Instruction < record.NoInstruction || int(s.Instruction) >= len(w.capture.Instructions) ||
			s.Type >= record.NumTypes || s.Reason >= record.NumReasons {
			return fmt.Errorf("sample %d names an unknown instruction, type or reason", w.samples+int64(i)+1)
		}
	}
	w.samples += int64(len(batch))
	var err error
	if w.csv != nil {
		err = w.csv.Write(batch)
	}
	if w.spool != nil && err == nil {
		err = w.spool.Write(batch)
	}
	if err != nil {
		return output.CannotWrite("the samples to "+filepath.Dir(w.files[0].path), err)
	}
	return nil
}

// Close makes the files appear and returns their paths. Like rocprofv3, a run
// writes no CSV that would have no rows. It removes an earlier run's files of the
// same prefix that it does not replace, so that none is taken for this run's.
func (w *Writer) Close() ([]string, error) {
	defer w.Abort()
	if slices.ContainsFunc(w.capture.Readings, func(r record.Reading) bool { return int(r.Counter) >= len(w.capture.Counters) }) {
		return nil, errors.New("a reading names an unknown counter")
	}
	stale, err := w.addSiblings()
	if err != nil {
		return nil, err
	}
	if w.runPrefix != "" && w.samples == 0 {
		stale = append(stale, w.runPrefix+rocprof.SamplesSuffix(w.capture.Method))
	}
	for _, f := range w.files {
		if err := f.complete(); err != nil {
			return nil, f.failed(err)
		}
		if err := f.Finish(); err != nil {
			return nil, err
		}
	}
	var paths []string
	for _, f := range w.files {
		if slices.Contains(stale, f.path) {
			continue
		}
		if err := f.Commit(); err != nil {
			return nil, err
		}
		paths = append(paths, f.path)
	}
	for _, suffix := range runSuffixes {
		if path := w.runPrefix + suffix; w.runPrefix != "" && !slices.Contains(paths, path) {
			stale = append(stale, path)
		}
	}
	return paths, removeAll(stale)
}

// runSuffixes end the names of all that Create can write.
var runSuffixes = []string{
	rocprof.SamplesSuffix(record.Stochastic), rocprof.SamplesSuffix(record.HostTrap), rocprof.KernelTraceSuffix, rocprof.AgentInfoSuffix,
	rocprof.CountersSuffix, rocprof.KernelStatsSuffix, rocprof.DomainStatsSuffix,
	rocprof.ResultsSuffix, columnarInfix + "." + string(Parquet), columnarInfix + "." + string(Arrow),
}

// addSiblings writes the tables that go with a sample CSV, and a run's counters and statistics
// whatever its formats. It returns the paths of those that have no rows.
func (w *Writer) addSiblings() (empty []string, err error) {
	c, prefix := w.capture, cmp.Or(w.csvPrefix, w.runPrefix)
	isCSV, counted := w.csvPrefix != "", len(c.Readings) > 0 && prefix != ""
	for _, sibling := range []struct {
		suffix string
		wanted bool
		rows   int
		write  func(io.Writer, *record.Capture) error
	}{
		{rocprof.KernelTraceSuffix, isCSV, len(c.Dispatches), rocprof.WriteKernelTrace},
		{rocprof.AgentInfoSuffix, isCSV || counted, len(c.Agents), rocprof.WriteAgentInfo},
		{rocprof.CountersSuffix, counted, len(c.Readings), func(out io.Writer, c *record.Capture) error { return rocprof.WriteCounters(out, c) }},
		{rocprof.KernelStatsSuffix, c.Statistics && prefix != "", len(c.Dispatches), rocprof.WriteKernelStatistics},
		{rocprof.DomainStatsSuffix, c.Statistics && prefix != "", len(c.Dispatches), rocprof.WriteDomainStatistics},
	} {
		path := prefix + sibling.suffix
		if !sibling.wanted {
			continue
		} else if sibling.rows == 0 {
			empty = append(empty, path)
			continue
		}
		if err := w.addWholeFile(path, func(out io.Writer) error { return sibling.write(out, w.capture) }); err != nil {
			return nil, err
		}
	}
	return empty, nil
}

// Abort drops all that was written. After Close it does nothing, so it can be deferred.
func (w *Writer) Abort() {
	for _, f := range w.files {
		f.Discard()
	}
	if w.spool != nil {
		w.spool.Remove()
	}
	w.files, w.csv, w.spool = nil, nil, nil
}

// complete writes what the file still lacks.
func (f *file) complete() error {
	if f.end != nil {
		if err := f.end(); err != nil {
			return err
		}
	}
	if f.zipper != nil {
		return f.zipper.Close()
	}
	return nil
}

func (f *file) failed(err error) error { return output.CannotWrite(f.path, err) }

func removeAll(paths []string) error {
	for _, path := range paths {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
