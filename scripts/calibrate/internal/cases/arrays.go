package cases

import (
	"encoding/binary"

	"github.com/wavesim/wavesim/scripts/calibrate/internal/host"
)

// threePasses adds up a read, a write and an update of an array, each timed alone after its own warm-up.
func threePasses(h *host.Host, s size) float64 {
	n := s["mib"] << 20 / 4
	in, out := h.Floats(n), h.Floats(n)
	timed := func(name string, args ...host.Arg) float64 {
		return warm(func() float64 { return h.Timed(h.Launch(h.Kernel("passes", name), lines(n), line, args...)) })
	}
	return timed("gather", in, out, host.Int(n)) + timed("number", out, host.Int(n)) + timed("grow", in, host.Int(n))
}

// A layer is one launch of a bitonic sort.
type layer struct{ distance, run int }

func layersOf(n int) (layers []layer) {
	for run := 2; run <= n; run *= 2 {
		for distance := run / 2; distance > 0; distance /= 2 {
			layers = append(layers, layer{distance, run})
		}
	}
	return layers
}

// apply does on the host what the kernel would.
func (l layer) apply(keys []byte) {
	for low := range len(keys) / 4 {
		high := low ^ l.distance
		first, second := binary.LittleEndian.Uint32(keys[4*low:]), binary.LittleEndian.Uint32(keys[4*high:])
		if low < high && (first > second) == (low&l.run == 0) {
			binary.LittleEndian.PutUint32(keys[4*low:], second)
			binary.LittleEndian.PutUint32(keys[4*high:], first)
		}
	}
}

// bitonicSort queues every layer with no wait. The measured time also has one
// wait on the host at the end, of up to 25 µs, which is left out here.
func bitonicSort(h *host.Host, s size) float64 {
	h.Whole()
	n, random := s["n"], seeded()
	kernel, keys := h.Kernel("bitonic", "bitonic"), h.Ints(n, func(int) int { return int(random.Int32()) })
	layers := layersOf(n)
	var done int
	return sampled(len(layers), 12, func(i int) float64 {
		// Which keys are swapped depends on the layers that are not simulated.
		for _, l := range layers[done:i] {
			l.apply(keys.Data)
		}
		done = i + 1
		return h.Queued(func() { h.Launch(kernel, lines(n), line, keys, host.Int(layers[i].distance), host.Int(layers[i].run)) })
	})
}
