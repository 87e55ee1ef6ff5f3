package asm

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"

	"github.com/wavesim/wavesim/internal/code/codeobj/link"
	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

// littleEndian returns the low size bytes of n.
func littleEndian(n int64, size int) []byte {
	return binary.LittleEndian.AppendUint64(nil, uint64(n))[:size]
}

func fits(n int64, size int) bool { return size == 8 || n >= -1<<(8*size-1) && n < 1<<(8*size) }

func integers(size int) handler {
	return func(a *assembler, s *expr.Scanner) error {
		return each(s, func() error {
			start := s.Pos()
			v, err := s.Expr()
			switch {
			case err != nil:
				return err
			case !v.IsConstant():
				a.addFixup(fixup{a.current, a.current.Size(), size, v, start + 1, dataFixup})
				return a.emit(make([]byte, size), 1)
			case !fits(v.Offset, size):
				return s.ErrorAt(start, "%d does not fit in %d bits", v.Offset, 8*size)
			}
			return a.emit(littleEndian(v.Offset, size), 1)
		})
	}
}

func floats(size int) handler {
	return func(a *assembler, s *expr.Scanner) error {
		return each(s, func() error {
			f, found := s.Float()
			if !found {
				n, err := s.Int()
				if f = float64(n); err != nil {
					return err
				}
			}
			if size == 4 {
				return a.emit(littleEndian(int64(math.Float32bits(float32(f))), size), 1)
			}
			return a.emit(littleEndian(int64(math.Float64bits(f)), size), 1)
		})
	}
}

func appendULEB(data []byte, n uint64) []byte { return binary.AppendUvarint(data, n) }

func appendSLEB(data []byte, n int64) []byte {
	for ; n < -64 || n > 63; n >>= 7 {
		data = append(data, byte(n)|0x80)
	}
	return append(data, byte(n)&0x7f)
}

// paddedLEB is the room left for a number that is not known yet.
const paddedLEB = 5

func leb128(signed bool) handler {
	return func(a *assembler, s *expr.Scanner) error {
		return each(s, func() error {
			start := s.Pos()
			switch v, err := s.Expr(); {
			case err != nil:
				return err
			case !v.IsConstant():
				a.addFixup(fixup{a.current, a.current.Size(), paddedLEB, v, start + 1, lebFixup})
				return a.emit(make([]byte, paddedLEB), 1)
			case signed:
				return a.emit(appendSLEB(nil, v.Offset), 1)
			default:
				return a.emit(appendULEB(nil, uint64(v.Offset)), 1)
			}
		})
	}
}

func text(terminator string) handler {
	return func(a *assembler, s *expr.Scanner) error {
		return each(s, func() error {
			quoted, err := s.Quoted()
			if err != nil {
				return err
			}
			return a.emit([]byte(quoted+terminator), 1)
		})
	}
}

func (a *assembler) space(s *expr.Scanner) error {
	var value int64
	count, err := readCount(s)
	if err == nil {
		err = readOptional(s, &value)
	}
	if err != nil {
		return err
	}
	return a.emit([]byte{byte(value)}, count)
}

func (a *assembler) fill(s *expr.Scanner) error {
	var size, value int64 = 1, 0
	count, err := readCount(s)
	if err == nil {
		err = readOptional(s, &size, &value)
	}
	if err != nil {
		return err
	}
	if size < 0 || size > 8 {
		return errors.New("the size of an item must be from 0 to 8")
	}
	return a.emit(littleEndian(int64(uint32(value)), int(size)), count)
}

// origin pads up to an offset, or to an address in the current section.
func (a *assembler) origin(s *expr.Scanner) error {
	start := s.Pos()
	target, err := s.Expr()
	var value int64
	if err == nil {
		err = readOptional(s, &value)
	}
	if err != nil {
		return err
	}
	if label := a.byName[target.Symbol]; label != nil && label.Section == &a.current.Section {
		target.Symbol, target.Offset = "", target.Offset+int64(label.Value)
	}
	if !target.IsConstant() || target.Offset < int64(a.current.Size()) {
		return s.ErrorAt(start, "expected a known place in this section, at or after its offset %d", a.current.Size())
	}
	return a.emit([]byte{byte(value)}, target.Offset-int64(a.current.Size()))
}

// nop is s_nop 0, which pads code.
const nop = 0xbf800000

// align is a directive that pads with items of the given size, to an alignment in bytes or as an exponent.
func align(size int, isExponent bool) handler {
	return func(a *assembler, s *expr.Scanner) (err error) {
		var alignment, value int64
		most := int64(math.MaxInt64)
		if start := s.Pos(); isExponent {
			alignment, err = readBounded(s, "the exponent", 0, int64(bits.Len(link.MaxAlign)-1))
			alignment = 1 << uint64(alignment)
		} else if alignment, err = readBounded(s, "the alignment", 0, link.MaxAlign); bits.OnesCount64(uint64(alignment)) > 1 {
			err = s.ErrorAt(start, "the alignment must be a power of two")
		}
		if err == nil {
			err = readOptional(s, &value, &most)
		}
		if err != nil {
			return err
		}
		pattern := littleEndian(value, size)
		if value == 0 && size == 1 && a.current.isCode() {
			pattern = littleEndian(nop, 4)
		}
		return a.pad(max(alignment, 1), pattern, most)
	}
}

func (a *assembler) pad(alignment int64, pattern []byte, most int64) error {
	a.current.Align = max(a.current.Align, uint64(alignment))
	gap, size := -int64(a.current.Size())&(alignment-1), int64(len(pattern))
	if gap > most {
		return nil
	}
	if err := a.emit([]byte{0}, gap%size); err != nil {
		return err
	}
	return a.emit(pattern, gap/size)
}
