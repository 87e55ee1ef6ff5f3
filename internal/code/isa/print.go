package isa

// String returns the instruction as llvm-objdump prints it.
func (in *Inst) String() string { return string(in.AppendText(make([]byte, 0, 64))) }

// NeedsTrue16 reports whether the instruction names halves of registers in a
// way that LLVM takes only with real-true16, on a target where that is not the default.
func (in *Inst) NeedsTrue16() bool {
	f := in.Op.form(in.Enc, in.Ext)
	if f == nil || !f.halves || !in.Arch.Target.Has(WholeRegisterNames) {
		return false
	}
	return f.halvesOnly || in.OpSel != 0 && (!f.wholeOpSel || f.enc < VOP3)
}

// AppendText appends what String returns.
func (in *Inst) AppendText(text []byte) []byte {
	f := in.Op.form(in.Enc, in.Ext)
	if f == nil {
		return append(text, in.Op.Name...)
	}
	text = append(text, f.mnemonic...)
	separator := " "
	if g := in.Graphics; g != nil && g.Sampler.Kind != None && g.NSA[0].Kind != None && f.size == 8 {
		separator = "  " // a quirk of LLVM's
	}
	for _, o := range f.operands {
		start := len(text)
		if text = o.print(append(text, separator...), in); len(text) == start+len(separator) {
			text = text[:start]
		} else if f.enc != EXP {
			separator = ", "
		}
	}
	if f.mnemonic == "tensor_stop" && in.Modifiers != (Modifiers{}) {
		text = append(text, ' ') // another
	}
	for _, m := range f.modifiers {
		text = m.print(text, in)
	}
	if in.Y != nil {
		text = in.Y.AppendText(append(text, " :: "...))
	}
	return text
}
