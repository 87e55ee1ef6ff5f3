package isa

import (
	"slices"
	"strings"
)

// Waitcnt holds how many operations may still be outstanding on each counter
// when an s_waitcnt lets the wave go on.
type Waitcnt struct{ VM, Exp, LGKM int }

// MaxWaitcnt returns the counters' largest values, which wait for nothing.
func (t Target) MaxWaitcnt() Waitcnt { return t.splitWaitcnt(0xffff) }

// Waitcnt decodes the immediate of an s_waitcnt.
func (in *Inst) Waitcnt() Waitcnt { return in.Arch.Target.splitWaitcnt(in.Imm) }

func (t Target) splitWaitcnt(imm uint16) Waitcnt {
	c, w := t.waitCounters(), &words{uint32(imm)}
	return Waitcnt{VM: int(c[0].get(w)), Exp: int(c[1].get(w)), LGKM: int(c[2].get(w))}
}

// A counter is a part of an immediate, written name(value). Its largest value waits for nothing.
type counter struct {
	name string
	field
}

var (
	gfx9Counters  = []counter{{"vmcnt", field{{0, 4}, {14, 2}}}, {"expcnt", field{{4, 3}}}, {"lgkmcnt", field{{8, 4}}}}
	gfx11Counters = []counter{{"vmcnt", field{{10, 6}}}, {"expcnt", field{{0, 3}}}, {"lgkmcnt", field{{4, 6}}}}

	dependencyCounters = []counter{
		{"depctr_hold_cnt", field{{7, 1}}}, {"depctr_sa_sdst", field{{0, 1}}}, {"depctr_va_vdst", field{{12, 4}}},
		{"depctr_va_sdst", field{{9, 3}}}, {"depctr_va_ssrc", field{{8, 1}}}, {"depctr_va_vcc", field{{1, 1}}},
		{"depctr_vm_vsrc", field{{2, 3}}},
	}
)

func (t Target) waitCounters() []counter {
	if t.IsGFX11() {
		return gfx11Counters
	}
	return gfx9Counters
}

func noWait(counters []counter) uint32 {
	var w words
	for _, c := range counters {
		c.cover(&w)
	}
	return w[0]
}

func appendCounters(text []byte, counters []counter, value uint32) []byte {
	all, start := ^value&noWait(counters) == 0, len(text)
	for _, c := range counters {
		if n := c.get(&words{value}); all || n != c.max() {
			if len(text) > start {
				text = append(text, ' ')
			}
			text = append(appendDecimal(append(append(text, c.name...), '('), n), ')')
		}
	}
	return text
}

func (p *parser) counters(counters []counter) (uint32, error) {
	w := words{noWait(counters)}
	for first := true; ; first = false {
		start := p.Pos()
		name, saturate := strings.CutSuffix(p.Ident(), "_sat")
		i := slices.IndexFunc(counters, func(c counter) bool { return c.name == name })
		if i < 0 || !p.Accept("(") {
			if p.Seek(start); first {
				return 0, nil
			}
			return 0, p.Unexpected("a counter such as " + counters[0].name + "(0)")
		}
		high := int64(counters[i].max())
		if saturate {
			high = 1<<32 - 1
		}
		n, err := p.bounded(name, 0, high)
		if err == nil {
			err = p.Expect(")")
		}
		counters[i].put(&w, min(n, counters[i].max()))
		if err != nil || p.Done() {
			return w[0], err
		}
		_ = p.Accept("&") || p.Accept(",")
	}
}

func writeWaitcnt(text []byte, target Target, value uint32) []byte {
	return appendCounters(text, target.waitCounters(), value)
}

func readWaitcnt(p *parser) (uint32, error) { return p.counters(p.arch.Target.waitCounters()) }

func writeDepctr(text []byte, _ Target, value uint32) []byte {
	if value&^noWait(dependencyCounters) != 0 {
		return appendHex(text, value)
	}
	return appendCounters(text, dependencyCounters, value)
}

func readDepctr(p *parser) (uint32, error) { return p.counters(dependencyCounters) }
