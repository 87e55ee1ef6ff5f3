package profiler

import (
	"context"
	"errors"
	"slices"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/launch/whatif"
)

func (s *session) startRanking() (err error) {
	if s.WhatIf {
		s.limits = slices.Clone(whatif.All)
	}
	for _, place := range s.WhatIfHits {
		limit, err := whatif.Hit(place)
		if err != nil {
			return err
		}
		s.limits = append(s.limits, limit)
	}
	switch {
	case s.limits == nil:
	case s.recorder == nil:
		err = errors.New("--what-if needs timing; leave out --functional")
	default:
		s.rankingFile, err = s.files.Reserve(s.files.Prefix + whatif.Suffix)
	}
	return err
}

func (s *session) rank(ctx context.Context) (err error) {
	if s.limits == nil {
		return nil
	}
	progress, finish := s.Progress("limits")
	defer finish()
	if s.ranking, err = whatif.Rank(ctx, *s.job, &s.exact.Dispatches[0], s.limits, progress); err != nil {
		return err
	}
	return output.JSON(s.rankingFile, s.ranking)
}
