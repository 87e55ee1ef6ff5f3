//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/testkit/testcapture"
)

// A writer is a command that fills the folder out. The earlier command writes other contents under the same names.
type writer struct{ name, command, earlier string }

const runSaxpy = "run saxpy.hsaco --grid 512 --block 256 --arg f32=2 --arg f32:131072=rand --arg f32:131072 --arg i32=131072" +
	" --every-wave --pc-sampling-interval 1024 -f csv,json,parquet --save 2=out/y.npy -d out"

var writers = []writer{
	{"run", runSaxpy, runSaxpy + " --seed 1 --grid 8"},
	{"convert to CSV", "convert big.parquet out/a.csv", "convert small.parquet out/a.csv"},
	{"convert to JSON", "convert big.parquet out/a.json", "convert small.parquet out/a.json"},
	{"dataset", "dataset dataset.toml -d out", ""},
}

// forEachWriter gives a test a folder of inputs, and what the command writes when nothing goes wrong.
func forEachWriter(t *testing.T, test func(t *testing.T, w writer, dir string, whole files)) {
	t.Parallel()
	for _, w := range writers {
		t.Run(w.name, func(t *testing.T) {
			dir := t.TempDir()
			write(t, dir, "saxpy.hsaco", must(must(fixtures.Lookup("saxpy")).Object("gfx942")))
			write(t, dir, "dataset.toml", bytes.Replace(read(t, "../../fixtures/datasets/small.toml"), []byte("runs = 24"), []byte("runs = 4"), 1))
			c, samples := testcapture.New(testcapture.Spec{Samples: 30_000})
			testcapture.WriteAt(t, filepath.Join(dir, "big.parquet"), c, samples)
			testcapture.WriteAt(t, filepath.Join(dir, "small.parquet"), c, samples[:10])
			test(t, w, dir, startAfresh(t, dir, w.command))
		})
	}
}

// startAfresh leaves in out what a command writes, if there is one.
func startAfresh(t *testing.T, dir, command string) files {
	must(0, os.RemoveAll(filepath.Join(dir, "out")))
	must(0, os.Mkdir(filepath.Join(dir, "out"), 0o777))
	if command != "" {
		succeed(t, dir, command)
	}
	return filesOf(dir)
}

// files holds the contents of the folder out.
type files map[string]string

func filesOf(dir string) files {
	found := files{}
	walkOut(dir, func(path string, _ int64) { found[path] = string(must(os.ReadFile(filepath.Join(dir, "out", path)))) })
	return found
}

// walkOut tolerates files that come and go.
func walkOut(dir string, visit func(path string, size int64)) {
	_ = fs.WalkDir(os.DirFS(filepath.Join(dir, "out")), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				visit(path, info.Size())
			}
		}
		return nil
	})
}

func isHidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".wavesim-") }

func (f files) hidden() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(path string) bool { return !isHidden(path) })
}

// inAnySplit hides which split a dataset's run is in, since that is provisional until the last run ends.
func (f files) inAnySplit() files {
	same, splits := files{}, strings.NewReplacer("split=test", "split=train", `"split": "test"`, `"split": "train"`)
	for path, data := range f {
		same[splits.Replace(path)] = splits.Replace(data)
	}
	return same
}

// checkEachIsWhole checks that each file is the earlier one or the new one, and that none is lost.
func (f files) checkEachIsWhole(t *testing.T, earlier, whole files) {
	t.Helper()
	whole = whole.inAnySplit()
	for path, data := range f.inAnySplit() {
		if !isHidden(path) && (data == "" || data != earlier[path] && data != whole[path]) {
			t.Errorf("%s has %d bytes, and is neither the earlier file nor the new one", path, len(data))
		}
	}
	for path := range earlier {
		if _, ok := f[path]; !ok {
			t.Errorf("%s is lost", path)
		}
	}
}

func checkRerun(t *testing.T, w writer, dir string, whole files) {
	t.Helper()
	succeed(t, dir, w.command)
	if again := filesOf(dir); !maps.Equal(again, whole) {
		t.Errorf("a rerun gives other files than a clean run: %v", slices.Sorted(maps.Keys(again)))
	}
}

func (f files) bytes() (total int64) {
	for _, data := range f {
		total += int64(len(data))
	}
	return total
}

