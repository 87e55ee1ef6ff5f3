package batch

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/wavesim/wavesim/internal/base/output"
)

// settle moves an item's files before it rewrites its record, so a kill between the two
// leaves an item to be done again. Another shard may be making the same moves.
func (w *Work[R]) settle(dir string, records []Record[R]) error {
	if w.Settle == nil {
		return nil
	}
	before := slices.Clone(records)
	moves := w.Settle(records)
	for i := range records {
		r := &records[i]
		r.Files = maps.Clone(r.Files)
		for name, sum := range before[i].Files {
			to, moved := moves[name]
			if !moved {
				continue
			}
			if err := move(filepath.Join(dir, name), filepath.Join(dir, to)); err != nil {
				return err
			}
			delete(r.Files, name)
			r.Files[to] = sum
		}
		if !reflect.DeepEqual(*r, before[i]) {
			if err := writeJSON(recordPath(dir, r.Index), r); err != nil {
				return err
			}
		}
	}
	for name := range moves {
		for folder := filepath.Dir(name); folder != "."; folder = filepath.Dir(folder) {
			_ = os.Remove(filepath.Join(dir, folder)) // which fails unless it is empty
		}
	}
	return nil
}

func move(from, to string) error {
	if err := output.MakeDir(filepath.Dir(to)); err != nil {
		return err
	}
	err := os.Rename(from, to)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(to)
	}
	return err
}
