// Package kernels holds the kernels that were written after measured ones, and compiles them.
package kernels

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed *.hip hip.h
var sources embed.FS

// Compile builds SOURCE.hip as hipcc -O2 would and returns its code object. Each define is NAME=VALUE.
func Compile(ctx context.Context, source, target string, defines ...string) ([]byte, error) {
	deviceLibs := os.Getenv("WAVESIM_DEVICE_LIBS")
	if deviceLibs == "" {
		return nil, errors.New("set WAVESIM_DEVICE_LIBS to the folder of ROCm's device library bitcode")
	}
	dir, err := os.MkdirTemp("", "wavesim-calibrate-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, sources); err != nil {
		return nil, err
	}
	if deviceLibs, err = filepath.Abs(deviceLibs); err != nil {
		return nil, err
	}
	clang := exec.CommandContext(ctx, "clang++-22", "-xhip", "--offload-arch="+target,
		"--cuda-device-only", "--no-gpu-bundle-output", "-nogpuinc", "--rocm-device-lib-path="+deviceLibs,
		"-O2", "-g", "-ffile-compilation-dir=.", "-fuse-cuid=none", source+".hip", "-o", "kernel.hsaco")
	for _, define := range defines {
		clang.Args = append(clang.Args, "-D"+define)
	}
	clang.Dir = dir
	if out, err := clang.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("compiling %s for %s: %w\n%s", source, target, err, out)
	}
	return os.ReadFile(filepath.Join(dir, "kernel.hsaco"))
}
