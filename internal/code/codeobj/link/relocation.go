// Package link turns one unlinked object into a loadable code object, laid out
// as ld.lld -shared lays it out.
package link

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// RelocationType is an R_AMDGPU_* number.
type RelocationType uint32

// The relocations of the AMDGPU ELF ABI.
const (
	None         RelocationType = 0
	Abs32Lo      RelocationType = 1
	Abs32Hi      RelocationType = 2
	Abs64        RelocationType = 3
	Rel32        RelocationType = 4
	Rel64        RelocationType = 5
	Abs32        RelocationType = 6
	GOTPCRel     RelocationType = 7
	GOTPCRel32Lo RelocationType = 8
	GOTPCRel32Hi RelocationType = 9
	Rel32Lo      RelocationType = 10
	Rel32Hi      RelocationType = 11
	Relative64   RelocationType = 13
	Rel16        RelocationType = 14
)

// RelroPadding is the section that pads read-only data to a page.
const RelroPadding = ".relro_padding"

var errPastEnd = errors.New("the relocation reaches past the end of its section")

// form says how a relocation's value is computed and stored.
type form struct {
	size, shift        int
	pcRelative, viaGOT bool
}

var forms = map[RelocationType]form{
	None:         {},
	Abs32Lo:      {size: 4},
	Abs32Hi:      {size: 4, shift: 32},
	Abs64:        {size: 8},
	Rel32:        {size: 4, pcRelative: true},
	Rel64:        {size: 8, pcRelative: true},
	Abs32:        {size: 4},
	GOTPCRel:     {size: 4, pcRelative: true, viaGOT: true},
	GOTPCRel32Lo: {size: 4, pcRelative: true, viaGOT: true},
	GOTPCRel32Hi: {size: 4, shift: 32, pcRelative: true, viaGOT: true},
	Rel32Lo:      {size: 4, pcRelative: true},
	Rel32Hi:      {size: 4, shift: 32, pcRelative: true},
	Relative64:   {size: 8},
	Rel16:        {size: 2, pcRelative: true},
}

// Relocate makes the first bytes of place, which lie at address, refer to target.
func Relocate(t RelocationType, place []byte, address, target uint64) error {
	f, known := forms[t]
	if !known {
		return fmt.Errorf("unknown relocation type %d", t)
	}
	if len(place) < f.size {
		return errPastEnd
	}
	value := target
	if f.pcRelative {
		value -= address
	}
	if t == Rel16 {
		words := (int64(value) - 4) / 4
		if words < math.MinInt16 || words > math.MaxInt16 {
			return fmt.Errorf("the branch target is %d words away; a branch reaches %d", words, math.MaxInt16)
		}
		value = uint64(words)
	}
	var stored [8]byte
	binary.LittleEndian.PutUint64(stored[:], value>>f.shift)
	copy(place, stored[:f.size])
	return nil
}

// ReadRelocations decodes a SHT_RELA section.
func ReadRelocations(s *elf.Section) ([]elf.Rela64, error) {
	data, err := s.Data()
	if err != nil {
		return nil, fmt.Errorf("damaged section %s: %w", s.Name, err)
	}
	entries := make([]elf.Rela64, len(data)/binary.Size(elf.Rela64{}))
	_, err = binary.Decode(data, binary.LittleEndian, entries)
	return entries, err
}

// Size is the number of bytes that the relocation fills.
func (t RelocationType) Size() int { return forms[t].size }

// NeedsDefinition reports whether the symbol must be in the same object.
func (t RelocationType) NeedsDefinition() bool { return forms[t].pcRelative && !forms[t].viaGOT }
