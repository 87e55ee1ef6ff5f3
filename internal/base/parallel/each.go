package parallel

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Each calls do for 0 to count-1 on several threads, 0 for all cores, and stops
// at the first error. Progress may be nil, and is called by one thread at a time.
func Each(ctx context.Context, count, threads int, progress func(done, total int64), do func(context.Context, int) error) error {
	if threads == 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(threads)
	var lock sync.Mutex
	var done int64
	for i := 0; i < count && groupCtx.Err() == nil; i++ {
		group.Go(func() error {
			err := do(groupCtx, i)
			lock.Lock()
			defer lock.Unlock()
			done++
			if progress != nil {
				progress(done, int64(count))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
