// Package reuse tells when a launch repeats an earlier one, so that it need not be simulated.
//
// A launch's results repeat if its Key does, and every region that it read holds
// what it held then. Its time repeats if it also follows the same steps of the
// History. The first run of a Key only learns which regions it reads, so a launch
// that never repeats pays for no hashing and no copy of its output.
package reuse

import (
	"container/list"

	"github.com/zeebo/xxh3"

	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
)

const (
	mostLaunches = 1024
	// What is kept may take spareBytes, and as much again as the program's own memory.
	spareBytes = 64 << 20
)

// A Key is all that a launch depends on, but for memory and the caches.
type Key struct {
	Code *dispatch.Code
	Grid [3]int
	// Arguments is the hash of the dispatch packet and the arguments.
	Arguments       xxh3.Uint128
	Timed, Recorded bool
}

// A Table remembers the launches that were run last.
type Table struct {
	space   *memory.Space
	history *History
	byKey   map[Key]*list.Element
	byUse   list.List // of *Launch, from the latest
	bytes   int
}

// NewTable returns an empty table.
func NewTable(space *memory.Space, history *History) *Table {
	return &Table{space: space, history: history, byKey: map[Key]*list.Element{}}
}

func launchOf(e *list.Element) *Launch { return e.Value.(*Launch) } //nolint:errcheck,forcetypeassert // the list holds nothing else

// Find returns what is known of a key, compared with today's memory. If eager, even its first run is recorded.
func (t *Table) Find(key Key, eager bool) *Launch {
	e := t.byKey[key]
	if e == nil {
		e = t.byUse.PushFront(&Launch{table: t, key: key})
		t.byKey[key] = e
	}
	t.byUse.MoveToFront(e)
	l := launchOf(e)
	l.compare(eager)
	return l
}

// Forget makes the launch of a step be simulated the next time, and returns the regions that it uses.
func (t *Table) Forget(s Step) (regions []*memory.Region) {
	for e := t.byUse.Front(); e != nil; e = e.Next() {
		if l := launchOf(e); l.Step == s {
			l.timings = nil
			t.account(l)
			return l.regions()
		}
	}
	return nil
}

func (t *Table) account(l *Launch) {
	size := l.size()
	t.bytes, l.bytes = t.bytes+size-l.bytes, size
}

// trim drops the launches that have been unused the longest, until the rest fit.
func (t *Table) trim() {
	for t.byUse.Len() > mostLaunches || t.byUse.Len() > 1 && t.bytes > spareBytes+int(t.space.Mapped()) {
		oldest := t.byUse.Back()
		t.bytes -= launchOf(oldest).bytes
		delete(t.byKey, launchOf(oldest).key)
		t.byUse.Remove(oldest)
	}
}
