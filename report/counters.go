package report

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/formats/rocprof"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/sampler/capture"
)

// findFiles returns the captures that some files and folders stand for, and the tables of
// counters that are among them or go with those captures. Counters alone will do.
func findFiles(arguments []string) (captures, tables []string, err error) {
	var others []string
	for _, argument := range arguments {
		counted := counterFilesIn(argument)
		tables = append(tables, counted...)
		if _, err := capture.Find([]string{argument}); counted == nil || err == nil && !rocprof.IsCounterFile(argument) {
			others = append(others, argument)
		}
	}
	if captures, err = capture.Find(others); err != nil {
		return nil, nil, err
	}
	for _, path := range captures {
		tables = append(tables, counterFilesBeside(capture.Prefix(path))...)
	}
	return captures, slices.Compact(slices.Sorted(slices.Values(tables))), nil
}

// counterFilesIn leaves what cannot be read for the search for captures to report.
func counterFilesIn(root string) (paths []string) {
	if info, err := os.Stat(root); err == nil && info.IsDir() {
		root += string(filepath.Separator) // which makes the walk follow a link
	}
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		if rocprof.IsCounterFile(path) {
			paths = append(paths, filepath.Clean(path))
		}
		return nil
	})
	return paths
}

// counterFilesBeside returns those of a run's prefix, in its folder and in the folders of rocprofv3's passes.
func counterFilesBeside(prefix string) (paths []string) {
	dir, name := filepath.Dir(prefix), filepath.Base(prefix)
	entries, _ := os.ReadDir(dir) // the capture has been found there
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), "pmc_") && !strings.HasPrefix(entry.Name(), "pass_") {
			continue
		}
		for _, table := range counterFilesIn(path) {
			if filepath.Base(rocprof.Prefix(table)) == name || name == rocprof.WorkloadPrefix {
				paths = append(paths, table)
			}
		}
	}
	return paths
}

// addCounters reads tables of counters, but for those of runs whose truth says more.
func addCounters(collector *profile.Collector, tables, exactPrefixes []string) error {
	for _, path := range tables {
		if slices.Contains(exactPrefixes, rocprof.Prefix(path)) {
			continue
		}
		counted, err := rocprof.ReadCounterFile(path)
		if err != nil {
			return err
		}
		collector.AddCounters(counted, path)
	}
	return nil
}
