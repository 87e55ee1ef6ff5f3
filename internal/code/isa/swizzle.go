package isa

import (
	"fmt"
	"math/bits"
	"strings"
)

// The modes of ds_swizzle_b32's offset. Below swizzleQuad it holds three
// five-bit masks: and, or and xor.
const (
	swizzleQuad   = 0x8000
	swizzleRotate = 0xc000
	swizzleFFT    = 0xe000
)

var swizzle = syntax{keys: []string{"offset"}, write: writeSwizzle, read: readSwizzle}

func writeSwizzle(text []byte, m *modifier, v uint32) []byte {
	text = m.appendKey(text)
	and, or, xor := v&31, v>>5&31, v>>10&31
	switch group := 32 - and; {
	case v >= swizzleFFT:
		return fmt.Appendf(text, "swizzle(FFT,%d)", and)
	case v >= swizzleRotate:
		return fmt.Appendf(text, "swizzle(ROTATE,%d,%d)", xor&1, or)
	case v&0xff00 == swizzleQuad:
		return fmt.Appendf(text, "swizzle(QUAD_PERM,%d,%d,%d,%d)", v&3, v>>2&3, v>>4&3, v>>6&3)
	case v >= swizzleQuad:
		return appendDecimal(text, v)
	case and == 31 && or == 0 && bits.OnesCount32(xor) == 1:
		return fmt.Appendf(text, "swizzle(SWAP,%d)", xor)
	case and == 31 && or == 0 && xor > 0 && bits.OnesCount32(xor+1) == 1:
		return fmt.Appendf(text, "swizzle(REVERSE,%d)", xor+1)
	case group > 1 && bits.OnesCount32(group) == 1 && or < group && xor == 0:
		return fmt.Appendf(text, "swizzle(BROADCAST,%d,%d)", group, or)
	}
	text = append(text, `swizzle(BITMASK_PERM,"`...)
	fromZero, fromOne := or^xor, (and|or)^xor
	for i := 4; i >= 0; i-- {
		text = append(text, "0pi1"[fromZero>>i&1<<1|fromOne>>i&1])
	}
	return append(text, `")`...)
}

// A swizzleReader reads the arguments of swizzle(...), and keeps the first error.
type swizzleReader struct {
	*parser
	err error
}

func (r *swizzleReader) number(low, high uint32) (n uint32) {
	if r.err == nil {
		r.err = r.Expect(",")
	}
	if r.err == nil {
		n, r.err = r.bounded("this argument", int64(low), int64(high))
	}
	return n
}

func (r *swizzleReader) groupSize(low, high uint32) uint32 {
	start := r.Pos()
	n := r.number(low, high)
	if r.err == nil && bits.OnesCount32(n) != 1 {
		r.err = r.ErrorAt(start, "the group size must be a power of two")
	}
	return n
}

func (r *swizzleReader) bitmask() (v uint32) {
	r.Accept(",")
	start := r.Pos()
	mask, err := r.Quoted()
	if r.err = err; err == nil && (len(mask) != 5 || strings.Trim(mask, "01pi") != "") {
		r.err = r.ErrorAt(start, "the mask must be five of 0, 1, p and i")
	}
	for _, c := range mask {
		v = v<<1 | map[rune]uint32{'1': 1 << 5, 'p': 1, 'i': 1 | 1<<10}[c]
	}
	return v
}

func readSwizzle(p *parser, _ *modifier, key string, _ uint32) (v uint32, err error) {
	if err := p.Expect(":"); err != nil {
		return 0, err
	}
	if !p.acceptCall("swizzle") {
		return p.bounded(key, 0, 0xffff)
	}
	modes := []string{"QUAD_PERM", "BITMASK_PERM", "BROADCAST", "SWAP", "REVERSE", "FFT", "ROTATE"}
	mode, err := p.oneOf(modes)
	if err != nil {
		return 0, err
	}
	r := swizzleReader{parser: p}
	switch modes[mode] {
	case "QUAD_PERM":
		v = swizzleQuad | r.number(0, 3) | r.number(0, 3)<<2 | r.number(0, 3)<<4 | r.number(0, 3)<<6
	case "BITMASK_PERM":
		v = r.bitmask()
	case "BROADCAST":
		group := r.groupSize(2, 32)
		v = (32 - group) | r.number(0, group-1)<<5
	case "SWAP":
		v = 31 | r.groupSize(1, 16)<<10
	case "REVERSE":
		v = 31 | (r.groupSize(2, 32)-1)<<10
	case "FFT":
		v = swizzleFFT | r.number(0, 31)
	case "ROTATE":
		v = swizzleRotate | r.number(0, 1)<<10 | r.number(0, 31)<<5
	}
	if r.err != nil {
		return 0, r.err
	}
	return v, p.Expect(")")
}
