package main

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/launch/whatif"
)

// whatIfFlags ask for the ranked table of limits.
type whatIfFlags struct {
	all  bool
	hits []string

	limits  []whatif.Limit
	out     io.Writer
	ranking *whatif.Ranking
}

func (f *whatIfFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.all, "what-if", false, "simulate again with one limit lifted at a time, and rank the speed-ups")
	cmd.Flags().StringArrayVar(&f.hits, "what-if-hit", nil, "simulate again with the loads at `FILE:LINE` always hitting")
}

func (f *whatIfFlags) start(s *simulation) (err error) {
	if f.all {
		f.limits = slices.Clone(whatif.All)
	}
	for _, place := range f.hits {
		limit, err := whatif.Hit(place)
		if err != nil {
			return err
		}
		f.limits = append(f.limits, limit)
	}
	switch {
	case f.limits == nil:
	case s.recorder == nil:
		err = errors.New("--what-if needs timing; leave out --functional")
	default:
		f.out, err = s.files.Reserve(s.files.Prefix + whatif.Suffix)
	}
	return err
}

func (f *whatIfFlags) rank(cmd *cobra.Command, s *simulation) (err error) {
	if f.limits == nil {
		return nil
	}
	progress, finish := newProgress("limits")
	defer finish()
	if f.ranking, err = whatif.Rank(cmd.Context(), *s.job, &s.exact.Dispatches[0], f.limits, progress); err != nil {
		return err
	}
	return output.JSON(f.out, f.ranking)
}

func (f *whatIfFlags) print(w io.Writer) error {
	if f.ranking == nil {
		return nil
	}
	return f.ranking.WriteText(w)
}
