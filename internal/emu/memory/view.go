package memory

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/wavesim/wavesim/internal/base/hostcache"
)

// A View is one compute unit's picture of a Space during a stretch: memory as
// it was at the start, plus the unit's own stores and atomics. Views share no
// mutable state, so different views may be used from different threads until
// one of them commits.
type View struct {
	space  *Space
	recent [8]*Region
	// written bounds the pending writes of each region. Regions that share an
	// element only make it wider.
	written [16]span

	log       []entry
	addresses []uint64
	data      []byte
	replies   []Reply

	// The overlay is built from the log only when a load needs it, so a kernel
	// that never reads its own output never pays for one.
	overlay overlay
	indexed int
}

// A span is the addresses from lo up to hi. The zero span is empty.
type span struct{ lo, hi uint64 }

func (s *span) meets(addr, n uint64) bool { return addr < s.hi && addr+n > s.lo }

func (s *span) include(lo, hi uint64) {
	if s.hi == 0 || lo < s.lo {
		s.lo = lo
	}
	s.hi = max(s.hi, hi)
}

// An entry is count writes of one size to one region.
type entry struct {
	region       *Region
	op           *AtomicOp // nil for stores
	address      int       // index into View.addresses
	data         int       // index into View.data
	count, size  int32
	replyPlusOne int32 // index into View.replies; 0 for none
}

// An AtomicOp is a read-modify-write of Size bytes, 4 or 8.
type AtomicOp struct {
	Size  int
	Apply func(old, operand, second uint64) uint64
	// Adds says that Apply is integer addition, which is common enough to be done in line.
	Adds bool
}

// Update applies the operation to the start of word and returns the old value.
func (op *AtomicOp) Update(word []byte, operand, second uint64) uint64 {
	if op.Size == 4 {
		old := uint64(binary.LittleEndian.Uint32(word))
		binary.LittleEndian.PutUint32(word, uint32(op.Apply(old, operand, second)))
		return old
	}
	old := binary.LittleEndian.Uint64(word)
	binary.LittleEndian.PutUint64(word, op.Apply(old, operand, second))
	return old
}

// UpdateLanes is Update of a 4-byte operation for each lane of mask in turn.
func (op *AtomicOp) UpdateLanes(data []byte, offsets, operands, seconds, old *[64]uint32, mask uint64) {
	for adds := op.Adds; mask != 0; mask &= mask - 1 {
		lane := bits.TrailingZeros64(mask) & 63
		word := (*[4]byte)(data[offsets[lane]:])
		was := binary.LittleEndian.Uint32(word[:])
		result := was + operands[lane]
		if !adds {
			result = uint32(op.Apply(uint64(was), uint64(operands[lane]), uint64(seconds[lane])))
		}
		binary.LittleEndian.PutUint32(word[:], result)
		old[lane] = was
	}
}

// AtomicOperandBytes is the room that each atomic takes in the slice that
// View.Atomics returns: its operand, then its second operand, little-endian.
const AtomicOperandBytes = 16

// A Reply says where returning atomics leave the old values: the i-th atomic
// in Lo and Hi at the index of the i-th set bit of Lanes. The zero Reply asks
// for nothing, and Hi is used by 8-byte operations only.
type Reply struct {
	Lanes  uint64
	Lo, Hi []uint32
}

var noRegion Region

// NewView returns a view with nothing pending.
func (s *Space) NewView() *View {
	v := &View{space: s}
	for i := range v.recent {
		v.recent[i] = &noRegion
	}
	return v
}

// Space returns the space that v looks at.
func (v *View) Space() *Space { return v.space }

// Find returns the region that holds all n bytes at addr, or nil.
func (v *View) Find(addr, n uint64) *Region {
	slot := v.slotOf(addr)
	if (*slot).Contains(addr, n) {
		return *slot
	}
	r := v.space.Find(addr, n)
	if r != nil {
		*slot = r
	}
	return r
}

// FindClean is Find and Clean at once, for a load. It may return nil whatever they would say.
func (v *View) FindClean(addr, n uint64) *Region {
	r := *v.slotOf(addr)
	if !r.Contains(addr, n) || !v.hasNoted(r) || v.writtenIn(r).meets(addr, n) {
		return nil
	}
	return r
}

