//go:build reference

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestManualWithTools(t *testing.T) {
	gopath, bin := t.TempDir(), t.TempDir()
	for name, tool := range map[string]string{"clang": "clang-22", "clang++": "clang++-22", "python": os.Getenv("WAVESIM_PYTHON")} {
		path, err := exec.LookPath(tool)
		check(t, err)
		check(t, os.Symlink(path, filepath.Join(bin, name)))
	}
	bash(t, checkout, []string{"BIN=" + bin}, `scripts/build-hip-library "$BIN"`)
	env := []string{
		"GOPATH=" + gopath, "GOBIN=", "GOMODCACHE=" + strings.TrimSpace(bash(t, checkout, nil, "go env GOMODCACHE")),
		"PATH=" + bin + ":" + os.Getenv("PATH"), "WAVESIM_HIP_LIBRARY=" + bin,
		"PYTHONPATH=" + filepath.Join(checkout, "python"), "PYTHONDONTWRITEBYTECODE=1", "TRITON_HOME=" + t.TempDir(),
	}
	runManual(t, scenery(t, "scenery.sh", "tools.sh"), env, example.needsTools)
}
