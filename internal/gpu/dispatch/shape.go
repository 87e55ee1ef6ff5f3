package dispatch

import (
	"errors"
	"slices"

	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/lanes"
)

// A groupShape is the work-items of a workgroup: their number, and for each wave their ids from v0 up.
type groupShape struct {
	items int
	ids   [][]lanes.Vec
}

func (d *Dispatch) shapeFor(block [3]int) groupShape {
	s, size, registers := groupShape{items: block[0] * block[1] * block[2]}, d.Arch.Lanes(), 0
	for _, id := range d.VGPRs {
		registers = max(registers, id.Register+1)
	}
	for item := range s.items {
		if item%size == 0 {
			s.ids = append(s.ids, make([]lanes.Vec, registers))
		}
		position := [3]int{item % block[0], item / block[0] % block[1], item / (block[0] * block[1])}
		for _, id := range d.VGPRs {
			s.ids[item/size][id.Register][item%size] |= uint32(position[id.Dimension] << id.Shift)
		}
	}
	return s
}

// prepareShapes works out the whole workgroup, and one for each set of dimensions in which a workgroup is cut short.
func (d *Dispatch) prepareShapes() error {
	d.shapes = []groupShape{d.shapeFor(d.Block)}
	if d.Remainder == [3]int{} {
		return nil
	}
	for cut := 1; cut < 1<<len(d.Block); cut++ {
		block := d.Block
		for dim, items := range d.Remainder {
			if cut>>dim&1 == 1 && items > 0 {
				block[dim] = items
			}
		}
		d.shapes = append(d.shapes, d.shapeFor(block))
	}
	end := slices.IndexFunc(d.Ops, func(op emu.Op) bool { return op.Inst != nil && op.Inst.Op.Name == "s_endpgm" })
	if end < 0 {
		return errors.New("a partial workgroup needs a kernel with an s_endpgm")
	}
	d.end = &d.Ops[end]
	return nil
}

func (d *Dispatch) shapeOf(g *Group) *groupShape {
	cut := 0
	for dim, items := range d.Remainder {
		if items > 0 && int(g.ID[dim]) == d.Grid[dim]-1 {
			cut |= 1 << dim
		}
	}
	return &d.shapes[cut]
}
