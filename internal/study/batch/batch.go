// Package batch runs the many independent items of a study or a dataset: on all
// cores, in shards, and again after a kill without redoing what was finished.
//
// An item is finished when its record is in the folder's state. The record is
// written last, so a kill leaves an item either whole or to be done.
package batch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/base/parallel"
	"github.com/wavesim/wavesim/internal/base/versions"
)

const (
	stateFolder  = ".state" // readers of Hive partitions skip a name that starts with a dot
	manifestName = "manifest.json"
)

// Work is a set of items whose results have type R.
type Work[R any] struct {
	Kind string // sweep or dataset
	Spec string // the text that describes it
	// Inputs are the files that it reads. A change in any makes it other work.
	Inputs []string
	Items  int
	// Do does one item. An error that comes from writing its files stops the
	// work; any other is recorded, and the rest go on.
	Do func(ctx context.Context, index int, files *Files) (R, error)
	// Settle, if set, decides what depends on all items. It may change their results, and
	// returns the new names of the files that must move. A second call must change nothing.
	Settle func(records []Record[R]) (moves map[string]string)
	// Finish writes what needs all items. It must give the same bytes each time.
	Finish func(records []Record[R], files *Files) error
}

// Options say where and how to do work.
type Options struct {
	Dir     string
	Shard   Shard
	Threads int
	// Merge lists other folders of the same work, whose finished items are copied.
	Merge    []string
	Progress func(done, total int64)
}

// Record is a finished item.
type Record[R any] struct {
	Index  int               `json:"index"`
	Result R                 `json:"result"`
	Error  string            `json:"error,omitempty"`
	Files  map[string]string `json:"files,omitempty"` // SHA-256 by path
}

// Manifest describes a folder. It does not depend on how the work was split.
type Manifest[R any] struct {
	Version     int               `json:"version"`
	Kind        string            `json:"kind"`
	Simulated   bool              `json:"simulated"`
	Spec        string            `json:"spec"`
	Fingerprint string            `json:"fingerprint"` // of the spec, its input files and the built-in chips
	Complete    bool              `json:"complete"`
	Total       int               `json:"total"`
	Failed      int               `json:"failed"`
	Files       map[string]string `json:"files"` // SHA-256 by path, for those that belong to no run
	Runs        []Record[R]       `json:"runs"`

	Done int `json:"-"` // how many items this call ran
}

// Run does those items of a shard that the folder lacks, and writes the
// manifest. The call that finds all items finished also calls Finish.
func (w *Work[R]) Run(ctx context.Context, o Options) (*Manifest[R], error) {
	fingerprint, err := w.claim(o.Dir)
	if err != nil {
		return nil, err
	}
	for _, other := range o.Merge {
		if err := w.merge(o.Dir, other, fingerprint); err != nil {
			return nil, err
		}
	}
	var missing []int
	for index := o.Shard.Index; index < w.Items; index += max(o.Shard.Count, 1) {
		if record, ok := w.load(o.Dir, index); !ok || !filesMatch(o.Dir, record.Files) {
			missing = append(missing, index)
		}
	}
	err = parallel.Each(ctx, len(missing), o.Threads, o.Progress, func(ctx context.Context, i int) error { return w.do(ctx, o.Dir, missing[i]) })
	if err != nil {
		return nil, err
	}
	// Another shard may finish while this one writes. Looking again keeps a
	// manifest of part of the work from replacing one of all of it.
	var m *Manifest[R]
	for records := w.loadAll(o.Dir); m == nil || len(records) > len(m.Runs); records = w.loadAll(o.Dir) {
		if m, err = w.writeManifest(o.Dir, fingerprint, records); err != nil {
			return nil, err
		}
	}
	m.Done = len(missing)
	return m, nil
}

func (w *Work[R]) do(ctx context.Context, dir string, index int) error {
	files := &Files{dir: dir, sums: map[string]string{}}
	result, err := w.Do(ctx, index, files)
	if stop := errors.Join(files.err, ctx.Err()); stop != nil {
		return stop
	}
	record := Record[R]{Index: index, Result: result, Files: files.sums}
	if err != nil {
		record.Error = err.Error()
	}
	return writeJSON(recordPath(dir, index), record)
}

func recordPath(dir string, index int) string {
	return filepath.Join(dir, stateFolder, fmt.Sprintf("%06d.json", index))
}

// load takes a record that cannot be read for one that is missing.
func (w *Work[R]) load(dir string, index int) (record Record[R], ok bool) {
	data, err := os.ReadFile(recordPath(dir, index))
	ok = err == nil && json.Unmarshal(data, &record) == nil && record.Index == index
	return record, ok
}

func (w *Work[R]) loadAll(dir string) []Record[R] {
	records := []Record[R]{}
	for index := range w.Items {
		if record, ok := w.load(dir, index); ok {
			records = append(records, record)
		}
	}
	return records
}

func (w *Work[R]) writeManifest(dir, fingerprint string, records []Record[R]) (*Manifest[R], error) {
	files := &Files{dir: dir, sums: map[string]string{}}
	m := &Manifest[R]{
		Version: versions.Manifest, Kind: w.Kind, Simulated: true, Spec: w.Spec, Fingerprint: fingerprint,
		Complete: len(records) == w.Items, Total: w.Items, Files: files.sums, Runs: records,
	}
	for _, record := range records {
		if record.Error != "" {
			m.Failed++
		}
	}
	if m.Complete {
		if err := w.settle(dir, records); err != nil {
			return nil, err
		}
		if err := w.Finish(records, files); err != nil {
			return nil, err
		}
		removeLeftovers(dir, records)
	}
	return m, writeJSON(filepath.Join(dir, manifestName), m)
}

// removeLeftovers deletes the hidden files that a kill left beside the items' own.
func removeLeftovers[R any](dir string, records []Record[R]) {
	folders := map[string]bool{stateFolder: true}
	for _, record := range records {
		for name := range record.Files {
			folders[filepath.Dir(name)] = true
		}
	}
	for folder := range folders {
		entries, _ := os.ReadDir(filepath.Join(dir, folder))
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), ".wavesim-") {
				_ = os.Remove(filepath.Join(dir, folder, entry.Name())) // it does no harm if it stays
			}
		}
	}
}

func writeJSON[T any](path string, value T) error {
	return output.Write(path, func(w io.Writer) error { return output.JSON(w, value) })
}
