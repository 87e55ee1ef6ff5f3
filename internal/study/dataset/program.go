package dataset

import (
	"context"
	"fmt"
	"sync"

	"github.com/wavesim/wavesim/internal/launch/spec"
	"github.com/wavesim/wavesim/internal/runtime/hipexec"
	"github.com/wavesim/wavesim/internal/study/batch"
)

// simulateProgram makes a run of one of a program's launches. It draws a kernel
// first, so that one which is launched thousands of times does not crowd out the rest.
func (t *trial) simulateProgram(ctx context.Context, drawn spec.Spec, files *batch.Files) error {
	program := hipexec.ProgramOf(drawn, hipexec.Settings{Threads: 1})
	key := fmt.Sprintf("%q", [][]string{drawn.Program, drawn.Overrides, {drawn.Chip, drawn.Kernel}})
	list, _ := t.spec.calls.LoadOrStore(key, sync.OnceValues(func() ([][]hipexec.Call, error) { return program.Calls(ctx) }))
	calls, err := list.(func() ([][]hipexec.Call, error))()
	if err != nil {
		return err
	}
	call := pick(t.random, pick(t.random, calls))
	t.Launch = call.Number
	return program.WithSaved(ctx, call, func(path string) (err error) {
		drawn.Program, drawn.File, drawn.Kernel = nil, path, ""
		if t.job, err = new(spec.Loader).Job(ctx, drawn); err != nil {
			return err
		}
		return t.simulate(ctx, files)
	})
}
