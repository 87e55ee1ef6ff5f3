//go:build reference

package argspec

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// arrays makes each type in each byte order, layout and format version, and calls visit with its name.
const arrays = `
import itertools, numpy as np
def each(visit):
    for i, (kind, endian, shape, order, version) in enumerate(itertools.product(
            "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split(), "<>", [(), (0,), (3, 0), (5,), (2, 3, 4)], "CF", [1, 2, 3])):
        values = np.arange(1, 1 + np.prod(shape, dtype=int)) * (3 + 2j if kind[0] == "c" else 3)
        array = np.array((values % 2 if kind == "b1" else values).reshape(shape), endian + kind, order=order)
        visit(f"{i}.npy", array, (version, 0))
`

func python(t *testing.T, code string) {
	t.Helper()
	if out, err := exec.Command(os.Getenv("WAVESIM_PYTHON"), "-c", arrays+code).CombinedOutput(); err != nil {
		t.Fatalf("WAVESIM_PYTHON: %v\n%s", err, out)
	}
}

func TestNumPyAgrees(t *testing.T) {
	t.Chdir(t.TempDir())
	python(t, `
def write(name, array, version):
    with open(name, "wb") as file: np.lib.format.write_array(file, array, version)
    with open(name + ".bytes", "wb") as file: file.write(array.astype(array.dtype.newbyteorder("<")).tobytes("C"))
each(write)`)
	paths, _ := filepath.Glob("*.npy")
	for _, path := range paths {
		arg, got := contents(t, path, 0, 0)
		if want, err := os.ReadFile(path + ".bytes"); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("%s gives %x, want %x (%v)", path, got, want, err)
		}
		var saved bytes.Buffer
		if err := arg.WriteNPY(&saved, got); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path+".saved", saved.Bytes(), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	python(t, `
def compare(name, array, version):
    saved = np.load(name + ".saved")
    assert saved.dtype == array.dtype.newbyteorder("<") and saved.shape == array.shape and (saved == array).all(), name
each(compare)`)
}