// Small regions lie two gaps apart.
func (v *View) slotOf(addr uint64) **Region {
	return &v.recent[addr>>(gapShift+1)%uint64(len(v.recent))]
}

func (v *View) writtenIn(r *Region) *span { return &v.written[uint(r.serial)%uint(len(v.written))] }

// Clean reports that none of the n bytes at addr, in r, has a pending write,
// so that r.Data may be read directly. It may say false when none has.
func (v *View) Clean(r *Region, addr, n uint64) bool {
	v.noteRead(r) // every load asks this
	return !v.writtenIn(r).meets(addr, n)
}

// Load fills dst from addr, which with all of dst lies in r.
func (v *View) Load(r *Region, addr uint64, dst []byte) {
	copy(dst, r.Data[addr-r.Base:])
	if !v.Clean(r, addr, uint64(len(dst))) {
		v.index()
		v.overlay.patch(addr, dst)
	}
}

// Store logs a store of size bytes at each address, all in r. The caller fills
// the returned slice with the data, in order, before its next call on v.
func (v *View) Store(r *Region, addresses []uint64, size int) []byte {
	return v.append(entry{region: r, size: int32(size)}, addresses, size)
}

// Atomics logs op at each address, all in r. The caller fills the returned
// slice with the operands before its next call on v. Commit writes the reply.
func (v *View) Atomics(r *Region, addresses []uint64, op *AtomicOp, reply Reply) []byte {
	v.noteRead(r)
	e := entry{region: r, op: op, size: int32(op.Size)}
	if reply.Lanes != 0 {
		v.replies = append(v.replies, reply)
		e.replyPlusOne = int32(len(v.replies))
	}
	return v.append(e, addresses, AtomicOperandBytes)
}

// StoreRun is Store at one address. It lengthens the last store if it can.
func (v *View) StoreRun(r *Region, addr uint64, size int) []byte {
	const longestRun = 4096
	if last := len(v.log) - 1; last >= v.indexed {
		e := &v.log[last]
		if e.region == r && e.op == nil && e.count == 1 && e.size < longestRun && v.addresses[e.address]+uint64(e.size) == addr {
			e.size += int32(size)
			v.writtenIn(r).include(addr, addr+uint64(size))
			return v.reserve(size)
		}
	}
	return v.Store(r, []uint64{addr}, size)
}

func (v *View) append(e entry, addresses []uint64, bytesEach int) []byte {
	first, count := len(v.addresses), len(addresses)
	v.addresses = slices.Grow(v.addresses, count)[:first+count]
	lo, hi, logged := addresses[0], addresses[0], v.addresses[first:][:count]
	for i, addr := range addresses {
		logged[i], lo, hi = addr, min(lo, addr), max(hi, addr)
	}
	v.writtenIn(e.region).include(lo, hi+uint64(e.size))
	e.address, e.data, e.count = first, len(v.data), int32(count)
	v.log = append(v.log, e)
	return v.reserve(bytesEach * count)
}

func (v *View) reserve(bytes int) []byte {
	start := len(v.data)
	if cap(v.data)-start < bytes {
		v.data = slices.Grow(v.data, bytes)
	}
	v.data = v.data[:start+bytes]
	return v.data[start:]
}

// LogBytes returns the host memory that the pending writes take, 0 for none.
func (v *View) LogBytes() int {
	return len(v.data) + 8*len(v.addresses) + int(unsafe.Sizeof(entry{}))*len(v.log)
}

// Log returns where the host keeps the start of the pending data.
func (v *View) Log() hostcache.Span { return hostcache.OfGrown(v.data[:0], 512) }

// PrefetchLog starts to load the pending writes.
func (v *View) PrefetchLog() {
	hostcache.Prefetch(hostcache.OfSlice(v.log), hostcache.OfSlice(v.addresses), hostcache.OfSlice(v.data[:min(len(v.data), 2048)]))
}

// PrefetchTargets starts to load the memory that the first writes will change.
func (v *View) PrefetchTargets() {
	var room [8]hostcache.Span
	spans := room[:min(len(v.log), len(room))]
	for i := range spans {
		e := &v.log[i]
		spans[i] = hostcache.OfSlice(e.region.Data[v.addresses[e.address]-e.region.Base:][:e.size])
	}
	hostcache.Prefetch(spans...)
}

