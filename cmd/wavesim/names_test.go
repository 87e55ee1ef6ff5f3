//go:build unix

package main

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/fixtures"
)

func TestNamesInFilesCannotSteerAWrite(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	dir := filepath.Join(root, "a", "b", "c")
	must(0, os.MkdirAll(dir, 0o777))
	// The kernel, its source file and its chip are all named as paths. The name is as long as the one that it replaces.
	const name = "../../../escape123"
	object := must(must(fixtures.Lookup("transpose_conflict")).Object("gfx942"))
	write(t, dir, "k.hsaco", bytes.ReplaceAll(object, []byte("transpose_conflict"), []byte(name)))
	write(t, dir, "chip.toml", []byte("extends = 'mi300x'\nname = '"+name+"'\nproduct = '"+name+"'"))
	flags := flagsOf(must(fixtures.Lookup("transpose_conflict")).Launch(1))
	fields := strings.Fields(strings.ReplaceAll(flags, "--arg ", ""))
	launch := "file = 'k.hsaco'\ngrid = 2\nblock = [" + fields[3] + "]\nargs = ['" + strings.Join(fields[6:], "', '") + "']\n"
	write(t, dir, "study.toml", []byte("[launch]\n"+launch+"[axes]\nchip = ['mi300x', '../c/chip.toml']\nkernel = ['"+name+"']"))
	write(t, dir, "dataset.toml", []byte("runs = 1\nrocprofv3 = ['csv']\n[[launch]]\nchip = 'chip.toml'\n"+launch))
	inputs := len(must(os.ReadDir(dir)))
	for _, command := range []string{
		"run k.hsaco --chip chip.toml -d out -f csv,json,parquet,arrow" + flags + sampleDensely,
		"report out/k_results.json --plots out/plots --html out/page.html",
		"convert out/k_results.json out/workload --rocprof-compute",
		"sweep study.toml -d out/sweep",
		"dataset dataset.toml -d out/dataset",
	} {
		succeed(t, dir, command)
	}
	if !bytes.Contains(read(t, dir, "out/k_summary.json"), []byte(name)) {
		t.Error("the name never reached the output")
	}
	var outside []string
	must(0, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (!strings.HasPrefix(path, filepath.Join(dir, "out")+"/") || strings.Contains(path, "escape")) {
			outside = append(outside, path)
		}
		return err
	}))
	if len(outside) != inputs {
		t.Errorf("only the %d inputs should be outside the output folder: %v", inputs, outside)
	}
}
