// Package compare sets two profiles side by side, and tells the changes that
// exceed sampling noise from those that do not.
package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mathext"

	"github.com/wavesim/wavesim/internal/report/profile"
)

// falseAlarms is the chance that noise alone marks any row of a table.
const falseAlarms = 0.05

// Comparison is how profile B differs from profile A.
type Comparison struct {
	A, B    *profile.Profile `json:"-"`
	Shares  []Row            `json:"kernel_shares"`
	Kernels []Pair           `json:"kernels"`
	Notes   []string         `json:"notes"`
}

// Pair is a kernel that both profiles have.
type Pair struct {
	Name         string   `json:"name"`
	TimeA        float64  `json:"time_ns_a"` // of the mean dispatch; 0 if unknown
	TimeB        float64  `json:"time_ns_b"`
	States       []Row    `json:"states"`
	Lines        []Row    `json:"lines"`
	Instructions []Row    `json:"instructions"`
	Roofs        []Amount `json:"roofs,omitempty"`
	Counters     []Amount `json:"counters,omitempty"`
}

// Row is one thing's share of the time in each profile. Rows come the largest change first.
type Row struct {
	Name  string `json:"name"`
	Place string `json:"place,omitempty"`
	// A and B are shares, 0 to 1, and Change is B - A.
	A      float64 `json:"share_a"`
	B      float64 `json:"share_b"`
	Change float64 `json:"change"`
	// Noise is the largest change in that direction that sampling would explain.
	Noise       float64 `json:"noise"`
	Significant bool    `json:"significant"`
}

type label struct{ name, place string }

// side is the time of one profile's things, and the whole that they are shares of.
type side struct {
	time  map[label]uint64
	whole uint64
	exact bool
}

func newSide(p *profile.Profile, whole *profile.Tally) side {
	return side{map[label]uint64{}, whole.Time.Total(), p.Exact}
}

// Profiles compares b with a.
func Profiles(a, b *profile.Profile) *Comparison {
	c := &Comparison{A: a, B: b, Kernels: []Pair{}, Notes: []string{}}
	sharesA, sharesB := newSide(a, &a.Tally), newSide(b, &b.Tally)
	unpaired := slices.Clone(b.Kernels)
	for _, k := range a.Kernels {
		name := label{name: k.Name}
		if i := partner(k, a, b, unpaired); i >= 0 {
			pair := c.pair(k, unpaired[i])
			name.name, c.Kernels = pair.Name, append(c.Kernels, pair)
			sharesB.time[name] = unpaired[i].Time.Total()
			unpaired = slices.Delete(unpaired, i, i+1)
		}
		sharesA.time[name] = k.Time.Total()
	}
	for _, k := range unpaired {
		sharesB.time[label{name: k.Name}] += k.Time.Total()
	}
	c.Shares = []Row{}
	if sharesA.whole > 0 && sharesB.whole > 0 {
		c.Shares = rows(sharesA, sharesB)
	}
	if len(c.Kernels) == 0 {
		c.note("No kernel is in both captures. --kernel can narrow each to one, and then their names do not matter.")
	}
	if a.Methods != nil && b.Methods != nil && !slices.Equal(a.Methods, b.Methods) {
		c.note("The sampling methods differ. Host-trap samples land up to two instructions late, so trust lines over instructions.")
	}
	return c
}

