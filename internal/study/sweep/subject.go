package sweep

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/internal/runtime/hipexec"
)

// A subject is the launch that a study changes, as far as a reader must know it.
type subject struct {
	kernel, chip string
	// values and units are by key. A value is missing if the launch does not tell it.
	values, units map[string]string
	// trust says, for each chip, how far its times have been checked.
	trust []string
}

// unknownValue labels a value of the launch that it does not tell.
const unknownValue = "as given"

var launchUnits = map[string]string{"grid": "workgroups", "block": "work-items", "lds": "bytes", "lds_use": "bytes", "warmup": "launches"}

// describe looks at the first point, since a grid's launch may be whole only with its axes.
func (s *Study) describe(ctx context.Context) {
	at, _ := s.base.With(s.settings(0)...) // a point that fails says so itself
	about := subject{values: map[string]string{}, units: map[string]string{}}
	var c *chip.Chip
	if at.Program != nil {
		about.kernel, c = strings.Join(s.base.Program, " "), hipexec.ChipOf(ctx, at)
	} else if j, err := s.loader.Job(ctx, at); err == nil {
		c, at.Grid, at.Block = j.Chip, j.Grid, j.Block
		if _, kernel, err := j.File.Kernel(j.Kernel); err == nil {
			about.kernel = kernel.FormattedName()
		}
	}
	if c != nil {
		about.chip, about.values["chip"] = c.Product, c.Name
		for _, p := range c.Parameters() {
			if about.values[p.Key] = cmp.Or(p.Choice, strconv.FormatFloat(p.Value, 'f', -1, 64)); p.Choice == "" {
				about.units[p.Key] = p.Unit
			}
		}
	}
	for _, setting := range launchSettings(at) {
		about.values[setting.Key] = setting.Value
	}
	if at.File != "" {
		about.values["file"] = filepath.Base(at.File)
	}
	about.values["scale"], about.values["warmup"] = strconv.Itoa(max(at.Scale, 1)), strconv.Itoa(at.Warmup)
	args := at.Args
	if at.Program != nil {
		about.values["program"], args = at.Program[0], at.Program[1:]
	}
	for i, arg := range args {
		about.values[fmt.Sprint("arg.", i)] = arg
	}
	about.trust = s.trustInChips(c)
	s.subject = about
}

// trustInChips takes the chip of the first point, which may be nil.
func (s *Study) trustInChips(first *chip.Chip) (notes []string) {
	chips := []*chip.Chip{first}
	for _, a := range s.axes {
		if i := slices.Index(a.Keys, "chip"); i >= 0 {
			for _, value := range a.Values {
				at, _ := s.base.With(spec.Setting{Key: "chip", Value: value[i]})
				c, _ := at.LoadChip() // a point that fails says so itself
				chips = append(chips, c)
			}
		}
	}
	for _, c := range chips {
		if c != nil && c.Trust != "" && !slices.Contains(notes, c.Name+": "+c.Trust) {
			notes = append(notes, c.Name+": "+c.Trust)
		}
	}
	return notes
}

// launchSettings lists the keys that a launch gives, but for its lists.
func launchSettings(s spec.Spec) []spec.Setting {
	sizes := func(along [3]int) string {
		return strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf("%d,%d,%d", along[0], along[1], along[2]), ",1"), ",1")
	}
	settings := []spec.Setting{
		{Key: "file", Value: s.File}, {Key: "fixture", Value: s.Fixture}, {Key: "kernel", Value: s.Kernel}, {Key: "chip", Value: s.Chip},
		{Key: "grid", Value: sizes(s.Grid)}, {Key: "block", Value: sizes(s.Block)}, {Key: "scale", Value: strconv.Itoa(s.Scale)},
		{Key: "lds", Value: strconv.Itoa(s.LDS)}, {Key: "warmup", Value: strconv.Itoa(s.Warmup)},
		{Key: "vgprs", Value: strconv.Itoa(s.VGPRs)}, {Key: "lds_use", Value: strconv.Itoa(s.LDSUse)},
	}
	return slices.DeleteFunc(settings, func(s spec.Setting) bool { return strings.Trim(s.Value, "0,") == "" })
}

