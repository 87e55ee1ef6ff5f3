package timed

import (
	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/internal/gpu/observe"
	"github.com/wavesim/wavesim/sampler/record"
)

// An LDS instruction sends its addresses and data over one bus, takes its turn
// at the banks, and gets its results over another bus. Neighbouring SIMDs share the buses.

// ldsBuses holds the cycle from which each of a unit's buses is free.
type ldsBuses struct{ sends, returns [maxSIMDs]int64 }

// An ldsPath is a SIMD's way to LDS.
type ldsPath struct {
	queue                memsys.Queue
	sendFree, returnFree *int64
	// done is when the last access ends. None overtakes it.
	done int64
}

func (u *unit) newLDSPath(simd int, queue []int64) ldsPath {
	return ldsPath{
		queue:    memsys.QueueIn(queue),
		sendFree: &u.ldsBuses.sends[simd/u.LDS.SendSIMDs], returnFree: &u.ldsBuses.returns[simd/u.LDS.ReturnSIMDs],
	}
}

// planLDS gives an op that can reach LDS its time on the buses. That is the same whatever EXEC holds.
func (m *model) planLDS(o *op, in *isa.Inst) {
	if o.Class != arbiter.LDS && o.Class != arbiter.Flat {
		return
	}
	cycles := func(registers, bytesPerCycle int) int16 {
		if bytesPerCycle == 0 {
			return 0
		}
		return int16((4*in.Arch.Lanes()*registers + bytesPerCycle - 1) / bytesPerCycle)
	}
	const address = 1
	data := vectorWidth(in.Data[0]) + vectorWidth(in.Data[1])
	o.sendCycles, o.sendsData = cycles(address+data, m.LDS.SendBytes), data > 0
	o.returnCycles = cycles(vectorWidth(in.Dst), m.LDS.ReturnBytes)
}

func vectorWidth(o isa.Operand) int {
	if !o.IsVector() {
		return 0
	}
	return int(o.Width)
}

// banksOf returns the banks that serve a wave of a workgroup on a SIMD.
func (u *unit) banksOf(g *group, s *simd) *memsys.LDS {
	r := u.run
	if u.LDS.SplitBytes == 0 || r.Occupancy.Shares > 1 || r.LDSBytes == 0 {
		return &s.cu.LDS
	}
	// Workgroups lie one after another from the lowest address.
	bytes := (r.LDSBytes + u.LDS.Granule - 1) / u.LDS.Granule * u.LDS.Granule
	middle := int(g.slot)*bytes + bytes/2
	return &u.memory.CUs[middle/u.LDS.SplitBytes%len(u.memory.CUs)].LDS
}

// useLDS books the buses and the banks, and returns when the access is done.
func (w *wave) useLDS(entry *traceEntry, now int64) int64 {
	s, o := w.simd, w.op
	p := &s.lds
	sent := max(now, *p.sendFree) + int64(o.sendCycles)
	*p.sendFree = sent
	// Booking the banks from the later cycle would idle them for accesses that arrive meanwhile.
	start, cycles, conflictCycles := w.banks.Book(now, int(entry.banks.Passes), int(entry.banks.Conflicts))
	end := max(start, sent) + cycles
	if o.returnCycles > 0 {
		// A read's results flow back as the banks give them. A permute's or an atomic's follow its data.
		if o.sendsData {
			start = end
		}
		start = max(start, *p.returnFree)
		*p.returnFree = start + int64(o.returnCycles)
		end = max(end, *p.returnFree)
	}
	p.queue.Take(start)
	s.free[record.PipeLDS] = max(p.queue.Free(), sent)
	p.done = max(p.done, end+int64(w.banks.Latency))
	uses, weight := s.unit.events.Tally.Uses(&w.Stay, o.Index), int64(w.Weight)
	uses[observe.BankCycles] += weight * cycles
	uses[observe.LDSWait] += weight * (p.done - now)
	if entry.banks.Conflicts|entry.banks.Unaligned != 0 {
		uses[observe.ConflictCycles] += weight * conflictCycles
		uses[observe.SameAddressCycles] += weight * int64(entry.banks.SameAddress) * int64(w.banks.ConflictCycles)
		uses[observe.UnalignedCycles] += weight * int64(entry.banks.Unaligned)
	}
	return p.done
}
