package capture_test

import (
	"bytes"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/testcapture"
)

var allNames = []string{"a.json", "a.json.gz", "a.csv", "a.csv.gz", "a.parquet", "a.arrow"}

func TestTruncatedFileSaysWhereItEnds(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 2000})
	for _, name := range allNames {
		path := testcapture.Write(t, name, c, samples)
		whole := content(t, path)
		for tenth := 1; tenth < 10; tenth++ {
			cut := len(whole) * tenth / 10
			if name == "a.csv" { // a cut at the end of a row leaves a valid file
				cut = bytes.LastIndex(whole[:cut], []byte("REASON")) - 10*tenth
			}
			_, _, err := tryRead(save(t, path, whole[:cut]))
			if err == nil || !strings.Contains(err.Error(), "truncated: it ends") || !strings.Contains(err.Error(), path) {
				t.Errorf("%s cut at %d of %d: %v", name, cut, len(whole), err)
			}
		}
	}
}

// A changed byte may give an error or other samples, but never a panic or a hang.
func TestDamagedFiles(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 20})
	random := rand.New(rand.NewPCG(3, 4))
	for _, name := range allNames {
		path := testcapture.Write(t, name, c, samples)
		whole, refused := content(t, path), 0
		for range 150 {
			damaged := bytes.Clone(whole)
			damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(8)
			if _, _, err := tryRead(save(t, path, damaged)); err != nil {
				refused++
			}
		}
		if refused == 0 {
			t.Errorf("no damage to %s was noticed", name)
		}
	}
}

func FuzzOpen(f *testing.F) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 3})
	for _, name := range allNames {
		f.Add(content(f, testcapture.Write(f, name, c, samples)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		path := save(t, filepath.Join(t.TempDir(), "a"), data)
		if _, _, err := tryRead(path); err != nil && !strings.Contains(err.Error(), path) {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
