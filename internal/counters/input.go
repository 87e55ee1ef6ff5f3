package counters

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/wavesim/wavesim/internal/base/textfile"
)

const maxInputBytes = 1 << 20

// An Input is what one of rocprofv3's input files asks for.
type Input struct {
	Passes []Pass
	// Options holds the other keys of its jobs, which are the names of flags with _ for -.
	Options map[string][]string
}

// ReadInput reads a text file of "pmc:" lines, or a YAML or JSON file of jobs.
func ReadInput(path string) (*Input, error) {
	text, err := textfile.Read(path, maxInputBytes)
	if err != nil {
		return nil, err
	}
	var in *Input
	switch strings.ToLower(filepath.Ext(path)) {
	case ".txt":
		in, err = parseLines(string(text))
	case ".json", ".yaml", ".yml":
		in, err = parseJobs(text)
	default:
		err = errors.New("an input file's name must end in .txt, .json, .yaml or .yml")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return in, nil
}

// SplitNames divides names that commas or spaces separate.
func SplitNames(texts ...string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(texts, " "), ",", " "))
}

func (in *Input) addPass(folder string, number, line int, names []string) error {
	if _, err := Choose("", names); err != nil {
		return fmt.Errorf("line %d: %w", line, err)
	}
	if len(names) > 0 {
		in.Passes = append(in.Passes, Pass{folder + strconv.Itoa(number), names})
	}
	return nil
}

var lineEnd = regexp.MustCompile(`\r\n?|\n`)

// parseLines passes over the lines of other keys, as rocprofv3 does.
func parseLines(text string) (*Input, error) {
	in := new(Input)
	for i, line := range lineEnd.Split(text, -1) {
		line, _, _ = strings.Cut(line, "#")
		if key, names, _ := strings.Cut(line, ":"); strings.EqualFold(strings.TrimSpace(key), "pmc") {
			if err := in.addPass("pmc_", len(in.Passes)+1, i+1, SplitNames(names)); err != nil {
				return nil, err
			}
		}
	}
	if in.Passes == nil {
		return nil, errors.New(`it names no counter; write lines such as "pmc: SQ_WAVES FETCH_SIZE"`)
	}
	return in, nil
}

func parseJobs(text []byte) (*Input, error) {
	var file struct{ Jobs []map[string]yaml.Node }
	if err := yaml.Unmarshal(text, &file); err != nil {
		return nil, err
	} else if len(file.Jobs) == 0 {
		return nil, errors.New(`it has no list of "jobs"`)
	}
	in := &Input{Options: map[string][]string{}}
	for i, job := range file.Jobs {
		for _, key := range slices.Sorted(maps.Keys(job)) {
			node := job[key]
			values := scalars(&node)
			var err error
			switch earlier, given := in.Options[key]; {
			case key == "pmc", key == "pmc_groups": // every dispatch gets every group
				err = in.addPass("pass_", i+1, node.Line, SplitNames(values...))
			case key == "pmc_group_interval":
			case given && !slices.Equal(earlier, values):
				err = fmt.Errorf("line %d: the jobs differ in %s, but one simulation serves them all; give each its own file", node.Line, key)
			default:
				in.Options[key] = values
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return in, nil
}

// scalars flattens a value.
func scalars(node *yaml.Node) (values []string) {
	if node.Kind == yaml.AliasNode {
		return []string{"*" + node.Value} // for the caller to refuse: following it might never end
	}
	if node.Kind == yaml.ScalarNode && node.Tag != "!!null" {
		return []string{node.Value}
	}
	for _, item := range node.Content {
		values = append(values, scalars(item)...)
	}
	return values
}
