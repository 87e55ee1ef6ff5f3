package dataset

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/suggest"
	"github.com/wavesim/wavesim/internal/base/tomlfile"
	"github.com/wavesim/wavesim/internal/launch/snapshot"
	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/internal/runtime/hipexec"
	"github.com/wavesim/wavesim/internal/study/generate"
)

// A source is a launch, or else the generator, with axes of its own.
type source struct {
	weight float64
	family string // if empty, each kernel is a family
	launch spec.Spec
	axes   []spec.Axis
	// saved is set if the files are saved dispatches, which are too large to keep open.
	saved bool

	bottlenecks        []string
	weakest, strongest float64
	instructions       int
}

func (s *Spec) newSource(t *tomlfile.Table) source {
	return source{weight: t.Float("weight", 1, 1e-6, 1e6), family: t.String("family", ""), launch: s.base}
}

func (s *Spec) readGenerator(t *tomlfile.Table) {
	from := s.newSource(t)
	from.bottlenecks, from.instructions = t.List("bottlenecks", generate.Bottlenecks()...), int(t.Int("instructions", 100_000, 1000, 1e9))
	from.strongest = t.Float("max_strength", 1, 0, 1)
	from.weakest = t.Float("min_strength", 0, 0, from.strongest)
	for _, name := range from.bottlenecks {
		t.Fail("bottlenecks", suggest.OneOf(name, generate.Bottlenecks()))
	}
	if from.bottlenecks == nil {
		t.Fail("bottlenecks", errors.New("needs at least one value"))
	}
	var inputs []string
	from.axes, inputs = spec.ReadAxes(t.Child("draw"), from.launch)
	s.inputs = append(s.inputs, inputs...)
	s.sources = append(s.sources, from)
}

func (s *Spec) readLaunch(ctx context.Context, t *tomlfile.Table) {
	from, draw, folder := s.newSource(t), t.Child("draw"), t.String("dispatches", "")
	from.launch.Read(t)
	var inputs []string
	from.axes, inputs = spec.ReadAxes(draw, from.launch)
	if from.saved = t.Has("dispatches"); from.saved {
		files, paths, err := savedDispatches(from.launch, folder)
		t.Fail("dispatches", err)
		from.axes, inputs = append(from.axes, files), append(inputs, paths...)
	}
	s.inputs = slices.Concat(s.inputs, inputs, from.launch.Inputs())
	s.sources = append(s.sources, from)
	if !t.Failed() {
		t.Fail("", s.loaderOf(&from).Check(ctx, from.launch, s.axesOf(&from), hipexec.Check))
	}
}

// savedDispatches makes an axis of a folder's saved dispatches.
func savedDispatches(base spec.Spec, folder string) (files spec.Axis, paths []string, err error) {
	if base.File != "" || base.Fixture != "" || base.Program != nil {
		return files, nil, errors.New("a launch has only one of file, fixture, program and dispatches")
	}
	entries, err := os.ReadDir(base.Path(folder))
	if err != nil {
		return files, nil, err
	}
	files.Keys = []string{"file"}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), snapshot.Extension) {
			files.Values = append(files.Values, []string{filepath.ToSlash(filepath.Join(folder, entry.Name()))})
		}
	}
	if files.Values == nil {
		return files, nil, fmt.Errorf("%s holds no %s file; exec --save-dispatch writes them", base.Path(folder), snapshot.Extension)
	}
	paths, err = files.Check(base)
	return files, paths, err
}

func (s *Spec) loaderOf(from *source) *spec.Loader {
	if from.saved {
		return new(spec.Loader)
	}
	return &s.loader
}

// axesOf leaves out those of the dataset's axes that a source sets for itself.
func (s *Spec) axesOf(from *source) []spec.Axis {
	shared := slices.DeleteFunc(slices.Clone(s.axes), func(a spec.Axis) bool {
		return a.Name() == "chip" && from.launch.Chip != "" ||
			slices.ContainsFunc(from.launch.Overrides, func(o string) bool { return strings.HasPrefix(o, a.Name()+"=") }) ||
			slices.ContainsFunc(from.axes, func(own spec.Axis) bool { return own.Name() == a.Name() || slices.Contains(own.Keys, a.Name()) })
	})
	return append(shared, from.axes...)
}
