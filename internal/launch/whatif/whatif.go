// Package whatif finds what would help a launch: it simulates it again with
// one limit of the chip lifted at a time, or as if one edit had been made.
package whatif

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/base/parallel"
	"github.com/wavesim/wavesim/internal/base/versions"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/gpu/timed"
	"github.com/wavesim/wavesim/internal/launch"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/internal/report/ranking"
	"github.com/wavesim/wavesim/sampler/truth"
)

// Suffix follows the output prefix in the name of a ranking's file.
const Suffix = ranking.Suffix

// The results are part of a report.
type (
	Ranking       = ranking.Ranking
	KernelRanking = ranking.Kernel
	Gain          = ranking.Gain
)

// A Limit is something that holds kernels back, and the way to lift it.
type Limit struct {
	ID, Change string
	set        func(*chip.Chip) string // overrides, with spaces between them
	lift       timed.Lift
	hit        profile.Frame
	// needs, if set, starts a mnemonic without which the limit cannot matter.
	needs []string
	// applies, if set, tells whether it can matter to a launch.
	applies func(*truth.Dispatch) bool
	// Warmup is the least number of launches that come first.
	Warmup int
}

var matrixMnemonics = []string{"v_mfma", "v_smfmac", "v_wmma", "v_swmmac"}

func fixed(overrides string) func(*chip.Chip) string {
	return func(*chip.Chip) string { return overrides }
}

// All lists the limits that every launch is tried with.
var All = []Limit{
	{ID: "latency", Change: "every cache and DRAM answers at once",
		set: fixed("l1.latency=8 l2.latency=8 infinity_cache.latency=8 dram.latency=8 scalar_cache.latency=8 tlb.latency=0")},
	{ID: "bandwidth", Change: "memory moves any amount of data at once",
		set: fixed("dram.bandwidth=10000000 infinity_cache.bandwidth=10000000 l2.bytes_per_cycle=65536 l1.bytes_per_cycle=65536 " +
			"address.quads=0 tlb.queue=64 l2.write_cycles=0.01 l2.partial_cycles=0 l2.requests_per_cycle=64 " +
			"address.cycles=1 address.lookups_per_cycle=64 l1.queue=4096 l2.queue=4096 dram.queue=65536 l2.atomic_cycles=0")},
	{ID: "bank_conflicts", Change: "LDS has no bank conflicts", set: fixed("lds.conflict_cycles=0"),
		applies: func(base *truth.Dispatch) bool { return base.Counters.BankConflictCycles > 0 }},
	{ID: "fetch", Change: "instructions are always ready, also after a branch", lift: timed.Lift{Fetch: true}},
	{ID: "barriers", Change: "no wave waits at a barrier", lift: timed.Lift{Barriers: true}, needs: []string{"s_barrier"}},
	{ID: "occupancy", Change: "registers and LDS let every wave slot fill",
		applies: func(base *truth.Dispatch) bool { return base.Counters.Occupancy.LimitedBy != "wave_slots" },
		set:     func(c *chip.Chip) string { return scaled(c, 32, 0, "unit.vgprs", "unit.sgprs", "lds.bytes") }},
	{ID: "dependencies", Change: "every result can be used in the next slot",
		set: fixed("forward.valu_to_valu=1 forward.transcendental_to_valu=1 forward.valu_to_salu=1 forward.valu_to_memory=1 " +
			"forward.salu_to_salu=1 forward.salu_to_branch=1 forward.salu_to_memory=1 forward.salu_float=1 forward.drains=0")},
	{ID: "valu", Change: "vector arithmetic takes no time", lift: timed.Lift{VALU: true}},
	{ID: "transcendental", Change: "transcendentals run as fast as additions",
		set: func(c *chip.Chip) string {
			return fmt.Sprintf("valu.transcendental=%d valu.f64_transcendental=%[1]d", c.VALU.Cycles)
		}, needs: []string{"v_exp", "v_log", "v_rcp", "v_rsq", "v_sqrt", "v_sin", "v_cos"}},
	{ID: "matrix", Change: "a matrix instruction takes one issue slot", set: fixed("matrix.speed=1000"), needs: matrixMnemonics},
}

// Hit returns the limit that the loads of a source line, FILE:LINE, miss the
// nearest cache. The file may lack its folders.
func Hit(place string) (Limit, error) {
	colon := strings.LastIndexByte(place, ':')
	line, err := strconv.Atoi(place[colon+1:])
	if colon < 1 || err != nil || line < 1 {
		return Limit{}, fmt.Errorf("%q is not FILE:LINE, such as gemm.hip:15", place)
	}
	return Limit{ID: place, Change: "the loads on that line always hit", hit: profile.Frame{File: place[:colon], Line: line}}, nil
}

// Choose returns all limits and edits or none, and then those of some source lines.
func Choose(all bool, places []string) (limits []Limit, err error) {
	if all {
		limits = slices.Concat(All, Edits)
	}
	for _, place := range places {
		limit, err := Hit(place)
		if err != nil {
			return nil, err
		}
		limits = append(limits, limit)
	}
	return limits, nil
}

// Lookup returns the limit of an ID.
func Lookup(id string) (Limit, error) {
	for _, l := range slices.Concat(All, Edits) {
		if l.ID == id {
			return l, nil
		}
	}
	return Hit(id)
}

