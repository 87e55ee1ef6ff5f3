package host

import "github.com/wavesim/wavesim/sampler/truth"

// Timed returns the microseconds between two HIP events around one launch.
func (h *Host) Timed(d *truth.Dispatch) float64 {
	c := h.Device.Chip
	return float64(max(d.TimeNS+uint64(c.LaunchOverheadNS), uint64(c.EventFloorNS))) / 1000
}

// Queued returns the microseconds of launches in a long queue, with no event and no wait on the host.
func (h *Host) Queued(launches func()) float64 {
	before := h.Device.Nanoseconds()
	launches()
	return float64(h.Device.Nanoseconds()-before) / 1000
}

// Repeated returns the microseconds between two HIP events around so many launches like the last.
func (h *Host) Repeated(count int) float64 {
	if h.last == nil {
		return 0
	}
	return float64(count-1)*float64(h.lastNS)/1000 + h.Timed(h.last)
}