// signalAfter signals the command once it has added so many bytes to out.
func signalAfter(t *testing.T, dir, command string, added int64, signal os.Signal) (status int, message string) {
	before := filesOf(dir)
	p, ended := start(t, dir, noLimit, command), make(chan struct{})
	go func() {
		defer close(ended)
		status, message = p.wait()
	}()
	for {
		written := int64(-1)
		walkOut(dir, func(path string, size int64) {
			if _, old := before[path]; !old {
				written = max(written, 0) + size
			}
		})
		if written >= added {
			_ = p.Process.Signal(signal) // it may have just ended
			<-ended
		}
		select {
		case <-ended:
			return status, message
		case <-time.After(time.Millisecond):
		}
	}
}

func TestKillLosesNothing(t *testing.T) {
	forEachWriter(t, func(t *testing.T, w writer, dir string, whole files) {
		for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
			earlier, stopped := startAfresh(t, dir, w.earlier), 0
			for _, percent := range []int64{0, 10, 40, 90} {
				status, message := signalAfter(t, dir, w.command, whole.bytes()*percent/100, signal)
				if status == 0 { // it was quicker than the signal
					earlier = startAfresh(t, dir, w.earlier)
					continue
				}
				stopped++
				left := filesOf(dir)
				left.checkEachIsWhole(t, earlier, whole)
				if signal == syscall.SIGINT && (status != 2 || !strings.Contains(message, "interrupted") || len(left.hidden()) > 0) {
					t.Errorf("Ctrl-C at %d%% gives status %d and %q, and leaves %v", percent, status, message, left.hidden())
				}
			}
			if t.Logf("%v stopped it %d times", signal, stopped); stopped == 0 {
				t.Errorf("%v never came in time", signal)
			}
			checkRerun(t, w, dir, whole)
		}
	})
}

// A limit on the size of files makes a write fail as a full disk does.
func TestFullDiskLosesNothing(t *testing.T) {
	const blockBytes = 1024 // of ulimit, at most
	forEachWriter(t, func(t *testing.T, w writer, dir string, whole files) {
		largest := len(slices.MaxFunc(slices.Collect(maps.Values(whole)), func(a, b string) int { return len(a) - len(b) }))
		earlier := startAfresh(t, dir, w.earlier)
		for _, room := range []int{0, largest / 10, largest - 1} {
			status, message := start(t, dir, fmt.Sprint("-f ", room/blockBytes), w.command).wait()
			if status != 2 || !strings.Contains(message, "cannot write") || !strings.Contains(message, " out") ||
				!strings.Contains(message, syscall.EFBIG.Error()) || strings.Contains(message, ".tmp") {
				t.Errorf("with room for %d bytes: status %d and %q", room, status, message)
			}
			left := filesOf(dir)
			if left.checkEachIsWhole(t, earlier, whole); len(left.hidden()) > 0 || w.earlier != "" && !maps.Equal(left, earlier) {
				t.Errorf("with room for %d bytes, the folder has changed: %v", room, slices.Sorted(maps.Keys(left)))
			}
		}
		checkRerun(t, w, dir, whole)
	})
}

func TestCtrlCEndsACommandThatWaitsForInput(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(0, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o666))
	p := start(t, dir, noLimit, "validate pipe")
	defer must(os.OpenFile(filepath.Join(dir, "pipe"), os.O_WRONLY, 0)).Close() // opens once the command has
	must(0, p.Process.Signal(syscall.SIGINT))
	if status, message := p.wait(); status != 2 || !strings.Contains(message, "interrupted") {
		t.Errorf("status %d and %q", status, message)
	}
}

func TestAPipeIsWrittenToAndNotReplaced(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "pipe")
	must(0, syscall.Mkfifo(path, 0o666))
	pipe := must(os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0))
	defer pipe.Close()
	write(t, dir, "saxpy.hsaco", must(must(fixtures.Lookup("saxpy")).Object("gfx942")))
	succeed(t, dir, "disasm saxpy.hsaco -o pipe")
	if text := must(io.ReadAll(pipe)); !bytes.Contains(text, []byte("s_endpgm")) || must(os.Stat(path)).Mode().IsRegular() {
		t.Errorf("the pipe gave %q", text)
	}
}
