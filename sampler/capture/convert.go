package capture

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/wavesim/wavesim/internal/counters"
	"github.com/wavesim/wavesim/internal/formats/rocprof"
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/truth"
)

// Convert writes the capture in one file to another, as CreateFile does. It
// returns the paths written and the number of samples.
func Convert(ctx context.Context, from, to string) (paths []string, samples int64, err error) {
	return copySamples(ctx, from, func(c *record.Capture) (*Writer, error) { return CreateFile(to, c) })
}

// workloadCopy is where later releases of rocprof-compute look for the results: under a process id.
const workloadCopy = "1_" + rocprof.WorkloadPrefix + rocprof.ResultsSuffix

// ConvertToWorkload is Convert into a folder that `rocprof-compute analyze` opens.
// The year, 2025 or 2026, picks the release whose layout is written. A simulated
// run's truth file, if it lies beside the samples, adds counters and the roofline.
func ConvertToWorkload(ctx context.Context, from, dir string, year int) (paths []string, samples int64, err error) {
	return copySamples(ctx, from, func(c *record.Capture) (*Writer, error) {
		release := rocprof.Release(year)
		facts, err := countAll(c, Prefix(from)+truth.Suffix)
		if err != nil {
			return nil, err
		}
		extras, err := rocprof.WorkloadFiles(c, facts, release)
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

// countAll gives a simulated capture every counter, and returns the facts of its chip.
// Those are nil if there is no truth file to count from, or if the target has no counters.
func countAll(c *record.Capture, truthPath string) (facts counters.Values, err error) {
	if !c.Simulated {
		return nil, nil
	}
	exact, err := truth.Read(truthPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if !slices.EqualFunc(exact.Dispatches, c.Dispatches, func(t truth.Dispatch, d record.Dispatch) bool { return t.ID == d.ID && t.TimeNS == d.End-d.Start }) {
		return nil, fmt.Errorf("%s describes another run than the samples beside it", truthPath)
	}
	if len(exact.Dispatches) == 0 || !slices.Contains(counters.Targets, exact.Dispatches[0].Counters.Target) {
		return nil, nil
	}
	first := &exact.Dispatches[0].Counters
	c.Counters, c.Readings = nil, nil
	err = counters.Describe(c, first.Target, []string{counters.All})
	for i := range exact.Dispatches {
		counters.Record(c, exact.Dispatches[i].ID, &exact.Dispatches[i].Counters)
	}
	return first.Chip, err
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
