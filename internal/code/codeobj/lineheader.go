package codeobj

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"path"
	"regexp"
	"strings"
)

// lineSections holds the line tables and the strings that they point to.
type lineSections struct{ tables, strings, lineStrings []byte }

// readLineSections takes the last section of each name, as debug/dwarf does.
func readLineSections(file *elf.File) (*lineSections, error) {
	s := new(lineSections)
	wanted := map[string]*[]byte{".debug_line": &s.tables, ".debug_str": &s.strings, ".debug_line_str": &s.lineStrings}
	for _, section := range file.Sections {
		if data := wanted[strings.Replace(section.Name, ".zdebug_", ".debug_", 1)]; data != nil {
			var err error
			if *data, err = section.Data(); err != nil {
				return nil, fmt.Errorf("%s: %w", section.Name, err)
			}
		}
	}
	return s, nil
}

// filePaths returns the files of the line table at an offset, or nil if that is
// older than DWARF 5. For version 5, debug/dwarf puts a directory before absolute
// names and none before relative directories. It also allocates for as many names
// as the table claims, which can exhaust memory, so this must run first.
func (s *lineSections) filePaths(offset int64, buildDirectory string) ([]string, error) {
	if uint64(offset) >= uint64(len(s.tables)) {
		return nil, nil // debug/dwarf reports this
	}
	h := lineHeader{Buffer: bytes.NewBuffer(s.tables[offset:]), sections: s, offsetBytes: 4}
	if h.fixed(4) == math.MaxUint32 {
		h.offsetBytes = 8
		h.Next(h.offsetBytes)
	}
	if h.fixed(2) != 5 {
		return nil, nil
	}
	h.Next(2 + h.offsetBytes + 5)     // sizes, the header's length, and how opcodes advance
	h.Next(max(int(h.fixed(1))-1, 0)) // the standard opcodes' lengths
	directories, err := h.list()
	if err != nil {
		return nil, err
	}
	files, err := h.list()
	if err != nil {
		return nil, err
	}
	paths := make([]string, len(files))
	for i, file := range files {
		if file.directory >= uint64(len(directories)) {
			return nil, fmt.Errorf("a line table puts %q in directory %d, but lists only %d", file.path, file.directory, len(directories))
		}
		// Directory 0 is the build's, and the others may be relative to it.
		directory := directories[file.directory].path
		if file.directory != 0 || directory == "" {
			directory = resolve(cmp.Or(buildDirectory, directories[0].path), directory)
		}
		paths[i] = resolve(directory, file.path)
	}
	return paths, nil
}

// windowsRoot matches a drive or the start of a network share.
var windowsRoot = regexp.MustCompile(`^([A-Za-z]:[\\/]|\\)`)

// resolve returns the path that name stands for in a directory of the host that
// built the code, which need not be of this host's kind.
func resolve(directory, name string) string {
	switch {
	case windowsRoot.MatchString(name):
		return name
	case path.IsAbs(name):
		return path.Clean(name)
	case windowsRoot.MatchString(directory) && strings.Contains(directory, `\`):
		return strings.TrimRight(directory, `\/`) + `\` + name
	}
	return path.Join(directory, name)
}

var errLineHeader = errors.New("a line table lists more directories or files than it holds")

type lineHeader struct {
	*bytes.Buffer
	sections    *lineSections
	offsetBytes int
}

// A lineEntry is a directory or a file.
type lineEntry struct {
	path      string
	directory uint64
}

func (h lineHeader) fixed(size int) uint64 {
	var value [8]byte
	copy(value[:], h.Next(size))
	return binary.LittleEndian.Uint64(value[:])
}

// list reads the content and form of each field of an entry, and then the entries.
func (h lineHeader) list() ([]lineEntry, error) {
	const contentPath, contentDirectory = 1, 2
	fields := make([]struct{ content, form uint64 }, h.fixed(1))
	for i := range fields {
		content, contentErr := binary.ReadUvarint(h)
		form, formErr := binary.ReadUvarint(h)
		if contentErr != nil || formErr != nil {
			return nil, errLineHeader
		}
		fields[i].content, fields[i].form = content, form
	}
	count, err := binary.ReadUvarint(h)
	if err != nil || count > uint64(h.Len()) {
		return nil, errLineHeader
	}
	entries := make([]lineEntry, count)
	for i := range entries {
		for _, field := range fields {
			text, number, err := h.value(field.form)
			switch {
			case err != nil:
				return nil, err
			case field.content == contentPath:
				entries[i].path = string(text)
			case field.content == contentDirectory:
				entries[i].directory = number
			}
		}
	}
	return entries, nil
}

// The DW_FORM codes that a line table's header may use.
const (
	formData2    = 0x05
	formData4    = 0x06
	formData8    = 0x07
	formString   = 0x08
	formBlock    = 0x09
	formData1    = 0x0b
	formStrp     = 0x0e
	formUdata    = 0x0f
	formData16   = 0x1e
	formLineStrp = 0x1f
)

var formBytes = map[uint64]int{formData1: 1, formData2: 2, formData4: 4, formData8: 8, formData16: 16}

// value reads a field, which is text or a number.
func (h lineHeader) value(form uint64) (text []byte, number uint64, err error) {
	if h.Len() == 0 {
		return nil, 0, errLineHeader
	}
	switch form {
	case formString:
		text, err = stringAt(h.Bytes(), 0)
		h.Next(len(text) + 1)
	case formStrp:
		text, err = stringAt(h.sections.strings, h.fixed(h.offsetBytes))
	case formLineStrp:
		text, err = stringAt(h.sections.lineStrings, h.fixed(h.offsetBytes))
	case formUdata:
		number, err = binary.ReadUvarint(h)
	case formBlock:
		number, err = binary.ReadUvarint(h)
		h.Next(int(min(number, uint64(h.Len()))))
	case formData1, formData2, formData4, formData8, formData16:
		number = h.fixed(formBytes[form])
	default:
		err = fmt.Errorf("a line table has a field in form %#x, which is not supported", form)
	}
	return text, number, err
}

func stringAt(section []byte, offset uint64) ([]byte, error) {
	text, _, ended := bytes.Cut(section[min(offset, uint64(len(section))):], []byte{0})
	if !ended {
		return nil, errors.New("a name in a line table runs past the end of its section")
	}
	return text, nil
}
