package emu

import (
	"github.com/wavesim/wavesim/internal/emu/lanes"
	"github.com/wavesim/wavesim/internal/emu/loadstore"
	"github.com/wavesim/wavesim/internal/emu/memory"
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

	// Barriers counts those at which the wave has waited.
	Barriers uint32
	// loads counts the instructions that raise the same counter as a load to LDS, in a program that has one.
	loads uint32
}

// An LDSWrite is the data of a load to LDS, on its way.
type LDSWrite struct {
	data    [4]lanes.Vec
	offsets lanes.Vec
	element loadstore.Element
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
	if w.LDSLog.Listens() && !w.logLDS(m, mask) {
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
