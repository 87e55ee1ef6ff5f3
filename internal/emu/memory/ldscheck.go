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
	// signalled has a bit for each wave that is between the halves of a split barrier.
	signalled uint64
}

// An LDSUser is a wave of the workgroup at one of its instructions.
type LDSUser struct {
	Wave int32
	// late is set for a use after the wave's signal, which that barrier does not order.
	late bool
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
	c.cells, c.phase, c.signalled = slices.Grow(c.cells[:0], size)[:size], 1, 0
	clear(c.cells)
}

// Barrier notes that the workgroup's waves have all met.
func (c *LDSCheck) Barrier() { c.phase, c.signalled = c.phase+1, 0 }

// Signal notes that a wave has signalled a split barrier. Others may now pass it, whatever this wave does next.
func (c *LDSCheck) Signal(wave int) { c.signalled |= 1 << wave }

// Observe notes one lane's access, after which the bytes at offset are now.
//
// A store that changes nothing races with nothing. A read is unwritten only if
// all its bytes are, because compilers widen loads over padding.
func (c *LDSCheck) Observe(user LDSUser, kind Kind, lane int, offset uint32, now []byte) error {
	cells := c.cells[offset:][:len(now)]
	if kind != Store && !slices.ContainsFunc(cells, func(cell ldsCell) bool { return cell.written }) {
		return &UnwrittenLDS{lane, offset, kind}
	}
	user.late = c.signalled>>user.Wave&1 != 0
	for i := range cells {
		cell := &cells[i]
		if kind == Store && cell.written && cell.value == now[i] {
			continue
		}
		if cell.phase != c.phase {
			cell.enter(c.phase)
		}
		if other, otherKind, ok := cell.conflict(user.Wave, kind); ok {
			return &LDSRace{lane, offset + uint32(i), kind, otherKind, other}
		}
		cell.record(user, kind)
		if kind != Load {
			cell.written, cell.value = true, now[i]
		}
	}
	return nil
}

// enter forgets the uses that a barrier has ordered before a phase.
func (cell *ldsCell) enter(phase uint32) {
	for kind := range cell.uses {
		uses, kept := &cell.uses[kind], uint8(0)
		for _, use := range uses[:cell.counts[kind]] {
			if use.late && cell.phase+1 == phase {
				uses[kept] = LDSUser{Wave: use.Wave, PC: use.PC}
				kept++
			}
		}
		cell.counts[kind] = kept
	}
	cell.phase = phase
}

// record keeps a late use in preference to others, since it counts in the next phase too.
func (cell *ldsCell) record(user LDSUser, kind Kind) {
	uses := cell.uses[kind][:cell.counts[kind]]
	at := slices.IndexFunc(uses, func(use LDSUser) bool { return use.Wave == user.Wave })
	switch {
	case at < 0 && len(uses) < cap(uses):
		cell.uses[kind][len(uses)] = user
		cell.counts[kind]++
	case !user.late:
	case at >= 0:
		uses[at] = user
	case uses[0].late:
		uses[1] = user
	default:
		uses[0] = user
	}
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
