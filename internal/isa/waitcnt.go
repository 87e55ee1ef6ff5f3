package isa

// Waitcnt holds how many operations may still be outstanding on each counter
// when an s_waitcnt lets the wave go on.
type Waitcnt struct{ VM, Exp, LGKM int }

// MaxWaitcnt returns the counters' largest values, which wait for nothing.
func (t Target) MaxWaitcnt() Waitcnt { return t.splitWaitcnt(0xffff) }

// Waitcnt decodes the immediate of an s_waitcnt.
func (in *Inst) Waitcnt() Waitcnt { return in.Arch.Target.splitWaitcnt(in.Imm) }

func (t Target) splitWaitcnt(imm uint16) Waitcnt {
	v := int(imm)
	if t.IsGFX11() {
		return Waitcnt{VM: v >> 10, Exp: v & 7, LGKM: v >> 4 & 63}
	}
	return Waitcnt{VM: v&15 | v>>14<<4, Exp: v >> 4 & 7, LGKM: v >> 8 & 15}
}
