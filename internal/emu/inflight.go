package emu

import (
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// A load fills its registers at once here, and dozens of cycles later on the
// hardware. Tuned kernels use that: they start to refill a register just before
// its last use. So the instructions right after a load get the old contents.

// shortestLoad is how many plain instructions issue before even LDS can answer.
const shortestLoad = 8

// A loadInFlight holds what a load's registers had in its active lanes.
type loadInFlight struct {
	first    int // in Wave.VGPR
	active   uint64
	old      []lanes.Vec
	lastUser *Op
}

// exchange trades the old contents for the loaded ones, or back.
func (l *loadInFlight) exchange(w *Wave) {
	for i := range l.old {
		old, reg := &l.old[i], &w.VGPR[l.first+i]
		for lane := range lanesOf(l.active) {
			old[lane], reg[lane] = reg[lane], old[lane]
		}
	}
}

// delayLoads finds the instructions that use a load's registers too soon to see its data.
func (p *Program) delayLoads() {
	isUser := map[*Op]bool{}
	for i := range p.Ops {
		load := &p.Ops[i]
		if load.Err != nil || !fillsRegisters(load.Inst) {
			continue
		}
		users := p.earlyUsers(load)
		if len(users) > 0 {
			p.keepOldContents(load, users[len(users)-1])
		}
		for _, user := range users {
			isUser[user] = true
		}
	}
	// These come last, so that a user which is itself a load does not exchange its own registers.
	for user := range isUser {
		useOldContents(user)
	}
}

// fillsRegisters reports whether a memory instruction writes whole vector registers as it executes.
func fillsRegisters(in *isa.Inst) bool {
	name := in.Op.Name
	return in.Dst.IsVector() && !strings.HasPrefix(name, "v_") && !strings.Contains(name, "_d16") && !strings.Contains(name, "_atomic_")
}

// earlyUsers looks no further than an instruction that may wait, leave or take
// long, or than a second load into the same registers.
func (p *Program) earlyUsers(load *Op) (users []*Op) {
	first, count := p.vectorIndex(load.Inst.Dst), int(load.Inst.Dst.Width)
	overlaps := func(o *isa.Operand) bool {
		return o.IsVector() && p.vectorIndex(*o) < first+count && first < p.vectorIndex(*o)+int(o.Width)
	}
	op := load
	for range shortestLoad {
		op = op.next
		if op.Err != nil || mayHoldUp(op.Inst) || overlaps(&op.Inst.Dst) && !strings.HasPrefix(op.Inst.Op.Name, "v_") {
			break
		}
		for o := range op.Inst.Operands() {
			if overlaps(o) {
				users = append(users, op)
				break
			}
		}
		if op.Inst.Enc == isa.VOP3P && matrixMnemonic.MatchString(op.Inst.Op.Name) {
			break
		}
	}
	return users
}

func mayHoldUp(in *isa.Inst) bool {
	name := in.Op.Original
	return in.Enc == isa.SOPP || in.Op.IsBranch() || strings.HasPrefix(name, "s_wait") || slices.Contains(jumps, name)
}

func (p *Program) keepOldContents(load, lastUser *Op) {
	run, first, count := load.run, p.vectorIndex(load.Inst.Dst), int(load.Inst.Dst.Width)
	load.wrap(func(w *Wave, op *Op) Status {
		// The list is never changed in place, since a copy of the wave may share it.
		w.loading = append(slices.Clip(w.loading), loadInFlight{first, w.Exec(), slices.Clone(w.VGPR[first:][:count]), lastUser})
		return run(w, op)
	})
}

func useOldContents(user *Op) {
	run := user.run
	user.wrap(func(w *Wave, op *Op) Status {
		loading := w.loading
		for i := range slices.Backward(loading) {
			loading[i].exchange(w)
		}
		status := run(w, op)
		for i := range loading {
			loading[i].exchange(w)
		}
		w.loading = slices.DeleteFunc(slices.Clone(w.loading), func(l loadInFlight) bool { return l.lastUser == op })
		return status
	})
}
