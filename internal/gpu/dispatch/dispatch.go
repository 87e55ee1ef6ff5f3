// Package dispatch holds what the timed and the functional runner share: a
// launch that is ready to run, how its waves start, and what can be wrong with them.
package dispatch

import (
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/hazard"
	"github.com/wavesim/wavesim/internal/gpu/traits"
)

// DefaultWaveLimit is how many instructions a wave may execute before it is
// taken for a runaway loop.
const DefaultWaveLimit = 100_000_000

// Code is a kernel and the functions that it may call, compiled.
type Code struct {
	*emu.Program
	Entry *emu.Op
	// Traits has an entry for each op.
	Traits []traits.Traits
	// Straight counts, for each op, those from it up to and including the first that does more than compute.
	Straight []int32
	// Describe names an op for a message: its text, offset and source line.
	Describe func(*emu.Op) string
	// Compiled is set if a compiler wrote the code.
	Compiled bool
	// ReadsClock is set if some instruction can tell a wave the time.
	ReadsClock bool

	// These are the counters of vector loads, of LDS accesses and of loads to LDS.
	loadCounter, localCounter, transferCounter traits.Counter

	describeHazards sync.Once
	hazards         []hazard.Inst
}

// NewCode prepares a program whose waves start at an address.
func NewCode(program *emu.Program, start uint64, describe func(*emu.Op) string) (*Code, error) {
	entry, err := program.Entry(start)
	if err != nil {
		return nil, err
	}
	code := &Code{Program: program, Entry: entry, Describe: describe, Traits: make([]traits.Traits, len(program.Ops))}
	code.Straight = make([]int32, len(program.Ops))
	target := program.Arch.Target
	code.loadCounter, code.localCounter = traits.CounterOf(target, isa.VectorLoad), traits.CounterOf(target, isa.LocalAccess)
	code.transferCounter = traits.CounterOf(target, target.TransferTraffic())
	var straight int32
	for i := len(program.Ops) - 1; i >= 0; i-- {
		if code.Traits[i] = traits.Of(program.Ops[i].Inst); !code.Traits[i].Computes {
			straight = 0
		}
		if t := &code.Traits[i]; program.AGPRs > 0 {
			t.Reads, t.Writes = traits.Unalias(t.Reads, program.VGPRs), traits.Unalias(t.Writes, program.VGPRs)
		}
		if in := program.Ops[i].Inst; in != nil && traits.MayReadClock(in) {
			code.ReadsClock = true
		}
		straight++
		code.Straight[i] = straight
	}
	return code, nil
}

// Target returns the index of the op to which an op branches, or -1.
func (c *Code) Target(index int) int {
	if op := &c.Ops[index]; c.Traits[index].Class == arbiter.Branch && op.Inst.Op.IsBranch() {
		if target := c.At(op.Addr + uint64(op.Inst.BranchOffset())); target != nil {
			return target.Index
		}
	}
	return -1
}

// LoopTop returns the index of the op to which an op branches back, or -1.
func (c *Code) LoopTop(index int) int {
	if top := c.Target(index); top <= index {
		return top
	}
	return -1
}

// A Dispatch is one launch. Call Prepare once its fields are set.
type Dispatch struct {
	*Code
	Space       *memory.Space
	Grid, Block [3]int
	// Remainder is as in codeobj.Shape.
	Remainder [3]int
	// LDSBytes is for each workgroup and ScratchBytes for each work-item.
	LDSBytes, ScratchBytes int
	// LDSPadding is what the hardware allocates beyond LDSBytes.
	LDSPadding int
	LDSOrder   LDSOrder
	// Journal, if set, records what the run overwrites.
	Journal *memory.Journal
	// Original, if set, records the same over all the runs that a launch takes.
	Original *memory.Journal
	// Tentative, if set, records the same for one excerpt, which a longer one may replace.
	Tentative *memory.Journal
	// Written, if set, records which bytes the run writes.
	Written *memory.WriteSet
	// Strays, if set, lets waves go on after the accesses out of bounds that it takes.
	Strays *emu.Strays

	// SGPRs and VGPRs say where a new wave finds what, and Pointers and Kernarg
	// hold the values that are the same for all waves.
	SGPRs    []codeobj.InitialSGPR
	VGPRs    []codeobj.InitialVGPR
	Pointers map[codeobj.SGPRKind]uint64
	Kernarg  []byte

	WaveLimit int64
	// CheckWaits reports a missing wait. CheckLDS reports a race, a read of what
	// nothing wrote, and barrier counts that differ.
	CheckWaits, CheckLDS bool
	// CheckHazards reports missing wait states, and makes CheckWaits rely on no order that is not promised.
	CheckHazards bool
	Trace        *Trace
	// Between, if set, runs between stretches, when memory may be used directly.
	// A rehearsal is a run that will be undone.
	Between func(rehearsal bool) error
	// Progress, if set, is told how many of the workgroups being run have finished.
	Progress func(done, total int64)

	hazardLog *hazardLog // nil unless hazards are checked
	lanes     int
	sgprs     []uint32
	varying   []codeobj.InitialSGPR
	shapes    []groupShape // the whole one first
	// end is where the waves start that a partial workgroup lacks.
	end *emu.Op
}

