package isa

import (
	"slices"
	"strings"
)

// A counter is a part of an immediate, written name(value). Its largest value waits for nothing.
type counter struct {
	name string
	field
}

var dependencyCounters = []counter{
	{"depctr_hold_cnt", field{{7, 1}}}, {"depctr_sa_sdst", field{{0, 1}}}, {"depctr_va_vdst", field{{12, 4}}},
	{"depctr_va_sdst", field{{9, 3}}}, {"depctr_va_ssrc", field{{8, 1}}}, {"depctr_va_vcc", field{{1, 1}}},
	{"depctr_vm_vsrc", field{{2, 3}}},
}

// waitCounters returns the parts of an s_waitcnt.
func (t Target) waitCounters() (parts []counter) {
	if t.Has(SplitCounters) {
		t = GFX1100 // the hardware ignores the operand, but LLVM goes on spelling it so
	}
	for _, c := range t.WaitCounters() {
		if c.field != nil {
			parts = append(parts, counter{c.Name, c.field})
		}
	}
	return parts
}

// WaitsForALU reports whether the instruction is s_wait_alu, under either of its names.
func (in *Inst) WaitsForALU() bool { return in.Op.Original == "s_waitcnt_depctr" }

// DrainsALU reports whether an s_wait_alu waits for all that one of its counters, such as sa_sdst, counts.
func (in *Inst) DrainsALU(name string) bool {
	return in.WaitsForALU() && slices.ContainsFunc(dependencyCounters, func(c counter) bool {
		return c.name == "depctr_"+name && c.get(&words{uint32(in.Imm)}) == 0
	})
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
