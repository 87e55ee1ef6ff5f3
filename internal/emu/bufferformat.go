package emu

import (
	"errors"
	"math"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/loadstore"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/emu/minifloat"
)

// A numberFormat says what a component's bits mean. The values are gfx9's.
type numberFormat uint8

const (
	formatUnorm numberFormat = iota
	formatSnorm
	formatUscaled
	formatSscaled
	formatUint
	formatSint
	formatFloat numberFormat = 7
)

// dataFormats lists the widths of the components, x first, by gfx9's number.
// numbers has a bit for each number format that gfx11 counts in its unified list.
var dataFormats = [16]struct {
	widths  []int
	numbers uint8
}{
	1: {[]int{8}, 0x3f}, 2: {[]int{16}, 0xbf}, 3: {[]int{8, 8}, 0x3f}, 4: {[]int{32}, 0xb0},
	5: {[]int{16, 16}, 0xbf}, 6: {[]int{11, 11, 10}, 0x80}, 7: {[]int{10, 11, 11}, 0x80},
	8: {[]int{2, 10, 10, 10}, 0x33}, 9: {[]int{10, 10, 10, 2}, 0x3f}, 10: {[]int{8, 8, 8, 8}, 0x3f},
	11: {[]int{32, 32}, 0xb0}, 12: {[]int{16, 16, 16, 16}, 0xbf}, 13: {[]int{32, 32, 32}, 0xb0},
	14: {[]int{32, 32, 32, 32}, 0xb0},
}

// A bufferFormat is the layout of a record. An invalid one has no widths.
type bufferFormat struct {
	widths []int
	number numberFormat
}

var unifiedFormats = func() (formats [128]bufferFormat) {
	next := 1
	for _, data := range dataFormats {
		for number := range formatFloat + 1 {
			if data.numbers>>number&1 != 0 {
				formats[next] = bufferFormat{data.widths, number}
				next++
			}
		}
	}
	return formats
}()

// formatOf returns an instruction's format: its own if it is typed, else its descriptor's.
func formatOf(in *isa.Inst, r *resource) bufferFormat {
	switch typed := in.Op.Enc == isa.MTBUF; {
	case in.Arch.Target.Has(isa.UnifiedBufferFormats) && typed:
		return unifiedFormats[in.Format&127]
	case in.Arch.Target.Has(isa.UnifiedBufferFormats):
		return unifiedFormats[r[3]>>12&63]
	case typed:
		return bufferFormat{dataFormats[in.Format&15].widths, numberFormat(in.Format >> 4 & 7)}
	}
	return bufferFormat{dataFormats[r[3]>>15&15].widths, numberFormat(r[3] >> 12 & 7)}
}

func (f bufferFormat) isInteger() bool { return f.number == formatUint || f.number == formatSint }
func (f bufferFormat) isSigned() bool  { return f.number&1 != 0 && f.number != formatFloat }

func (f bufferFormat) bytes() (total int) {
	for _, width := range f.widths {
		total += width
	}
	return total / 8
}

// greatest is the largest integer of a component.
func (f bufferFormat) greatest(width int) int64 { return 1<<(width-bit[int](f.isSigned())) - 1 }

// decode turns a component into an integer or an f32.
func (f bufferFormat) decode(field uint32, width int) uint32 {
	value := int64(field)
	if f.isSigned() {
		value = int64(int32(field<<(32-width)) >> (32 - width))
	}
	switch {
	case f.number == formatUnorm || f.number == formatSnorm:
		return math.Float32bits(max(float32(float64(value)/float64(f.greatest(width))), -1))
	case f.number == formatUscaled || f.number == formatSscaled:
		return math.Float32bits(float32(value))
	case f.number == formatFloat && width <= 16:
		// The narrower floats are an f16 without its sign and its lowest bits.
		return math.Float32bits(minifloat.F16.Float32(field << max(15-width, 0)))
	}
	return uint32(value)
}

// encode is the reverse of decode. It rounds to nearest and saturates.
func (f bufferFormat) encode(word uint32, width int) uint32 {
	value, greatest := float64(math.Float32frombits(word)), float64(f.greatest(width))
	least := -float64(bit[int](f.isSigned())) * (greatest + 1)
	switch {
	case f.number == formatUint:
		value = float64(word)
	case f.number == formatSint:
		value = float64(int32(word))
	case f.number == formatFloat && width == 32:
		return word
	case f.number == formatFloat && width == 16:
		return minifloat.F16.Encode(value)
	case f.number == formatFloat:
		return minifloat.F16.Encode(max(value, 0)) & 0x7fff >> (15 - width)
	case math.IsNaN(value):
		value = 0
	case f.number <= formatSnorm:
		value = max(value, -1) * greatest
	}
	return uint32(int64(math.RoundToEven(min(max(value, least), greatest)))) & uint32(1<<width-1)
}

