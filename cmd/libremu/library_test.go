//go:build reference

package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestACProgramRunsCodeOnItsOwnMemory(t *testing.T) {
	folder := t.TempDir()
	library, caller := filepath.Join(folder, "libremu.so"), filepath.Join(folder, "caller")
	var output []byte
	for _, command := range [][]string{
		{"go", "build", "-buildmode=c-shared", "-trimpath", "-o", library, "."},
		{"clang-22", "-I", folder, "testdata/caller.c", library, "-o", caller},
		{caller},
	} {
		var err error
		if output, err = exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command[0], err, output)
		}
	}
	if want := "stored 42, status 0; with a wild pointer, status 1"; !strings.Contains(string(output), want) {
		t.Errorf("got %s, want %s", output, want)
	}
}
