// Package memory is the device's address space: the regions that make it up,
// each compute unit's view of them during a stretch, a wave's scratch, and the
// record of an access from which its timing is worked out.
package memory

import (
	"fmt"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/wavesim/wavesim/internal/base/hostcache"
	"github.com/wavesim/wavesim/internal/base/pagewatch"
)

// The fixed parts of the address space.
const (
	// ScratchBase is where the waves' scratch lies, for cache timing and for
	// buffer descriptors. It spans ScratchSpan bytes.
	ScratchBase uint64 = 0x3000_0000_0000
	ScratchSpan uint64 = 0x1000_0000_0000

	// SharedAperture and PrivateAperture are the flat addresses of LDS and
	// scratch offset 0. Each spans ApertureSpan bytes.
	SharedAperture  uint64 = 1 << 48
	PrivateAperture uint64 = 2 << 48
	ApertureSpan    uint64 = 1 << 32

	// MaxAllocated is the most that a Space holds at once: the memory of the
	// largest chip.
	MaxAllocated uint64 = 432 << 30

	heapBase uint64 = 0x1000_0000_0000
	heapEnd         = ScratchBase
	// Stable addresses start apart from bases, under which caches know instructions.
	packedBase = (heapBase + heapEnd) / 2

	// Regions start on multiples of the gap and lie at least that far apart.
	gapShift        = 28
	gap      uint64 = 1 << gapShift
	// The heap has room for only 65,536 such regions, so those after the first widelySpaced get narrowGap.
	widelySpaced        = 1 << 14
	narrowGap    uint64 = 1 << 20
)

// A Region is one allocation or mapping.
type Region struct {
	// Name is how faults speak of the region, such as "argument 1".
	Name string
	// Base is the address of Data[0].
	Base uint64
	// Data is the region's memory. It may be used directly between stretches.
	Data []byte

	serial int
	owned  bool
	// stable is the address that caches see in place of Base. Bases lie far apart
	// to catch stray accesses, and a host pointer differs from run to run.
	stable uint64

	known known
	watch *pagewatch.Watch
	// loggedIn is the number of the last readLog that has the region.
	loggedIn atomic.Uint64
}

// End returns the first address past the region.
func (r *Region) End() uint64 { return r.Base + uint64(len(r.Data)) }

// Contains reports whether all n bytes at addr lie in the region.
func (r *Region) Contains(addr, n uint64) bool {
	offset, size := addr-r.Base, uint64(len(r.Data))
	return offset < size && n <= size-offset
}

// Stable returns the address under which caches know addr.
func (r *Region) Stable(addr uint64) uint64 { return addr - r.Base + r.stable }

// A Space is a set of regions with unmapped gaps between them. The same calls
// give the same addresses on every run. It must not change during a stretch.
type Space struct {
	regions   regionList
	next      uint64
	packed    uint64 // the end of the last stable address
	serial    int
	allocated uint64
	host      bool
	mapped    uint64 // the bytes of all regions
	reads     readLog
}

// NewSpace returns an empty address space.
func NewSpace() *Space { return &Space{next: heapBase, packed: packedBase} }

// NewHostSpace returns a space in which every address outside its regions is
// the host process's own pointer. Only null pointers fault there: any other
// wild access does what it would do in the host's code. The pointers must not
// be to Go's heap, whose collector rejects a slice that spans several objects.
func NewHostSpace() *Space { return &Space{next: heapBase, packed: packedBase, host: true} }

// Alloc adds a zeroed region. The host pays only for the pages that are touched.
func (s *Space) Alloc(name string, size uint64) (*Region, error) {
	if err := s.checkRoom(name, size); err != nil {
		return nil, err
	}
	base := s.place(size)
	if base+size > heapEnd {
		return nil, fmt.Errorf("%s needs %d bytes, and no free range of device addresses is so long", name, size)
	}
	return s.own(s.insert(&Region{Name: name, Base: base, Data: hostcache.Make[byte](int(size)), stable: s.pack(size)})), nil
}

// AllocAt is Alloc at the address, and the stable address, that a region had in another run.
func (s *Space) AllocAt(name string, base, stable, size uint64) (*Region, error) {
	if err := s.checkRoom(name, size); err != nil {
		return nil, err
	}
	if base >= SharedAperture-size || stable < heapBase || stable >= heapEnd-size || s.overlapping(base, base+size) != nil {
		return nil, fmt.Errorf("%s cannot lie at %#x", name, base)
	}
	if IsSimulated(base) {
		s.next = max(s.next, nextBase(base+size, s.gap()))
	}
	s.packed = max(s.packed, stable+size)
	return s.own(s.insert(&Region{Name: name, Base: base, Data: hostcache.Make[byte](int(size)), stable: stable})), nil
}

func (s *Space) checkRoom(name string, size uint64) error {
	if size > MaxAllocated-s.allocated {
		return fmt.Errorf("%s needs %d bytes, but only %d of the device's %d GiB are free",
			name, size, MaxAllocated-s.allocated, MaxAllocated>>30)
	}
	if err := hostCanReserve(size); err != nil {
		return fmt.Errorf("%s needs %d bytes, more than this machine can give: %w", name, size, err)
	}
	return nil
}

