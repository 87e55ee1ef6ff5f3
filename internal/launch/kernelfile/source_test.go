//go:build reference

package kernelfile

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestSourceCompilesWithAndWithoutTheDeviceLibrary(t *testing.T) {
	installed := os.Getenv("WAVESIM_DEVICE_LIBS")
	if installed == "" {
		t.Fatal("WAVESIM_DEVICE_LIBS is not set")
	}
	for _, libraries := range []string{installed, ""} {
		t.Setenv("WAVESIM_DEVICE_LIBS", libraries)
		for path, target := range map[string]string{"testdata/sum.cl": "gfx90a", "testdata/sum.hip": "gfx1100"} {
			f, err := Open(t.Context(), path, target)
			if err != nil {
				t.Fatal(err)
			}
			object, kernel, err := f.Kernel("sum")
			if err != nil || object.Processor.Name != target || !strings.Contains(object.Comment(kernel.Entry), "sum.") {
				t.Errorf("%s gave no %s kernel with source lines: %v", path, target, err)
			}
		}
	}
}

func TestACompilersOwnContainersAreRead(t *testing.T) {
	for _, flags := range [][]string{{"--cuda-device-only"}, {"--cuda-device-only", "--offload-compress"}, {"-c", "--offload-compress"}} {
		path := filepath.Join(t.TempDir(), "out")
		flags = append(flags, "--offload-arch=gfx90a,gfx1100", "--rocm-path=/usr", "-D__AMDGCN_WAVEFRONT_SIZE=64", "-include", "include/rocm5.h",
			"--rocm-device-lib-path="+os.Getenv("WAVESIM_DEVICE_LIBS"), "-O1", "testdata/sum.hip", "-o", path)
		if messages, err := exec.Command("clang++-22", flags...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, messages)
		}
		f, err := Open(t.Context(), path, "gfx1100")
		if err != nil || len(f.Objects[0].Kernels) != 1 || f.Objects[0].Processor.Name != "gfx1100" {
			t.Errorf("%v: %v", flags[:2], err)
		}
	}
}
