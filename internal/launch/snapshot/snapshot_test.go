package snapshot

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/emu/memory"
)

const hostAddress = 0x7f00_0000_1000

func example(t testing.TB) []byte {
	space := memory.NewSpace()
	space.Map("on the device", []byte("first"))
	var saved bytes.Buffer
	_, err := space.MapAt("on the host", hostAddress, []byte("second"))
	if err == nil {
		err = Write(&saved, Description{Kernel: "k", Grid: [3]int{2, 1, 1}, Args: [][]byte{{7}}}, []byte("code"), space.Regions())
	}
	if err != nil {
		t.Fatal(err)
	}
	return saved.Bytes()
}

func TestMemoryComesBackAtItsAddresses(t *testing.T) {
	path := filepath.Join(t.TempDir(), "example"+Extension)
	if err := os.WriteFile(path, example(t), 0o644); err != nil {
		t.Fatal(err)
	}
	space := memory.NewSpace()
	f, err := Open(path)
	if err == nil {
		err = f.Restore(space)
	}
	if err != nil {
		t.Fatal(err)
	}
	host := space.Find(hostAddress, 6)
	if f.Kernel != "k" || f.Args[0][0] != 7 || string(f.Code) != "code" || host == nil || string(host.Data) != "second" {
		t.Fatalf("it holds %+v and %v", f, host)
	}
	if later := space.Map("later", nil); later.Stable(later.Base) <= host.Stable(hostAddress) {
		t.Errorf("a new region at %#x is not past the saved ones", later.Base)
	}
}

func restoreFrom(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	var f File
	if err == nil {
		err = f.read(archive)
	}
	if err == nil {
		err = f.restore(archive, memory.NewSpace())
	}
	return err
}

func withLaunch(description string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, text := range map[string]string{launchName: description, codeName: "", regionName(0): "four"} {
		part, _ := archive.Create(name)
		_, _ = part.Write([]byte(text))
	}
	archive.Close()
	return data.Bytes()
}

func TestDamagedSnapshotsAreRefused(t *testing.T) {
	const region = `{"version": 1, "regions": [{"name": "x", "base": 4096, "cached_at": 17592186044416, "size": `
	for description, want := range map[string]string{
		`{"version": 2}`:             "version 2",
		`{"version": 1, "grid": 3`:   "launch.json",
		region + `3}]}`:              "damaged",
		region + `5}]}`:              "unexpected EOF",
		region + `99999999999999}]}`: "GiB",
	} {
		if err := restoreFrom(withLaunch(description)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", description, err, want)
		}
	}
}

func FuzzRestore(f *testing.F) {
	f.Add(example(f))
	f.Add([]byte(`{"version": 1, "regions": [{"base": 4096, "cached_at": 17592186044416, "size": 4}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, err := range []error{restoreFrom(data), restoreFrom(withLaunch(string(data)))} {
			if err != nil && err.Error() == "" {
				t.Error("refused without a message")
			}
		}
	})
}
