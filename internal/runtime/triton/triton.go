// Package triton holds the Python code that makes the simulated GPU Triton's
// active device, and puts it where a Python under wavesim exec will run it.
package triton

import (
	"embed"
	"os"
	"path/filepath"
	"strings"
)

//go:embed python/*.py python/wavesim_triton/*.py
var sources embed.FS

// Install writes the code into the folder that holds the HIP library, and returns
// pythonPath with the code's place in front.
func Install(folder, pythonPath string) (string, error) {
	return strings.TrimSuffix(filepath.Join(folder, "python")+":"+pythonPath, ":"), os.CopyFS(folder, sources)
}