// prefetchPast starts to load the memory of a later entry than the i-th, for a pass over a long log.
func (v *View) prefetchPast(i int, roundedTo uint64) {
	const ahead, mostRuns = 8, 8
	if i+ahead >= len(v.log) || v.log[i+ahead].count > mostRuns {
		return
	}
	var spans [mostRuns]hostcache.Span
	e := &v.log[i+ahead]
	for n, addr := range v.addressesOf(e) {
		rest := e.region.Data[(addr-e.region.Base)&^(roundedTo-1):]
		spans[n] = hostcache.OfSlice(rest[:min(len(rest), max(int(e.size), int(roundedTo)))])
	}
	hostcache.Prefetch(spans[:e.count]...)
}

// AwaitsReplies reports whether a returning atomic waits for Commit.
func (v *View) AwaitsReplies() bool { return len(v.replies) > 0 }

// Commit replays the pending writes on the space in program order, and gives
// returning atomics their values. No other view may be in use meanwhile.
func (v *View) Commit() {
	if len(v.log) == 0 {
		return
	}
	for i := range v.log {
		e := &v.log[i]
		v.prefetchPast(i, 1)
		e.region.known = known{}
		if e.op == nil {
			v.commitStores(e)
		} else {
			v.commitAtomics(e)
		}
	}
	v.log, v.addresses, v.data, v.replies = v.log[:0], v.addresses[:0], v.data[:0], v.replies[:0]
	clear(v.written[:])
	v.overlay.reset()
	v.indexed = 0
}

func (v *View) addressesOf(e *entry) []uint64 { return v.addresses[e.address:][:e.count] }

func (v *View) commitStores(e *entry) {
	memory, base, data, size := e.region.Data, e.region.Base, v.data[e.data:], int(e.size)
	if size == 4 {
		for i, addr := range v.addressesOf(e) {
			*(*[4]byte)(memory[addr-base:]) = [4]byte(data[4*i:])
		}
		return
	}
	for i, addr := range v.addressesOf(e) {
		copy(memory[addr-base:], data[i*size:][:size])
	}
}

func (v *View) commitAtomics(e *entry) {
	var reply Reply
	if e.replyPlusOne != 0 {
		reply = v.replies[e.replyPlusOne-1]
	}
	if e.op.Adds && e.size == 4 && reply.Lanes == 0 {
		memory, base, operands := e.region.Data, e.region.Base, v.data[e.data:]
		for i, addr := range v.addressesOf(e) {
			word := memory[addr-base:][:4]
			binary.LittleEndian.PutUint32(word, binary.LittleEndian.Uint32(word)+binary.LittleEndian.Uint32(operands[i*AtomicOperandBytes:]))
		}
		return
	}
	for i, addr := range v.addressesOf(e) {
		old := v.update(e, i, e.region.Data[addr-e.region.Base:])
		if reply.Lanes == 0 {
			continue
		}
		lane := bits.TrailingZeros64(reply.Lanes)
		reply.Lanes &= reply.Lanes - 1
		reply.Lo[lane] = uint32(old)
		if e.size == 8 {
			reply.Hi[lane] = uint32(old >> 32)
		}
	}
}

// update applies the i-th atomic of e to word.
func (v *View) update(e *entry, i int, word []byte) uint64 {
	operands := v.data[e.data+i*AtomicOperandBytes:]
	return e.op.Update(word, binary.LittleEndian.Uint64(operands), binary.LittleEndian.Uint64(operands[8:]))
}

// index brings the overlay up to date with the log.
func (v *View) index() {
	for ; v.indexed < len(v.log); v.indexed++ {
		e := &v.log[v.indexed]
		size := int(e.size)
		for i, addr := range v.addressesOf(e) {
			if e.op == nil {
				v.overlay.write(addr, v.data[e.data+i*size:][:size])
				continue
			}
			var room [8]byte
			word := room[:size]
			copy(word, e.region.Data[addr-e.region.Base:])
			v.overlay.patch(addr, word)
			v.update(e, i, word)
			v.overlay.write(addr, word)
		}
	}
}
