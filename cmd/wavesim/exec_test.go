//go:build reference

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestHIPPrograms(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	library := t.TempDir()
	if messages, err := exec.Command(filepath.Join(root, "scripts/build-hip-library"), library).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, messages)
	}
	// hipcc NAME TARGET [FLAGS] builds testdata/programs/NAME.hip against the real HIP library.
	hipcc := func(ts *testscript.TestScript, _ bool, args []string) {
		waveSize := "64"
		if strings.HasPrefix(args[1], "gfx1") {
			waveSize = "32"
		}
		ts.Check(ts.Exec("clang++-22", append([]string{"-O2", "-g", "-w", "--offload-arch=" + args[1], "-D__AMDGCN_WAVEFRONT_SIZE=" + waveSize,
			"--rocm-path=/usr", "--rocm-device-lib-path=" + os.Getenv("WAVESIM_DEVICE_LIBS"),
			"-include", filepath.Join(root, "internal/launch/kernelfile/include/rocm5.h"),
			filepath.Join(root, "cmd/wavesim/testdata/programs", args[0]+".hip"), "-o", args[0], "-lamdhip64"}, args[2:]...)...))
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/hip",
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			env.Setenv("WAVESIM_HIP_LIBRARY", library)
			env.Setenv("WAVESIM_DEVICE_LIBS", os.Getenv("WAVESIM_DEVICE_LIBS"))
			env.Setenv("WAVESIM_PYTHON", os.Getenv("WAVESIM_PYTHON"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus, "hipcc": hipcc},
	})
}
