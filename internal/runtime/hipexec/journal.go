package hipexec

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

const journalExtension = ".journal"

// An entry is one step of a journal. Any of its parts may be absent.
type entry struct {
	// Tables holds what the capture has gained. The dispatch under way is sent again as it grows longer.
	Tables  record.Capture
	Samples []record.Sample

	// Launches counts those that have ended. Summary, Truth and Saved are about the last.
	Launches uint64
	Summary  *truth.Summary
	Truth    []byte // from a truth.Encoder
	Saved    string
	// Thrifty and Untimed are as in gpu.Options.
	Thrifty, Untimed bool
	// Timeline holds its events, and Limits the IDs of those that it is the first to depend on.
	Timeline []byte
	Limits   []string
	Marker   *Marker
}

// A journal is written without a buffer, so that it is whole whenever its process dies.
type journal struct {
	folder  string
	capture *record.Capture // nil in a functional run
	encoder *gob.Encoder
	err     error

	codeObjects, kernels, instructions int // how many have been sent
}

func (j *journal) append(e entry) error {
	if j.encoder == nil && j.err == nil {
		// The name orders the processes of a script by their first launch.
		var file *os.File
		file, j.err = os.CreateTemp(j.folder, fmt.Sprintf("%020d-*%s", time.Now().UnixNano(), journalExtension))
		j.encoder = gob.NewEncoder(file)
	}
	if c := j.capture; c != nil {
		e.Tables = *c
		e.Tables.CodeObjects, e.Tables.Kernels = c.CodeObjects[j.codeObjects:], c.Kernels[j.kernels:]
		e.Tables.Instructions = c.Instructions[j.instructions:]
		j.codeObjects, j.kernels, j.instructions = len(c.CodeObjects), len(c.Kernels), len(c.Instructions)
	}
	if j.err == nil {
		j.err = j.encoder.Encode(&e)
	}
	if j.err != nil {
		return fmt.Errorf("cannot record the launch: %w", j.err)
	}
	return nil
}

// journals lists those in a folder, in the order of their first entries.
func journals(folder string) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, e := range entries {
		if filepath.Ext(e.Name()) == journalExtension {
			paths = append(paths, filepath.Join(folder, e.Name()))
		}
	}
	return paths, err
}

// replay brings c up to each entry in turn and visits it. An entry that was cut short ends the journal.
func replay(path string, c *record.Capture, visit func(*entry) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for decoder := gob.NewDecoder(bufio.NewReader(file)); ; {
		var e entry
		if err := decoder.Decode(&e); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("the program damaged its record: %w", err)
		}
		c.Agents, c.Fields = e.Tables.Agents, e.Tables.Fields
		c.CodeObjects, c.Kernels = append(c.CodeObjects, e.Tables.CodeObjects...), append(c.Kernels, e.Tables.Kernels...)
		for _, d := range e.Tables.Dispatches {
			c.Dispatches = append(c.Dispatches[:d.ID-1], d)
		}
		c.Instructions = append(c.Instructions, e.Tables.Instructions...)
		if err := visit(&e); err != nil {
			return err
		}
	}
}