// title names the kernel and the chip. One that is an axis is named by its values.
func (s *Study) title() string {
	name := func(own string, keys ...string) string {
		for _, a := range s.axes {
			for i, key := range a.Keys {
				if !slices.Contains(keys, key) {
					continue
				}
				var names []string
				if !s.isGrid() {
					names = append(names, cmp.Or(s.subject.values[key], own))
				}
				for _, value := range a.Values {
					if !slices.Contains(names, filepath.Base(value[i])) {
						names = append(names, filepath.Base(value[i]))
					}
				}
				return strings.Join(names, ", ")
			}
		}
		return own
	}
	return fmt.Sprintf("Study of %s on %s", name(cmp.Or(s.subject.kernel, "a kernel"), "file", "fixture", "kernel", "program"),
		name(cmp.Or(s.subject.chip, "a GPU"), "chip"))
}

// unit returns what an axis's values count, or "".
func (s *Study) unit(a *spec.Axis) string {
	unit := cmp.Or(s.subject.units[a.Name()], launchUnits[a.Name()])
	if slices.Contains([]string{"0 or 1", "factor", "share"}, unit) {
		return ""
	}
	return unit
}

// heading names an axis with its unit.
func (s *Study) heading(a *spec.Axis) string {
	if unit := s.unit(a); unit != "" {
		return a.Name() + " (" + unit + ")"
	}
	return a.Name()
}

// label writes one of an axis's values, or the launch's own.
func (s *Study) label(a *spec.Axis, value int) string {
	if value != asGiven {
		return a.Label(value)
	}
	var parts []string
	for i, key := range a.Keys {
		own, known := s.subject.values[key]
		if !known {
			return unknownValue
		}
		if strings.HasPrefix(key, "arg.") && !strings.Contains(a.Values[0][i], "=") { // a bare number keeps its type
			own = own[strings.IndexByte(own, '=')+1:]
		}
		parts = append(parts, own)
	}
	return strings.Join(parts, " ")
}

// fileText writes a study that was given by flags as its file would. What a file cannot say follows as comments.
func fileText(base spec.Spec, axes []spec.Axis, options hipexec.Settings) string {
	var text strings.Builder
	value := func(text string) string {
		if _, err := strconv.ParseUint(text, 10, 63); err == nil {
			return text
		}
		return strconv.Quote(text)
	}
	list := func(texts []string) string {
		var values []string
		for _, text := range texts {
			values = append(values, value(text))
		}
		return "[" + strings.Join(values, ", ") + "]"
	}
	line := func(present bool, setting string) {
		if present {
			text.WriteString(setting + "\n")
		}
	}
	filter := &options.Filter
	line(options.Mode == gpu.Exact, "exact = true")
	line(options.PassStrays, `out_of_bounds = "continue"`)
	line(len(options.Counters.Names) > 0, "counters = "+list(options.Counters.Names))
	line(base.Seed != 0, fmt.Sprint("seed = ", base.Seed))
	line(options.Budget != 0 && options.Budget != gpu.DefaultBudget, fmt.Sprint("# --budget ", options.Budget))
	line(filter.Include != nil, fmt.Sprint("# --kernel-include-regex ", filter.Include))
	line(filter.Exclude != nil, fmt.Sprint("# --kernel-exclude-regex ", filter.Exclude))
	line(filter.Iterations != nil, "# --kernel-iteration-range "+filter.Iterations.String())
	line(filter.Dispatches != nil, "# --dispatch-range "+filter.Dispatches.String())
	line(filter.StartPaused, "# --selected-regions")
	line(options.NoReuse, "# --no-reuse")
	line(options.SimulatedClock, "# --simulated-clock")
	text.WriteString("[launch]\n")
	line(base.Program != nil, "program = "+list(base.Program))
	for _, setting := range launchSettings(base) {
		text.WriteString(setting.Key + " = " + value(setting.Value) + "\n")
	}
	line(base.Args != nil, "args = "+list(base.Args))
	for _, override := range base.Overrides {
		key, set, _ := strings.Cut(override, "=")
		text.WriteString(key + " = " + value(set) + "\n")
	}
	text.WriteString("\n[axes]\n")
	for _, a := range axes {
		text.WriteString(a.Name() + " = " + list(slices.Concat(a.Values...)) + "\n")
	}
	return text.String()
}
