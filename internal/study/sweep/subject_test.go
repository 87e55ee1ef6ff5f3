package sweep

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/internal/runtime/hipexec"
)

// varied is a study as --vary makes it. Its points with the larger block fail.
func varied(t *testing.T) *Study {
	base := spec.Spec{Fixture: "pointer_chase", Chip: "mi210", Grid: [3]int{1, 1, 1}, Overrides: []string{"l2.latency=300"}, Seed: 7}
	s, err := New(t.Context(), base, []spec.Axis{
		{Keys: []string{"dram.latency"}, Values: [][]string{{"1800"}, {"900"}, {"10000"}}},
		{Keys: []string{"block"}, Values: [][]string{{"64"}, {"2048"}}},
	}, hipexec.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAQuickStudyIsShownAsAFileThatRepeatsIt(t *testing.T) {
	s, path := varied(t), filepath.Join(t.TempDir(), "study.toml")
	if err := os.WriteFile(path, []byte(s.text), 0o666); err != nil {
		t.Fatal(err)
	}
	read, err := Read(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	if read.base.Dir = ""; !reflect.DeepEqual(read.base, s.base) || !reflect.DeepEqual(read.axes, s.axes) {
		t.Errorf("%s\nis read as %+v %v", s.text, read.base, read.axes)
	}
}
