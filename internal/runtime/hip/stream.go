//go:build linux

package hip

import "cmp"

type stream struct {
	number   uint64 // 0 for the default stream
	flags    uint32
	priority int32
}

type event struct {
	untimed, recorded bool
	nanoseconds       uint64
}

func (r *Runtime) defineStreams() {
	const leastPriority, greatestPriority = 1, -1
	var created uint64
	create := func(result *address, flags uint32, priority int32) {
		created++
		*result = r.streams.add(&stream{created, flags, min(max(priority, greatestPriority), leastPriority)})
	}
	ask := func(answer func(*stream) int32) func(address, *int32) error {
		return func(handle address, result *int32) error {
			s, err := r.stream(handle)
			if err == nil {
				*result = answer(s)
			}
			return err
		}
	}
	r.define("hipStreamCreate", func(result *address) { create(result, 0, 0) })
	r.define("hipStreamCreateWithFlags", func(result *address, flags uint32) { create(result, flags, 0) })
	r.define("hipStreamCreateWithPriority", create)
	r.define("hipStreamDestroy", r.streams.remove)
	r.define("hipStreamGetFlags", ask(func(s *stream) int32 { return int32(s.flags) }))
	r.define("hipStreamGetPriority", ask(func(s *stream) int32 { return s.priority }))
	r.define("hipStreamGetDevice hipStreamIsCapturing hipStreamGetCaptureInfo hipStreamGetCaptureInfo_v2", ask(func(*stream) int32 { return 0 }))
	r.define("hipGetStreamDeviceId", func() int32 { return 0 })
	r.define("hipDeviceGetStreamPriorityRange", func(least, greatest address) {
		setIfAsked[int32](least, leastPriority)
		setIfAsked[int32](greatest, greatestPriority)
	})
	r.define("hipStreamSynchronize hipStreamQuery hipStreamWaitEvent", func(handle address) error {
		_, err := r.stream(handle)
		return err
	})
	r.define("hipStreamAddCallback", func(handle, callback, data address) error {
		return r.callBack(callback, uint64(handle), uint64(r.fault), uint64(data))
	})
	r.define("hipLaunchHostFunc", func(_, callback, data address) error { return r.callBack(callback, uint64(data), 0, 0) })
	r.defineEvents()
}

// stream returns a stream that work can be given to.
func (r *Runtime) stream(handle address) (*stream, error) {
	if handle < firstHandle {
		return &stream{}, r.healthy()
	}
	s, err := r.streams.get(handle)
	return s, cmp.Or(err, r.healthy())
}

func (r *Runtime) callBack(function address, a, b, c uint64) error {
	if function == 0 {
		return errInvalidValue
	}
	r.afterwards = func() { r.process.Call(uint64(function), a, b, c) }
	return nil
}

func (r *Runtime) defineEvents() {
	const disableTiming = 2
	r.define("hipEventCreate", func(result *address) { *result = r.events.add(&event{}) })
	r.define("hipEventCreateWithFlags", func(result *address, flags uint32) {
		*result = r.events.add(&event{untimed: flags&disableTiming != 0})
	})
	r.define("hipEventDestroy", r.events.remove)
	r.define("hipEventRecord hipEventRecordWithFlags", func(handle, onStream address) error {
		_, eventErr := r.events.get(handle)
		_, streamErr := r.stream(onStream)
		r.stamp(handle)
		return cmp.Or(eventErr, streamErr)
	})
	r.define("hipEventSynchronize hipEventQuery", func(handle address) error {
		_, err := r.events.get(handle)
		return cmp.Or(err, r.healthy())
	})
	r.define("hipEventElapsedTime", func(milliseconds *float32, from, to address) error {
		start, stop := r.events.objects[from], r.events.objects[to]
		if start == nil || stop == nil || !start.recorded || !stop.recorded || start.untimed || stop.untimed {
			return errInvalidHandle
		}
		*milliseconds = float32(float64(int64(stop.nanoseconds-start.nanoseconds)) / 1e6)
		return nil
	})
}

// stamp gives an event, if there is one, the simulated time.
func (r *Runtime) stamp(handle address) {
	if e := r.events.objects[handle]; e != nil {
		e.recorded, e.nanoseconds = true, r.device.Event()
	}
}
