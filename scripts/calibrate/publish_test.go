package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/cases"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/results"
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPublishingChangesOnlyTheNewRows(t *testing.T) {
	docs, page := t.TempDir(), ""
	for _, table := range (results.Rows{}).Tables(nil, nil) {
		page += "<!-- " + table.Name + " -->\nstale\n<!-- end -->\n"
	}
	write(t, filepath.Join(docs, "accuracy.md"), page)
	write(t, filepath.Join(docs, "accuracy.csv"), "chip,family,name,measured,simulated\n"+
		"mi210,f,kept,10,11\nmi210,f,rerun,10,30\nmi210,f,removed,10,90\n")
	c := new(calibration)
	for _, name := range []string{"kept", "rerun"} {
		c.cases = append(c.cases, cases.Case{Row: results.Row{Chip: "mi210", Family: "f", Name: name}})
	}
	newer, err := c.merged([]string{write(t, filepath.Join(docs, "new.csv"), "chip,family,name,measured,simulated\nmi210,f,rerun,10,12\nmi210,f,foreign,10,6\n")})
	if err != nil {
		t.Fatal(err)
	}
	// The second time shows that a row from outside is not taken for a removed case.
	for _, rows := range []results.Rows{newer, nil} {
		if err := c.publish(rows, docs); err != nil {
			t.Fatal(err)
		}
		text, err := os.ReadFile(filepath.Join(docs, "accuracy.md"))
		if got := string(text); err != nil || strings.Contains(got, "stale") || !strings.Contains(got, "| 3 | 23.3% | 20.0% | -3.3% | 1 |") {
			t.Fatalf("%v\n%s", err, got)
		}
	}
}

func TestAPageWithoutAPlaceIsAnError(t *testing.T) {
	page := write(t, filepath.Join(t.TempDir(), "page.md"), "<!-- other -->\n<!-- end -->\n")
	if err := fillIn(page, []results.Table{{Name: "chips"}}); err == nil {
		t.Error("the table was dropped in silence")
	}
}

func TestStatedErrorsAreThoseOfTheRows(t *testing.T) {
	rows, err := results.Read("../../docs/accuracy.csv")
	if err != nil {
		t.Fatal(err)
	}
	unseen, err := leftOut(rows)
	if err != nil {
		t.Fatal(err)
	}
	states := func(text string, rows results.Rows) {
		for _, figure := range []string{fmt.Sprintf("%d published", len(rows)), fmt.Sprintf(" %.0f%% on average", 100*rows.Score().Mean)} {
			if !strings.Contains(text, figure) {
				t.Errorf("%.60q does not say %q", text, figure)
			}
		}
	}
	for _, name := range chip.Names {
		c, err := chip.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		own := unseen.On(name)
		if len(own) == 0 {
			own = rows.As(results.Binary).On(name)
		}
		if len(own) > 0 {
			states(c.Trust, own)
		} else if !strings.Contains(c.Trust, "unchecked") {
			t.Errorf("%s has no published time, but says: %s", name, c.Trust)
		}
	}
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	states(string(readme), unseen)
}
