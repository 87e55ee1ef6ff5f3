package isa

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// A writer collects the bits of an instruction.
type writer struct {
	words
	written  words
	next     uint64 // the literal, or image addresses
	nextSize int
}

// An operandError is a fault that one operand of an instruction is to blame for.
type operandError struct {
	error
	operand *Operand
}

// Encode appends the instruction's bytes to code. It refuses what LLVM's
// assembler refuses, such as too many scalar sources, although Decode does not.
func Encode(code []byte, in *Inst) ([]byte, error) {
	var w writer
	size, err := w.encode(in)
	if err != nil {
		return code, err
	}
	for _, word := range w.words[:size/4] {
		code = binary.LittleEndian.AppendUint32(code, word)
	}
	return code, nil
}

func (w *writer) encode(in *Inst) (size int, err error) {
	f := in.Op.form(in.Enc, in.Ext)
	switch {
	case f == nil:
		return 0, fmt.Errorf("%s has no such form", in.Op.Name)
	case f.enc == VOPD:
		err = w.encodePair(in)
	default:
		w.words = f.fixed
		err = f.encode(w, in)
	}
	if err == nil {
		err = f.validate(in)
	}
	for i := range w.nextSize / 4 {
		w.words[f.size/4+i] = uint32(w.next >> (32 * i))
	}
	return f.size + w.nextSize, err
}

func (f *form) encode(w *writer, in *Inst) error {
	for _, m := range f.modifiers {
		if err := m.encode(w, in); err != nil {
			return err
		}
	}
	for _, o := range f.operands {
		if err := o.encode(w, in); err != nil {
			return err
		}
	}
	return nil
}

// put stores a field. It reports false if that contradicts another field in the same bits.
func (w *writer) put(f field, value uint32) bool {
	var changed uint32
	for _, s := range f {
		i, mask := s.low/32%uint8(len(w.words)), s.ones()<<(s.low%32)
		bits := value << (s.low % 32) & mask
		changed |= (w.words[i] ^ bits) & mask & w.written[i]
		w.words[i], w.written[i], value = w.words[i]&^mask|bits, w.written[i]|mask, value>>s.width
	}
	return changed == 0
}

func (w *writer) putLiteral(o *Operand) error {
	value, size := uint64(o.literal()), o.LiteralSize()
	if size == 8 {
		value = o.Bits
	}
	if w.nextSize != 0 && (w.next != value || w.nextSize != size) {
		return errors.New("too many literals: an instruction has room for only one")
	}
	w.next, w.nextSize = value, size
	return nil
}
