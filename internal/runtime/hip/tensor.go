//go:build linux

package hip

import (
	"fmt"

	"github.com/wavesim/wavesim/internal/base/hostcache"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

// defineTensors defines the two functions through which the Triton driver makes a tensor's storage device memory.
func (r *Runtime) defineTensors() {
	pool := memory.NewPool(r.device.Space)
	r.define("wavesimMapTensor", func(result *address, host *byte, size uint64) error {
		if size == 0 || size > r.capacity() {
			return errInvalidValue
		}
		data := cBytes(host, int(size))
		hostcache.Adopt(data)
		r.allocCount++
		*result = address(pool.Map(fmt.Sprintf("allocation %d, a tensor", r.allocCount), data).Base)
		return nil
	})
	r.define("wavesimUnmapTensor", func(base address) error {
		if err := pool.Unmap(uint64(base)); err != nil {
			return fmt.Errorf("%w: %w", errInvalidValue, err)
		}
		return nil
	})
}
