package capture_test

import (
	"bytes"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/testkit/testcapture"
	"github.com/wavesim/wavesim/sampler/record"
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

func FuzzJSON(f *testing.F)    { fuzzFormat(f, "a.json", "a.json.gz") }
func FuzzParquet(f *testing.F) { fuzzFormat(f, "a.parquet") }
func FuzzArrow(f *testing.F)   { fuzzFormat(f, "a.arrow") }

func fuzzFormat(f *testing.F, names ...string) {
	for _, method := range []record.Method{record.Stochastic, record.HostTrap} {
		c, samples := testcapture.New(testcapture.Spec{Method: method, Samples: 3})
		c.Instructions = c.Instructions[:1]
		for i := range samples {
			samples[i].Instruction = 0
		}
		for _, name := range names {
			f.Add(content(f, testcapture.Write(f, name, c, samples)))
		}
	}
	path := filepath.Join(f.TempDir(), "a")
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, _, err := tryRead(save(t, path, data)); err != nil && !strings.Contains(err.Error(), path) {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func FuzzCSV(f *testing.F) {
	prefix := filepath.Join(f.TempDir(), "a")
	path, tracePath, agentsPath := prefix+"_pc_sampling_stochastic.csv", prefix+"_kernel_trace.csv", prefix+"_agent_info.csv"
	for _, method := range []record.Method{record.Stochastic, record.HostTrap} {
		c, samples := testcapture.New(testcapture.Spec{Method: method, Samples: 3})
		testcapture.WriteAt(f, path, c, samples)
		f.Add(content(f, path), content(f, tracePath), content(f, agentsPath))
	}
	f.Fuzz(func(t *testing.T, samples, trace, agents []byte) {
		save(t, tracePath, trace)
		save(t, agentsPath, agents)
		if _, _, err := tryRead(save(t, path, samples)); err != nil && !strings.Contains(err.Error(), prefix) {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
