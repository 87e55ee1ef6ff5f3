package spec

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/tomlfile"
)

// An Axis is the values that one key takes, or several keys together.
type Axis struct {
	Keys   []string
	Values [][]string // each has an entry for each key
}

// Name returns the keys.
func (a *Axis) Name() string { return strings.Join(a.Keys, " ") }

// Label returns a value as text.
func (a *Axis) Label(value int) string { return strings.Join(a.Values[value], " ") }

// Settings returns what a value sets.
func (a *Axis) Settings(value int) []Setting {
	settings := make([]Setting, len(a.Keys))
	for i, key := range a.Keys {
		settings[i] = Setting{key, a.Values[value][i]}
	}
	return settings
}

// With returns the launch with settings applied, the chip first, since it decides which parameters there are.
func (s Spec) With(settings ...Setting) (Spec, error) {
	for _, chipsTurn := range []bool{true, false} {
		for _, setting := range settings {
			if (setting.Key == "chip") != chipsTurn {
				continue
			}
			if err := s.Set(setting.Key, setting.Value); err != nil {
				return s, err
			}
		}
	}
	return s, nil
}

// Check tries each value on a launch, and returns the files that they read.
func (a *Axis) Check(base Spec) (inputs []string, err error) {
	if len(a.Values) == 0 {
		return nil, errors.New("needs at least one value")
	}
	for value := range a.Values {
		if len(a.Values[value]) != len(a.Keys) {
			return nil, fmt.Errorf("each value must be a list of %d, one for each key", len(a.Keys))
		}
		changed, err := base.With(a.Settings(value)...)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, changed.Inputs()...)
	}
	return slices.Compact(inputs), nil
}

// CheckDistinct returns an error if a value is repeated.
func (a *Axis) CheckDistinct() error {
	seen := map[string]bool{}
	for value := range a.Values {
		if seen[a.Label(value)] {
			return fmt.Errorf("%s is given twice", a.Label(value))
		}
		seen[a.Label(value)] = true
	}
	return nil
}

// ParseAxis reads KEY=VALUE,VALUE,... A size of several dimensions is written 16x16.
func ParseAxis(text string) (Axis, error) {
	key, values, ok := strings.Cut(text, "=")
	if !ok {
		return Axis{}, fmt.Errorf("%q is not KEY=VALUE,VALUE,..., such as dram.latency=400,800", text)
	}
	axis := Axis{Keys: []string{strings.TrimSpace(key)}}
	for value := range strings.SplitSeq(values, ",") {
		if key == "grid" || key == "block" {
			value = strings.ReplaceAll(value, "x", ",")
		}
		axis.Values = append(axis.Values, []string{strings.TrimSpace(value)})
	}
	return axis, nil
}

// Read applies to a launch those keys of a table that nothing has asked for.
func (s *Spec) Read(t *tomlfile.Table) {
	if s.Program = t.List("program"); t.Has("program") && s.Program == nil {
		t.Fail("program", errors.New(`needs a command line, such as ["./app", "4096"]`))
	}
	for _, arg := range t.List("args") {
		t.Fail("args", s.AddArg(arg))
	}
	for _, name := range t.List("chip") {
		t.Fail("chip", s.Set("chip", name))
	}
	for _, entry := range t.Rest() {
		t.Fail(entry.Key, s.Set(entry.Key, tomlfile.Join(entry.Items)))
	}
}

// ReadAxes reads a table of axes, and returns the files that their values read.
// Keys that change together are written as one, with spaces between them.
func ReadAxes(t *tomlfile.Table, base Spec) (axes []Axis, inputs []string) {
	for _, entry := range t.Rest() {
		axis := Axis{Keys: strings.Fields(entry.Key)}
		for _, item := range entry.Items {
			value := []string{item.Text}
			if len(axis.Keys) > 1 {
				value = nil
				for _, part := range item.Parts {
					value = append(value, part.Text)
				}
			}
			axis.Values = append(axis.Values, value)
		}
		read, err := axis.Check(base)
		t.Fail(entry.Key, err)
		axes, inputs = append(axes, axis), append(inputs, read...)
	}
	return axes, inputs
}

// Check returns an error if a launch loads with neither the first nor the last values of its
// axes. One that fails only with some is a result, not a mistake. A program goes to checkProgram.
func (l *Loader) Check(ctx context.Context, base Spec, axes []Axis, checkProgram func(context.Context, Spec) error) error {
	var first, last []Setting
	for _, a := range axes {
		first, last = append(first, a.Settings(0)...), append(last, a.Settings(len(a.Values)-1)...)
	}
	load := func(settings []Setting) error {
		if changed, err := base.With(settings...); err == nil && changed.Program != nil {
			return checkProgram(ctx, changed)
		}
		j, err := l.Job(ctx, base, settings...)
		if err == nil {
			_, err = j.Load()
		}
		return err
	}
	if err := load(first); err != nil && load(last) != nil {
		return err
	}
	return nil
}
