package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/cases"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/profiles"
	"github.com/wavesim/wavesim/scripts/calibrate/internal/results"
)

// runs reports whether the project can simulate a row itself.
func (c *calibration) runs(r results.Row) bool {
	return slices.ContainsFunc(c.cases, func(one cases.Case) bool { return one.ID() == r.ID() && !one.Outside }) ||
		slices.ContainsFunc(profiles.All, func(p profiles.Profile) bool { return strings.HasPrefix(r.ID(), p.ID()+"/") })
}

// merged reads files of rows. Of two rows with one name, the later stays.
func (c *calibration) merged(paths []string) (all results.Rows, err error) {
	for _, path := range paths {
		rows, err := results.Read(path)
		if err != nil {
			return nil, err
		}
		for i, r := range rows {
			rows[i].Outside = !c.runs(r)
		}
		all = all.Updated(rows)
	}
	return all, nil
}

func tables(rows results.Rows) []results.Table {
	unseen, err := leftOut(rows)
	if err != nil {
		log.Printf("No family is left out: %v.", err)
	}
	return rows.Tables(cases.Pairs, unseen)
}

// publish puts rows among those of accuracy.csv, and makes the plot and the page's tables from them all.
func (c *calibration) publish(newer results.Rows, docs string) error {
	stem := filepath.Join(docs, "accuracy")
	stored, err := results.Read(stem + ".csv")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// The row of a case that has been removed goes with it.
	known := func(r results.Row) bool { return r.Outside || c.runs(r) }
	if err := output.Write(stem+".csv", stored.Where(known).Updated(newer).Write); err != nil {
		return err
	}
	// Read back, so that the tables rest on the same rounded figures as those of a later run.
	rows, err := results.Read(stem + ".csv")
	if err != nil {
		return err
	}
	if err := fillIn(stem+".md", tables(rows)); err != nil {
		return err
	}
	return output.Write(stem+".png", rows.Plot)
}

// fillIn replaces what stands between <!-- NAME --> and <!-- end --> in a page.
func fillIn(path string, tables []results.Table) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	page := string(data)
	for _, table := range tables {
		start, end := "<!-- "+table.Name+" -->\n", "<!-- end -->"
		before, rest, _ := strings.Cut(page, start)
		_, after, found := strings.Cut(rest, end)
		if !found {
			return fmt.Errorf("%s has no place for the table %q; the rows were written", path, table.Name)
		}
		page = before + start + table.Text + end + after
	}
	return output.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, page)
		return err
	})
}
