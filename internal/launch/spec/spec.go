// Package spec describes a launch by keys and values, so that a study can
// change any part of it alike.
package spec

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/base/suggest"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/launch/argspec"
)

// DefaultChip runs a fixture for which no chip is named.
const DefaultChip = "mi300x"

// Spec is a launch. It is a value: Set changes only its own copy.
type Spec struct {
	Dir           string // in which relative paths start
	File, Fixture string // one of the two, unless there is a Program
	// Program is a command line, of which all launches count. It runs in Dir.
	Program      []string
	Kernel, Chip string
	Overrides    []string
	Grid, Block  [3]int
	Args         []string
	Seed         uint64

	Scale, LDS, Warmup int
	// VGPRs and LDSUse, unless 0, replace the kernel's own use when occupancy is worked out.
	VGPRs, LDSUse int
}

// A Setting is a key with a value.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

func (s Setting) String() string { return s.Key + "=" + s.Value }

const argPrefix = "arg."

var ownKeys = []string{"file", "fixture", "program", "kernel", "chip", "grid", "block", "scale", "lds", "warmup", "vgprs", "lds_use", "args", "arg.0"}

// kernelKeys are those that a program decides for itself.
var kernelKeys = []string{"file", "fixture", "grid", "block", "scale", "lds"}

var errNotForPrograms = errors.New("a program makes its own launches; arg.N changes its command line")

// Set changes a part of the launch, or a parameter of its chip. It checks what
// can be checked of the setting alone.
func (s *Spec) Set(key, value string) (err error) {
	if s.Program != nil && slices.Contains(kernelKeys, key) {
		return errNotForPrograms
	}
	switch key {
	case "program":
		if s.Program == nil {
			return errors.New("this changes a launch's program, and the launch has none")
		}
		s.Program = append([]string{value}, s.Program[1:]...)
	case "file":
		s.File, s.Fixture = s.Path(value), ""
	case "fixture":
		s.File, s.Fixture = "", value
		_, err = fixtures.Lookup(value)
	case "kernel":
		s.Kernel = value
	case "chip":
		if s.Chip = value; !slices.Contains(chip.Names, value) && filepath.Ext(value) != "" {
			s.Chip = s.Path(value)
		}
		_, err = loadChip(s.Chip)
	case "grid":
		s.Grid, err = ParseSizes(value)
	case "block":
		s.Block, err = ParseSizes(value)
	case "scale":
		s.Scale, err = parseCount(value, 1, fixtures.MaxScale)
	case "lds":
		s.LDS, err = parseCount(value, 0, 1<<24)
	case "warmup":
		s.Warmup, err = parseCount(value, 0, launch.MaxWarmup)
	case "vgprs":
		s.VGPRs, err = parseCount(value, 1, 1<<12)
	case "lds_use":
		s.LDSUse, err = parseCount(value, 1, 1<<24)
	default:
		if index, ok := strings.CutPrefix(key, argPrefix); ok {
			if s.Program != nil {
				return s.setProgramArg(index, value)
			}
			return s.setArg(index, value)
		}
		return s.setParameter(key, value)
	}
	return err
}

// Path returns where a file is that the launch names.
func (s *Spec) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Dir, name)
}

// AddArg appends a kernel argument, written as for --arg.
func (s *Spec) AddArg(value string) error {
	if s.Program != nil {
		return errNotForPrograms
	}
	s.Args = append(slices.Clip(s.Args), "")
	return s.setArg(strconv.Itoa(len(s.Args)-1), value)
}

// setArg takes a whole argument, or a bare number for a scalar.
func (s *Spec) setArg(index, value string) error {
	n, err := strconv.Atoi(index)
	if err != nil || n < 0 || n >= len(s.Args) {
		return fmt.Errorf("the launch gives %d arguments, which count from arg.0", len(s.Args))
	}
	if _, err := strconv.ParseFloat(value, 64); err == nil && strings.Contains(s.Args[n], "=") {
		value = s.Args[n][:strings.IndexByte(s.Args[n], '=')+1] + value
	} else if isArray(value) {
		value = s.Path(value)
	}
	s.Args = slices.Clone(s.Args)
	s.Args[n] = value
	_, err = argspec.Parse(value)
	return err
}

func (s *Spec) setProgramArg(index, value string) error {
	n, err := strconv.Atoi(index)
	if err != nil || n < 0 || n+1 >= len(s.Program) {
		return fmt.Errorf("the program is given %d arguments, which count from arg.0", len(s.Program)-1)
	}
	s.Program = slices.Replace(slices.Clone(s.Program), n+1, n+2, value)
	return nil
}

func isArray(arg string) bool { return strings.EqualFold(filepath.Ext(arg), ".npy") }

func (s *Spec) setParameter(key, value string) error {
	c, err := loadChip(cmp.Or(s.Chip, DefaultChip))
	if err != nil {
		return err
	}
	keys := slices.Clone(ownKeys)
	for _, p := range c.Parameters() {
		keys = append(keys, p.Key)
	}
	if !slices.Contains(keys[len(ownKeys):], key) {
		return fmt.Errorf("unknown key; the nearest is %s", suggest.Nearest(key, keys))
	}
	s.Overrides = append(slices.Clip(s.Overrides), key+"="+value)
	_, err = c.With(s.Overrides...)
	return err
}

// ParseSizes reads X[,Y[,Z]].
func ParseSizes(text string) ([3]int, error) {
	sizes, parts := [3]int{1, 1, 1}, strings.Split(text, ",")
	for i, part := range parts {
		n, err := strconv.Atoi(strings.TrimSpace(part))
		if err != nil || n < 1 || len(parts) > len(sizes) {
			return sizes, errors.New("give one to three positive whole numbers, such as 16,16")
		}
		sizes[i] = n
	}
	return sizes, nil
}

func parseCount(text string, least, most int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("must be a whole number from %d to %d; %s given", least, most, text)
	}
	return n, nil
}

// Inputs returns the paths of the files that the launch reads.
func (s *Spec) Inputs() []string {
	paths := slices.DeleteFunc(slices.Clone(s.Args), func(arg string) bool { return !isArray(arg) })
	if s.File != "" {
		paths = append(paths, s.File)
	}
	// A program's other arguments may name files that it writes.
	for i, word := range s.Program {
		if i > 0 && filepath.Ext(word) != ".py" && filepath.Ext(word) != ".sh" {
			continue
		}
		if info, err := os.Stat(s.Path(word)); err == nil && info.Mode().IsRegular() {
			paths = append(paths, s.Path(word))
		}
	}
	if s.Chip != "" && !slices.Contains(chip.Names, s.Chip) {
		paths = append(paths, s.Chip)
	}
	return paths
}

// loadChip reads a built-in chip only once.
func loadChip(name string) (*chip.Chip, error) {
	if load := builtinChips[name]; load != nil {
		return load()
	}
	return chip.Load(name)
}

var builtinChips = func() map[string]func() (*chip.Chip, error) {
	loaders := map[string]func() (*chip.Chip, error){}
	for _, name := range chip.Names {
		loaders[name] = sync.OnceValues(func() (*chip.Chip, error) { return chip.Load(name) })
	}
	return loaders
}()

// LoadChip returns the launch's chip, or the default one, with its overrides.
func (s *Spec) LoadChip() (*chip.Chip, error) {
	c, err := loadChip(cmp.Or(s.Chip, DefaultChip))
	if err != nil {
		return nil, err
	}
	return c.With(s.Overrides...)
}