// Trace asks for one wave's instructions, with the registers that each changed.
type Trace struct {
	Group int64
	Wave  int
	To    io.Writer
}

// Groups returns the number of workgroups.
func (d *Dispatch) Groups() int64 { return int64(d.Grid[0]) * int64(d.Grid[1]) * int64(d.Grid[2]) }

// WavesPerGroup returns the number of waves in a workgroup.
func (d *Dispatch) WavesPerGroup() int { return len(d.shapes[0].ids) }

// Prepare works out the registers that do not depend on the workgroup.
func (d *Dispatch) Prepare() error {
	if most := 1 << 16; d.Arch.Target.Has(isa.IDsInTrapRegisters) && max(d.Grid[1], d.Grid[2]) > most {
		return fmt.Errorf("on %v a grid has at most %d workgroups in y and in z", d.Arch.Target, most)
	}
	d.startHazardLog()
	d.lanes = d.Arch.Lanes()
	for _, run := range d.SGPRs {
		d.sgprs = append(d.sgprs, make([]uint32, max(run.First+run.Count-len(d.sgprs), 0))...)
		registers := d.sgprs[run.First:][:run.Count]
		switch run.Kind {
		case codeobj.SGPRPreloadedKernarg:
			for i := range registers {
				registers[i] = binary.LittleEndian.Uint32(d.Kernarg[run.KernargOffset+4*i:])
			}
		case codeobj.SGPRPrivateSegmentSize:
			registers[0] = uint32(d.ScratchBytes)
		case codeobj.SGPRDispatchPtr, codeobj.SGPRQueuePtr, codeobj.SGPRKernargPtr, codeobj.SGPRDispatchID:
			registers[0], registers[1] = uint32(d.Pointers[run.Kind]), uint32(d.Pointers[run.Kind]>>32)
		default:
			d.varying = append(d.varying, run)
		}
	}
	return d.prepareShapes()
}

// Commit commits a view's writes.
func (d *Dispatch) Commit(view *memory.View) {
	if d.Written != nil {
		d.Written.Add(view)
	}
	if d.Original != nil {
		d.Original.Save(view)
	}
	if d.Tentative != nil {
		d.Tentative.Save(view)
	}
	if d.Journal != nil {
		d.Journal.Commit(view)
	} else {
		view.Commit()
	}
}

// ForgetFindings drops what a run that has been undone found wrong, and where it wrote.
func (d *Dispatch) ForgetFindings() {
	d.startHazardLog()
	if d.Written != nil {
		*d.Written = memory.WriteSet{}
	}
	if d.Strays != nil {
		d.Strays = new(emu.Strays)
	}
}

// A Group is what the waves of one workgroup share.
type Group struct {
	// Number counts workgroups with x the fastest, and ID is the place in the grid.
	Number int64
	ID     [3]uint32
	LDS    []byte

	shape    *groupShape
	barriers barrierCheck
	lds      *ldsWatch      // nil unless LDS is checked
	log      *memory.LDSLog // nil unless its order is proven
}

// StartGroup makes g the workgroup of that number, reusing its storage.
func (d *Dispatch) StartGroup(g *Group, number int64) {
	g.Number, g.ID = number, d.GroupID(number)
	g.shape = d.shapeOf(g)
	if g.LDS == nil {
		g.LDS = make([]byte, d.LDSBytes, d.LDSBytes+d.LDSPadding)
	} else {
		clear(g.LDS[:cap(g.LDS)])
	}
	d.startLDSLog(g)
	d.watchGroup(g)
}

// GroupID returns the place in the grid of the workgroup of a number.
func (d *Dispatch) GroupID(number int64) [3]uint32 {
	x, y := int64(d.Grid[0]), int64(d.Grid[1])
	if number < x {
		return [3]uint32{uint32(number)}
	}
	return [3]uint32{uint32(number % x), uint32(number / x % y), uint32(number / x / y)}
}

// DescribeWave names the wave of a Number.
func (d *Dispatch) DescribeWave(number int64) string {
	each := int64(d.WavesPerGroup())
	return (&Wave{Group: &Group{ID: d.GroupID(number / each)}, Index: int(number % each)}).String()
}
