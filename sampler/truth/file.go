package truth

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/base/versions"
)

// storedFile is a File as JSON.
type storedFile struct {
	Version    int               `json:"version"`
	Chip       string            `json:"chip"`
	Dispatches []json.RawMessage `json:"dispatches"`
}

// Write writes f as JSON, with the format's version.
func (f *File) Write(w io.Writer) error {
	list := output.NewList(w, storedFile{versions.Truth, f.Chip, []json.RawMessage{}}, false)
	var encoder Encoder
	for i := range f.Dispatches {
		item, err := encoder.Encode(&f.Dispatches[i])
		if err == nil {
			err = list.Add(item)
		}
		if err != nil {
			return err
		}
	}
	return list.Close()
}

// Read reads a truth file. Every dispatch has its Instructions, which it may
// share with others that have the same.
func Read(path string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	f, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("cannot read the truth file %s: %w", path, err)
	}
	return f, nil
}

func parse(data []byte) (*File, error) {
	var stored struct {
		Chip       string           `json:"chip"`
		Dispatches []storedDispatch `json:"dispatches"`
	}
	if err := versions.Unmarshal(data, versions.Truth, &stored); err != nil {
		return nil, err
	}
	f := &File{Chip: stored.Chip}
	for i, d := range stored.Dispatches {
		if d.Dispatch.Instructions = d.Instructions; d.Like != nil {
			if *d.Like < 0 || *d.Like >= i {
				return nil, fmt.Errorf("dispatches[%d] is like dispatches[%d], which does not come before it", i, *d.Like)
			}
			d.Dispatch.Instructions = d.apply(f.Dispatches[*d.Like].Instructions)
		}
		f.Dispatches = append(f.Dispatches, d.Dispatch)
	}
	return f, nil
}
