// Package table reads CSV files by the names of their columns.
package table

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strconv"
)

// A Record is one line. It keeps the first error of its cells, which then stops the reading.
type Record struct {
	cells map[string]string
	err   error
}

// Optional returns a cell, or "" if there is no such column.
func (r *Record) Optional(column string) string { return r.cells[column] }

// Text returns a cell that must not be empty.
func (r *Record) Text(column string) string {
	if r.cells[column] == "" {
		r.Check(fmt.Errorf("the column %s is empty or missing", column))
	}
	return r.cells[column]
}

// Number returns a cell that must be a finite number.
func (r *Record) Number(column string) float64 {
	x, err := strconv.ParseFloat(r.Text(column), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		r.Check(fmt.Errorf("%s must be a number; found %q", column, r.cells[column]))
	}
	return x
}

// Check keeps an error, unless it is nil or not the first.
func (r *Record) Check(err error) { r.err = cmp.Or(r.err, err) }

// Read visits each line of a file after the header.
func Read(path string, visit func(*Record)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return read(path, file, visit)
}

// ReadFS is Read for a file of a file system.
func ReadFS(files fs.FS, path string, visit func(*Record)) error {
	file, err := files.Open(path)
	if err != nil {
		return err
	}
	return read(path, file, visit)
}

func read(name string, file fs.File, visit func(*Record)) error {
	defer file.Close()
	lines, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for i := 1; i < len(lines); i++ {
		r := Record{cells: map[string]string{}}
		for column, heading := range lines[0] {
			r.cells[heading] = lines[i][column]
		}
		if visit(&r); r.err != nil {
			return fmt.Errorf("%s:%d: %w", name, i+1, r.err)
		}
	}
	return nil
}
