package kernelfile

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
)

// headers stand in for what a machine without ROCm lacks.
//
//go:embed include
var headers embed.FS

// A build is one source file on its way to a code object.
type build struct {
	source []byte
	target string
	// include is where headers were written, and deviceLibraries is empty if there are none.
	include, deviceLibraries string
}

// languages gives clang's flags for each extension of source.
var languages = map[string]func(build) []string{".cl": openCLFlags, ".hip": hipFlags, ".cu": hipFlags}

// compilers are tried in order. Distributions put a version on the name.
var compilers = []string{"clang-22", "amdclang", "clang", "clang-21", "clang-20", "clang-19"}

const noDeviceLibraries = "no ROCm device library was found for this target, so only work-item functions, barriers, atomics and simple math are defined; " +
	"for the rest, install rocm-device-libs and set WAVESIM_DEVICE_LIBS to its amdgcn/bitcode folder"

func compile(ctx context.Context, path, target string) (*File, error) {
	compiler := firstOf(compilers, func(name string) error { _, err := exec.LookPath(name); return err })
	if compiler == "" {
		return nil, fmt.Errorf("%s is source, and there is no clang on PATH to compile it; "+
			"install clang and lld (on Debian: apt install clang-22 lld-22), or give a compiled code object", path)
	}
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "wavesim-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if err := os.CopyFS(folder, headers); err != nil {
		return nil, err
	}
	b := build{source: source, target: cmp.Or(target, preferred[0].String()), include: filepath.Join(folder, "include")}
	b.deviceLibraries = deviceLibraries(b.target)
	flags := append(languages[filepath.Ext(path)](b), "-O3", "-g", "-fno-crash-diagnostics", "-ffile-prefix-map="+folder+"=wavesim")
	if b.deviceLibraries == "" {
		flags = append(flags, "-nogpulib")
	} else {
		flags = append(flags, "--rocm-device-lib-path="+b.deviceLibraries)
	}
	object := filepath.Join(folder, "kernel.hsaco")
	// An absolute path is never taken for a flag.
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if messages, err := exec.CommandContext(ctx, compiler, append(flags, absolute, "-o", object)...).CombinedOutput(); err != nil {
		return nil, b.failure(path, compiler, cmp.Or(strings.TrimSpace(string(messages)), err.Error()))
	}
	data, err := os.ReadFile(object)
	if err != nil {
		return nil, err
	}
	return Read(path, data, target)
}

func (b build) failure(path, compiler, messages string) error {
	if b.deviceLibraries == "" && missingName.MatchString(messages) {
		messages += "\n" + noDeviceLibraries
	}
	return fmt.Errorf("%s could not compile %s for %s:\n%s", compiler, path, b.target, messages)
}

var (
	missingName = regexp.MustCompile(`undefined (\w+ )?symbol|undeclared identifier|no matching function`)
	usesHIP     = regexp.MustCompile(`\b__global__\b|hip/hip_runtime\.h`)
	definesHIP  = regexp.MustCompile(`#\s*define\s+__global__\b`)
)

func firstOf(candidates []string, check func(string) error) string {
	for _, candidate := range candidates {
		if check(candidate) == nil {
			return candidate
		}
	}
	return ""
}

// rocmWith returns the root of a ROCm installation that has the given file, or "".
func rocmWith(file string) string {
	return firstOf([]string{cmp.Or(os.Getenv("ROCM_PATH"), "/opt/rocm"), "/usr"}, func(root string) error {
		_, err := os.Stat(filepath.Join(root, file))
		return err
	})
}

// deviceLibraries returns "" if there are none, or if they are older than the target.
func deviceLibraries(target string) string {
	const bitcode = "amdgcn/bitcode"
	folder := os.Getenv("WAVESIM_DEVICE_LIBS")
	if root := rocmWith(bitcode); folder == "" && root != "" {
		folder = filepath.Join(root, bitcode)
	}
	has := func(target string) bool {
		processor, _, _ := strings.Cut(target, ":")
		_, err := os.Stat(filepath.Join(folder, "oclc_isa_version_"+strings.TrimPrefix(processor, "gfx")+".bc"))
		return err == nil
	}
	if has("gfx900") && !has(target) {
		return ""
	}
	return folder
}

func openCLFlags(b build) []string {
	flags := []string{"-x", "cl", "-cl-std=CL2.0", "-target", "amdgcn-amd-amdhsa", "-mcpu=" + b.target, "-Wl,--no-undefined"}
	if b.deviceLibraries == "" {
		flags = append(flags, "-include", filepath.Join(b.include, "bare", "opencl.h"))
	}
	if bytes.Contains(b.source, []byte("printf")) {
		flags = append(flags, "-include", filepath.Join(b.include, "printf.h"))
	}
	return flags
}

func hipFlags(b build) []string {
	flags := []string{"-x", "hip", "--offload-arch=" + b.target, "--cuda-device-only", "--no-gpu-bundle-output", "-fuse-cuid=none"}
	root := rocmWith("include/hip/hip_runtime.h")
	switch {
	case !usesHIP.Match(b.source) || definesHIP.Match(b.source):
		return append(flags, "-nogpuinc", "-isystem", filepath.Join(b.include, "bare"))
	case root == "" || b.deviceLibraries == "":
		return append(flags, "-nogpuinc", "-isystem", filepath.Join(b.include, "bare"), "-include", "hip/hip_runtime.h")
	}
	// ROCm 5's headers read the wave size from a macro that clang no longer defines.
	target, _ := isa.LookupTarget(b.target)
	return append(flags, "--rocm-path="+root, fmt.Sprintf("-D__AMDGCN_WAVEFRONT_SIZE=%d", isa.Arch{Target: target}.Lanes()),
		"-include", filepath.Join(b.include, "rocm5.h"))
}
