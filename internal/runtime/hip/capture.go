//go:build linux

package hip

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unsafe"
)

// A captureMode is a hipStreamCaptureMode.
type captureMode uint32

const (
	globalCapture captureMode = iota
	_                         // thread-local
	relaxedCapture
)

// A capture turns the work of its streams into a graph. The first stream began it.
type capture struct {
	graph   *graph
	handle  address
	streams []*stream
	mode    captureMode
	thread  *thread
	invalid bool
}

// A queuedCall is a copy or a fill on a stream, which a capture keeps as its arguments.
type queuedCall struct {
	kind nodeKind
	// stream is the word that holds it. The first word points to a struct of structBytes, unless that is 0.
	stream      int
	structBytes uintptr
}

var queuedCalls = byName(map[string]queuedCall{
	"hipMemcpyHtoDAsync hipMemcpyDtoHAsync hipMemcpyDtoDAsync": {copyNode, 3, 0},
	"hipMemcpyAsync": {copyNode, 4, 0},
	"hipMemcpyPeerAsync hipMemcpyToSymbolAsync hipMemcpyFromSymbolAsync": {copyNode, 5, 0},
	"hipMemcpy2DAsync":      {copyNode, 7, 0},
	"hipMemcpy3DAsync":      {copyNode, 1, unsafe.Sizeof(copy3D{})},
	"hipMemcpyParam2DAsync": {copyNode, 1, unsafe.Sizeof(copy2D{})},
	"hipMemsetAsync hipMemsetD8Async hipMemsetD16Async hipMemsetD32Async":         {fillNode, 3, 0},
	"hipMemset2DAsync hipMemsetD2D8Async hipMemsetD2D16Async hipMemsetD2D32Async": {fillNode, 5, 0},
	"hipMemset3DAsync": {fillNode, 1, 0},
	"hipStreamWriteValue32 hipStreamWriteValue64": {fillNode, 0, 0},
})

// uncapturable holds the calls that spoil a capture, with their errors.
var uncapturable = byName(map[string]status{
	`hipMalloc hipMallocManaged hipMallocPitch hipMalloc3D hipMemAllocPitch hipHostMalloc hipHostAlloc hipMallocHost hipMemAllocHost
		hipFree hipHostFree hipFreeHost hipHostRegister hipHostUnregister`: errCaptureUnsupported,
	`hipMemcpy hipMemcpyHtoD hipMemcpyDtoH hipMemcpyDtoD hipMemcpy2D hipMemcpy3D hipMemcpyParam2D hipMemcpyToSymbol hipMemcpyFromSymbol
		hipMemset hipMemsetD8 hipMemsetD16 hipMemsetD32 hipMemset2D hipMemset3D`: errCaptureImplicit,
})

func byName[T any](groups map[string]T) map[string]T {
	each := map[string]T{}
	for names, value := range groups {
		for name := range strings.FieldsSeq(names) {
			each[name] = value
		}
	}
	return each
}

// callWhileCapturing is function.call while some stream is captured.
func (r *Runtime) callWhileCapturing(name string, f function, words *Words) (uint64, error) {
	if q, ok := queuedCalls[name]; ok {
		kept, parameters := *words, []byte(nil)
		if q.structBytes > 0 && words[0] != 0 {
			parameters = slices.Clone(address(words[0]).bytes(uint64(q.structBytes)))
			kept[0] = uint64(addressOf(parameters))
		}
		return 0, r.submit(address(words[q.stream]), work{kind: q.kind, run: func(*stream) error {
			defer runtime.KeepAlive(parameters)
			_, err := f.call(&kept)
			return err
		}})
	}
	var spoiled error
	for _, c := range r.captures {
		watched := c.mode != relaxedCapture && r.thread.captureMode != relaxedCapture &&
			(c.thread == r.thread || c.mode == globalCapture && r.thread.captureMode == globalCapture)
		if code := uncapturable[name]; code == errCaptureImplicit || code == errCaptureUnsupported && watched {
			c.invalid, spoiled = true, fmt.Errorf("%w: it cannot be called while a stream is captured", code)
		}
	}
	if spoiled != nil {
		return 0, spoiled
	}
	return f.call(words)
}

