package memory

import (
	"math/bits"
	"slices"
)

// An LDSJudge looks for races in LDSLogs. One serves all the workgroups of a
// thread. Workgroups and loops repeat their phases, so it remembers the clean ones.
type LDSJudge struct {
	clean [1024]uint64 // hashes of logs
	// writers holds, for each byte, 0, the number of the wave that wrote it plus one, or severalWaves.
	writers []uint8
}

const severalWaves = 0xff

func (j *LDSJudge) mayRace(l *LDSLog) bool {
	if l.flags {
		l.mergeFlags()
	}
	// A sum does not depend on how the waves took turns.
	hash, end := uint64(1), uint32(0)
	for i := range l.entries {
		e := &l.entries[i]
		h := mix(uint64(e.low)<<32|uint64(e.high), uint64(e.wave)<<8|uint64(e.use))
		if e.pattern != noPattern {
			h = mix(h, l.patterns[e.pattern].hash)
		}
		hash, end = hash+h, max(end, e.high)
	}
	known := &j.clean[hash%uint64(len(j.clean))]
	if *known == hash {
		return false
	}
	if j.search(l, end) {
		return true
	}
	*known = hash
	return false
}

// mergeFlags makes one entry of the stores of one value to one word.
func (l *LDSLog) mergeFlags() {
	kept := l.entries[:0]
	for _, e := range l.entries {
		same := -1
		if e.isFlag {
			same = slices.IndexFunc(kept, func(k ldsEntry) bool { return k.isFlag && k.low == e.low && k.high == e.high && k.value == e.value })
		}
		if same < 0 {
			kept = append(kept, e)
		} else if kept[same].wave != e.wave {
			kept[same].wave = severalWaves - 1
		}
	}
	l.entries = kept
}

// search compares the log's entries, which lie below end, byte by byte.
func (j *LDSJudge) search(l *LDSLog, end uint32) bool {
	j.writers = slices.Grow(j.writers[:0], int(end))[:end]
	clear(j.writers)
	for i := range l.entries {
		e := &l.entries[i]
		if e.use != LDSStore {
			continue
		}
		if j.meetsOthers(l, e) {
			return true
		}
		j.mark(l, e)
	}
	if j.anyMeetsOthers(l, LDSUpdate) || j.anyMeetsOthers(l, LDSExchange) {
		return true
	}
	for i := range l.entries {
		if e := &l.entries[i]; e.use == LDSUpdate {
			j.mark(l, e)
		}
	}
	return j.anyMeetsOthers(l, LDSLoad)
}

func (j *LDSJudge) anyMeetsOthers(l *LDSLog, use LDSUse) bool {
	return slices.ContainsFunc(l.entries, func(e ldsEntry) bool { return e.use == use && j.meetsOthers(l, &e) })
}

// meetsOthers reports whether another wave has written any of an entry's bytes.
func (j *LDSJudge) meetsOthers(l *LDSLog, e *ldsEntry) bool {
	own := e.wave + 1
	return l.eachRun(e, func(low, high uint32) bool {
		for _, writer := range j.writers[low:high] {
			if writer != 0 && (writer != own || writer == severalWaves) {
				return true
			}
		}
		return false
	})
}

func (j *LDSJudge) mark(l *LDSLog, e *ldsEntry) {
	own := e.wave + 1
	l.eachRun(e, func(low, high uint32) bool {
		for i, writer := range j.writers[low:high] {
			j.writers[int(low)+i] = own
			if writer != 0 && writer != own {
				j.writers[int(low)+i] = severalWaves
			}
		}
		return false
	})
}

// mix hashes two words by folding their wide product.
func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0xa0761d6478bd642f, b^0xe7037ed1a0b428db)
	return high ^ low
}
