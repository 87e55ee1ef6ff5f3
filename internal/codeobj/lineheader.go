package codeobj

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// lineSection returns the line tables that debug/dwarf reads: the last of that name.
func lineSection(file *elf.File) (data []byte, err error) {
	for _, section := range file.Sections {
		if section.Name == ".debug_line" || section.Name == ".zdebug_line" {
			data, err = section.Data()
		}
	}
	return data, err
}

// checkLineHeader refuses a DWARF 5 line table that claims more directories or
// files than it has bytes. debug/dwarf allocates for them first, and running
// out of memory cannot be recovered from. It reports other damage itself.
func checkLineHeader(table []byte) error {
	const formString, formStrp, formLineStrp = 0x08, 0x0e, 0x1f
	header := lineHeader{bytes.NewBuffer(table)}
	offsetBytes := 4
	if header.fixed(4) == math.MaxUint32 {
		offsetBytes = 8
		header.Next(offsetBytes)
	}
	if header.fixed(2) != 5 {
		return nil
	}
	header.Next(2 + offsetBytes + 5)            // sizes, the header's length, and how opcodes advance
	header.Next(max(int(header.fixed(1))-1, 0)) // the standard opcodes' lengths
	forms, directories, err := header.list()
	if err != nil {
		return err
	}
	for range directories {
		for _, form := range forms {
			switch form {
			case formString:
				if _, err := header.ReadBytes(0); err != nil {
					return errLineHeader
				}
			case formStrp, formLineStrp:
				header.Next(offsetBytes)
			default:
				return fmt.Errorf("a line table names its directories in form %#x, which is not supported", form)
			}
		}
	}
	_, _, err = header.list()
	return err
}

var errLineHeader = errors.New("a line table lists more directories or files than it holds")

type lineHeader struct{ *bytes.Buffer }

func (h lineHeader) fixed(size int) uint64 {
	var value [8]byte
	copy(value[:], h.Next(size))
	return binary.LittleEndian.Uint64(value[:])
}

// list reads the start of a list: the forms of an entry's fields, and how many entries follow.
func (h lineHeader) list() (forms []uint64, entries uint64, err error) {
	for range h.fixed(1) {
		_, contentErr := binary.ReadUvarint(h)
		form, formErr := binary.ReadUvarint(h)
		if contentErr != nil || formErr != nil {
			return nil, 0, errLineHeader
		}
		forms = append(forms, form)
	}
	if entries, err = binary.ReadUvarint(h); err != nil || entries > uint64(h.Len()) {
		return nil, 0, errLineHeader
	}
	return forms, entries, nil
}
