package emu

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
)

// The hardware registers, by their numbers in s_getreg and s_setreg.
const (
	hwregMode          = 1
	hwregStatus        = 2
	hwregTrapStatus    = 3
	hwregHWID          = 4
	hwregIBStatus      = 7
	hwregMemoryBases   = 15
	hwregXCCID         = 20 // gfx942 and gfx950
	hwregFlatScratchLo = 20 // gfx11
	hwregFlatScratchHi = 21
	hwregHWID1         = 23
	hwregHWID2         = 24
	hwregShaderCycles  = 29

	// These are gfx12's.
	hwregPrivilegedState = 4
	hwregFirstException  = 17
	hwregTrapControl     = 19
	hwregScheduling      = 26
	hwregClusterStatus   = 28
	hwregShaderCyclesHi  = 30
)

func defineHardwareRegisters(t *table) {
	t.exact("s_getreg_b32", getRegister)
	t.exact("s_setreg_b32 s_setreg_imm32_b32", setRegister)
	t.exact("s_round_mode", effect(func(w *Wave, in *isa.Inst) { w.setModeBits(0x0f, Mode(in.Imm)) }))
	t.exact("s_denorm_mode", effect(func(w *Wave, in *isa.Inst) { w.setModeBits(0xf0, Mode(in.Imm)<<4) }))
	t.exact(setVectorSkip, scalar(func(w *Wave, a, index uint32) uint32 {
		w.setModeBits(modeVectorSkip, Mode(a>>(index&31)&1)*modeVectorSkip)
		return 0
	}))
	t.exact("s_get_shader_cycles_u64", scalar(func(w *Wave, _, _ uint32) uint64 { return w.Clock }))
	t.exact("s_sendmsg_rtn_b32", returningMessage[uint32])
	t.exact("s_sendmsg_rtn_b64", returningMessage[uint64])
}

func (w *Wave) setModeBits(field, value Mode) { w.Mode = w.Mode&^field | value&field }

const setVectorSkip = "s_setvskip"

// Skips reports whether VSKIP makes the wave pass over an op.
func (w *Wave) Skips(op *Op) bool {
	return w.Mode&modeVectorSkip != 0 && op.Inst != nil && op.Inst.Enc > isa.SMEM
}

// obeyVectorSkip makes vector instructions look at VSKIP, in the rare program that sets it.
func (p *Program) obeyVectorSkip() {
	sets := func(op Op) bool {
		return op.Inst != nil && (op.Inst.Op.Name == setVectorSkip || modeBitsWritten(op.Inst)&modeVectorSkip != 0)
	}
	if !slices.ContainsFunc(p.Ops, sets) {
		return
	}
	for i := range p.Ops {
		op := &p.Ops[i]
		if op.Inst == nil || op.Inst.Enc <= isa.SMEM {
			continue
		}
		run := op.run
		op.wrap(func(w *Wave, op *Op) Status {
			if w.Mode&modeVectorSkip != 0 {
				return touchNothing(w, op)
			}
			return run(w, op)
		})
	}
}

// registerReader returns nil for a register that is not modelled.
func registerReader(target isa.Target, id int) func(*Wave) uint32 {
	if read := gfx12RegisterReader(id); read != nil && target.Has(isa.WideShaderCycles) {
		return read
	}
	switch split := target.Has(isa.SplitHardwareID); {
	case id == hwregMode:
		return func(w *Wave) uint32 { return uint32(w.Mode) }
	case id == hwregStatus:
		const execZero, vccZero, valid = 9, 10, 16
		holdsSCC := !target.Has(isa.WideShaderCycles)
		return func(w *Wave) uint32 {
			return bit[uint32](w.SCC && holdsSCC) | bit[uint32](w.Exec() == 0)<<execZero | bit[uint32](w.VCC() == 0)<<vccZero | 1<<valid
		}
	case id == hwregTrapStatus, id == hwregIBStatus: // no exception is recorded, and nothing is in flight
		return func(*Wave) uint32 { return 0 }
	case id == hwregMemoryBases && !target.Has(isa.WideShaderCycles):
		return func(*Wave) uint32 { return uint32(SharedBase>>48<<16 | PrivateBase>>48) }
	case id == hwregHWID && !split, id == hwregHWID1 && split:
		return func(w *Wave) uint32 { return w.HWID[0] }
	case id == hwregHWID2 && split:
		return func(w *Wave) uint32 { return w.HWID[1] }
	case id == hwregXCCID && target.Has(isa.XCCID):
		return func(w *Wave) uint32 { return w.XCCID }
	case id == hwregShaderCycles && split:
		return func(w *Wave) uint32 { return uint32(w.Clock) & (1<<20 - 1) }
	}
	return nil
}