func (s *Space) own(r *Region) *Region {
	r.owned = true
	s.allocated += uint64(len(r.Data))
	return r
}

// Map adds the caller's memory as a region at a simulated address.
func (s *Space) Map(name string, data []byte) *Region {
	size := uint64(len(data))
	return s.insert(&Region{Name: name, Base: s.place(size), Data: data, stable: s.pack(size)})
}

// MapAt adds the caller's memory at an address of the caller's choice, usually
// its own pointer, so that host and kernel can exchange pointers into it.
func (s *Space) MapAt(name string, base uint64, data []byte) (*Region, error) {
	end := base + uint64(len(data))
	if end < base || end > SharedAperture || base < ScratchBase+ScratchSpan && end > heapBase {
		return nil, fmt.Errorf("%s cannot be mapped at %#x: the device reserves that address", name, base)
	}
	if other := s.overlapping(base, end); other != nil {
		return nil, fmt.Errorf("%s cannot be mapped at %#x: it overlaps %s", name, base, other.Name)
	}
	return s.insert(&Region{Name: name, Base: base, Data: data, stable: s.pack(uint64(len(data)))}), nil
}

// overlapping returns a region that one from base to end would collide with, or nil.
func (s *Space) overlapping(base, end uint64) *Region {
	if r := s.regions.below(max(end, base+1) - 1); r != nil && (r.End() > base || r.Base == base) {
		return r
	}
	return nil
}

// IsSimulated reports whether addr is of the kind that Alloc gives, which means nothing to the host.
func IsSimulated(addr uint64) bool { return addr >= heapBase && addr < heapEnd }

// Mapped returns the bytes of all regions.
func (s *Space) Mapped() uint64 { return s.mapped }

// Regions lists the regions by address.
func (s *Space) Regions() []*Region { return slices.Concat(s.regions...) }

// Free removes the region that starts at base. Later accesses to it fault.
func (s *Space) Free(base uint64) error {
	r := s.regions.below(base)
	if r == nil || r.Base != base {
		return fmt.Errorf("no allocation starts at %#x", base)
	}
	if r.owned {
		s.allocated -= uint64(len(r.Data))
	}
	s.mapped -= uint64(len(r.Data))
	r.watch.Stop()
	r.Data = nil // views may still remember the region
	s.regions.remove(r)
	return nil
}

// Find returns the region that holds all n bytes at addr, or nil.
func (s *Space) Find(addr, n uint64) *Region {
	if r := s.regions.below(addr); r != nil && r.Contains(addr, n) {
		return r
	}
	if s.host {
		return hostRegion(addr, n)
	}
	return nil
}

// Bytes returns the n bytes at addr for use between stretches, or a *Fault.
func (s *Space) Bytes(addr, n uint64) ([]byte, error) {
	if n == 0 {
		return nil, nil
	}
	r := s.Find(addr, n)
	if r == nil {
		return nil, s.Fault(addr, n)
	}
	r.known = known{} // the caller may write
	return r.Data[addr-r.Base:][:n:n], nil
}

func (s *Space) insert(r *Region) *Region {
	r.serial = s.serial
	s.serial++
	s.regions.insert(r)
	s.mapped += uint64(len(r.Data))
	return r
}

// place finds room for size bytes. Addresses are reused only after the whole
// heap has gone by, so that a stale pointer faults.
func (s *Space) place(size uint64) uint64 {
	wrapped, gap := false, s.gap()
	for {
		if s.next+size+gap > heapEnd {
			if wrapped {
				s.next = heapBase
				return heapEnd
			}
			s.next, wrapped = heapBase, true
		}
		base := s.next
		r := s.regions.below(base + size + gap - 1)
		if r == nil || r.Base < base && r.End()+gap <= base {
			s.next = nextBase(base+size, gap)
			return base
		}
		s.next = nextBase(r.End(), gap)
	}
}

func (s *Space) gap() uint64 {
	if s.serial < widelySpaced {
		return gap
	}
	return narrowGap
}

// pack returns a stable address as ROCm's runtime would choose it: small
// allocations share large pages, and others start on one.
func (s *Space) pack(size uint64) uint64 {
	const smallPage, largePage = 4 << 10, 2 << 20
	align := uint64(smallPage)
	if size >= largePage {
		align = largePage
	}
	start := (s.packed + align - 1) &^ (align - 1)
	if start+size >= heapEnd {
		start = packedBase
	}
	s.packed = start + size
	return start
}

func nextBase(end, gap uint64) uint64 { return (end + 2*gap - 1) &^ (gap - 1) }

// hostRegion presents the host's own memory around addr as a region. Nothing
// is read but the bytes that a kernel asks for.
func hostRegion(addr, n uint64) *Region {
	const nullPage = 4096
	if addr < nullPage || addr >= SharedAperture || n > gap {
		return nil
	}
	base := max(addr&^(gap-1), nullPage)
	pointer := *(**byte)(unsafe.Pointer(&base))
	return &Region{Name: "host memory", Base: base, Data: unsafe.Slice(pointer, 2*gap), stable: base}
}
