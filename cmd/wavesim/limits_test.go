//go:build unix

package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/testkit/asmtest"
)

// The caps on time and memory show that nothing of the size asked for is made first.
func TestRefusalsNameTheLimitAndHowToRaiseIt(t *testing.T) {
	t.Parallel()
	const (
		rebuild = "docs/limits.md"
		launch  = " --grid 4 --block 256 --arg f32=2 --arg f32:1024 --arg f32:1024 --arg i32=1024"
		run     = "run saxpy.hsaco" + launch
		asm     = "asm FILE --target gfx942"
	)
	dir := t.TempDir()
	write(t, dir, "saxpy.hsaco", must(must(fixtures.Lookup("saxpy")).Object("gfx942")))
	succeed(t, dir, run+sampleDensely+" -o a")
	write(t, dir, "huge", nil)
	must(0, os.Truncate(filepath.Join(dir, "huge"), 3<<30))
	words := func(values ...uint64) string { return string(must(binary.Append(nil, binary.LittleEndian, values))) }
	kernel := func(setting string) string {
		return ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n" + asmtest.Source("gfx942", "s_endpgm", setting)
	}
	csv := string(read(t, dir, "a_pc_sampling_stochastic.csv"))
	hundreds := "["
	for value := range 101 {
		hundreds += fmt.Sprint(1000+value, ",")
	}
	hundreds += "]"
	for _, c := range []struct{ command, name, text, limit, advice string }{
		{"info huge", "", "", "2048 MiB", rebuild},
		{"info FILE", "a.hipfb", "CCOB\x03\x00\x00\x00" + words(32, 1<<32, 0), "2048 MiB", rebuild},
		{"info FILE", "a.hipfb", "__CLANG_OFFLOAD_BUNDLE__" + words(4097), "4096", rebuild},
		{"run FILE --grid 1 --block 64", "a.s", kernel("kernarg_size 1048577"), "1048576", rebuild},
		{"run FILE --grid 1 --block 64", "a.s", kernel("private_segment_fixed_size 262148"), "262144", rebuild},
		{"asm huge", "", "", "256 MiB", rebuild},
		{asm, "a.s", ".fill 1000000000, 4, 0", "256 MiB", rebuild},
		{asm, "a.s", ".rept 1000000000\ns_nop 0\n.endr", "1048576 lines", rebuild},
		{asm, "a.s", ".macro m\nm\n.endm\nm", "100", rebuild},
		{asm, "a.s", ".include \"a.s\"", "100", rebuild},
		{asm, "a.s", ".long " + strings.Repeat("(", 1_000_000), "10000 terms", rebuild},
		{run + " --grid 2000000,2000000", "", "", "1099511627776", rebuild},
		{strings.Replace(run, "f32:1024", "f32:20000000000", 1), "", "", "64 GiB", rebuild},
		{strings.Replace(run, "f32:1024", "f32:1000000000", 1) + " --set dram.capacity=2", "", "", "2 GiB", "--set dram.capacity"},
		{strings.Replace(run, "f32:1024", "FILE", 1), "a.npy", "\x93NUMPY\x02\x00\xff\xff\xff\x7f", "65536", rebuild},
		{run + " --lds 70000", "", "", "65536", "--set lds.workgroup_bytes"},
		{run + " --warmup 1001", "", "", "1000", rebuild},
		{run + sampleDensely + " --sample-limit 5", "", "", "5 samples", "--sample-limit"},
		{"validate FILE", "b.csv", csv + strings.Repeat("1", 17<<20), "16 MiB", rebuild},
		{"chips huge", "", "", "4194304", rebuild},
		{"chips FILE", "a.toml", "extends = 'a.toml'", "8 deep", rebuild},
		{"validate a_results.json --rules huge", "", "", "4194304", rebuild},
		{"sweep huge", "", "", "4194304", rebuild},
		{"sweep FILE", "a.toml", "[launch]\nfixture = 'saxpy'\n[axes]\ndram.latency = " + hundreds + "\nlds = " + hundreds, "10,000", rebuild},
		{"dataset FILE", "a.toml", "runs = 1000001\n[generator]", "1000000", rebuild},
		{"dataset FILE --slurm 100001", "a.toml", "[generator]", "100000", rebuild},
	} {
		if c.name != "" {
			write(t, dir, c.name, []byte(c.text))
		}
		status, message := start(t, dir, memoryCap(), strings.Replace(c.command, "FILE", c.name, 1)).wait()
		if status != 2 || !strings.Contains(message, c.limit) || !strings.Contains(message, c.advice) {
			t.Errorf("%s on %.40q: status %d and %.400s; want %s and %s", c.command, c.text, status, message, c.limit, c.advice)
		}
	}
}
