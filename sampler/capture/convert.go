package capture

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/wavesim/wavesim/internal/formats/rocprof"
	"github.com/wavesim/wavesim/sampler/record"
)

// Convert writes the capture in one file to another, as CreateFile does. It
// returns the paths written and the number of samples.
func Convert(ctx context.Context, from, to string) (paths []string, samples int64, err error) {
	return copySamples(ctx, from, func(c *record.Capture) (*Writer, error) { return CreateFile(to, c) })
}

// workloadCopy is where later releases of rocprof-compute look for the results: under a process id.
const workloadCopy = "1_" + rocprof.WorkloadPrefix + rocprof.ResultsSuffix

// ConvertToWorkload is Convert into a folder that `rocprof-compute analyze` opens.
// The year, 2025 or 2026, picks the release whose layout is written.
func ConvertToWorkload(ctx context.Context, from, dir string, year int) (paths []string, samples int64, err error) {
	return copySamples(ctx, from, func(c *record.Capture) (*Writer, error) {
		release := rocprof.Release(year)
		extras, err := rocprof.WorkloadFiles(c, release)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", from, err)
		}
		w, err := Create(dir, rocprof.WorkloadPrefix, []Format{JSON, CSV}, c)
		if err != nil {
			return nil, err
		}
		if release != rocprof.Release2025 {
			err = w.addSampleFile(filepath.Join(dir, workloadCopy), JSON)
		}
		for i := 0; i < len(extras) && err == nil; i++ {
			err = w.addWholeFile(filepath.Join(dir, extras[i].Name), extras[i].Write)
		}
		if err != nil {
			w.Abort()
			return nil, err
		}
		return w, nil
	})
}

func copySamples(ctx context.Context, from string, create func(*record.Capture) (*Writer, error)) ([]string, int64, error) {
	r, err := Open(from)
	if err != nil {
		return nil, 0, err
	}
	defer r.Close()
	w, err := create(r.Capture())
	if err != nil {
		return nil, 0, err
	}
	defer w.Abort()
	w.stopped = ctx.Err
	err = record.EachBatch(r, func(batch []record.Sample) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return w.Write(batch)
	})
	if err != nil {
		return nil, 0, err
	}
	paths, err := w.Close()
	if err != nil {
		return nil, 0, fmt.Errorf("converting %s: %w", from, err)
	}
	return paths, w.samples, nil
}
