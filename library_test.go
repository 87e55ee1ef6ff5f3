package wavesim_test

import (
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/testkit/testcapture"
	"github.com/wavesim/wavesim/report"
	"github.com/wavesim/wavesim/sampler/capture"
	"github.com/wavesim/wavesim/validate"
)

func TestLibraryNeitherPrintsNorExits(t *testing.T) {
	const ownFiles = `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`
	out, err := exec.Command("go", "list", "-deps", "-f", ownFiles, "./sim", "./arbiter", "./sampler/...", "./validate", "./report", "./fixtures").Output()
	if err != nil || len(out) == 0 {
		t.Fatal("no files are listed:", err)
	}
	banned := regexp.MustCompile(`^(os\.(Exit|Stdout|Stderr)|fmt\.Print.*|s?log\..*|print|println)$`)
	for path := range strings.Lines(string(out)) {
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, strings.TrimSpace(path), nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok {
				node = call.Fun
			} else if _, ok := node.(*ast.SelectorExpr); !ok {
				continue
			}
			if name := types.ExprString(node.(ast.Expr)); banned.MatchString(name) {
				t.Errorf("%v uses %s", positions.Position(node.Pos()), name)
			}
		}
	}
}

func TestReadersHonourTheirContext(t *testing.T) {
	c, samples := testcapture.New(testcapture.Spec{Samples: 10})
	paths, dir := []string{testcapture.Write(t, "a.json", c, samples)}, t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	errs := map[string]error{}
	_, errs["validate.Files"] = validate.Files(ctx, paths, validate.Options{})
	_, errs["validate.Inject"] = validate.Inject(ctx, paths, nil)
	_, errs["validate.Observe"] = validate.Observe(ctx, paths, nil)
	_, errs["report.Files"] = report.Files(ctx, paths, report.Options{})
	_, _, errs["capture.Convert"] = capture.Convert(ctx, paths[0], filepath.Join(dir, "b.csv"))
	for name, err := range errs {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s returns %v", name, err)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
