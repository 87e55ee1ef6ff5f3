package emu

import (
	"sync"
	"unsafe"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// Status says whether a wave can go on after an instruction.
type Status uint8

// The outcomes of an instruction.
const (
	Running   Status = iota
	AtBarrier        // it executed s_barrier, and must wait for its workgroup
	Yielded          // others must get a turn first: it slept, or awaits a returning atomic
	Ended
	Faulted // Wave.Fault says why
)

func (s Status) String() string {
	return [...]string{"running", "at a barrier", "yielded", "ended", "faulted"}[s]
}

// A Wave is the architectural state of one wavefront.
type Wave struct {
	op *Op // the next to execute
	// VGPR holds the VGPRs and then the AGPRs.
	VGPR []lanes.Vec
	// Temps must be set by whichever thread is about to run the wave.
	Temps    *Temps
	allLanes uint64
	Mode     Mode
	SCC      bool

	// SGPR is indexed by isa's register numbers, so it holds VCC, M0 and EXEC
	// too. The entries from 128 up are the emulator's own.
	SGPR [256]uint32

	Program *Program
	// Fault is set once the wave has faulted.
	Fault *Fault
	Hardware
	MemoryState
	loading []loadInFlight
}

// Hardware is what a wave can ask about its place and time. The scheduler keeps it current.
type Hardware struct {
	// Clock counts shader cycles, and RealTime ticks at 100 MHz.
	Clock, RealTime uint64
	// HWID is HW_ID on gfx9, and HW_ID1 and HW_ID2 on gfx11.
	HWID  [2]uint32
	XCCID uint32
}

// Temps is room for an instruction's intermediate values. One serves all the
// waves of a thread.
type Temps struct {
	alu aluTemps
	memoryTemps
}

var spareTemps = sync.Pool{New: func() any { return new(Temps) }}

// BorrowTemps returns room that an earlier run may have used, which spares a
// program of many small launches from clearing it each time.
func BorrowTemps() *Temps { return spareTemps.Get().(*Temps) }

// Return gives borrowed room back.
func (t *Temps) Return() {
	t.Record = false
	spareTemps.Put(t)
}

// Reset readies w to run p from entry, with every register zero but EXEC,
// which enables all lanes. It keeps w's storage, Temps, Hardware and MemoryState.
func (w *Wave) Reset(p *Program, entry *Op) { w.Start(p, entry, nil, nil) }

// Start is Reset with values for the first registers.
func (w *Wave) Start(p *Program, entry *Op, vgprs []lanes.Vec, sgprs []uint32) {
	if count := p.VGPRs + p.AGPRs; count > cap(w.VGPR) {
		w.VGPR = make([]lanes.Vec, count)
	} else {
		w.VGPR = w.VGPR[:count]
	}
	// The runtime clears 2 KiB or more with a string instruction, which is slow to start.
	const clearedAtOnce = 7
	for rest := w.VGPR[copy(w.VGPR, vgprs):]; len(rest) > 0; rest = rest[min(len(rest), clearedAtOnce):] {
		clear(rest[:min(len(rest), clearedAtOnce)])
	}
	clear(w.SGPR[copy(w.SGPR[:], sgprs):architectedSGPRs])
	w.op, w.Program, w.Fault, w.Mode, w.SCC = entry, p, nil, p.Mode, false
	w.loading = nil
	w.allLanes = p.allLanes
	w.SetExec(w.allLanes)
}

// Next returns the op that the wave executes next. After Ended or Faulted, it
// is the op that stopped the wave.
func (w *Wave) Next() *Op { return w.op }

// Step executes one instruction.
func (w *Wave) Step() Status {
	op := w.op
	w.op = op.next
	return op.run(w, op)
}

// Skip passes over one instruction.
func (w *Wave) Skip() { w.op = w.op.next }

// Run executes instructions until one reports a status other than Running, or
// budget of them are done. It returns how many it executed.
func (w *Wave) Run(budget int) (int, Status) {
	var f lanes.Frame
	w.setUp(&f)
	for op, left := w.op, budget; left > 0; {
		if op.scalar.kind != notInLine {
			op, left = w.runScalars(op, left)
			if w.op = op; left == 0 {
				break
			}
		}
		b, status := &op.block, declined
		switch {
		case !b.fits(left, w.Mode):
		case b.plan != nil:
			w.op, f.Exec = b.next, w.Exec()
			if f.Run(b.plan.calls); f.Odd != 0 {
				b.plan.resume(w, &f)
			}
			op, left = b.next, left-(b.length-b.deferred)
			continue
		default:
			w.op = b.next
			status = b.run(w, b.op)
		}
		if status == declined {
			w.op = op
			left, status = left-1, w.Step()
		} else {
			left -= b.length
		}
		if op = w.op; status != Running {
			return budget - left, status
		}
	}
	return budget, Running
}

// SGPR64 returns the register pair that starts at reg.
func (w *Wave) SGPR64(reg uint8) uint64 { return *w.pair(reg) }

// SetSGPR64 sets the register pair that starts at reg.
func (w *Wave) SetSGPR64(reg uint8, value uint64) { *w.pair(reg) = value }

// pair views two registers as one number, as little-endian hosts allow.
func (w *Wave) pair(reg uint8) *uint64 { return (*uint64)(unsafe.Pointer(&w.SGPR[reg])) }

// Exec returns the active lanes.
func (w *Wave) Exec() uint64 { return w.SGPR64(isa.ExecLo) & w.allLanes }

// SetExec sets the active lanes.
func (w *Wave) SetExec(mask uint64) { w.setMask(isa.ExecLo, mask) }

// VCC returns the vector condition code.
func (w *Wave) VCC() uint64 { return w.SGPR64(isa.VCCLo) & w.allLanes }

// M0 returns the M0 register.
func (w *Wave) M0() uint32 { return w.SGPR[isa.M0] }

// setMask writes a bit per lane: one register in wave32, two in wave64.
func (w *Wave) setMask(reg uint8, mask uint64) {
	if w.allLanes>>32 == 0 {
		w.SGPR[reg] = uint32(mask)
	} else {
		w.SetSGPR64(reg, mask)
	}
}
