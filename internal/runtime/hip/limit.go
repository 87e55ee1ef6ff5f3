//go:build linux

package hip

// The values of hipLimit_t that can be read and set.
const (
	stackLimit = 0
	heapLimit  = 2
)

const (
	// largestStack is what COMPUTE_TMPRING_SIZE can give a lane.
	largestStack   = 128<<10 - 16
	stackAlignment = 16
)

func (r *Runtime) defineLimits() {
	r.limits = map[uint32]uint64{stackLimit: 1 << 10, heapLimit: 8 << 20}
	r.define("hipDeviceGetLimit", func(value *uint64, limit uint32) error {
		err := r.checkLimit(limit)
		if err == nil {
			*value = r.limits[limit]
		}
		return err
	})
	r.define("hipDeviceSetLimit", func(limit uint32, value uint64) error {
		switch err := r.checkLimit(limit); {
		case err != nil:
			return err
		case limit == stackLimit && value > largestStack, value >= r.capacity():
			return errInvalidValue
		case limit == stackLimit:
			value = (value + stackAlignment - 1) &^ (stackAlignment - 1)
		}
		r.limits[limit] = value
		return nil
	})
}

// checkLimit tells a limit that the device lacks from a number past hipLimitRange, which ROCm 7 raised.
func (r *Runtime) checkLimit(limit uint32) error {
	if _, ok := r.limits[limit]; ok {
		return nil
	}
	if limit > 0x1002 || limit > heapLimit && r.release < 7 {
		return errInvalidValue
	}
	return errUnsupportedLimit
}
