package capture

import (
	"context"

	"github.com/wavesim/wavesim/sampler/record"
)

// Convert writes the capture in one file to another, as CreateFile does. It
// returns the paths written and the number of samples.
func Convert(ctx context.Context, from, to string) (paths []string, samples int64, err error) {
	r, err := Open(from)
	if err != nil {
		return nil, 0, err
	}
	defer r.Close()
	w, err := CreateFile(to, r.Capture())
	if err != nil {
		return nil, 0, err
	}
	defer w.Abort()
	err = record.EachBatch(r, func(batch []record.Sample) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return w.Write(batch)
	})
	if err != nil {
		return nil, 0, err
	}
	paths, err = w.Close()
	return paths, w.samples, err
}
