package memory

import "math/bits"

const blockBytes = 64

// An overlay holds the newest pending value of each written byte.
type overlay struct {
	index  map[uint64]int32 // address / blockBytes to position in blocks
	blocks []block
}

type block struct {
	written uint64 // one bit a byte
	data    [blockBytes]byte
}

func (o *overlay) reset() {
	if len(o.blocks) > 0 {
		clear(o.index)
		o.blocks = o.blocks[:0]
	}
}

func (o *overlay) write(addr uint64, src []byte) {
	if o.index == nil {
		o.index = map[uint64]int32{}
	}
	for len(src) > 0 {
		i, ok := o.index[addr/blockBytes]
		if !ok {
			i = int32(len(o.blocks))
			o.index[addr/blockBytes] = i
			o.blocks = append(o.blocks, block{})
		}
		b, offset := &o.blocks[i], addr%blockBytes
		n := copy(b.data[offset:], src)
		b.written |= lowBits(n) << offset
		addr, src = addr+uint64(n), src[n:]
	}
}

// patch overwrites the bytes of dst, a copy of memory at addr, that have been written.
func (o *overlay) patch(addr uint64, dst []byte) {
	for len(dst) > 0 {
		offset := int(addr % blockBytes)
		n := min(len(dst), blockBytes-offset)
		if i, ok := o.index[addr/blockBytes]; ok {
			b := &o.blocks[i]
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
