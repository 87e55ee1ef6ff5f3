//go:build reference

package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestPython(t *testing.T) {
	library := t.TempDir()
	bash(t, checkout, []string{"BIN=" + library}, `scripts/build-hip-library "$BIN"`)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/triton",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "ROOT="+checkout, "WAVESIM_HIP_LIBRARY="+library, "PYTHON="+os.Getenv("WAVESIM_PYTHON"),
				"HOME="+env.WorkDir, "PYTHONDONTWRITEBYTECODE=1")
			return nil
		},
	})
}
