package capture

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/formats/rocprof"
	"github.com/wavesim/wavesim/sampler/truth"
)

// columnarInfix stands between a run's prefix and .parquet or .arrow.
const columnarInfix = "_samples"

// companionSuffixes end the names of a run's files that hold no samples.
var companionSuffixes = []string{
	rocprof.KernelTraceSuffix, rocprof.AgentInfoSuffix, truth.Suffix, "_summary.json", "_what_if.json",
	"_code_obj_info.json", rocprof.KernelStatsSuffix, rocprof.DomainStatsSuffix, rocprof.SystemInfoName, rocprof.ConfigName, rocprof.RooflineName,
}

// Prefix returns the part of a path that all files of its run share.
func Prefix(path string) string {
	if format, _ := formatOfName(path); format == Parquet || format == Arrow {
		return strings.TrimSuffix(rocprof.Prefix(path), columnarInfix)
	}
	return rocprof.Prefix(path)
}

// Find turns a command's arguments into the files that hold samples. A folder
// stands for the captures in and below it. A run's other files, which a
// wildcard brings along, are left out unless there is nothing else.
func Find(arguments []string) ([]string, error) {
	var paths []string
	for _, argument := range arguments {
		if info, err := os.Stat(argument); err == nil && info.IsDir() {
			found, err := findBelow(argument)
			if err != nil {
				return nil, err
			}
			paths = append(paths, found...)
		} else if !isCompanion(argument) {
			paths = append(paths, argument)
		}
	}
	if paths == nil {
		return arguments, nil
	}
	given := slices.Clone(paths)
	return slices.DeleteFunc(paths, func(path string) bool {
		original := filepath.Join(filepath.Dir(path), rocprof.WorkloadPrefix+rocprof.ResultsSuffix)
		return filepath.Base(path) == workloadCopy && slices.Contains(given, original)
	}), nil
}

func isCompanion(path string) bool {
	name := strings.TrimSuffix(strings.ToLower(path), ".gz")
	return rocprof.IsCounterFile(path) || slices.ContainsFunc(companionSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

func findBelow(folder string) (paths []string, err error) {
	// The separator makes the walk follow a folder that is a link.
	err = filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name := strings.ToLower(entry.Name())
		format, _ := formatOfName(name)
		if format == CSV && strings.Contains(name, "pc_sampling_") && !isCompanion(name) ||
			format == JSON && strings.Contains(name, rocprof.ResultsSuffix) ||
			(format == Parquet || format == Arrow) && strings.Contains(name, columnarInfix+".") {
			paths = append(paths, path)
		}
		return nil
	})
	if err == nil && paths == nil {
		err = fmt.Errorf("%s holds no capture: no *_results.json, *pc_sampling_*.csv, *_samples.parquet or *_samples.arrow", folder)
	}
	return paths, err
}

// byWorth orders the formats by how much they hold and then by speed.
var byWorth = []Format{Parquet, Arrow, JSON, CSV}

// Runs groups the files that are one run in several formats, the best to read first.
func Runs(paths []string) [][]string {
	worth := func(path string) int {
		format, _ := formatOfName(path)
		return slices.Index(byWorth, format)
	}
	var runs [][]string
	for _, path := range paths {
		i := slices.IndexFunc(runs, func(run []string) bool {
			return filepath.Clean(Prefix(run[0])) == filepath.Clean(Prefix(path)) &&
				!slices.ContainsFunc(run, func(other string) bool { return worth(other) == worth(path) })
		})
		if i < 0 {
			i, runs = len(runs), append(runs, nil)
		}
		runs[i] = append(runs[i], path)
	}
	for _, run := range runs {
		slices.SortFunc(run, func(a, b string) int { return cmp.Compare(worth(a), worth(b)) })
	}
	return runs
}
