package report

import (
	"errors"
	"io"
	"os"
	"testing"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// FuzzFilesBesideACapture changes the truth file and the code dump. Neither may spoil the report.
func FuzzFilesBesideACapture(f *testing.F) {
	saxpy := must(fixtures.Lookup("saxpy"))
	j := must(launch.OfFixture(saxpy, saxpy.Launch(1), must(chip.Load("mi210"))))
	j.Grid[0] = 1
	loaded := must(j.Load())
	recorder := must(loaded.Device.NewRecorder(gpu.Sampling{Interval: 1024, EveryWave: true}))
	files := must(launch.CreateFiles(f.TempDir(), "a", recorder.Truth.Chip, []capture.Format{capture.JSON}, recorder.Capture))
	recorder.To = []record.Writer{files}
	must(loaded.Run(f.Context(), recorder))
	paths := must(files.Close(recorder.Truth.Dispatches...))[:1]
	whole := must(Files(f.Context(), paths, Options{}))
	f.Add(must(os.ReadFile(files.Prefix+truth.Suffix)), []byte(`{"code_objects": [{"id": 1, "symbols": [{"instructions": [
		{"name": "s_waitcnt vmcnt(0)", "comment": "a.hip:1", "virtual_address": 5632}]}]}]}`))
	f.Fuzz(func(t *testing.T, exact, dump []byte) {
		if err := errors.Join(os.WriteFile(files.Prefix+truth.Suffix, exact, 0o666), os.WriteFile(files.Prefix+"_code_obj_info.json", dump, 0o666)); err != nil {
			t.Fatal(err)
		}
		p := must(Files(t.Context(), paths, Options{}))
		difference := Diff(whole, p)
		for _, write := range []func(io.Writer) error{p.WriteText, p.WriteJSON, difference.WriteText, difference.WriteJSON} {
			written(t, write)
		}
	})
}
