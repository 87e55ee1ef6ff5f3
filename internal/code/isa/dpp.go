package isa

import (
	"cmp"
	"slices"
)

// A dppPattern is a run of dpp_ctrl values, written "key:n" for n from low to
// high, or as the bare key where high is zero.
type dppPattern struct {
	key       string
	first     uint32
	low, high uint32
	on        targetSet
}

const firstRowShare = 0x150

// The values below 0x100 are quad_perm.
var dppPatterns = []dppPattern{
	{"row_shl", 0x101, 1, 15, onAll},
	{"row_shr", 0x111, 1, 15, onAll},
	{"row_ror", 0x121, 1, 15, onAll},
	{"wave_shl", 0x130, 1, 1, onGFX9},
	{"wave_rol", 0x134, 1, 1, onGFX9},
	{"wave_shr", 0x138, 1, 1, onGFX9},
	{"wave_ror", 0x13c, 1, 1, onGFX9},
	{"row_mirror", 0x140, 0, 0, onAll},
	{"row_half_mirror", 0x141, 0, 0, onAll},
	{"row_bcast", 0x142, 15, 15, onGFX9},
	{"row_bcast", 0x143, 31, 31, onGFX9},
	{"row_newbcast", firstRowShare, 0, 15, onCDNA},
	{"row_share", firstRowShare, 0, 15, onRDNA},
	{"row_xmask", 0x160, 0, 15, onRDNA},
}

func isRowShare(ctrl uint16) bool { return ctrl&^15 == firstRowShare }

func dppPatternOf(target Target, ctrl uint32) *dppPattern {
	for i := range dppPatterns {
		if d := &dppPatterns[i]; d.on.has(target) && ctrl >= d.first && ctrl-d.first <= d.high-d.low {
			return d
		}
	}
	return nil
}

// foreign reports whether a value is a DPP control that only other targets have.
func (m *modifier) foreign(ctrl uint32) bool {
	return m.keys[0] == "quad_perm" && anyDPPPattern(ctrl) != nil
}

func anyDPPPattern(ctrl uint32) *dppPattern {
	return cmp.Or(dppPatternOf(GFX900, ctrl), dppPatternOf(GFX1100, ctrl))
}

func knownDPPControl(m *modifier, ctrl uint32) (uint32, bool) {
	return ctrl, ctrl < 0x100 || dppPatternOf(m.target, ctrl) != nil
}

var dppControl = syntax{
	keys: func() []string {
		keys := []string{"quad_perm"}
		for _, d := range dppPatterns {
			keys = append(keys, d.key)
		}
		return slices.Compact(keys)
	}(),
	write: func(text []byte, m *modifier, ctrl uint32) []byte {
		d := cmp.Or(dppPatternOf(m.target, ctrl), anyDPPPattern(ctrl))
		switch {
		case d == nil:
			return appendLanes(m.appendKey(text), ctrl, 4, 2)
		case d.high == 0:
			return append(text, d.key...)
		}
		return appendDecimal(append(append(text, d.key...), ':'), ctrl-d.first+d.low)
	},
	read:    readDPPControl,
	toField: knownDPPControl, fromField: knownDPPControl,
	always: true, required: true,
}

func readDPPControl(p *parser, m *modifier, key string, _ uint32) (n uint32, err error) {
	if key == "quad_perm" {
		return p.lanes(key, 4, 2)
	}
	start := p.Pos()
	if p.Peek() == ':' {
		if n, err = p.keyValue(key, 0, 31); err != nil {
			return 0, err
		}
	}
	for _, d := range dppPatterns {
		if d.key == key && d.on.has(m.target) && n >= d.low && n <= d.high && (d.high == 0) == (p.Pos() == start) {
			return d.first + n - d.low, nil
		}
	}
	return 0, p.ErrorAt(start, "%s has no such %s", m.target, key)
}

func appendLanes(text []byte, value uint32, count, bits int) []byte {
	for i := range count {
		text = append(text, "[,"[min(i, 1)], '0'+byte(value>>(i*bits)&(1<<bits-1)))
	}
	return append(text, ']')
}

func (p *parser) lanes(key string, count, bits int) (value uint32, err error) {
	list, err := p.numberList(key, count, count, 1<<bits-1)
	for i, lane := range list {
		value |= lane << (i * bits)
	}
	return value, err
}

var laneSelection = syntax{
	write: func(text []byte, m *modifier, value uint32) []byte {
		return appendLanes(m.appendKey(text), value, 8, 3)
	},
	read:   func(p *parser, _ *modifier, key string, _ uint32) (uint32, error) { return p.lanes(key, 8, 3) },
	always: true, required: true,
}

// On gfx9, bound_ctrl:0 sets the bit too, as in AMD's older assemblers.
var boundControl = syntax{
	keys:  []string{"bound_ctrl"},
	write: decimal("").write,
	read: func(p *parser, _ *modifier, key string, _ uint32) (uint32, error) {
		value, err := p.keyValue(key, 0, 1)
		return value | bit(p.arch.Target.Has(LegacyBoundCtrl)), err
	},
}

// DPP8 keeps fi in the code that announces it.
var dpp8FetchInactive = syntax{
	keys:      []string{"fi"},
	write:     decimal("").write,
	read:      func(p *parser, _ *modifier, key string, _ uint32) (uint32, error) { return p.keyValue(key, 0, 1) },
	toField:   func(_ *modifier, value uint32) (uint32, bool) { return codeDPP8 + value, true },
	fromField: func(_ *modifier, code uint32) (uint32, bool) { return code - codeDPP8, true },
}
