package memory

import (
	"fmt"
	"slices"
)

// An LDSCheck watches one workgroup's LDS for races between its waves and for
// reads of what nothing wrote. The lanes of one wave run in step, so they do not race.
type LDSCheck struct {
	cells []ldsCell
	// phase counts the barriers passed, from 1.
	phase uint32
}

// An LDSUser is a wave of the workgroup at one of its instructions.
type LDSUser struct {
	Wave int32
	PC   uint64
}

// An ldsCell is the history of one byte.
type ldsCell struct {
	// uses holds, for each Kind, two waves that did it in this phase: enough
	// to find one that differs from any third.
	uses    [Atomic + 1][2]LDSUser
	counts  [Atomic + 1]uint8
	phase   uint32
	value   byte
	written bool
}

// An LDSRace is an access that no barrier separates from another wave's.
type LDSRace struct {
	Lane            int
	Offset          uint32
	Kind, OtherKind Kind
	Other           LDSUser
}

func (e *LDSRace) Error() string {
	return fmt.Sprintf("lane %d: LDS race: no barrier separates this %v at offset %#x from wave %d's %v at %#x",
		e.Lane, e.Kind, e.Offset, e.Other.Wave, e.OtherKind, e.Other.PC)
}

// An UnwrittenLDS is a read of LDS that the workgroup has not written.
type UnwrittenLDS struct {
	Lane   int
	Offset uint32
	Kind   Kind
}

func (e *UnwrittenLDS) Error() string {
	return fmt.Sprintf("lane %d: %v at LDS offset %#x, which nothing has written (is an initialisation or a barrier missing?)",
		e.Lane, e.Kind, e.Offset)
}

// Reset readies c for a new workgroup with size bytes of LDS.
func (c *LDSCheck) Reset(size int) {
	c.cells, c.phase = slices.Grow(c.cells[:0], size)[:size], 1
	clear(c.cells)
}

// Barrier notes that the workgroup's waves have all met.
func (c *LDSCheck) Barrier() { c.phase++ }

// Observe notes one lane's access, after which the bytes at offset are now.
//
// A store that changes nothing races with nothing. A read is unwritten only if
// all its bytes are, because compilers widen loads over padding.
func (c *LDSCheck) Observe(user LDSUser, kind Kind, lane int, offset uint32, now []byte) error {
	cells := c.cells[offset:][:len(now)]
	if kind != Store && !slices.ContainsFunc(cells, func(cell ldsCell) bool { return cell.written }) {
		return &UnwrittenLDS{lane, offset, kind}
	}
	for i := range cells {
		cell := &cells[i]
		if kind == Store && cell.written && cell.value == now[i] {
			continue
		}
		if cell.phase != c.phase {
			cell.phase, cell.counts = c.phase, [Atomic + 1]uint8{}
		}
		if other, otherKind, ok := cell.conflict(user.Wave, kind); ok {
			return &LDSRace{lane, offset + uint32(i), kind, otherKind, other}
		}
		if n := cell.counts[kind]; n == 0 || n == 1 && cell.uses[kind][0].Wave != user.Wave {
			cell.uses[kind][n] = user
			cell.counts[kind]++
		}
		if kind != Load {
			cell.written, cell.value = true, now[i]
		}
	}
	return nil
}

// conflict finds another wave's use that races with kind. A load beside an
// atomic does not: it is how a compare-and-swap loop starts.
func (cell *ldsCell) conflict(wave int32, kind Kind) (LDSUser, Kind, bool) {
	for otherKind := Load; otherKind <= Atomic; otherKind++ {
		if kind != Store && otherKind != Store {
			continue
		}
		for _, other := range cell.uses[otherKind][:cell.counts[otherKind]] {
			if other.Wave != wave {
				return other, otherKind, true
			}
		}
	}
	return LDSUser{}, 0, false
}
