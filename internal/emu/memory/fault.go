package memory

import (
	"fmt"
	"strings"
)

// Spaces is a set of address spaces.
type Spaces uint8

// The address spaces that an instruction can touch.
const (
	Global  Spaces = 1 << iota // through the vector cache
	Scalar                     // global memory through the scalar cache
	Private                    // scratch, through the vector cache
	LDS
)

// Kind says what an access does.
type Kind uint8

// The kinds of access.
const (
	Load Kind = iota
	Store
	Atomic
)

func (k Kind) String() string { return [...]string{"load", "store", "atomic"}[k] }

// NoLane is the Lane of a fault that no single lane caused.
const NoLane = -1

// A Fault is an access outside the memory that a kernel was given.
type Fault struct {
	Space Spaces
	Kind  Kind
	Lane  int
	// Addr is an offset for LDS and scratch.
	Addr, Size uint64
	// Where places Addr, as in "12 bytes past the end of argument 1 (64 bytes)".
	Where string
}

func (f *Fault) Error() string {
	var text strings.Builder
	if f.Lane != NoLane {
		fmt.Fprintf(&text, "lane %d: ", f.Lane)
	}
	place := "address"
	switch f.Space {
	case LDS:
		place = "LDS offset"
	case Private:
		place = "scratch offset"
	}
	fmt.Fprintf(&text, "%d-byte %s at %s %#x is out of bounds: %s", f.Size, f.Kind, place, f.Addr, f.Where)
	return text.String()
}

// IsNull reports whether addr is a null pointer, or a small offset from one.
func IsNull(addr uint64) bool { return addr < 1<<20 }

// Fault describes a load of n unmapped bytes at addr by its nearest region.
func (s *Space) Fault(addr, n uint64) *Fault {
	f := &Fault{Space: Global, Lane: NoLane, Addr: addr, Size: n}
	switch r := s.nearest(addr); {
	case IsNull(addr):
		f.Where = "a null pointer, or an offset from one"
	case r == nil:
		f.Where = "nothing is allocated"
	default:
		f.Where = Locate(int64(addr-r.Base), n, r.Name, uint64(len(r.Data)))
	}
	return f
}

func (s *Space) nearest(addr uint64) *Region {
	below, above := s.regions.below(addr), s.regions.above(addr)
	if above == nil || below != nil && (addr < below.End() || addr-below.End() <= above.Base-addr) {
		return below
	}
	return above
}

// Locate says how n bytes at offset miss something of the given name and size.
func Locate(offset int64, n uint64, name string, size uint64) string {
	var how string
	switch start := uint64(offset); {
	case offset < 0:
		how = byteCount(-start) + " before the start"
	case start == size:
		how = "just past the end"
	case start > size:
		how = byteCount(start-size) + " past the end"
	default:
		how = "reaches " + byteCount(start+n-size) + " past the end"
	}
	return fmt.Sprintf("%s of %s (%s)", how, name, byteCount(size))
}

func byteCount(n uint64) string {
	if n == 1 {
		return "1 byte"
	}
	return fmt.Sprintf("%d bytes", n)
}
