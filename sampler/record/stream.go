package record

import (
	"errors"
	"io"
)

// Reader streams the samples of one capture.
type Reader interface {
	// Capture returns the same pointer every time. It is complete from the
	// start, except that Instructions may grow: it always covers the samples
	// read so far.
	Capture() *Capture
	// Read fills the start of batch and returns the count. After the last
	// sample it returns 0 and io.EOF.
	Read(batch []Sample) (int, error)
	io.Closer
}

// Writer takes the samples of one capture, and does not keep the batch. The
// capture's tables may grow between calls, but must cover the samples written.
type Writer interface {
	Write(batch []Sample) error
}

// WriterFunc makes a Writer of a function.
type WriterFunc func(batch []Sample) error

// Write calls f.
func (f WriterFunc) Write(batch []Sample) error { return f(batch) }

const batchSize = 4096

// EachBatch calls visit with all of r's remaining samples, reusing one batch.
func EachBatch(r Reader, visit func(batch []Sample) error) error {
	batch := make([]Sample, batchSize)
	for {
		n, err := r.Read(batch)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := visit(batch[:n]); err != nil {
			return err
		}
	}
}
