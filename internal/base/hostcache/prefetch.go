package hostcache

import "unsafe"

// LineBytes is the size of the host's cache lines, or a part of it.
const LineBytes = 64

const countShift = 48

// A Span is some of the host's cache lines: an address, and above it their
// number. It keeps nothing alive, and is only ever prefetched.
type Span uint64

func spanAt(at unsafe.Pointer, bytes uintptr) Span {
	lines := (uintptr(at)%LineBytes + bytes + LineBytes - 1) / LineBytes
	return Span(uintptr(at))&(1<<countShift-1) | Span(lines)<<countShift
}

// Shifted returns as many lines, some bytes further on.
func (s Span) Shifted(bytes uintptr) Span {
	const address = 1<<countShift - 1
	return s&^address | (s+Span(bytes))&address
}

// Of returns the lines of a value.
func Of[T any](p *T) Span { return spanAt(unsafe.Pointer(p), unsafe.Sizeof(*p)) }

// OfSlice returns the lines of a slice's elements.
func OfSlice[T any](s []T) Span {
	return spanAt(unsafe.Pointer(unsafe.SliceData(s)), uintptr(len(s))*unsafe.Sizeof(s[0]))
}

// OfGrown is OfSlice for a slice that is about to grow by some elements.
func OfGrown[T any](s []T, more int) Span { return OfSlice(s[:min(len(s)+more, cap(s))]) }

// A Forecast lists what some work will use, so that it can be loaded in one burst.
type Forecast struct {
	count int
	spans [63]Span
}

// Reset empties the list.
func (f *Forecast) Reset() { f.count = 0 }

// Add appends as many of the spans as fit.
func (f *Forecast) Add(spans ...Span) { f.count += copy(f.spans[f.count:], spans) }

// Prefetch starts to load all that is listed.
func (f *Forecast) Prefetch() { Prefetch(f.spans[:f.count]...) }
