package memory

import (
	"math/bits"
	"slices"
)

const blockBytes = 64

// An overlay holds the newest pending value of each written byte.
type overlay struct {
	// slots is a hash table of positions in blocks, plus one. It is at most half full.
	slots  []int32
	blocks []block
}

type block struct {
	number  uint64 // address / blockBytes
	written uint64 // one bit a byte
	data    [blockBytes]byte
}

func (o *overlay) reset() { o.slots, o.blocks = o.slots[:0], o.blocks[:0] }

// slotOf returns the slot that has a block, or else the empty one that would.
func (o *overlay) slotOf(number uint64) *int32 {
	const golden = 0x9e3779b97f4a7c15
	for i := int(number * golden >> 33); ; i++ {
		if slot := &o.slots[i&(len(o.slots)-1)]; *slot == 0 || o.blocks[*slot-1].number == number {
			return slot
		}
	}
}

func (o *overlay) grow() {
	const leastSlots = 128
	size := max(4*len(o.slots), leastSlots)
	o.slots = slices.Grow(o.slots[:0], size)[:size]
	clear(o.slots)
	for i := range o.blocks {
		*o.slotOf(o.blocks[i].number) = int32(i + 1)
	}
}

func (o *overlay) write(addr uint64, src []byte) {
	for len(src) > 0 {
		if 2*len(o.blocks) >= len(o.slots) {
			o.grow()
		}
		slot := o.slotOf(addr / blockBytes)
		if *slot == 0 {
			o.blocks = append(o.blocks, block{})
			*slot, o.blocks[len(o.blocks)-1].number = int32(len(o.blocks)), addr/blockBytes
		}
		b, offset := &o.blocks[*slot-1], addr%blockBytes
		n := copy(b.data[offset:], src)
		b.written |= lowBits(n) << offset
		addr, src = addr+uint64(n), src[n:]
	}
}

// patch overwrites the bytes of dst, a copy of memory at addr, that have been written.
func (o *overlay) patch(addr uint64, dst []byte) {
	for len(dst) > 0 && len(o.blocks) > 0 {
		offset := int(addr % blockBytes)
		n := min(len(dst), blockBytes-offset)
		if slot := *o.slotOf(addr / blockBytes); slot != 0 {
			b := &o.blocks[slot-1]
			for written := b.written >> offset & lowBits(n); written != 0; {
				start := bits.TrailingZeros64(written)
				end := start + bits.TrailingZeros64(^(written >> start))
				copy(dst[start:end], b.data[offset+start:])
				written &^= lowBits(end)
			}
		}
		addr, dst = addr+uint64(n), dst[n:]
	}
}

// lowBits returns a mask of the n lowest bits, for n up to 64.
func lowBits(n int) uint64 { return 1<<uint(n) - 1 }
