package dataset

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/study/batch"
)

const train, test = "train", "test"

// firstSplit places a family's runs until all labels are known.
func (s *Spec) firstSplit(family string) string {
	sum := sha256.Sum256(fmt.Append(nil, s.seed, family))
	if float64(binary.BigEndian.Uint32(sum[:])) < s.testShare*(1<<32) {
		return test
	}
	return train
}

func partitionOf(split string) string { return "/split=" + split + "/" }

// settleSplits gives each family its last split, and says which files that moves.
func (s *Spec) settleSplits(records []batch.Record[Run]) map[string]string {
	tested, moves := s.testFamilies(finished(records)), map[string]string{}
	for i := range records {
		r, split := &records[i].Result, train
		if tested[r.Family] {
			split = test
		}
		if r.Split == "" { // it failed before its kernel was known
			continue
		}
		for name := range records[i].Files {
			if to := strings.Replace(name, partitionOf(r.Split), partitionOf(split), 1); to != name {
				moves[name] = to
			}
		}
		r.Split = split
	}
	return moves
}

func finished(records []batch.Record[Run]) (runs []*Run) {
	for i := range records {
		if records[i].Error == "" {
			runs = append(runs, &records[i].Result)
		}
	}
	return runs
}

// A stratum is runs of which the test split should get its share.
type stratum struct {
	weight       float64
	runs, tested int
}

// A stratifier moves whole families between the splits.
type stratifier struct {
	share  float64
	strata []stratum
	// counts has each family's runs in each stratum.
	counts [][]int
	tested []bool
}

// testFamilies starts from the first splits, and moves or swaps families while that evens out the labels.
func (s *Spec) testFamilies(runs []*Run) map[string]bool {
	names, f := stratify(runs, s.testShare)
	for i, name := range names {
		if s.firstSplit(name) == test {
			f.flip(i)
		}
	}
	// Among more families than this, single moves are fine enough.
	const mostToSwap = 200
	for improved := s.testShare > 0 && s.testShare < 1; improved; {
		improved = false
		for i := range names {
			improved = f.try(i) || improved
			for j := 0; j < i && len(names) <= mostToSwap; j++ {
				improved = f.tested[i] != f.tested[j] && f.try(i, j) || improved
			}
		}
	}
	tested := map[string]bool{}
	for i, name := range names {
		tested[name] = f.tested[i]
	}
	return tested
}

// stratify makes strata of all runs, of each main label and of each label, and lists the families.
func stratify(runs []*Run, share float64) ([]string, *stratifier) {
	const wholeWeight, mainWeight, labelWeight = 8, 1, 0.25
	f, places, members := &stratifier{share: share}, map[string]int{}, map[string][]int{}
	for _, r := range runs {
		join := func(name string, weight float64) {
			if _, known := places[name]; !known {
				places[name], f.strata = len(f.strata), append(f.strata, stratum{weight: weight})
			}
			f.strata[places[name]].runs++
			members[r.Family] = append(members[r.Family], places[name])
		}
		join("", wholeWeight)
		join("main "+r.Label, mainWeight)
		for _, label := range r.Labels {
			join(label, labelWeight)
		}
	}
	names := slices.Sorted(maps.Keys(members))
	for _, name := range names {
		counts := make([]int, len(f.strata))
		for _, place := range members[name] {
			counts[place]++
		}
		f.counts, f.tested = append(f.counts, counts), append(f.tested, false)
	}
	return names, f
}

func (f *stratifier) flip(families ...int) {
	for _, family := range families {
		f.tested[family] = !f.tested[family]
		for i, count := range f.counts[family] {
			if !f.tested[family] {
				count = -count
			}
			f.strata[i].tested += count
		}
	}
}

// try flips families if that lowers the cost.
func (f *stratifier) try(families ...int) bool {
	before := f.cost()
	f.flip(families...)
	if f.cost() < before {
		return true
	}
	f.flip(families...)
	return false
}

// cost sums the strata's squared errors. A label that cannot be learned is worse than one that cannot be tested.
func (f *stratifier) cost() (cost float64) {
	const untested, unlearned = 0.25, 1
	for _, s := range f.strata {
		off := float64(s.tested)/float64(s.runs) - f.share
		own := float64(off * off) // not fused, so that every host gives the same splits
		switch s.tested {
		case 0:
			own += untested
		case s.runs:
			own += unlearned
		}
		cost += float64(s.weight * own)
	}
	return cost
}