// IsHit reports whether the limit is that of a source line.
func (l *Limit) IsHit() bool { return l.hit.Line != 0 }

// Matters reports whether a launch ran any instruction that the limit holds back.
func (l *Limit) Matters(base *truth.Dispatch) bool {
	if l.applies != nil {
		return l.applies(base)
	}
	return !l.IsHit() && l.needs == nil || slices.ContainsFunc(base.Instructions, func(i truth.Instruction) bool {
		return l.IsHit() && l.picks(i.Text, i.Comment) || slices.ContainsFunc(l.needs, func(prefix string) bool { return strings.HasPrefix(i.Text, prefix) })
	})
}

// Chip returns a chip without the limit.
func (l *Limit) Chip(c *chip.Chip) (*chip.Chip, error) {
	if l.set == nil {
		return c, nil
	}
	return c.With(strings.Fields(l.set(c))...)
}

// Lift returns what the scheduler must leave out for a module's launch on that chip.
func (l *Limit) Lift(module *gpu.Module) timed.Lift {
	lift := l.lift
	if l.IsHit() {
		lift.Hits = func(op *emu.Op) bool { return l.picks(op.Inst.String(), module.Comment(op.Addr-module.Base)) }
	}
	return lift
}

// picks reports whether an instruction is a load on the limit's line, or inlined there.
func (l *Limit) picks(text, comment string) bool {
	name, _, _ := strings.Cut(text, " ")
	return strings.Contains(name, "_load") && !strings.HasPrefix(name, "ds_") &&
		slices.ContainsFunc(profile.ParseStack(comment), func(f profile.Frame) bool {
			return f.Line == l.hit.Line && strings.HasSuffix("/"+path.Clean(f.File), path.Clean("/"+l.hit.File))
		})
}

// Check returns an error if the limit names a line on which the launch ran no load.
func (l *Limit) Check(base *truth.Dispatch) error {
	if !l.IsHit() || l.Matters(base) {
		return nil
	}
	var places []string
	for _, i := range base.Instructions {
		home := profile.ParseStack(i.Comment).Home()
		if here := (Limit{hit: home}); here.picks(i.Text, i.Comment) && !slices.Contains(places, home.Short()) {
			places = append(places, home.Short())
		}
	}
	return fmt.Errorf("no load ran at %s; the lines with loads are: %s", l.ID, cmp.Or(strings.Join(places, ", "), "none (compile with -g)"))
}

// SpeedUp simulates a job with the limit lifted. Base is its run as it is.
func (l *Limit) SpeedUp(ctx context.Context, j launch.Job, base *truth.Dispatch) (float64, error) {
	if !l.Matters(base) {
		return 1, nil
	}
	lifted, err := l.simulate(ctx, j, base)
	if err != nil {
		return 0, err
	}
	return profile.Ratio(base.TimeNS, lifted.TimeNS), nil
}

func (l *Limit) simulate(ctx context.Context, j launch.Job, base *truth.Dispatch) (_ *truth.Dispatch, err error) {
	if j.Chip, err = l.Chip(j.Chip); err != nil {
		return nil, err
	}
	if l.Warmup > j.Warmup { // the launch may then start from other data
		j.Census = nil
	}
	j.SkipResults, j.CheckLDS, j.Trace, j.Timeline, j.Progress = true, false, nil, nil, nil
	j.CheckHazards, j.Warmup, j.Warn = false, max(j.Warmup, l.Warmup), nil
	j.Stdout, j.Stderr = nil, nil
	if l.lift.Barriers && !base.Extrapolated { // without barriers a kernel races, and may wait for ever
		j.WaveLimit = int64(2 * base.WaveInstructions)
	}
	loaded, err := j.Load()
	if err != nil {
		return nil, err
	}
	loaded.Launch.Lift = l.Lift(loaded.Launch.Module)
	return loaded.Run(ctx, nil)
}

// Rank lifts each limit in turn, on as many threads as the job has. Progress may be nil.
func Rank(ctx context.Context, j launch.Job, base *truth.Dispatch, limits []Limit, progress func(done, total int64)) (*Ranking, error) {
	for i := range limits {
		if err := limits[i].Check(base); err != nil {
			return nil, err
		}
	}
	r := &Ranking{Version: versions.WhatIf, TimeNS: base.TimeNS, Extrapolated: base.Extrapolated, Results: ranking.Results{Gains: make([]Gain, len(limits))}}
	if base.Extrapolated && j.Mode == gpu.Budgeted && cmp.Or(j.Budget, gpu.DefaultBudget) == gpu.DefaultBudget {
		// Much of a short excerpt's error cancels between two runs, so gains are measured against a short one too.
		j.Thrifty, j.Census = true, new(gpu.Census)
		var err error
		if base, err = new(Limit).simulate(ctx, j, base); err != nil {
			return nil, err
		}
	}
	threads := j.Threads
	j.Threads = 1
	err := parallel.Each(ctx, len(limits), threads, progress, func(ctx context.Context, i int) error {
		own := j
		if j.Census != nil {
			own.Census = new(*j.Census)
		}
		speedUp, err := limits[i].SpeedUp(ctx, own, base)
		if r.Gains[i] = (Gain{Limit: limits[i].ID, Change: limits[i].Change, SpeedUp: speedUp}); err != nil {
			r.Gains[i].Error = err.Error()
		}
		return ctx.Err()
	})
	r.Sort()
	return r, err
}