// gfx12RegisterReader returns nil for a register that is as on gfx11.
func gfx12RegisterReader(id int) func(*Wave) uint32 {
	switch {
	case id == hwregMode:
		return func(w *Wave) uint32 { return uint32(w.Mode &^ (modeDX10Clamp | modeIEEE)) }
	case id == hwregPrivilegedState:
		const scc = 9
		return func(w *Wave) uint32 { return bit[uint32](w.SCC) << scc }
	case isInert(id), id == hwregClusterStatus: // no wave is in a cluster
		return func(*Wave) uint32 { return 0 }
	case id == hwregShaderCycles:
		return func(w *Wave) uint32 { return uint32(w.Clock) }
	case id == hwregShaderCyclesHi:
		return func(w *Wave) uint32 { return uint32(w.Clock >> 32) }
	}
	return nil
}

// isInert picks gfx12's registers of exceptions and interlocks, which change no result.
func isInert(id int) bool {
	return id >= hwregFirstException && id <= hwregTrapControl || id == hwregScheduling
}

// SetsScheduling reports whether an op writes SCHED_MODE, with which gfx12 code takes over the waits between the ALUs and memory.
func (op *Op) SetsScheduling() bool {
	if op.Inst == nil || !strings.HasPrefix(op.Inst.Op.Name, "s_setreg_") {
		return false
	}
	id, offset, _ := op.Inst.HWReg()
	return id == hwregScheduling && offset <= 1
}

func getRegister(p *Program, op *Op) (handler, error) {
	id, offset, size := op.Inst.HWReg()
	read, dst := registerReader(p.Arch.Target, id), scalarDest(op.Inst.Dst)
	if read == nil {
		return nil, unsupported(op.Inst, fmt.Sprintf("hardware register %d is not modelled", id))
	}
	return func(w *Wave, _ *Op) Status {
		w.SGPR[dst] = read(w) >> offset & (1<<size - 1)
		return Running
	}, nil
}

func setRegister(p *Program, op *Op) (handler, error) {
	id, offset, _ := op.Inst.HWReg()
	switch {
	case id == hwregTrapStatus, p.Arch.Target.Has(isa.SplitHardwareID) && (id == hwregFlatScratchLo || id == hwregFlatScratchHi):
		return doNothing, nil // exceptions are not recorded, and scratch is where the scheduler put it
	case p.Arch.Target.Has(isa.WideShaderCycles) && isInert(id):
		return doNothing, nil
	case p.Arch.Target.Has(isa.HighVGPRs) && modeBitsWritten(op.Inst)&modeHighVGPRs != 0:
		return nil, unsupported(op.Inst, "only s_set_vgpr_msb may set the high bits of VGPRs")
	case id != hwregMode:
		return nil, unsupported(op.Inst, fmt.Sprintf("hardware register %d cannot be written", id))
	}
	src, field := scalarSourceOf(op.Inst.Src[0]), modeBitsWritten(op.Inst)
	return func(w *Wave, _ *Op) Status {
		w.setModeBits(field, Mode(src.u32(w))<<offset)
		return Running
	}, nil
}

// modeBitsWritten returns the bits of MODE that an instruction writes, if it is an s_setreg.
func modeBitsWritten(in *isa.Inst) Mode {
	if !strings.HasPrefix(in.Op.Name, "s_setreg_") {
		return 0
	}
	id, offset, size := in.HWReg()
	field := Mode(1<<size-1) << offset
	switch {
	case id != hwregMode:
		return 0
	case !in.Arch.Target.Has(isa.IEEEMode):
		return field &^ (modeGPRIndex | modeVectorSkip | modeIEEE | modeDX10Clamp)
	case !in.Arch.Target.Has(isa.IndexAndSkipModes):
		return field &^ (modeGPRIndex | modeVectorSkip)
	}
	return field
}

func returningMessage[T unsignedWord](p *Program, op *Op) (handler, error) {
	const getDoorbell, getRealTime = 128, 131
	switch op.Inst.Imm {
	case getDoorbell: // of the only queue
		return scalar(func(*Wave, T, T) T { return 0 })(p, op)
	case getRealTime:
		return scalar(func(w *Wave, _, _ T) T { return T(w.RealTime) })(p, op)
	}
	return nil, unsupported(op.Inst, "that message needs a debugger or a trap handler")
}
