package gpu

// A queue is launches that follow each other with no event between them.
type queue struct {
	open bool
	// The first began at start, and the last ended at end.
	start, end int64
}

// Cycles returns the simulated time since the device was made.
func (d *Device) Cycles() int64 { return d.cycles }

// Nanoseconds is Cycles as a time.
func (d *Device) Nanoseconds() uint64 { return d.Chip.Nanoseconds(d.cycles) }

// Timestamp returns the simulated time on a capture's clock.
func (d *Device) Timestamp() uint64 { return epochNS + d.Nanoseconds() }

// Pass lets the time of a launch pass, and that until the next one can start.
func (d *Device) Pass(cycles int64) {
	c := d.Chip
	if !d.queued.open {
		d.queued = queue{open: true, start: d.cycles}
	}
	d.queued.end = d.cycles + cycles
	d.cycles += max(cycles+c.Cycles(min(c.LaunchGapNS, c.LaunchOverheadNS)), c.Cycles(c.LaunchIntervalNS))
}

// Event returns the time that a HIP event records. One that follows a launch waits for it, which takes time of its own.
func (d *Device) Event() (nanoseconds uint64) {
	if c, q := d.Chip, d.queued; q.open {
		d.cycles = max(d.cycles, q.end+c.Cycles(c.LaunchOverheadNS), q.start+c.Cycles(c.EventFloorNS))
	}
	d.queued.open = false
	return d.Nanoseconds()
}
