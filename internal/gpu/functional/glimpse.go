package functional

import (
	"context"
	"slices"

	"github.com/wavesim/wavesim/internal/base/parallel"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
)

// Glimpse executes so many instructions for each wave of a range of workgroups, and
// returns for each workgroup a sample of the cache lines that it loads. Memory does not change.
func Glimpse(ctx context.Context, d *dispatch.Dispatch, pool *parallel.Pool, first, end int64, instructions int) ([][]uint64, error) {
	const groupsInATask = 32
	d = d.Unwatched()
	d.LDSOrder = dispatch.Unordered
	loaded, groups := make([][]uint64, end-first), make([]*group, pool.Threads())
	coalescers := slices.Repeat([]memory.Coalescer{{LineBytes: SampledLineBytes}}, pool.Threads())
	pool.Each((len(loaded)+groupsInATask-1)/groupsInATask, true, func(worker, task int) {
		if groups[worker] == nil {
			groups[worker] = newGroup(d)
		}
		g, view, temps := groups[worker], d.Space.NewView(), emu.BorrowTemps()
		defer temps.Return()
		temps.Record = true
		var lines []memory.Line
		var sample []uint64
		g.watch = func(int, int, int64) {
			if temps.Access.Spaces&^memory.LDS != 0 && temps.Access.Kind == memory.Load {
				lines, _ = coalescers[worker].Coalesce(lines[:0], &temps.Access)
				sample = appendSampled(sample, lines)
			}
		}
		for i := task * groupsInATask; i < min((task+1)*groupsInATask, len(loaded)) && ctx.Err() == nil; i++ {
			g.start(first+int64(i), view)
			for range g.waves {
				if _, fault := g.run(instructions, temps, 0); fault != nil {
					break // the run that is timed will meet it
				}
			}
			slices.Sort(sample)
			loaded[i], sample = slices.Clone(slices.Compact(sample)), sample[:0]
		}
	})
	return loaded, ctx.Err()
}
