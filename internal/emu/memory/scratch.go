package memory

import "slices"

// Scratch is one wave's private memory. As in hardware the lanes are
// interleaved by dwords, so the same offset in every lane is one dense row.
// The zero Scratch has no room.
type Scratch struct {
	base         uint64
	bytesPerLane uint32
	lanes        uint32
	data         []byte // the rows touched so far
}

// Reset empties s for a new wave of the given number of lanes, each of which
// may use bytesPerLane bytes. Waves that are resident together need different
// slots for their simulated addresses to differ.
func (s *Scratch) Reset(slot, bytesPerLane, lanes int) {
	const slotAlignment = 1024
	s.bytesPerLane, s.lanes, s.data = uint32(bytesPerLane+3)&^3, uint32(lanes), s.data[:0]
	s.base = ScratchBase + uint64(slot)*((s.Size()+slotAlignment-1)&^(slotAlignment-1))
}

// Base returns the simulated address of the first row.
func (s *Scratch) Base() uint64 { return s.base }

// BytesPerLane returns how much scratch each lane may use.
func (s *Scratch) BytesPerLane() uint32 { return s.bytesPerLane }

// RowBytes returns the distance between one lane's consecutive dwords.
func (s *Scratch) RowBytes() uint64 { return 4 * uint64(s.lanes) }

// Size returns the bytes of all lanes together.
func (s *Scratch) Size() uint64 { return uint64(s.bytesPerLane) * uint64(s.lanes) }

// Position returns where the byte at a lane's offset lies among the rows.
func (s *Scratch) Position(lane int, offset uint32) uint64 {
	return uint64(offset/4)*s.RowBytes() + uint64(4*lane) + uint64(offset%4)
}

// Rows returns at least the first end bytes of the rows; end is at most Size.
// Bytes never written are zero.
func (s *Scratch) Rows(end uint64) []byte {
	if have := len(s.data); int(end) > have {
		s.data = slices.Grow(s.data, int(end)-have)[:end]
		clear(s.data[have:])
	}
	return s.data
}

// Descriptor returns the buffer resource through which gfx90a code reaches s:
// swizzled by dwords, with the lane as the index and no range check.
func (s *Scratch) Descriptor() [4]uint32 {
	const (
		swizzleEnable = 1 << 31
		selectXYZW    = 0xfac
		indexStride64 = 3 << 21
		addTIDEnable  = 1 << 23
	)
	return [4]uint32{uint32(s.base), uint32(s.base>>32) | swizzleEnable, 1<<32 - 1, selectXYZW | indexStride64 | addTIDEnable}
}
