//go:build unix

package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"
)

// timeCap is far above what any command here needs, so that only a hang reaches it.
const timeCap = time.Minute

// A process is one wavesim command in a folder.
type process struct {
	*exec.Cmd
	stderr strings.Builder
	cancel func()
}

// start starts a command under the limit that the shell's ulimit sets with these flags.
func start(t testing.TB, dir, ulimit, command string) *process {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), timeCap)
	p := &process{Cmd: exec.CommandContext(ctx, "sh", "-c", "ulimit "+ulimit+" && exec wavesim "+command), cancel: cancel}
	p.Dir, p.Stderr = dir, &p.stderr
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	return p
}

const noLimit = "-c 0"

// memoryCap is 2 GiB of data. The Go runtime crashes when it is refused more.
func memoryCap() string {
	if build, ok := debug.ReadBuildInfo(); ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return "-d 8388608" // the race detector's shadow of the heap counts too
	}
	return "-d 2097152"
}

// wait returns the exit status, which is -1 after a signal, and standard error.
func (p *process) wait() (status int, message string) {
	defer p.cancel()
	_ = p.Wait() // the status says it all
	return p.ProcessState.ExitCode(), p.stderr.String()
}

func succeed(t testing.TB, dir, command string) {
	t.Helper()
	if status, message := start(t, dir, noLimit, command).wait(); status != 0 {
		t.Fatalf("wavesim %s: exit status %d\n%s", command, status, message)
	}
}

func read(t testing.TB, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func write(t testing.TB, dir, name string, data []byte) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
		t.Fatal(err)
	}
}
