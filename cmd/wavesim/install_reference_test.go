//go:build reference

package main

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// expectInstalled runs a binary in an empty folder, with an empty environment.
func expectInstalled(t *testing.T, binary, version string) {
	t.Helper()
	out := bash(t, t.TempDir(), []string{"BINARY=" + binary}, `env -i "$BINARY" --version; env -i "$BINARY" demo`)
	for _, want := range []string{"wavesim version " + version + "\n", "The kernel's results equal the host's.", "PASS"} {
		if !strings.Contains(out, want) {
			t.Errorf("want %q in\n%s", want, out)
		}
	}
}

func TestInstallFromAnArchive(t *testing.T) {
	t.Parallel()
	dir, name := t.TempDir(), "wavesim-v1.2.3-"+runtime.GOOS+"-"+runtime.GOARCH
	bash(t, dir, []string{"ROOT=" + checkout}, `"$ROOT/scripts/release" v1.2.3 . $(go env GOOS)/$(go env GOARCH)
		sha256sum -c SHA256SUMS; tar -xzf *.tar.gz; cd */; ./wavesim info fixtures/objects/gfx942/saxpy.hsaco; ./wavesim exec --simulated-clock -- true`)
	root := filepath.Join(dir, name)
	expectInstalled(t, filepath.Join(root, "wavesim"), "v1.2.3")

	built, err := buildinfo.ReadFile(filepath.Join(root, "wavesim"))
	check(t, err)
	wanted := []string{
		"LICENSE", "NOTICE", "README.md", "docs/install.md", "libremu.so", "include/rocm5.h", "licenses/go/LICENSE",
		"licenses/codeberg.org/go-fonts/liberation/LICENSE-SIL", "licenses/github.com/golang/freetype/licenses/ftl.txt",
	}
	for _, module := range built.Deps {
		wanted = append(wanted, "licenses/"+module.Path+"/*")
	}
	for _, pattern := range wanted {
		if found, _ := filepath.Glob(filepath.Join(root, pattern)); found == nil {
			t.Errorf("the archive lacks %s", pattern)
		}
	}
}

// The repository is a copy of the working tree. The other modules come from
// this machine's module cache, and nothing is fetched from or added to anything shared.
func TestInstallFromAGitURL(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	config := "[user]\nname = test\nemail = test@localhost\n[url \"file://" + dir + "/mirror.git\"]\ninsteadOf = https://" + modulePath + "\n"
	check(t, os.WriteFile(filepath.Join(dir, "gitconfig"), []byte(config), 0o666))
	bash(t, dir, []string{"ROOT=" + checkout, "MODULE=" + modulePath, "GIT_CONFIG_GLOBAL=" + dir + "/gitconfig", "GIT_ALLOW_PROTOCOL=file"}, `
		git init -q --bare mirror.git
		snapshot() { git --git-dir=mirror.git --work-tree="$ROOT" "$@"; }
		snapshot add -A; snapshot commit -qm release; snapshot tag v1.2.3
		GOPROXY=file://$(go env GOMODCACHE)/cache/download GOSUMDB=off GOPRIVATE=$MODULE GOMODCACHE=$PWD/modules GOBIN=$PWD/bin \
			go install -trimpath -modcacherw $MODULE/cmd/wavesim@latest`)
	expectInstalled(t, filepath.Join(dir, "bin/wavesim"), "v1.2.3")
}
