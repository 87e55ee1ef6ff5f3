package gpu

import (
	"math"

	"github.com/wavesim/wavesim/internal/gpu/memsys"
	"github.com/wavesim/wavesim/internal/gpu/reuse"
)

// Transfer accounts for a copy, or with from 0 a fill: the time passes that DRAM takes
// to move the bytes, and each side that lies in the device's memory goes through the caches.
func (d *Device) Transfer(to, from, bytes uint64) {
	d.cycles += int64(math.Ceil(float64(bytes) / float64(d.Chip.DRAM.Bandwidth) * float64(d.Chip.ClockMHz) / 1000))
	for side, addr := range [...]uint64{from, to} {
		if r := d.Space.Find(addr, bytes); r != nil {
			d.deferStep(reuse.Step{Addr: r.Stable(addr), Size: bytes, Write: side == 1, Flushes: bytes >= memsys.Capacity(d.Chip)})
		}
	}
}

func (d *Device) deferStep(s reuse.Step) {
	if full := d.history.Defer(s); full {
		d.catchUp()
	}
}

// catchUp puts through the caches what they have not seen. Of a reused launch only its regions
// are known, so it leaves them approximate, and is simulated the next time.
func (d *Device) catchUp() {
	for _, s := range d.history.CatchUp() {
		if d.caches == nil {
			d.caches = memsys.New(d.Chip)
		}
		if s.Launch == 0 {
			d.caches.Transfer(s.Addr, s.Size, s.Write)
			d.approximate = d.approximate && !s.Flushes
			continue
		}
		d.approximate = true
		for _, r := range d.repeats.Forget(s) {
			d.caches.Transfer(r.Stable(r.Base), uint64(len(r.Data)), false)
		}
	}
}
