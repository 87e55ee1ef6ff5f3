package capture

import (
	"context"
	"fmt"
	"os"

	"github.com/wavesim/wavesim/internal/formats/columnar"
	"github.com/wavesim/wavesim/internal/formats/rocprof"
	"github.com/wavesim/wavesim/sampler/record"
)

// Open streams the samples of a capture file, whose content tells its format.
// A CSV takes its dispatches and agents from the files beside it, if any.
func Open(path string) (record.Reader, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return rocprof.Open(path) // a pipe can be opened only once, and cannot hold a footer
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	format, isColumnar := columnar.Detect(file)
	if !isColumnar {
		file.Close()
		return rocprof.Open(path)
	}
	r, err := columnar.NewReader(file, format)
	if err != nil {
		file.Close()
	}
	return r, err
}

// Stream opens a capture file and gives all its samples to each of the writers
// that start returns.
func Stream(ctx context.Context, path string, start func(*record.Capture) []record.Writer) error {
	r, err := Open(path)
	if err != nil {
		return err
	}
	defer r.Close()
	writers := start(r.Capture())
	return record.EachBatch(r, func(batch []record.Sample) error {
		for _, w := range writers {
			if err := w.Write(batch); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
		return ctx.Err()
	})
}
