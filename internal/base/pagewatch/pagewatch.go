// Package pagewatch tells whether a piece of this process's memory has been written, without reading it.
//
// Linux 6.7 and later can protect pages so that the first write to each, by the
// process or by a system call, only leaves a mark. Elsewhere, and where a sandbox
// forbids that, no Watch starts.
package pagewatch

import (
	"bytes"
	"os"
	"slices"
	"sync"
	"unsafe"
)

// mostWatches is far below the mappings that a process may have, of which each watch takes two.
const mostWatches = 1024

// A span is whole pages.
type span struct{ start, size uint64 }

// A Watch follows one piece of memory. The nil Watch takes it to be always written.
type Watch struct {
	pages span
	// edges are the bytes before and after the pages, and copies what they last held.
	edges, copies [2][]byte
	protected     bool
}

// watched keeps watches apart: one would clear the marks that the other has yet to see.
var watched struct {
	sync.Mutex
	spans []span
}

// Start returns a watch on memory, or nil if there can be none.
func Start(memory []byte) *Watch {
	page, address := uint64(os.Getpagesize()), uint64(uintptr(unsafe.Pointer(unsafe.SliceData(memory))))
	first, end := (address+page-1)/page*page, (address+uint64(len(memory)))/page*page
	overlaps := func(s span) bool { return s.start < end && first < s.start+s.size }
	watched.Lock()
	defer watched.Unlock()
	if first >= end || len(watched.spans) == mostWatches || slices.ContainsFunc(watched.spans, overlaps) {
		return nil
	}
	w := &Watch{pages: span{first, end - first}, edges: [2][]byte{memory[:first-address], memory[end-address:]}}
	if w.pages.register() != nil {
		return nil
	}
	watched.spans = append(watched.spans, w.pages)
	return w
}

// Written reports whether the memory may have changed since the last call. The first call says so.
func (w *Watch) Written() bool {
	if w == nil {
		return true
	}
	if w.protected && bytes.Equal(w.edges[0], w.copies[0]) && bytes.Equal(w.edges[1], w.copies[1]) && w.pages.untouched() {
		return false
	}
	w.protected = w.pages.protect() == nil
	for i, edge := range w.edges {
		w.copies[i] = append(w.copies[i][:0], edge...)
	}
	return true
}

// Stop ends the watch.
func (w *Watch) Stop() {
	if w == nil {
		return
	}
	watched.Lock()
	defer watched.Unlock()
	watched.spans = slices.DeleteFunc(watched.spans, func(s span) bool { return s == w.pages })
	w.pages.unregister()
}
