// Package parallel runs many short batches of independent tasks on a few threads.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// spins is how often an idle worker looks for a batch before it sleeps. Waking
// a sleeping thread takes longer than most gaps between batches.
const spins = 2000

// A Pool is the caller's goroutine and some workers.
type Pool struct {
	batch   atomic.Pointer[batch]
	wake    []chan struct{}
	stopped sync.WaitGroup
}

type batch struct {
	do         func(worker, task int)
	tasks      int64
	next, done atomic.Int64
}

// NewPool starts a pool of a number of threads, which Close must stop.
func NewPool(threads int) *Pool {
	p := new(Pool)
	for worker := 1; worker < threads; worker++ {
		wake := make(chan struct{}, 1)
		p.wake = append(p.wake, wake)
		p.stopped.Go(func() { p.serve(worker, wake) })
	}
	return p
}

// Threads returns the number of workers, the caller included.
func (p *Pool) Threads() int { return len(p.wake) + 1 }

// Each calls do for every task and returns when all are done. Unless the batch
// is worth sharing, the caller does them all, as worker 0.
func (p *Pool) Each(tasks int, worthSharing bool, do func(worker, task int)) {
	if !worthSharing || tasks < 2 || len(p.wake) == 0 {
		for task := range tasks {
			do(0, task)
		}
		return
	}
	b := &batch{do: do, tasks: int64(tasks)}
	p.batch.Store(b)
	for _, wake := range p.wake[:min(len(p.wake), tasks-1)] {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
	b.work(0)
	for b.done.Load() < b.tasks {
		runtime.Gosched()
	}
}

// Close stops the workers.
func (p *Pool) Close() {
	for _, wake := range p.wake {
		close(wake)
	}
	p.stopped.Wait()
}

func (p *Pool) serve(worker int, wake chan struct{}) {
	for range wake {
		var last *batch
		for idle := 0; idle < spins; idle++ {
			if b := p.batch.Load(); b != last {
				b.work(worker)
				last, idle = b, 0
			}
			runtime.Gosched()
		}
	}
}

func (b *batch) work(worker int) {
	var done int64
	for task := b.next.Add(1) - 1; task < b.tasks; task = b.next.Add(1) - 1 {
		b.do(worker, int(task))
		done++
	}
	b.done.Add(done)
}