func (r *Runtime) defineCapture() {
	r.define("hipStreamBeginCapture", func(handle address, mode captureMode) error {
		s, err := r.stream(handle)
		switch {
		case err != nil:
			return err
		case s == &r.nullStream:
			return errCaptureUnsupported
		case mode > relaxedCapture:
			return errInvalidValue
		case s.capture != nil:
			return errIllegalState
		}
		s.capture = &capture{graph: &graph{}, streams: []*stream{s}, mode: mode, thread: r.thread}
		s.capture.handle, r.captures = r.graphs.add(s.capture.graph), append(r.captures, s.capture)
		return nil
	})
	r.define("hipStreamEndCapture", r.endCapture)
	r.define("hipStreamIsCapturing", func(handle address, state *int32) error { return r.captureInfo(handle, state, 0, 0, 0, 0) })
	r.define("hipStreamGetCaptureInfo", func(handle address, state *int32, id address) error {
		return r.captureInfo(handle, state, id, 0, 0, 0)
	})
	r.define("hipStreamGetCaptureInfo_v2", r.captureInfo)
	r.define("hipStreamUpdateCaptureDependencies", func(handle, needed address, count uint64, replace uint32) error {
		s, err := r.stream(handle)
		if err != nil || s.capture == nil {
			return cmp.Or[error](err, errIllegalState)
		}
		nodes, err := r.nodesOf(s.capture.graph, needed, count)
		if err != nil || replace > 1 {
			return errInvalidValue
		}
		if replace == 1 {
			s.tail = nil
		}
		s.follow(nodes)
		return nil
	})
	r.define("hipThreadExchangeStreamCaptureMode", func(mode *captureMode) error {
		if *mode > relaxedCapture {
			return errInvalidValue
		}
		*mode, r.thread.captureMode = r.thread.captureMode, *mode
		return nil
	})
}

func (r *Runtime) endCapture(handle address, result *address) error {
	s, err := r.stream(handle)
	if err != nil || s.capture == nil {
		return cmp.Or[error](err, errIllegalState)
	}
	c := s.capture
	if s != c.streams[0] {
		return errCaptureUnmatched
	}
	if c.mode != relaxedCapture && c.thread != r.thread {
		return errCaptureWrongThread
	}
	joined, err := ordered(s.tail)
	for _, member := range c.streams {
		if slices.ContainsFunc(member.tail, func(n *node) bool { return !slices.Contains(joined, n) }) {
			err = errCaptureUnjoined
		}
		member.capture, member.tail = nil, nil
	}
	r.captures, c.streams = slices.DeleteFunc(r.captures, func(other *capture) bool { return other == c }), nil
	if c.invalid {
		err = errCaptureInvalidated
	}
	if *result = c.handle; err != nil {
		*result = 0
		delete(r.graphs.objects, c.handle)
		return cmp.Or(r.destroy(c.graph.nodes...), err)
	}
	return nil
}

func (r *Runtime) captureInfo(handle address, state *int32, id, graph, tail, count address) error {
	const none, active, invalidated = 0, 1, 2
	s, err := r.stream(handle)
	switch {
	case err != nil:
		return err
	case s.capture == nil:
		*state = none
	case s.capture.invalid:
		*state = invalidated
	default:
		*state, s.toldTail = active, make([]address, len(s.tail))
		for i, n := range s.tail {
			s.toldTail[i] = r.handleOf(n)
		}
		setIfAsked(id, s.capture.handle)
		setIfAsked(graph, s.capture.handle)
		setIfAsked(tail, addressOf(s.toldTail))
		setIfAsked(count, uint64(len(s.tail)))
	}
	return nil
}

// follow makes the stream's next node need these too.
func (s *stream) follow(nodes []*node) {
	for _, n := range nodes {
		if !slices.Contains(s.tail, n) {
			s.tail = append(slices.Clip(s.tail), n)
		}
	}
}

// captured reports whether the event was last recorded in a capture that is still under way.
func (e *event) captured() bool { return e.capture != nil && e.capture.streams != nil }

// waitFor draws a stream into the capture that an event was recorded in, if any.
func (s *stream) waitFor(e *event) error {
	switch {
	case !e.captured():
		return nil
	case s.capture == nil:
		s.capture, e.capture.streams = e.capture, append(e.capture.streams, s)
	case s.capture != e.capture:
		s.capture.invalid = true
		return errCaptureMerge
	}
	s.follow(e.tail)
	return nil
}

// allocateOnStream is hipMallocAsync. What a capture allocates is there at once, and for as long as its graphs.
func (r *Runtime) allocateOnStream(result *address, size uint64, onStream address) error {
	s, err := r.stream(onStream)
	if err == nil {
		err = r.allocate(result, size, deviceMemory, 0)
	}
	if err != nil || s.capture == nil {
		return err
	}
	return r.submit(onStream, work{kind: allocationNode, memory: *result})
}

func (r *Runtime) freeOnStream(base, onStream address) error {
	s, err := r.stream(onStream)
	if err != nil || s.capture == nil {
		return r.free(base)
	}
	if r.graphMemory[base] == 0 {
		return fmt.Errorf("%w: a graph can free only what a graph has allocated", errInvalidValue)
	}
	return r.submit(onStream, work{kind: freeNode, memory: base})
}
