//go:build linux

package hip

import "cmp"

type stream struct {
	number   uint64 // 0 for the default stream
	flags    uint32
	priority int32

	// During a capture, tail is the nodes that the next will need. toldTail keeps their handles for the program.
	capture  *capture
	tail     []*node
	toldTail []address
}

type event struct {
	untimed, recorded bool
	nanoseconds       uint64
	// These are its stream's, when it was last recorded.
	capture *capture
	tail    []*node
}

func (r *Runtime) defineStreams() {
	const leastPriority, greatestPriority = 1, -1
	var created uint64
	create := func(result *address, flags uint32, priority int32) {
		created++
		*result = r.streams.add(&stream{number: created, flags: flags, priority: min(max(priority, greatestPriority), leastPriority)})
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
	r.define("hipStreamGetDevice", ask(func(*stream) int32 { return 0 }))
	r.define("hipGetStreamDeviceId", func() int32 { return 0 })
	r.define("hipDeviceGetStreamPriorityRange", func(least, greatest address) {
		setIfAsked[int32](least, leastPriority)
		setIfAsked[int32](greatest, greatestPriority)
	})
	r.define("hipStreamSynchronize hipStreamQuery", r.idle)
	r.define("hipStreamWaitEvent", func(handle, awaited address) error {
		s, streamErr := r.stream(handle)
		e, eventErr := r.events.get(awaited)
		if err := cmp.Or(streamErr, eventErr); err != nil {
			return err
		}
		if s == &r.nullStream && e.captured() {
			return errCaptureImplicit
		}
		return s.waitFor(e)
	})
	r.define("hipStreamAddCallback", func(handle, callback, data address) error {
		if s, _ := r.stream(handle); s != nil && s.capture != nil {
			return r.idle(handle)
		}
		return r.callBack(callback, uint64(handle), uint64(r.fault), uint64(data))
	})
	r.define("hipLaunchHostFunc", func(handle, callback, data address) error {
		w, err := r.hostWork(hostParameters{callback, data})
		if err != nil {
			return err
		}
		return r.submit(handle, w)
	})
	r.defineEvents()
}

// stream returns a stream that work can be given to.
func (r *Runtime) stream(handle address) (*stream, error) {
	const perThread = 2
	if handle == perThread || handle == 0 && r.thread.perThread {
		return &r.thread.stream, r.healthy()
	}
	if handle < firstHandle {
		return &r.nullStream, r.healthy()
	}
	s, err := r.streams.get(handle)
	return s, cmp.Or(err, r.healthy())
}

// idle waits for a stream, which spoils its capture if it has one.
func (r *Runtime) idle(handle address) error {
	s, err := r.stream(handle)
	if err == nil && s.capture != nil {
		s.capture.invalid = true
		return errCaptureUnsupported
	}
	return err
}

func (r *Runtime) defineEvents() {
	const disableTiming = 2
	r.define("hipEventCreate", func(result *address) { *result = r.events.add(&event{}) })
	r.define("hipEventCreateWithFlags", func(result *address, flags uint32) {
		*result = r.events.add(&event{untimed: flags&disableTiming != 0})
	})
	r.define("hipEventDestroy", r.events.remove)
	r.define("hipEventRecord hipEventRecordWithFlags", func(handle, onStream address) error {
		e, eventErr := r.events.get(handle)
		s, streamErr := r.stream(onStream)
		if e != nil && s != nil && s.capture != nil {
			e.capture, e.tail = s.capture, s.tail
		} else {
			r.stamp(handle)
		}
		return cmp.Or(eventErr, streamErr)
	})
	r.define("hipEventSynchronize hipEventQuery", func(handle address) error {
		e, err := r.events.get(handle)
		if err == nil && e.captured() {
			e.capture.invalid = true
			return errCapturedEvent
		}
		return cmp.Or(err, r.healthy())
	})
	r.define("hipEventElapsedTime", func(milliseconds *float32, from, to address) error {
		start, stop := r.events.objects[from], r.events.objects[to]
		if start == nil || stop == nil || !start.recorded || !stop.recorded || start.untimed || stop.untimed {
			return errInvalidHandle
		}
		r.session.TimeRead()
		*milliseconds = float32(float64(int64(stop.nanoseconds-start.nanoseconds)) / 1e6)
		return nil
	})
}

// stamp gives an event, if there is one, the simulated time.
func (r *Runtime) stamp(handle address) {
	if e := r.events.objects[handle]; e != nil {
		e.recorded, e.nanoseconds, e.capture = true, r.device.Event(), nil
		r.session.EventRecorded()
	}
}
