package transfer

import "unsafe"

// Locate sets offsets to the 64-bit addresses high:low plus delta, and returns
// the lanes of mask for which that is at most limit. Other lanes of offsets may change too.
func Locate(offsets, low, high *Vec, delta uint64, limit uint32, mask uint64) uint64 {
	inside := mask
	for ; mask != 0; mask &= mask - 1 {
		lane := first(mask)
		offset := (uint64(high[lane])<<32 | uint64(low[lane])) + delta
		offsets[lane] = uint32(offset)
		if offset > uint64(limit) {
			inside &^= mask & -mask
		}
	}
	return inside
}

// Bound is Locate for addresses that wrap at 32 bits.
func Bound(offsets, addresses *Vec, delta, limit uint32, mask uint64) uint64 {
	inside := mask
	for ; mask != 0; mask &= mask - 1 {
		lane := first(mask)
		offsets[lane] = addresses[lane] + delta
		if offsets[lane] > limit {
			inside &^= mask & -mask
		}
	}
	return inside
}

// matches reports whether offsets is pattern plus origin in all the lanes of mask.
func matches(offsets, pattern *Vec, origin uint32, mask uint64) bool {
	for ; mask != 0; mask &= mask - 1 {
		if lane := first(mask); offsets[lane] != pattern[lane]+origin {
			return false
		}
	}
	return true
}

func gather(regs []Vec, data []byte, offsets *Vec, mask uint64) {
	for i := range regs {
		reg, base := &regs[i], unsafe.Pointer(&data[4*i])
		for rest := mask; rest != 0; rest &= rest - 1 {
			lane := first(rest)
			reg[lane] = *(*uint32)(unsafe.Add(base, offsets[lane]))
		}
	}
}

func scatter(regs []Vec, data []byte, offsets *Vec, mask uint64) {
	base := unsafe.Pointer(unsafe.SliceData(data))
	for ; mask != 0; mask &= mask - 1 {
		lane := first(mask)
		at := unsafe.Add(base, offsets[lane])
		for i := range regs {
			*(*uint32)(unsafe.Add(at, 4*i)) = regs[i][lane]
		}
	}
}
