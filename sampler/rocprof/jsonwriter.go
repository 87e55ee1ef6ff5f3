package rocprof

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"unsafe"

	"github.com/wavesim/wavesim/sampler/record"
)

// JSONWriter writes rocprofv3's results JSON. The tables come first there but
// are final last, so the samples wait in a spool file until Close.
type JSONWriter struct {
	out     io.Writer
	capture *record.Capture
	spool   *os.File
	spooled *bufio.Writer

	// rocprofv3 numbers instructions in order of first appearance.
	sampled  []int32 // indexes into the capture's table, in that order
	position []int32 // by index into the capture's table: 1 + the place in sampled, or 0
}

// NewJSONWriter starts the results JSON of a capture, with a spool file in
// spoolDir. Call Close or Abort to remove that file.
func NewJSONWriter(out io.Writer, c *record.Capture, spoolDir string) (*JSONWriter, error) {
	spool, err := os.CreateTemp(spoolDir, ".wavesim-*.tmp")
	if err != nil {
		return nil, err
	}
	return &JSONWriter{out: out, capture: c, spool: spool, spooled: bufio.NewWriterSize(spool, flushBytes)}, nil
}

// Write takes more samples.
func (w *JSONWriter) Write(batch []record.Sample) error {
	if missing := len(w.capture.Instructions) - len(w.position); missing > 0 {
		w.position = append(w.position, make([]int32, missing)...)
	}
	for i := range batch {
		if index := batch[i].Instruction; index != record.NoInstruction && w.position[index] == 0 {
			w.sampled = append(w.sampled, index)
			w.position[index] = int32(len(w.sampled))
		}
	}
	_, err := w.spooled.Write(memoryOf(batch))
	return err
}

const sampleBytes = int(unsafe.Sizeof(record.Sample{}))

// memoryOf shows samples as bytes, which is sound because they hold no pointers.
func memoryOf(batch []record.Sample) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(batch))), len(batch)*sampleBytes)
}

// Abort drops the spool file. After Close it does nothing.
func (w *JSONWriter) Abort() {
	_ = w.spool.Close()
	_ = os.Remove(w.spool.Name())
}

// Close writes the whole file. It does not close the underlying writer.
func (w *JSONWriter) Close() error {
	defer w.Abort()
	out := bufio.NewWriterSize(w.out, flushBytes)
	if err := writeTables(out, w.capture, w.sampled); err != nil {
		return err
	}
	for _, method := range []record.Method{record.HostTrap, record.Stochastic} {
		fmt.Fprintf(out, `,"pc_sample_%s":[`, method)
		if method == w.capture.Method {
			if err := w.writeSamples(out); err != nil {
				return err
			}
		}
		out.WriteString("]")
	}
	out.WriteString("}}]}")
	return out.Flush()
}

func (w *JSONWriter) writeSamples(out *bufio.Writer) error {
	if err := w.spooled.Flush(); err != nil {
		return err
	}
	if _, err := w.spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	l := standardLayout(w.capture.Fields)
	batch := make([]record.Sample, flushBytes/sampleBytes)
	var text, separator []byte
	for {
		n, err := io.ReadFull(w.spool, memoryOf(batch))
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		for samples := range slices.Chunk(batch[:n/sampleBytes], 256) {
			text = text[:0]
			for i := range samples {
				s := &samples[i]
				if s.Instruction != record.NoInstruction {
					s.Instruction = w.position[s.Instruction] - 1
				}
				text, separator = l.appendSample(append(text, separator...), s), append(separator[:0], ',')
			}
			if _, err := out.Write(text); err != nil {
				return err
			}
		}
	}
}
