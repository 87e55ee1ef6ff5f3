package emu

import (
	"encoding/binary"
	"slices"

	"github.com/wavesim/wavesim/internal/isa"
	"github.com/wavesim/wavesim/internal/lanes"
	"github.com/wavesim/wavesim/internal/memory"
	"github.com/wavesim/wavesim/internal/transfer"
)

// LocalState is how a wave reaches LDS. The scheduler sets it.
type LocalState struct {
	// LDS is the workgroup's local memory, which its waves share. Its capacity
	// is what the hardware allocates, which is rounded up.
	LDS []byte
	// LDSCheck, when set, makes a race or a read of unwritten LDS a fault.
	LDSCheck *memory.LDSCheck
	// LDSLog, when set, makes a possible race the fault memory.ErrLDSOrder.
	LDSLog *memory.LDSLog
	// WaveInGroup is how those two know the wave.
	WaveInGroup int
	// Arriving, when set, takes what a load to LDS brings, in place of LDS.
	Arriving *LDSWrite

	// loads counts the instructions that raise vmcnt, in a program with loads to LDS.
	loads uint32
}

// An LDSWrite is the data of a load to LDS, on its way.
type LDSWrite struct {
	data    [4]lanes.Vec
	offsets lanes.Vec
	element transfer.Element
	lanes   uint64
}

// Land writes the data to a workgroup's LDS, and empties the write.
func (a *LDSWrite) Land(lds []byte) {
	if a.lanes != 0 {
		a.element.Store(a.data[:], lds[:cap(lds)], &a.offsets, a.lanes)
	}
	a.lanes = 0
}

// local does m in LDS, each lane at its own address plus delta.
func (w *Wave) local(op *Op, m *move, regs []lanes.Vec, addresses *lanes.Vec, delta uint32, mask uint64) error {
	if mask == 0 {
		return nil
	}
	t, size, all := w.Temps, uint64(len(w.LDS)), mask
	declared := w.bound(m, addresses, delta, size, mask)
	if declared != mask {
		fault := func() *memory.Fault {
			return boundsFault(memory.LDS, m, all&^declared, addresses, delta, "the workgroup's LDS", size)
		}
		if w.Strays == nil {
			return &StrayError{fault()}
		}
		w.Strays.add(w, op, fault)
		mask = w.bound(m, addresses, delta, uint64(cap(w.LDS)), mask)
	}
	if mask != 0 {
		if t.Record {
			t.Access.AddShared(m.kind, m.Bytes, mask, &t.offsets)
		}
		if err := w.localInRange(op, m, regs, mask, declared); err != nil {
			return err
		}
	}
	// Past its allocation, the hardware drops writes and reads zero.
	readZeros(m, regs, all&^mask)
	return nil
}

// localInRange does m at the temporary offsets. declared are the lanes within the LDS that the kernel asked for.
func (w *Wave) localInRange(op *Op, m *move, regs []lanes.Vec, mask, declared uint64) error {
	offsets := &w.Temps.offsets
	if a := w.Arriving; a != nil && m.fromMemory && w.LDSCheck == nil {
		copy(a.data[:], regs[:m.Registers()])
		a.offsets, a.element, a.lanes = *offsets, m.Element, mask
		return nil
	}
	w.apply(m, regs, w.LDS[:cap(w.LDS)], offsets, mask)
	if w.LDSLog != nil && !w.logLDS(m, mask) {
		return memory.ErrLDSOrder
	}
	if w.LDSCheck != nil {
		return w.checkLDS(op, m, declared)
	}
	return nil
}

func (w *Wave) checkLDS(op *Op, m *move, mask uint64) error {
	user := memory.LDSUser{Wave: int32(w.WaveInGroup), PC: op.Addr}
	for lane := range lanesOf(mask) {
		offset := w.Temps.offsets[lane]
		if err := w.LDSCheck.Observe(user, m.kind, lane, offset, w.LDS[offset:][:m.Bytes]); err != nil {
			return err
		}
	}
	return nil
}

// logLDS logs an access that has just been done, and reports false if its order matters.
func (w *Wave) logLDS(m *move, mask uint64) bool {
	a := w.ldsAccess(m, mask)
	switch {
	case m.fromMemory:
		w.LDSLog.AddTransfer(a, w.loads)
	case m.kind == memory.Store && m.Bytes <= 4 && !w.Program.LoadsToLDS && transfer.IsUniform(a.Offsets, mask):
		var value [4]byte
		offset := a.Offsets[lowestLane(mask)]
		copy(value[:], w.LDS[offset:int(offset)+m.Bytes])
		w.LDSLog.AddFlag(a.Wave, offset, m.Bytes, binary.LittleEndian.Uint32(value[:]))
	default:
		return w.LDSLog.Add(a, 0)
	}
	return true
}

func (w *Wave) ldsAccess(m *move, mask uint64) memory.LDSAccess {
	use := memory.LDSLoad
	switch {
	case m.kind == memory.Store:
		use = memory.LDSStore
	case m.kind == memory.Atomic && m.returns:
		use = memory.LDSExchange
	case m.kind == memory.Atomic:
		use = memory.LDSUpdate
	}
	return memory.LDSAccess{Wave: w.WaveInGroup, Use: use, Size: m.Bytes, Lanes: mask, Offsets: &w.Temps.offsets}
}

func barrier(w *Wave, op *Op) Status {
	if w.LDSLog != nil && !w.LDSLog.Arrive(&w.Temps.judge) {
		return w.fail(op, memory.ErrLDSOrder)
	}
	return AtBarrier
}

func endProgram(w *Wave, op *Op) Status {
	if w.LDSLog != nil && !w.LDSLog.Leave(&w.Temps.judge) {
		return w.fail(op, memory.ErrLDSOrder)
	}
	w.op = op
	return Ended
}

// followLoadsToLDS makes waves count their loads and heed their waits, in a
// program with loads to LDS. The LDSLog must know how long each may be under way.
func (p *Program) followLoadsToLDS() {
	p.LoadsToLDS = slices.ContainsFunc(p.Ops, func(op Op) bool { return op.Inst != nil && op.Inst.LDS })
	if !p.LoadsToLDS {
		return
	}
	most := uint32(p.Arch.Target.MaxWaitcnt().VM)
	for i := range p.Ops {
		op := &p.Ops[i]
		if op.Err != nil {
			continue
		}
		in, run := op.Inst, op.run
		raises, count := uint32(0), most
		switch {
		case in.Op.Name == "s_waitcnt":
			count = uint32(in.Waitcnt().VM)
		case in.Op.Name == "s_waitcnt_vmcnt":
			count = uint32(in.Imm)
		case slices.Contains([]isa.Encoding{isa.MUBUF, isa.MTBUF, isa.FLAT, isa.GLOBAL, isa.SCRATCH}, in.Enc):
			raises = bit[uint32](in.Dst.Kind != isa.None || in.LDS || p.Arch.Target.IsGFX9())
		}
		if raises == 0 && count >= most {
			continue
		}
		op.plan = nil
		op.run = func(w *Wave, op *Op) Status {
			if w.loads += raises; w.LDSLog != nil {
				w.LDSLog.Cover(w.WaveInGroup, w.loads, count)
			}
			return run(w, op)
		}
	}
}
