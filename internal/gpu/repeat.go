package gpu

import (
	"context"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/reuse"
	"github.com/wavesim/wavesim/sampler/truth"
)

// runOrReuse simulates a launch, unless it is known to repeat an earlier one.
func (d *Device) runOrReuse(ctx context.Context, l *launching) (*truth.Dispatch, error) {
	if !l.mayRepeat() {
		result, _, err := d.simulateAs(ctx, l, d.history.NewLaunch())
		return result, err
	}
	if d.repeats == nil {
		d.repeats = reuse.NewTable(d.Space, &d.history)
	}
	known := d.repeats.Find(reuse.Key{
		Code: l.dispatch.Code, Grid: l.Grid, Arguments: xxh3.Hash128(d.runtime.Data), Timed: l.Mode != Functional, Recorded: l.Recorder != nil,
	}, l.Untimed)
	if l.known = known; l.Untimed && known.Repeats() {
		known.Replay()
		return &truth.Dispatch{CodeObjectID: l.Module.ID, Summary: truth.Summary{Kernel: l.Kernel.FormattedName(), Reused: true}}, nil
	}
	after, decided := []reuse.Step(nil), !l.Untimed
	if l.timed() {
		after, decided = d.history.Before(known.Step)
	}
	if earlier := known.Result(after); earlier != nil && decided {
		return d.repeat(l, known, *earlier), nil
	}

	after = slices.Clone(after)
	if known.Records() {
		l.dispatch.Written = new(memory.WriteSet)
	}
	endLog := d.Space.LogReads()
	result, exact, err := d.simulateAs(ctx, l, known.Step)
	read := slices.DeleteFunc(endLog(), func(r *memory.Region) bool { return r == d.runtime })
	// A kernel that prints or allocates reads the host's buffers for that.
	if err != nil || slices.ContainsFunc(read, d.hostcall.Owns) {
		return result, err
	}
	if !known.Repeats() {
		known.Learn(read, l.dispatch.Written, l.census, result.WaveInstructions)
	}
	if decided && exact {
		known.Keep(after, result)
	}
	return result, nil
}

// mayRepeat reports whether reuse is asked for, and the kernel cannot tell one launch from the next.
func (l *launching) mayRepeat() bool {
	// An interval that was asked for holds for every launch, and a reused one has no samples.
	if !l.Reuse || l.Timeline != nil || l.Recorder != nil && l.Recorder.sampling.Interval != 0 {
		return false
	}
	numbered := slices.ContainsFunc(l.dispatch.SGPRs, func(s codeobj.InitialSGPR) bool { return s.Kind == codeobj.SGPRDispatchID })
	return !numbered && !l.dispatch.ReadsClock
}

// simulateAs runs a launch as a step of the history, and reports whether the caches that it found were exact.
func (d *Device) simulateAs(ctx context.Context, l *launching, step reuse.Step) (result *truth.Dispatch, exact bool, err error) {
	if !l.timed() {
		result, err = d.simulate(ctx, l)
		return result, true, err
	}
	d.catchUp()
	l.approximateCaches, d.approximate = d.approximate, false
	defer d.history.Simulated(step)
	result, err = d.simulateTimed(ctx, l)
	return result, !l.approximateCaches, err
}

// repeat gives a launch the results and the time of an earlier one, but none of its samples.
func (d *Device) repeat(l *launching, known *reuse.Launch, result truth.Dispatch) *truth.Dispatch {
	known.Replay()
	result.Reused, result.ReusedFrom, result.Samples, result.Cold = true, result.ID, 0, false
	if l.Mode == Functional {
		return &result
	}
	result.Notes = nil // they stand with the launch that it repeats
	if e := result.Extrapolation; e != nil {
		result.Extrapolation = new(*e)
		result.Extrapolation.DistinctStates = 0
	}
	if l.Recorder != nil {
		r := l.Recorder.start(l)
		result.ID, r.dispatch().End = r.id, r.dispatch().Start+result.TimeNS
		r.Truth.Dispatches = append(r.Truth.Dispatches, result)
	}
	d.deferStep(known.Step)
	d.passThrottled(&result.Summary)
	return &result
}