// A componentLayout says how components sit in registers.
type componentLayout struct {
	count int
	// part is Whole for a register each, or the half at which 16-bit ones start.
	part loadstore.Part
}

func defineFormatted(t *table) {
	for i, name := range []string{"x", "xy", "xyz", "xyzw"} {
		for spellings, part := range map[[2]string]loadstore.Part{
			{"format_", "format_"}:               loadstore.Whole,
			{"format_d16_", "d16_format_"}:       loadstore.LowHalf,
			{"format_d16_hi_", "d16_hi_format_"}: loadstore.HighHalf,
		} {
			c, gfx9, gfx11 := componentLayout{i + 1, part}, spellings[0]+name, spellings[1]+name
			t.exact(spelled("buffer_load_ buffer_load_lds_ tbuffer_load_", gfx9, gfx11), c.builder(memory.Load))
			t.exact(spelled("buffer_store_ tbuffer_store_", gfx9, gfx11), c.builder(memory.Store))
		}
	}
}

var errNoFormat = errors.New("the buffer has records but no valid format")

func (c componentLayout) builder(kind memory.Kind) builder {
	return vectorMemory(func(p *Program, op *Op) reach {
		in := op.Inst
		descriptor, access := scalarSourceOf(in.Base), bufferAccess(in, true)
		return func(w *Wave, _ *move, regs []lanes.Vec) error {
			r := w.resource(descriptor)
			format, records := formatOf(in, r), w.Temps.records[:]
			if format.widths == nil {
				if r.records() != 0 && !r.isUnbound(in) {
					return errNoFormat
				}
				format = unifiedFormats[1]
			}
			m := &w.Temps.recordMove
			*m = move{kind: kind, Element: loadstore.Element{Bytes: format.bytes()}}
			w.begin(m)
			if kind == memory.Store {
				for lane := range lanesOf(w.Exec()) {
					c.pack(format, records, regs, lane)
				}
				return access(w, m, records)
			}
			err, selects := access(w, m, records), r[3]
			if in.Op.Enc == isa.MTBUF {
				selects = 0xfac // x, y, z, w
			}
			for lane := range lanesOf(w.Exec()) {
				if p.SRAMECC {
					c.clearLast(regs, lane)
				}
				c.unpack(format, selects, regs, records, lane)
			}
			return err
		}
	}, plain(kind, loadstore.Element{Bytes: 4}))
}

// slot returns the register and the shift of a 16-bit component.
func (c componentLayout) slot(component int) (reg, shift int) {
	half := component + bit[int](c.part == loadstore.HighHalf)
	return half / 2, 16 * (half % 2)
}

// clearLast zeroes the one register that 16-bit components may fill only half of.
func (c componentLayout) clearLast(regs []lanes.Vec, lane int) {
	if c.part != loadstore.Whole {
		reg, _ := c.slot(c.count - 1)
		regs[reg][lane] = 0
	}
}

// unpack converts a lane's record. selects has three bits for each result: 0, 1, or from 4 a component.
func (c componentLayout) unpack(f bufferFormat, selects uint32, regs, records []lanes.Vec, lane int) {
	one := math.Float32bits(1)
	if f.isInteger() {
		one = 1
	}
	choices, at := [8]uint32{1: one, 7: one}, 0
	for i, width := range f.widths {
		choices[4+i] = f.decode(records[at/32][lane]>>(at%32)&uint32(1<<width-1), width)
		at += width
	}
	for i := range c.count {
		value := choices[selects>>(3*i)&7]
		if c.part == loadstore.Whole {
			regs[i][lane] = value
			continue
		}
		if !f.isInteger() {
			value = minifloat.F16.Encode(wordF32(uint64(value)))
		}
		reg, shift := c.slot(i)
		regs[reg][lane] = regs[reg][lane]&^(0xffff<<shift) | value&0xffff<<shift
	}
}

// pack builds a lane's record, with zeros for the components that the instruction lacks.
func (c componentLayout) pack(f bufferFormat, records, regs []lanes.Vec, lane int) {
	var record [4]uint32
	at := 0
	for i, width := range f.widths[:min(c.count, len(f.widths))] {
		record[at/32] |= f.encode(c.component(f, regs, lane, i), width) << (at % 32)
		at += width
	}
	for i, word := range record {
		records[i][lane] = word
	}
}

func (c componentLayout) component(f bufferFormat, regs []lanes.Vec, lane, i int) uint32 {
	if c.part == loadstore.Whole {
		return regs[i][lane]
	}
	reg, shift := c.slot(i)
	switch half := regs[reg][lane] >> shift & 0xffff; f.number {
	case formatUint:
		return half
	case formatSint:
		return uint32(int16(half))
	default:
		return math.Float32bits(minifloat.F16.Float32(half))
	}
}
