package wavesim_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/wavesim/wavesim/"

// stages are the folders of internal in the order of the data. None reaches a later one.
var stages = []string{"base", "code", "emu", "counters", "gpu", "formats", "report", "launch", "runtime", "study", "testkit"}

// forbidden lists what else a package, and those under it, must not reach through any chain of imports.
var forbidden = map[string][]string{
	// A validator that shared the simulator's tables would check them against themselves.
	"validate":              {"sim", "arbiter", "internal/gpu", "internal/code", "internal/emu", "internal/report"},
	"arbiter":               {"internal", "sim"},
	"fixtures":              {""},
	"sampler/record":        {""},
	"sampler":               {"internal/gpu", "internal/emu", "arbiter", "validate", "internal/report"},
	"internal/code/isa":     {"internal/code"},
	"internal/code/codeobj": {"internal/code/asm"},
	"internal/report":       {"internal/gpu", "report"},
	// The emulator knows nothing of time.
	"internal/emu":         {"arbiter", "sampler"},
	"internal/gpu":         {"fixtures", "validate", "sim"},
	"internal/gpu/memsys":  {"internal/gpu/timed", "internal/gpu/dispatch"},
	"internal/gpu/observe": {"internal/gpu"},
}

func init() {
	for i, stage := range stages {
		for _, later := range stages[i+1:] {
			forbidden["internal/"+stage] = append(forbidden["internal/"+stage], "internal/"+later)
		}
	}
}

func TestEveryFolderOfInternalIsAStage(t *testing.T) {
	entries, err := os.ReadDir("internal")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if !slices.Contains(stages, entry.Name()) {
			t.Errorf("internal/%s is in no stage", entry.Name())
		}
	}
}

func under(path, root string) bool {
	return root == "" || path == root || strings.HasPrefix(path, root+"/")
}

func TestImportsPointOneWay(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports ","}} {{join .Deps ","}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	ruled := map[string]bool{}
	for line := range strings.Lines(string(out)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), " ")
		path := strings.TrimPrefix(fields[0], module)
		if strings.Contains(fields[1], "apache/arrow") && !under(path, "internal/formats/columnar") {
			t.Errorf("%s imports Arrow, which only internal/formats/columnar may", path)
		}
		if path == "cmd/wavesim" && strings.Count(fields[1], module) > 16 {
			t.Errorf("%s should only read flags and print, but imports %s", path, fields[1])
		}
		for root, banned := range forbidden {
			if !under(path, root) {
				continue
			}
			ruled[root] = true
			for dependency := range strings.SplitSeq(fields[2], ",") {
				own, isOwn := strings.CutPrefix(dependency, module)
				if isOwn && !under(own, root) && slices.ContainsFunc(banned, func(b string) bool { return under(own, b) }) {
					t.Errorf("%s depends on %s", path, own)
				}
			}
		}
	}
	if len(ruled) != len(forbidden) {
		t.Errorf("some rules name no package: only %v matched", ruled)
	}
}
