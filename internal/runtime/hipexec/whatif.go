package hipexec

import (
	"context"
	"fmt"
	"slices"

	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/internal/launch/whatif"
	"github.com/wavesim/wavesim/internal/report/profile"
)

// rank runs the program again for each limit that could matter to it. The runs
// come one after the other, since a program may write files.
func (p Program) rank(ctx context.Context, base *Totals, progress func(done, total int64)) (*whatif.Ranking, error) {
	limits, err := whatif.Choose(p.WhatIf, p.WhatIfHits)
	if err != nil {
		return nil, err
	}
	r := &whatif.Ranking{Version: versions.WhatIf, TimeNS: base.TimeNS, Extrapolated: base.Extrapolated > 0}
	kernels := base.Kernels()
	for _, k := range kernels {
		r.Kernels = append(r.Kernels, whatif.KernelRanking{Kernel: k.Kernel, Launches: k.Timed, TimeNS: k.TimeNS})
	}
	p.WhatIf, p.WhatIfHits, p.Save, p.Timeline = false, nil, nil, ""
	for done, limit := range limits {
		if progress != nil {
			progress(int64(done), int64(len(limits)))
		}
		lifted, err := base, error(nil)
		if p.Lift = limit.ID; slices.Contains(base.limits, limit.ID) {
			lifted, err = p.Measure(ctx)
		} else if limit.IsHit() {
			err = fmt.Errorf("no load ran at %s", limit.ID)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		var speedUps []float64
		var nanoseconds float64
		if err == nil {
			speedUps, nanoseconds, err = compare(kernels, lifted)
		}
		if err != nil {
			r.Gains = append(r.Gains, whatif.Gain{Limit: limit.ID, Change: limit.Change, Error: err.Error()})
			continue
		}
		r.Gains = append(r.Gains, whatif.Gain{Limit: limit.ID, Change: limit.Change, SpeedUp: float64(base.TimeNS) / nanoseconds})
		for i, speedUp := range speedUps {
			r.Kernels[i].Gains = append(r.Kernels[i].Gains, whatif.Gain{Limit: limit.ID, Change: limit.Change, SpeedUp: speedUp})
		}
	}
	r.Sort()
	return r, nil
}

// compare returns each kernel's speed-up, and the time that all their launches would then take.
// It goes by the mean launch, since a benchmark repeats a faster kernel more often.
func compare(kernels []*Total, lifted *Totals) (speedUps []float64, nanoseconds float64, err error) {
	for _, k := range kernels {
		other := lifted.byKernel[k.Kernel]
		if other == nil {
			return nil, 0, fmt.Errorf("the program no longer launched %s", k.Kernel)
		}
		own := float64(other.TimeNS) * profile.Ratio(k.Timed, other.Timed)
		speedUps, nanoseconds = append(speedUps, float64(k.TimeNS)/own), nanoseconds+own
	}
	return speedUps, nanoseconds, nil
}
