package truth

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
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

// Read reads a truth file. Every dispatch has its Instructions and Counters. It may
// share them, and its WaveCycles, with others that have the same.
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
	var stored storedFile
	if err := versions.Unmarshal(data, versions.Truth, &stored); err != nil {
		return nil, err
	}
	f := &File{Chip: stored.Chip, Dispatches: make([]Dispatch, len(stored.Dispatches))}
	simulated := map[uint64]*Dispatch{}
	for i, item := range stored.Dispatches {
		var d storedDispatch
		if err := json.Unmarshal(item, &d); err != nil {
			return nil, fmt.Errorf("dispatches[%d]: %w", i, err)
		}
		if d.Dispatch.Instructions = d.Instructions; d.Like != nil {
			if *d.Like < 0 || *d.Like >= i {
				return nil, fmt.Errorf("dispatches[%d] is like dispatches[%d], which does not come before it", i, *d.Like)
			}
			d.Dispatch.Instructions = d.apply(f.Dispatches[*d.Like].Instructions)
		}
		if !d.Reused {
			simulated[d.ID] = &f.Dispatches[i]
		} else if earlier := simulated[d.ReusedFrom]; earlier != nil {
			d.shareWith(earlier)
		}
		if d.Counters != nil {
			d.Dispatch.Counters = *d.Counters
		}
		f.Dispatches[i], stored.Dispatches[i] = d.Dispatch, nil
	}
	return f, nil
}

// shareWith gives a reused dispatch the counters of the one that it repeats, and keeps no second copy of its totals.
func (d *storedDispatch) shareWith(earlier *Dispatch) {
	d.Dispatch.Counters = earlier.Counters
	if maps.Equal(d.WaveCycles, earlier.WaveCycles) {
		d.WaveCycles = earlier.WaveCycles
	}
}
