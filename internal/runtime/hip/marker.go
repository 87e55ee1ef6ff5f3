//go:build linux

package hip

import "github.com/wavesim/wavesim/internal/runtime/hipexec"

// defineMarkers adds roctx, whose functions return no hipError_t.
func (r *Runtime) defineMarkers() {
	begin := func(text address) hipexec.Marker {
		m := hipexec.Marker{Thread: uint64(r.thread.number), Start: r.device.Timestamp()}
		if text != 0 {
			m.Text = goString(at[byte](text))
		}
		return m
	}
	r.define("roctxMarkA", func(text address) { r.session.Mark(begin(text)) })
	r.define("roctxRangePushA", func(text address) int {
		r.thread.ranges = append(r.thread.ranges, begin(text))
		return len(r.thread.ranges) - 1
	})
	r.define("roctxRangePop", func() int {
		m, ok := pop(&r.thread.ranges)
		if !ok {
			return -1
		}
		r.session.Mark(m)
		return len(r.thread.ranges)
	})
	r.define("roctxRangeStartA", func(text address) address { return r.ranges.add(new(begin(text))) })
	r.define("roctxRangeStop", func(handle address) {
		if m, err := r.ranges.get(handle); err == nil {
			r.session.Mark(*m)
			delete(r.ranges.objects, handle)
		}
	})
	r.define("roctxProfilerPause hipProfilerStop", func() { r.session.Paused = true })
	r.define("roctxProfilerResume hipProfilerStart", func() { r.session.Paused = false })
	r.define("roctxGetThreadId", func(id *uint64) { *id = uint64(r.thread.number) })
	r.define("roctxNameOsThread roctxNameHsaAgent roctxNameHipDevice roctxNameHipStream", func() {})
	r.define("roctx_version_major", func() int { return 4 })
	r.define("roctx_version_minor", func() int { return 1 })
}
