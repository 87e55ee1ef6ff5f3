package isa

// The barriers that s_barrier_signal and s_barrier_wait can name. Those from 1 up are a kernel's own.
const (
	WorkgroupBarrier = -1
	ClusterBarrier   = -3
)

// Barrier returns the barrier that an instruction of the s_barrier family names, or 0 if that is in M0.
func (in *Inst) Barrier() int {
	switch in.Op.Name {
	case "s_barrier":
		return WorkgroupBarrier
	case "s_barrier_wait":
		return int(int16(in.Imm))
	}
	return int(int32(in.Src[0].Bits))
}

// AwaitsWorkgroup reports whether the instruction holds its wave until the rest of the workgroup has arrived.
func (in *Inst) AwaitsWorkgroup() bool {
	return (in.Op.Name == "s_barrier" || in.Op.Name == "s_barrier_wait") && in.Barrier() == WorkgroupBarrier
}

// SignalsWorkgroup reports whether the instruction tells the workgroup that its wave has arrived, without waiting.
func (in *Inst) SignalsWorkgroup() bool {
	return (in.Op.Name == "s_barrier_signal" || in.Op.Name == "s_barrier_signal_isfirst") && in.Barrier() == WorkgroupBarrier
}
