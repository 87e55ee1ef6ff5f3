package isa

import "fmt"

func exportTargetName(target Target, n uint32) string {
	dualSource := target.Has(DualSourceExports)
	switch {
	case n < 8:
		return fmt.Sprint("mrt", n)
	case n == 8:
		return "mrtz"
	case n == 9 && !dualSource:
		return "null"
	case n >= 12 && n < 16+bit(dualSource):
		return fmt.Sprint("pos", n-12)
	case n == 20 && dualSource:
		return "prim"
	case (n == 21 || n == 22) && dualSource:
		return fmt.Sprint("dual_src_blend", n-21)
	case n >= 32 && !dualSource:
		return fmt.Sprint("param", n-32)
	}
	return ""
}

func writeExportTarget(text []byte, target Target, n uint32) []byte {
	if name := exportTargetName(target, n); name != "" {
		return append(text, name...)
	}
	return appendDecimal(append(text, "invalid_target_"...), n)
}

func readExportTarget(p *parser) (uint32, error) {
	start := p.Pos()
	word := p.Ident()
	for n := range uint32(64) {
		if word != "" && exportTargetName(p.arch.Target, n) == word {
			return n, nil
		}
	}
	p.Seek(start)
	return 0, p.Unexpected("an export target of " + p.arch.Target.String())
}

// exportSources are an export's four registers. Compressed, each of two is written twice.
type exportSources struct{ registers, enabled field }

func (e *exportSources) decode(r *reader, in *Inst) bool {
	g := in.Graphics
	for i := range g.Export {
		if e.enabled.get(&r.words)>>i&1 != 0 {
			g.Export[i] = vgprs(e.registers.get(&r.words)>>(8*(i>>bit(g.Compr))), 1)
		}
	}
	return true
}

// vgprs returns the range whose first register is the low byte of number.
func vgprs(number uint32, width uint8) Operand {
	return Operand{Kind: VGPR, Reg: uint16(uint8(number)), Width: width}
}

func (e *exportSources) encode(w *writer, in *Inst) error {
	var registers, enabled uint32
	g := in.Graphics
	for i, o := range g.Export {
		if g.Compr {
			o = g.Export[i&^1]
		}
		enabled |= bit(o.Kind != None) << i
		registers |= uint32(o.Reg) << (8 * (i >> bit(g.Compr)))
	}
	w.put(e.registers, registers)
	w.put(e.enabled, enabled)
	return nil
}

func (e *exportSources) print(text []byte, in *Inst) []byte {
	for i, o := range in.Graphics.Export {
		if i > 0 {
			text = append(text, ", "...)
		}
		if o.Kind == None {
			text = append(text, "off"...)
		} else {
			text = o.appendRegister(text, in.Arch.Target)
		}
	}
	return text
}

func (e *exportSources) parse(p *parser, in *Inst) error {
	for i := range in.Graphics.Export {
		if start := p.Pos(); !p.AcceptIdent("off") {
			r, err := p.register()
			if err != nil || r.Kind != VGPR || r.Width != 1 || r.suffixed {
				return p.ErrorAt(start, "expected a VGPR or off")
			}
			in.Graphics.Export[i] = r.Operand
		}
		p.Accept(",")
	}
	return nil
}
