package wavesim_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/wavesim/wavesim/"

// forbidden lists what a package, and those under it, must not reach through any chain of imports.
var forbidden = map[string][]string{
	// A validator that shared the simulator's tables would check them against themselves.
	"validate":              {"sim", "arbiter", "internal/gpu", "internal/code/isa", "internal/emu", "internal/report"},
	"arbiter":               {"internal", "sim"},
	"fixtures":              {""},
	"sampler/record":        {""},
	"sampler":               {"internal/gpu", "internal/emu", "arbiter", "validate", "internal/report"},
	"internal/code/isa":     {"internal/emu", "internal/code/codeobj", "internal/gpu"},
	"internal/code/codeobj": {"internal/emu", "internal/gpu", "internal/code/asm"},
	"internal/report":       {"internal/gpu", "internal/study", "report"},
	// The emulator knows nothing of time.
	"internal/emu":        {"internal/gpu", "internal/gpu/chip", "arbiter", "sampler"},
	"internal/emu/memory": {"internal/emu", "internal/gpu", "internal/gpu/chip"},
	"internal/gpu":        {"fixtures", "validate", "internal/report", "sim", "internal/launch"},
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
