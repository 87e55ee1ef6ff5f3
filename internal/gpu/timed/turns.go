package timed

import (
	"slices"
	"strings"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

// findTurns works out how far the emulator may run ahead of the scheduler.
//
// If waves can wait for each other only at barriers, the order of their other
// instructions changes nothing in a program without races. If they can poll
// memory, a signal must not be seen before its time. If they race in LDS,
// time decides who wins.
func (m *model) findTurns(d *dispatch.Dispatch) {
	ops := m.ops[:len(d.Ops)]
	pollsMemory := slices.ContainsFunc(ops, func(o op) bool { return o.passesL1() })
	m.polls = pollsMemory || d.LDSBytes > 0 && mayPollLDS(d, ops)
	m.ordersLDS = d.LDSOrder == dispatch.InTimeOrder
	m.landsLate = m.ordersLDS && d.LoadsToLDS
	for i := len(ops) - 1; i >= 0; i-- {
		o := &ops[i]
		switch o.next = &m.ops[i+1]; o.action {
		case readClock:
			o.inTurn = true
		case accessScalar:
			o.inTurn = pollsMemory || !strings.Contains(o.source.Inst.Op.Name, "_load_")
		case accessLDS:
			writes := o.source.Inst.Data[0].IsVector()
			o.inTurn = pollsMemory || m.ordersLDS || m.polls && writes || o.drawsTicket()
			o.entryServesNext = !o.inTurn && o.source.RepeatsInLDS()
		case accessVector:
			o.inTurn = pollsMemory || (m.polls || m.ordersLDS) && o.Class == arbiter.Flat || m.ordersLDS && o.source.Inst.LDS
		}
		if o.straight = 1; (o.Computes || o.entryServesNext) && !o.next.inTurn {
			o.straight += o.next.straight
		}
	}
}

// drawsTicket reports whether the op is an LDS atomic whose result says which wave came first.
func (o *op) drawsTicket() bool {
	name := o.source.Inst.Op.Name
	return strings.Contains(name, "_rtn") || name == "ds_append" || name == "ds_consume"
}

// passesL1 reports whether the op can show a wave what another has just written.
func (o *op) passesL1() bool {
	in := o.source.Inst
	return o.Polls || o.accesses() && (in.GLC && len(o.Writes) > 0 || traits.InvalidatesL1(in))
}

// mayPollLDS reports whether some loop without a barrier may read LDS.
func mayPollLDS(d *dispatch.Dispatch, ops []op) bool {
	lastRead, lastBarrier := -1, -1
	for i := range ops {
		switch o := &ops[i]; {
		case o.AwaitsGroup:
			lastBarrier = i
		case o.Class == arbiter.Jump, len(o.Writes) > 0 && (o.Class == arbiter.LDS || o.Class == arbiter.Flat):
			lastRead = i
		case o.Class == arbiter.Branch:
			if top := d.LoopTop(i); top <= lastRead && top > lastBarrier {
				return true
			}
		}
	}
	return false
}
