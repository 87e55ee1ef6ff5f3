package asm

import (
	"cmp"
	"debug/dwarf"
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/code/codeobj/link"
	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

// debug is the state of .file and .loc.
type debug struct {
	files map[int]sourceFile
	// pending is the .loc that the next instruction takes.
	pending     *sourceRow
	hasLocation bool
}

type sourceFile struct{ directory, name string }

// A sourceRow says where the code from an offset on comes from, according to .loc.
type sourceRow struct {
	offset             uint64
	file, line, column int64
}

// An assemblyRow says on which line of assembly the code from an offset on is.
type assemblyRow struct {
	offset uint64
	codeobj.Location
}

const maxFileNumber = 1 << 16

func (a *assembler) file(s *expr.Scanner) error {
	if s.Peek() == '"' {
		return ignore(a, s)
	}
	number, err := readBounded(s, "the file number", 0, maxFileNumber)
	if err != nil {
		return err
	}
	var f sourceFile
	if f.name, err = s.Quoted(); err == nil && s.Peek() == '"' {
		f.directory = f.name
		f.name, err = s.Quoted()
	}
	a.files[int(number)] = f
	takeRest(s) // the checksum
	return err
}

func (a *assembler) location(s *expr.Scanner) error {
	var numbers [3]int64
	start := s.Pos()
	for i := range numbers {
		if i == 0 || isDigit(s.Peek()) {
			n, err := readBounded(s, "the number", 0, math.MaxInt32)
			if numbers[i] = n; err != nil {
				return err
			}
		}
	}
	if _, known := a.files[int(numbers[0])]; !known {
		return s.ErrorAt(start, "no .file has the number %d", numbers[0])
	}
	a.noteLocation()
	a.pending, a.hasLocation = &sourceRow{file: numbers[0], line: numbers[1], column: numbers[2]}, true
	return ignore(a, s)
}

func (a *assembler) noteLocation() {
	if a.pending != nil {
		a.pending.offset = a.current.Size()
		a.current.sourceRows, a.pending = append(a.current.sourceRows, *a.pending), nil
	}
}

func (a *assembler) noteLine() {
	s := a.current
	if last := len(s.assemblyRows) - 1; last < 0 || s.assemblyRows[last].Location != a.line.origin() {
		s.assemblyRows = append(s.assemblyRows, assemblyRow{s.Size(), a.line.origin()})
	}
}

// useAssemblyLines makes the assembly stand in for the source that no .loc names.
func (a *assembler) useAssemblyLines() {
	clear(a.files)
	numbers := map[string]int{}
	for _, s := range a.sectionOrder {
		for _, row := range s.assemblyRows {
			if numbers[row.File] == 0 {
				numbers[row.File] = len(numbers) + 1
				a.files[len(numbers)] = sourceFile{name: row.File}
			}
			s.sourceRows = append(s.sourceRows, sourceRow{offset: row.offset, file: int64(numbers[row.File]), line: int64(row.Line)})
		}
	}
}

func (a *assembler) writeDebugSections() {
	if !a.hasLocation {
		a.useAssemblyLines()
	}
	if len(a.files) == 0 {
		return
	}
	code := slices.Clone(a.sectionOrder)
	table := a.sectionNamed(".debug_line")
	start := len(table.Data)
	table.Data = a.appendLineHeader(append(table.Data, 0, 0, 0, 0))
	for _, s := range code {
		s.appendSequence(table)
	}
	binary.LittleEndian.PutUint32(table.Data[start:], uint32(len(table.Data)-start-4))
	if a.sectionNamed(".debug_info").Size() == 0 {
		a.writeCompilationUnit(start, code)
	}
}

// The parts of DWARF that debug/dwarf does not export.
const (
	formAddress, formString, formUnsigned, formSectionOffset = 0x01, 0x08, 0x0f, 0x17

	opCopy, opAdvancePC, opAdvanceLine, opSetFile, opSetColumn = 1, 2, 3, 4, 5
	opEndSequence, opSetAddress                                = 1, 2 // extended

	contentPath, contentDirectory = 1, 2
)

// appendLineHeader writes DWARF 4, or 5 if there is a file 0.
func (a *assembler) appendLineHeader(data []byte) []byte {
	root, version5 := a.files[0]
	directories, first := []string{root.directory}, 1
	if version5 {
		first = 0
	}
	var files []byte
	last := slices.Max(slices.Collect(maps.Keys(a.files)))
	for number := first; number <= last; number++ {
		f := a.files[number]
		if f.directory != "" && !slices.Contains(directories, f.directory) {
			directories = append(directories, f.directory)
		}
		files = appendULEB(append(files, cmp.Or(f.name, "?")+"\x00"...), uint64(max(slices.Index(directories, f.directory), 0)))
		if !version5 {
			files = append(files, 0, 0) // no time, no size
		}
	}
	// Instructions advance by bytes, and no special opcodes are used.
	header := []byte{1, 1, 1, 0xfb, 14, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1}
	if version5 {
		data = append(data, 5, 0, 8, 0)
		header = appendULEB(append(header, 1, contentPath, formString), uint64(len(directories)))
	} else {
		data = append(data, 4, 0)
	}
	for _, directory := range directories[first:] {
		header = append(header, directory+"\x00"...)
	}
	if version5 {
		header = append(appendULEB(append(header, 2, contentPath, formString, contentDirectory, formUnsigned), uint64(last+1)), files...)
	} else {
		header = slices.Concat(header, []byte{0}, files, []byte{0})
	}
	return append(binary.LittleEndian.AppendUint32(data, uint32(len(header))), header...)
}

// appendAddress adds the address of an offset in s to another section.
func (s *section) appendAddress(to *section, offset uint64) {
	to.Relocations = append(to.Relocations, link.Relocation{Offset: to.Size(), Type: link.Abs64, Symbol: &link.Symbol{Section: &s.Section, Value: offset}})
	to.Data = append(to.Data, make([]byte, 8)...)
}

func (s *section) appendSequence(table *section) {
	if len(s.sourceRows) == 0 {
		return
	}
	table.Data = append(table.Data, 0, 9, opSetAddress)
	s.appendAddress(table, 0)
	data, state := table.Data, sourceRow{file: 1, line: 1}
	for _, row := range s.sourceRows {
		if row.file != state.file {
			data = appendULEB(append(data, opSetFile), uint64(row.file))
		}
		if row.column != state.column {
			data = appendULEB(append(data, opSetColumn), uint64(row.column))
		}
		data = appendSLEB(append(data, opAdvanceLine), row.line-state.line)
		data, state = append(appendULEB(append(data, opAdvancePC), row.offset-state.offset), opCopy), row
	}
	table.Data = append(appendULEB(append(data, opAdvancePC), s.Size()-state.offset), 0, 1, opEndSequence)
}

// writeCompilationUnit adds the least that makes readers find the line table.
func (a *assembler) writeCompilationUnit(lineTable int, code []*section) {
	abbreviations, info, ranges := a.sectionNamed(".debug_abbrev"), a.sectionNamed(".debug_info"), a.sectionNamed(".debug_ranges")
	u32 := func(n int) []byte { return littleEndian(int64(n), 4) }
	unit := slices.Concat([]byte{4, 0}, u32(len(abbreviations.Data)), []byte{8, 1}, u32(lineTable), u32(len(ranges.Data)), make([]byte, 8),
		[]byte(cmp.Or(a.files[0].name, a.files[1].name)+"\x00"))
	info.Data = append(u32(len(unit)), unit...)
	abbreviations.Data = append(abbreviations.Data, 1, byte(dwarf.TagCompileUnit), 0,
		byte(dwarf.AttrStmtList), formSectionOffset, byte(dwarf.AttrRanges), formSectionOffset,
		byte(dwarf.AttrLowpc), formAddress, byte(dwarf.AttrName), formString, 0, 0, 0)
	for _, s := range code {
		if len(s.sourceRows) > 0 {
			s.appendAddress(ranges, 0)
			s.appendAddress(ranges, s.Size())
		}
	}
	ranges.Data = append(ranges.Data, make([]byte, 16)...)
}
