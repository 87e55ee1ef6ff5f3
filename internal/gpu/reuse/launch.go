package reuse

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/functional"
	"github.com/wavesim/wavesim/sampler/truth"
)

const (
	mostTimings = 8
	// Hashing so many bytes costs the host less than timing an instruction, or than starting a launch.
	bytesPerInstruction, bytesPerLaunch = 1 << 10, 1 << 20
	// instructionBytes is about what the truth of one instruction takes.
	instructionBytes = 512
)

// A Launch is what is known of one Key.
type Launch struct {
	// Step stands for the launch on its present input.
	Step Step
	// Census, if set, has the size of each workgroup on that input.
	Census []functional.Size

	table *Table
	key   Key
	bytes int
	// read are the regions that the last run read, and changes counts the runs in a row on new input.
	read    []place
	changes uint
	// before holds the contents of read as this run found them, if it is recorded.
	before map[place]memory.Digest

	// repeats is set while inputs and outputs hold for today's memory.
	repeats bool
	inputs  []input
	outputs []output
	timings []timing
}

// A place is a region by where it lies, since a tensor's next one may take its addresses.
type place struct{ base, stable, size uint64 }

func placeOf(r *memory.Region) place { return place{r.Base, r.Stable(r.Base), uint64(len(r.Data))} }

func (p place) in(space *memory.Space) *memory.Region {
	if r := space.Find(p.base, 1); r != nil && placeOf(r) == p {
		return r
	}
	return nil
}

type input struct {
	place
	digest memory.Digest
}

// An output holds the bytes of its spans, one after another.
type output struct {
	place
	spans []span
	data  []byte
	// filled is the region if the run wrote most of it, and digest what it then held.
	// To find it unchanged costs half as much as to write it again.
	filled *memory.Region
	digest memory.Digest
}

type span struct{ offset, size uint64 }

type timing struct {
	after  []Step
	result *truth.Dispatch
}

// compare settles whether the results repeat, and otherwise whether to record this run.
func (l *Launch) compare(eager bool) {
	space, digests := l.table.space, map[place]memory.Digest{}
	changed := func(in input) bool {
		r := in.in(space)
		if r != nil {
			digests[in.place] = r.Digest()
		}
		return r == nil || digests[in.place] != in.digest
	}
	gone := func(out output) bool { return out.in(space) == nil }
	if l.repeats && !slices.ContainsFunc(l.outputs, gone) && !slices.ContainsFunc(l.inputs, changed) {
		l.changes = 0
		return
	}
	l.Step, l.repeats, l.inputs, l.outputs, l.timings, l.before = l.table.history.NewLaunch(), false, nil, nil, nil, nil
	l.Census = nil
	// A launch whose input keeps changing is recorded ever more rarely.
	if l.changes++; l.read == nil && (!eager || l.changes > 1) || l.changes > 4 && bits.OnesCount(l.changes) != 1 {
		return
	}
	for _, p := range l.read {
		if _, hashed := digests[p]; !hashed {
			changed(input{place: p})
		}
	}
	l.before = digests
}

// Repeats reports whether the launch's results are known.
func (l *Launch) Repeats() bool { return l.repeats }

// Records reports whether Learn wants the run's writes.
func (l *Launch) Records() bool { return l.before != nil }

// Result returns the outcome of a run on the same input after the same steps, or nil.
func (l *Launch) Result(after []Step) *truth.Dispatch {
	for _, t := range l.timings {
		if slices.Equal(t.after, after) {
			return t.result
		}
	}
	return nil
}

// Replay writes the launch's results to memory.
func (l *Launch) Replay() {
	for _, out := range l.outputs {
		r, data := out.in(l.table.space), out.data
		if r == out.filled && r.Digest() == out.digest {
			continue
		}
		for _, s := range out.spans {
			r.Put(s.offset, data[:s.size])
			data = data[s.size:]
		}
	}
}

// Learn takes what a run of so many wave-instructions read, and if it Records, what it wrote and any census that it took.
func (l *Launch) Learn(read []*memory.Region, written *memory.WriteSet, census []functional.Size, instructions uint64) {
	defer l.settle()
	before, bytes := l.before, uint64(0)
	l.before, l.read = nil, make([]place, len(read))
	for i, r := range read {
		l.read[i] = placeOf(r)
		bytes += l.read[i].size
	}
	if bytes > bytesPerLaunch+instructions*bytesPerInstruction {
		l.read = nil
	}
	if before == nil || l.read == nil {
		return
	}
	for i, p := range l.read {
		digest, hashed := before[p]
		if !hashed && written.Has(read[i]) {
			return
		} else if !hashed {
			digest = read[i].Digest()
		}
		l.inputs = append(l.inputs, input{p, digest})
	}
	for _, w := range written.Regions {
		l.outputs = append(l.outputs, outputOf(w))
	}
	l.repeats, l.Census = true, census
}

func outputOf(w *memory.WrittenRegion) output {
	out, bytes := output{place: placeOf(w.Region)}, uint64(0)
	for offset, size := range w.Spans() {
		out.spans, bytes = append(out.spans, span{offset, size}), bytes+size
	}
	out.data = make([]byte, 0, bytes)
	for _, s := range out.spans {
		out.data = append(out.data, w.Data[s.offset:][:s.size]...)
	}
	if bytes > out.size/2 {
		out.filled, out.digest = w.Region, w.Digest()
	}
	return out
}

// Keep remembers the outcome of a run after some steps, if its input is known.
func (l *Launch) Keep(after []Step, result *truth.Dispatch) {
	if l.repeats {
		l.timings = slices.Insert(l.timings[:min(len(l.timings), mostTimings-1)], 0, timing{after, result})
		l.settle()
	}
}

func (l *Launch) settle() {
	l.table.account(l)
	l.table.trim()
}

func (l *Launch) size() (bytes int) {
	for _, out := range l.outputs {
		bytes += len(out.data) + len(out.spans)*int(unsafe.Sizeof(span{}))
	}
	for _, t := range l.timings {
		bytes += len(t.after)*int(unsafe.Sizeof(Step{})) + len(t.result.Instructions)*instructionBytes
	}
	return bytes + len(l.Census)*int(unsafe.Sizeof(functional.Size{}))
}

func (l *Launch) regions() (regions []*memory.Region) {
	places := slices.Clone(l.read)
	for _, out := range l.outputs {
		places = append(places, out.place)
	}
	for _, p := range places {
		if r := p.in(l.table.space); r != nil {
			regions = append(regions, r)
		}
	}
	return regions
}
