//go:build reference

package differential

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	programs  = flag.Int("programs", 6, "how many programs to try")
	firstSeed = flag.Int("first", 0, "the seed of the first program")
	rotate    = flag.Bool("rotate", false, "give each target one optimisation level for each batch, in turn")
	only      = flag.String("builds", "", "a regexp that picks builds by target and level, such as gfx1201-O0")
	keep      = flag.String("keep", "", "a folder that keeps the sources and compiled programs for the next run")
)

const batchSize = 12

// exactArithmetic leaves the compiler no choice of results.
var exactArithmetic = []string{"-std=c++17", "-w", "-fwrapv", "-ffp-contract=off", "-Xclang", "-ffloat16-excess-precision=none"}

// A batch is some programs in one source file.
type batch struct {
	first, count int
	stem         string
}

func eachBatch(t *testing.T, try func(*testing.T, batch)) {
	folder := *keep
	if folder == "" {
		folder = t.TempDir()
	}
	for first, end := *firstSeed, *firstSeed+*programs; first < end; first += batchSize {
		t.Run(fmt.Sprint("from ", first), func(t *testing.T) {
			count := min(batchSize, end-first)
			source := []byte(Source(first, count))
			digest := sha256.Sum256(source)
			b := batch{first, count, filepath.Join(folder, fmt.Sprintf("%d-%x", first, digest[:4]))}
			if err := os.WriteFile(b.stem+".cpp", source, 0o644); err != nil {
				t.Fatal(err)
			}
			try(t, b)
		})
	}
}

func (b batch) compile(t *testing.T, suffix string, flags ...string) string {
	path := b.stem + suffix
	if _, err := os.Stat(path); err == nil {
		return path
	}
	flags = append(append(flags, exactArithmetic...), b.stem+".cpp", "-o", path)
	if messages, err := exec.CommandContext(t.Context(), "clang++-22", flags...).CombinedOutput(); err != nil {
		t.Fatalf("clang++-22: %v\n%s", err, messages)
	}
	return path
}

// forDevice compiles for a target such as gfx942 or gfx1100-wave64.
func (b batch) forDevice(t *testing.T, target, level string) string {
	processor, wave64 := strings.CutSuffix(target, "-wave64")
	flags := []string{"-xhip", "--offload-arch=" + processor, "--cuda-device-only", "--no-gpu-bundle-output", "-nogpuinc", "-nogpulib", level}
	if wave64 {
		flags = append(flags, "-mwavefrontsize64")
	}
	return b.compile(t, "-"+target+level+".hsaco", flags...)
}

// builds lists the targets and optimisation levels.
func (b batch) builds(yield func(target, level string) bool) {
	picked := regexp.MustCompile(*only).MatchString
	levels := []string{"-O0", "-O2", "-O3"}
	for i, target := range []string{"gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1151", "gfx1201", "gfx1250"} {
		for j, level := range levels {
			if (!*rotate || j == (i+b.first/batchSize)%len(levels)) && picked(target+level) && !yield(target, level) {
				return
			}
		}
	}
	for _, target := range []string{"gfx1100-wave64", "gfx1201-wave64"} {
		if !*rotate && picked(target+"-O2") && !yield(target, "-O2") {
			return
		}
	}
}
