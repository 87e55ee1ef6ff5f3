package loadstore

import "unsafe"

func locatePortable(offsets, low, high *Vec, delta uint64, limit uint32, mask uint64) uint64 {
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

func boundPortable(offsets, addresses *Vec, delta, limit uint32, mask uint64) uint64 {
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

// matchingPortable returns the lanes in which offsets is pattern plus origin.
func matchingPortable(offsets, pattern *Vec, origin uint32) (equal uint64) {
	for lane, offset := range offsets {
		if offset == pattern[lane]+origin {
			equal |= 1 << lane
		}
	}
	return equal
}

func gatherPortable(regs []Vec, data []byte, offsets *Vec, mask uint64) {
	for i := range regs {
		reg, base := &regs[i], unsafe.Pointer(&data[4*i])
		for rest := mask; rest != 0; rest &= rest - 1 {
			lane := first(rest)
			reg[lane] = *(*uint32)(unsafe.Add(base, offsets[lane]))
		}
	}
}

func scatterPortable(regs []Vec, data []byte, offsets *Vec, mask uint64) {
	base := unsafe.Pointer(unsafe.SliceData(data))
	for ; mask != 0; mask &= mask - 1 {
		lane := first(mask)
		at := unsafe.Add(base, offsets[lane])
		for i := range regs {
			*(*uint32)(unsafe.Add(at, 4*i)) = regs[i][lane]
		}
	}
}

func gatherSmallPortable(reg *Vec, data []byte, offsets *Vec, mask uint64, w widening) {
	for ; mask != 0; mask &= mask - 1 {
		lane := first(mask)
		value := uint32(data[offsets[lane]])
		if w.bytes == 2 {
			value |= uint32(data[offsets[lane]+1]) << 8
		}
		reg[lane] = reg[lane]&w.keep | ((value^w.sign)-w.sign)<<(w.shift&31)&^w.keep
	}
}

func denseByMatching(low, high, ramp *Vec, mask uint64) bool {
	return matches(low, ramp, low[0], mask) && matches(high, Ramp(0), high[0], mask)
}

func followingByMatching(offsets *Vec, step uint32) uint64 {
	var later Vec
	copy(later[:], offsets[1:])
	return matching(&later, offsets, step) << 1
}
