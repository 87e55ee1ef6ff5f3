package codeobj

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// Location is a line of source.
type Location struct {
	File string
	Line int
}

func (l Location) String() string { return l.File + ":" + strconv.Itoa(l.Line) }

// Source returns the line that an instruction came from and then the calls it
// was inlined through, innermost first. It is empty without debug information.
func (o *Object) Source(address uint64) []Location {
	table, err := o.lines()
	if err != nil {
		return nil
	}
	row := table.rowAt(address)
	if row == nil {
		return nil
	}
	chain := []Location{row.Location}
	for call := row.call; call != nil; call = call.caller {
		chain = append(chain, call.Location)
	}
	return chain
}

// Line returns the first of Source, or the zero Location.
func (o *Object) Line(address uint64) Location {
	if table, err := o.lines(); err == nil {
		if row := table.rowAt(address); row != nil {
			return row.Location
		}
	}
	return Location{}
}

// Comment returns rocprofv3's Instruction_Comment for an address.
func (o *Object) Comment(address uint64) string {
	var parts []string
	for _, location := range o.Source(address) {
		parts = append(parts, location.String())
	}
	return strings.Join(parts, " -> ")
}

// SourceError says why Source finds nothing in an object that has debug
// information. The code runs regardless.
func (o *Object) SourceError() error {
	if _, err := o.lines(); err != nil {
		return fmt.Errorf("%s: cannot read source lines: %w", o.Name, err)
	}
	return nil
}

// lineTable holds rows in address order.
type lineTable struct{ rows []lineRow }

// lineRow applies up to the next row. One with line 0 ends a sequence.
type lineRow struct {
	address uint64
	Location
	call *inlinedCall
}

type inlinedCall struct {
	Location
	caller *inlinedCall
}

func (t *lineTable) rowAt(address uint64) *lineRow {
	i := firstRowFrom(t.rows, address+1) - 1
	if i < 0 || t.rows[i].Line == 0 {
		return nil
	}
	return &t.rows[i]
}

func firstRowFrom(rows []lineRow, address uint64) int {
	return sort.Search(len(rows), func(i int) bool { return rows[i].address >= address })
}

// sortRows puts the end of one sequence before the start of the next.
func sortRows(rows []lineRow) {
	slices.SortStableFunc(rows, func(a, b lineRow) int {
		return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(min(a.Line, 1), min(b.Line, 1)))
	})
}

func readLines(file *elf.File) (*lineTable, error) {
	const mostPadding = 1 << 16
	table := &lineTable{}
	sections, err := readLineSections(file)
	switch {
	case err != nil:
		return nil, err
	case len(sections.tables) == 0:
		return table, nil
	case file.Section(".debug_info") == nil && file.Section(".zdebug_info") == nil:
		return nil, errors.New("it has line tables, but no .debug_info section that points to them; build it with -g")
	}
	data, err := file.DWARF()
	if err != nil {
		return nil, err
	}
	entries := data.Reader()
	for padding := 0; ; {
		unit, err := entries.Next()
		if err != nil {
			return nil, err
		}
		if unit == nil {
			sortRows(table.rows)
			return table, nil
		}
		// debug/dwarf takes a number that its unit cuts short for padding, and never gets past it.
		if unit.Tag == 0 {
			if padding++; padding > mostPadding {
				return nil, errors.New("a compilation unit is cut short")
			}
			continue
		}
		rows, err := readUnit(data, sections, entries, unit)
		if err != nil {
			return nil, err
		}
		table.rows = append(table.rows, rows...)
	}
}

// readUnit returns a compilation unit's rows and moves entries past the unit.
func readUnit(data *dwarf.Data, sections *lineSections, entries *dwarf.Reader, unit *dwarf.Entry) ([]lineRow, error) {
	program, err := lineProgram(data, sections, unit)
	if program == nil || err != nil {
		entries.SkipChildren()
		return nil, err
	}
	rows, err := readRows(program)
	if err != nil || !unit.Children {
		return rows, err
	}
	return rows, markInlinedCalls(data, entries, program.Files(), rows)
}

// lineProgram returns nil for a unit without lines.
func lineProgram(data *dwarf.Data, sections *lineSections, unit *dwarf.Entry) (*dwarf.LineReader, error) {
	offset, hasLines := unit.Val(dwarf.AttrStmtList).(int64)
	if !hasLines {
		return nil, nil
	}
	buildDirectory, _ := unit.Val(dwarf.AttrCompDir).(string)
	paths, err := sections.filePaths(offset, buildDirectory)
	if err != nil {
		return nil, err
	}
	program, err := data.LineReader(unit)
	if program == nil || err != nil {
		return nil, err
	}
	files := program.Files()
	for i := range min(len(files), len(paths)) {
		files[i].Name = paths[i]
	}
	return program, nil
}

// readRows drops rows of line 0, as rocprofv3 does, so the line before them
// carries on.
func readRows(program *dwarf.LineReader) ([]lineRow, error) {
	var rows []lineRow
	for {
		var entry dwarf.LineEntry
		switch err := program.Next(&entry); {
		case errors.Is(err, io.EOF):
			sortRows(rows)
			return rows, nil
		case err != nil:
			return nil, err
		case entry.EndSequence:
			for len(rows) > 0 && rows[len(rows)-1].address == entry.Address {
				rows = rows[:len(rows)-1]
			}
			rows = append(rows, lineRow{address: entry.Address})
		case entry.Line > 0 && entry.File != nil:
			rows = append(rows, lineRow{address: entry.Address, Location: Location{entry.File.Name, entry.Line}})
		}
	}
}

// markInlinedCalls gives each row its innermost inlined call. A call is met
// before those inside it, so theirs is the mark that stays.
func markInlinedCalls(data *dwarf.Data, entries *dwarf.Reader, files []*dwarf.LineFile, rows []lineRow) error {
	enclosing := []*inlinedCall{nil}
	for len(enclosing) > 0 {
		entry, err := entries.Next()
		if entry == nil || err != nil {
			return err
		}
		if entry.Tag == 0 {
			enclosing = enclosing[:len(enclosing)-1]
			continue
		}
		call := enclosing[len(enclosing)-1]
		if site, ok := callSite(entry, files); ok {
			call = &inlinedCall{site, call}
			ranges, err := data.Ranges(entry)
			if err != nil {
				return err
			}
			for _, r := range ranges {
				for i := firstRowFrom(rows, r[0]); i < len(rows) && rows[i].address < r[1]; i++ {
					rows[i].call = call
				}
			}
		}
		if entry.Children {
			enclosing = append(enclosing, call)
		}
	}
	return nil
}

func callSite(entry *dwarf.Entry, files []*dwarf.LineFile) (Location, bool) {
	if entry.Tag != dwarf.TagInlinedSubroutine {
		return Location{}, false
	}
	file, hasFile := entry.Val(dwarf.AttrCallFile).(int64)
	line, _ := entry.Val(dwarf.AttrCallLine).(int64)
	if !hasFile || uint64(file) >= uint64(len(files)) || files[file] == nil {
		return Location{}, false
	}
	return Location{files[file].Name, int(line)}, true
}
