// Package kernels rebuilds the kernels whose times and stall profiles on real
// GPUs are published, from their descriptions, and gives their launches.
package kernels

import (
	"context"
	"embed"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed *.hip hip.h
var sources embed.FS

// Compile builds a kernel as hipcc -O2 would and returns its code object.
// deviceLibs is the folder of ROCm's device library bitcode.
func Compile(ctx context.Context, kernel, target, deviceLibs string) ([]byte, error) {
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
		"-O2", "-g", "-ffile-compilation-dir=.", "-fuse-cuid=none", kernel+".hip", "-o", "kernel.hsaco")
	clang.Dir = dir
	if out, err := clang.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("compiling %s for %s: %w\n%s", kernel, target, err, out)
	}
	return os.ReadFile(filepath.Join(dir, "kernel.hsaco"))
}

// A Case is one run of a kernel.
type Case struct {
	Kernel string
	// Chip is where it was measured, and Target what to compile for.
	Chip, Target string
	// Grid counts workgroups, and Block the work-items in each.
	Grid, Block [3]int
	Args        []Arg
}

// An Arg is passed by value, or is a buffer if Value is nil.
type Arg struct {
	Value []byte
	// Bytes is a buffer's size.
	Bytes int64
	// Fill writes a buffer's contents. It is nil where zeros give the same
	// instructions and addresses as the measured data.
	Fill func(buffer []byte)
}

func value[T int32 | float32](numbers ...T) Arg {
	data, _ := binary.Append(nil, binary.LittleEndian, numbers) // numbers have a fixed size
	return Arg{Value: data}
}

func integer(n int) Arg { return value(int32(n)) }

func pair(n int) Arg { return value(int32(n), int32(n)) }

func floats(n int) Arg { return Arg{Bytes: 4 * int64(n)} }

func doubles(n int) Arg { return floats(2 * n) }

func integers(n int, at func(i int) int) Arg {
	return Arg{Bytes: 4 * int64(n), Fill: func(buffer []byte) {
		for i := range n {
			binary.LittleEndian.PutUint32(buffer[4*i:], uint32(at(i)))
		}
	}}
}
