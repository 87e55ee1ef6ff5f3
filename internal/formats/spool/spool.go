// Package spool keeps samples in a temporary file. It serves the formats whose
// tables stand before the samples, although they are final only after them.
package spool

import (
	"bufio"
	"io"
	"os"
	"slices"
	"unsafe"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/sampler/record"
)

const (
	sampleBytes = int(unsafe.Sizeof(record.Sample{}))
	bufferBytes = 256 << 10
)

// Replay visits all of a capture's samples, in batches of the given size but
// for the last. It can be called again, and visit may change the batch.
type Replay func(size int, visit func(batch []record.Sample) error) error

// InMemory replays samples that need no file.
func InMemory(samples []record.Sample) Replay {
	return func(size int, visit func([]record.Sample) error) error {
		for part := range slices.Chunk(samples, size) {
			if err := visit(slices.Clone(part)); err != nil {
				return err
			}
		}
		return nil
	}
}

// File is a record.Writer whose samples can be read back.
type File struct {
	file    *os.File
	buffer  *bufio.Writer
	samples int64
}

// Create starts a spool file in dir. Call Remove when done with it.
func Create(dir string) (*File, error) {
	file, err := output.CreateHidden(dir)
	if err != nil {
		return nil, err
	}
	return &File{file: file, buffer: bufio.NewWriterSize(file, bufferBytes)}, nil
}

// memoryOf shows samples as bytes, which is sound because they hold no pointers.
func memoryOf(batch []record.Sample) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(batch))), len(batch)*sampleBytes)
}

// Write adds samples.
func (f *File) Write(batch []record.Sample) error {
	f.samples += int64(len(batch))
	_, err := f.buffer.Write(memoryOf(batch))
	return err
}

// Replay is a Replay of all the samples written.
func (f *File) Replay(size int, visit func(batch []record.Sample) error) error {
	if err := f.buffer.Flush(); err != nil {
		return err
	}
	from := io.NewSectionReader(f.file, 0, f.samples*int64(sampleBytes))
	batch := make([]record.Sample, min(int64(size), f.samples))
	for left := f.samples; left > 0; left -= int64(len(batch)) {
		batch = batch[:min(int64(len(batch)), left)]
		if _, err := io.ReadFull(from, memoryOf(batch)); err != nil {
			return err
		}
		if err := visit(batch); err != nil {
			return err
		}
	}
	return nil
}

// Remove drops the file.
func (f *File) Remove() {
	_ = f.file.Close()
	_ = os.Remove(f.file.Name())
}
