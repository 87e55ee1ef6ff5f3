package profiler

import (
	"bytes"
	"context"
	"errors"

	"github.com/wavesim/wavesim/internal/base/output"
	"github.com/wavesim/wavesim/internal/launch/whatif"
	"github.com/wavesim/wavesim/report"
)

func (s *session) startRanking() (err error) {
	s.limits, err = whatif.Choose(s.WhatIf, s.WhatIfHits)
	switch {
	case s.limits == nil:
	case s.recorder == nil:
		err = errors.New("--what-if needs timing; leave out --functional")
	default:
		s.rankingFile, err = s.files.Reserve(s.files.Prefix + whatif.Suffix)
	}
	return err
}

func (s *session) addRanking(to *report.Profile) error {
	if s.ranking == nil {
		return nil
	}
	var file bytes.Buffer
	if err := output.JSON(&file, s.ranking); err != nil {
		return err
	}
	return to.AddWhatIf(&file)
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
