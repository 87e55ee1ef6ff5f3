package capture

import (
	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/sampler/rocprof"
)

// Open streams the samples of a capture file, whose content tells its format.
// A CSV takes its dispatches and agents from the files beside it, if any.
func Open(path string) (record.Reader, error) {
	return rocprof.Open(path)
}
