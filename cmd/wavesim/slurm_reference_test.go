//go:build reference

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// The manifest holds the checksum of every file.
func TestDatasetIsTheSameHoweverItIsRun(t *testing.T) {
	const spec, runs = "../../fixtures/datasets/small.toml", 24
	execute := func(program string, args ...string) []byte {
		t.Helper()
		out, err := exec.Command(program, args...).CombinedOutput()
		if err != nil {
			t.Fatalf("%s %v: %v\n%s", program, args, err, out)
		}
		return out
	}
	whole, shards, killed := t.TempDir(), t.TempDir(), t.TempDir()
	slurm := filepath.Join(t.TempDir(), `it's a "$folder"`)
	execute("wavesim", "dataset", spec, "-d", whole)
	for i := range 4 {
		execute("wavesim", "dataset", spec, "-d", shards, "--shard", fmt.Sprint(i, "/4"))
	}
	execute("wavesim", "dataset", spec, "-d", slurm, "--slurm", "3")
	execute("../../scripts/slurm-node", "sbatch", "--wait", filepath.Join(slurm, "job.sbatch"))

	finished := func() int {
		records, _ := filepath.Glob(filepath.Join(killed, ".state", "0*.json"))
		return len(records)
	}
	victim := exec.Command("wavesim", "dataset", spec, "-d", killed, "--threads", "1")
	if err := victim.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(5 * time.Minute); finished() < runs/2 && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	if err := victim.Process.Kill(); err != nil || victim.Wait() == nil {
		t.Fatal("the build was not killed", err)
	}
	left := fmt.Sprintf("ran %d run", runs-finished())
	if out := execute("wavesim", "dataset", spec, "-d", killed); !bytes.Contains(out, []byte(left)) {
		t.Errorf("want %q in\n%s", left, out)
	}

	want, err := os.ReadFile(filepath.Join(whole, "manifest.json"))
	if err != nil || !bytes.Contains(want, []byte(`"failed": 0`)) {
		t.Fatalf("%v\n%s", err, want)
	}
	for _, dir := range []string{shards, slurm, killed} {
		if got, err := os.ReadFile(filepath.Join(dir, "manifest.json")); err != nil || !bytes.Equal(got, want) {
			t.Errorf("the manifest in %s differs (%v)", dir, err)
		}
	}
}