// partner prefers the same name, then the same name but for its parameters.
// Two lone kernels are partners whatever they are called.
func partner(k *profile.Kernel, a, b *profile.Profile, candidates []*profile.Kernel) int {
	if len(a.Kernels) == 1 && len(b.Kernels) == 1 {
		return 0
	}
	if i := slices.IndexFunc(candidates, func(other *profile.Kernel) bool { return other.Name == k.Name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(candidates, func(other *profile.Kernel) bool {
		return other.ShortName() == k.ShortName() && !slices.ContainsFunc(a.Kernels, func(own *profile.Kernel) bool { return own.Name == other.Name })
	})
}

func (c *Comparison) note(note string) {
	if !slices.Contains(c.Notes, note) {
		c.Notes = append(c.Notes, note)
	}
}

func (c *Comparison) pair(a, b *profile.Kernel) Pair {
	meanTime := func(k *profile.Kernel) float64 { return profile.Ratio(k.Nanoseconds, uint64(k.Dispatches)) }
	pair := Pair{Name: a.Name, TimeA: meanTime(a), TimeB: meanTime(b), States: []Row{}, Lines: []Row{}}
	if a.Name != b.Name {
		pair.Name += " → " + b.Name
	}
	if isCold(a) != isCold(b) {
		c.note("Only one side is known to have started with cold caches, which alone can change the time. --warmup 1 warms them.")
	} else if isCold(a) {
		c.note("Both sides are cold launches. Warm ones, as with --warmup 1, can rank variants in another order.")
	}
	pair.Roofs, pair.Counters = roofs(a, b), counterRows(a.Counted, b.Counted)
	if a.Time.Total() == 0 || b.Time.Total() == 0 {
		pair.Instructions = []Row{}
		return pair
	}
	table := func(fill func(*profile.Kernel, map[label]uint64)) []Row {
		x, y := newSide(c.A, &a.Tally), newSide(c.B, &b.Tally)
		fill(a, x.time)
		fill(b, y.time)
		return rows(x, y)
	}
	if a.HasReasons() && b.HasReasons() {
		pair.States = table(func(k *profile.Kernel, time map[label]uint64) {
			for _, state := range k.Time.Ranked() {
				time[label{name: state.String()}] = k.Time[state]
			}
		})
	}
	hasLines := len(a.Lines) > 0 && len(b.Lines) > 0
	if hasLines {
		// Folders are left out: the two may have been compiled in different places.
		pair.Lines = table(func(k *profile.Kernel, time map[label]uint64) {
			for _, line := range k.Lines {
				time[label{name: line.Short()}] += line.Time.Total()
			}
		})
	}
	byOffset := sameCode(a, b)
	pair.Instructions = table(func(k *profile.Kernel, time map[label]uint64) {
		for _, inst := range k.Hottest() {
			name := label{name: inst.Label()}
			if hasLines {
				name.place = inst.Stack.Home().Short()
			}
			if byOffset && inst.HasOffset {
				name.place = strings.TrimSpace(fmt.Sprintf("%+#x %s", int64(inst.Offset-k.Entry), name.place))
			}
			time[name] += inst.Time.Total()
		}
	})
	if !byOffset {
		c.note("Instructions are matched by text and source line, because the code differs or a capture has no PCs.")
	}
	return pair
}

// isCold reports whether a simulation found the caches cold for at least half of a kernel's dispatches.
func isCold(k *profile.Kernel) bool {
	return k.ColdDispatches > 0 && 2*k.ColdDispatches >= k.Dispatches
}

// sameCode reports whether two kernels have the same text wherever both have one, and have that somewhere.
func sameCode(a, b *profile.Kernel) (same bool) {
	texts := map[uint64]string{}
	for _, inst := range a.Instructions {
		if inst.HasOffset {
			texts[inst.Offset-a.Entry] = inst.Text
		}
	}
	for _, inst := range b.Instructions {
		if text, shared := texts[inst.Offset-b.Entry]; shared && inst.HasOffset {
			if same = text == inst.Text; !same {
				return false
			}
		}
	}
	return same
}

// estimate gives Clopper and Pearson's interval. So far out in the tails,
// Wilson's would take one sample of a rare instruction for a change.
func (s side) estimate(name label, tail float64) profile.Estimate {
	share := profile.Ratio(s.time[name], s.whole)
	e := profile.Estimate{Share: share, Low: share, High: share}
	hits, misses := float64(s.time[name]), float64(s.whole-min(s.whole, s.time[name]))
	if !s.exact && hits > 0 {
		e.Low = mathext.InvRegIncBeta(hits, misses+1, tail)
	}
	if !s.exact && misses > 0 {
		e.High = mathext.InvRegIncBeta(hits+1, misses, 1-tail)
	}
	return e
}

// rows combines the two sides' intervals by Newcombe's method, with
// Bonferroni's correction for the number of rows.
func rows(a, b side) []Row {
	for name := range b.time {
		a.time[name] += 0
	}
	tail := falseAlarms / 2 / float64(max(len(a.time), 1))
	table := []Row{}
	for name := range a.time {
		x, y := a.estimate(name, tail), b.estimate(name, tail)
		row := Row{Name: name.name, Place: name.place, A: x.Share, B: y.Share, Change: y.Share - x.Share}
		if row.Change < 0 {
			x, y = y, x
		}
		row.Noise = math.Hypot(x.High-x.Share, y.Share-y.Low)
		row.Significant = math.Abs(row.Change) > row.Noise
		table = append(table, row)
	}
	slices.SortFunc(table, func(x, y Row) int {
		return cmp.Or(cmp.Compare(math.Abs(y.Change), math.Abs(x.Change)), cmp.Compare(y.A, x.A), cmp.Compare(x.Name, y.Name), cmp.Compare(x.Place, y.Place))
	})
	return table
}
