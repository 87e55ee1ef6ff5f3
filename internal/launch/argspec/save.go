package argspec

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
)

// A Save asks for the buffer argument at Index to be written to Path after the run.
type Save struct {
	Index int
	Path  string
}

// ParseSaves parses specs of the form N=FILE.npy, where N counts args from 0.
func ParseSaves(specs []string, args []*Arg) ([]Save, error) {
	var saves []Save
	taken := map[string]bool{}
	for _, spec := range specs {
		save, err := parseSave(spec, args)
		if err == nil && taken[filepath.Clean(save.Path)] {
			err = errors.New("another --save writes the same file")
		}
		if err != nil {
			return nil, fmt.Errorf("--save %q: %w", spec, err)
		}
		taken[filepath.Clean(save.Path)] = true
		saves = append(saves, save)
	}
	return saves, nil
}

func parseSave(spec string, args []*Arg) (Save, error) {
	number, path, _ := strings.Cut(spec, "=")
	index, err := strconv.Atoi(number)
	if err != nil || path == "" {
		return Save{}, errors.New("expected N=FILE.npy, where N counts the arguments from 0")
	}
	var buffers []string
	for i, arg := range args {
		if arg.Kind != Buffer {
			continue
		}
		if i == index {
			return Save{Index: index, Path: path}, nil
		}
		buffers = append(buffers, fmt.Sprintf("%d (%s)", i, arg.Spec))
	}
	if len(buffers) == 0 {
		return Save{}, errors.New("no argument is a buffer")
	}
	return Save{}, fmt.Errorf("argument %d is not a buffer; counting from 0, the buffers are %s", index, strings.Join(buffers, ", "))
}
