package truth

import (
	"cmp"
	"hash/maphash"
	"maps"
	"reflect"
	"slices"

	"github.com/wavesim/wavesim/internal/base/output"
)

// A storedDispatch has its instructions whole, or else as a delta.
type storedDispatch struct {
	Dispatch
	Instructions []Instruction `json:"instructions,omitzero"`
	// Counters is nil if they are those of the dispatch ReusedFrom.
	Counters *Counters `json:"counters,omitempty"`
	delta
}

// A delta gives a dispatch's instructions by those of an earlier one.
type delta struct {
	// Like is that one's place in the file, from 0.
	Like *int `json:"like,omitempty"`
	// Changed replaces or adds instructions, and Dropped holds the offsets of those that did not run.
	Changed []change `json:"changed,omitempty"`
	Dropped []uint64 `json:"dropped,omitempty"`
}

// A change is an Instruction whose text and comment are left out if the earlier one has them.
type change struct {
	Offset     uint64     `json:"offset"`
	Text       string     `json:"text,omitempty"`
	Comment    string     `json:"comment,omitempty"`
	Executed   uint64     `json:"executed"`
	WaveCycles WaveCycles `json:"wave_cycles"`
	Waits      []Wait     `json:"waits,omitempty"`
	Waste
}

// These bound the earlier dispatches that a later one can be found equal to.
const rememberedListings, rememberedCounters = 1 << 16, 1 << 12

// An Encoder makes the items of a truth file's "dispatches", for a run too long
// to hold as a File. The zero Encoder is ready to use.
type Encoder struct {
	count  int
	latest map[kernelKey]listing
	seed   maphash.Seed
	places map[uint64]int // by the hash of a kernel and its instructions
	// counters holds those of the latest dispatches that were not reused, by ID.
	counters map[uint64]Counters
}

type kernelKey struct {
	codeObject uint64
	name       string
}

type listing struct {
	place        int
	instructions []Instruction
}

// Encode returns the next dispatch as JSON. Its Instructions and Counters must not change afterwards.
func (e *Encoder) Encode(d *Dispatch) ([]byte, error) {
	if e.latest == nil {
		e.latest, e.seed, e.places = map[kernelKey]listing{}, maphash.MakeSeed(), map[uint64]int{}
		e.counters = map[uint64]Counters{}
	}
	stored := storedDispatch{Dispatch: *d, Instructions: d.Instructions, Counters: e.countersOf(d)}
	if last := e.latest[kernelKey{d.CodeObjectID, d.Kernel}]; sameSlice(last.instructions, d.Instructions) {
		stored.Like, stored.Instructions = &last.place, nil // as for a reused launch, which should cost little
	} else if isListing(d.Instructions) {
		if stored.delta = e.deltaOf(kernelKey{d.CodeObjectID, d.Kernel}, d.Instructions); stored.Like != nil {
			stored.Instructions = nil
		}
	}
	e.count++
	return output.Compact(stored)
}

// countersOf returns nil for a reused dispatch whose counters the file has already.
func (e *Encoder) countersOf(d *Dispatch) *Counters {
	if !d.Reused {
		if len(e.counters) == rememberedCounters {
			clear(e.counters)
		}
		e.counters[d.ID] = d.Counters
	} else if earlier, ok := e.counters[d.ReusedFrom]; ok && reflect.DeepEqual(earlier, d.Counters) {
		return nil
	}
	return &d.Counters
}

func sameSlice(a, b []Instruction) bool { return len(a) == len(b) && len(a) > 0 && &a[0] == &b[0] }

// isListing reports whether instructions have texts and rising offsets, on which a delta relies.
func isListing(instructions []Instruction) bool {
	for i := range instructions {
		if instructions[i].Text == "" || i > 0 && instructions[i].Offset <= instructions[i-1].Offset {
			return false
		}
	}
	return len(instructions) > 0
}

// deltaOf is empty for a kernel's first dispatch.
func (e *Encoder) deltaOf(kernel kernelKey, instructions []Instruction) delta {
	hash := e.hash(kernel, instructions)
	if place, ok := e.places[hash]; ok {
		e.latest[kernel] = listing{place, instructions}
		return delta{Like: &place}
	}
	if len(e.places) == rememberedListings {
		clear(e.places)
	}
	earlier, ok := e.latest[kernel]
	e.places[hash], e.latest[kernel] = e.count, listing{e.count, instructions}
	if !ok {
		return delta{}
	}
	d, rest := delta{Like: &earlier.place}, earlier.instructions
	for _, now := range instructions {
		for ; len(rest) > 0 && rest[0].Offset < now.Offset; rest = rest[1:] {
			d.Dropped = append(d.Dropped, rest[0].Offset)
		}
		var before Instruction
		if len(rest) > 0 && rest[0].Offset == now.Offset {
			before, rest = rest[0], rest[1:]
		}
		if now.Text == before.Text && now.Comment == before.Comment {
			if now.Executed == before.Executed && now.Waste == before.Waste && maps.Equal(now.WaveCycles, before.WaveCycles) && slices.Equal(now.Waits, before.Waits) {
				continue
			}
			now.Text, now.Comment = "", ""
		}
		d.Changed = append(d.Changed, change(now))
	}
	for _, gone := range rest {
		d.Dropped = append(d.Dropped, gone.Offset)
	}
	return d
}

func (e *Encoder) hash(kernel kernelKey, instructions []Instruction) uint64 {
	type row struct {
		text, comment                   string
		offset, executed, cycles, waits uint64
		waste                           Waste
	}
	type total struct {
		reason string
		cycles uint64
	}
	var h maphash.Hash
	h.SetSeed(e.seed)
	maphash.WriteComparable(&h, kernel)
	for _, i := range instructions {
		r := row{text: i.Text, comment: i.Comment, offset: i.Offset, executed: i.Executed, waits: uint64(len(i.Waits)), waste: i.Waste}
		for reason, cycles := range i.WaveCycles {
			r.cycles += maphash.Comparable(e.seed, total{reason, cycles}) // a sum has no order
		}
		maphash.WriteComparable(&h, r)
		for _, wait := range i.Waits {
			maphash.WriteComparable(&h, wait)
		}
	}
	return h.Sum64()
}

// apply returns the instructions that d makes of earlier ones, which it leaves as they are.
func (d *delta) apply(earlier []Instruction) []Instruction {
	if len(d.Changed)+len(d.Dropped) == 0 {
		return earlier
	}
	all := slices.Clone(earlier)
	for _, c := range d.Changed {
		i, found := slices.BinarySearchFunc(earlier, c.Offset, byOffset)
		if !found {
			all = append(all, Instruction(c))
			continue
		}
		if c.Text == "" {
			c.Text, c.Comment = earlier[i].Text, earlier[i].Comment
		}
		all[i] = Instruction(c)
	}
	slices.Sort(d.Dropped)
	all = slices.DeleteFunc(all, func(i Instruction) bool {
		_, dropped := slices.BinarySearch(d.Dropped, i.Offset)
		return dropped
	})
	slices.SortStableFunc(all, func(a, b Instruction) int { return cmp.Compare(a.Offset, b.Offset) })
	return all
}

func byOffset(i Instruction, offset uint64) int { return cmp.Compare(i.Offset, offset) }
