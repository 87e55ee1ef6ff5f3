//go:build linux

package hip

import "fmt"

// A nodeKind is a hipGraphNodeType, as ROCm 6 numbers them.
type nodeKind int32

const (
	kernelNode nodeKind = iota
	copyNode
	fillNode
	hostNode
	graphNode
	emptyNode
	waitNode
	recordNode
	allocationNode nodeKind = 10
	freeNode       nodeKind = 11
)

// work is what a stream does at once, or a node whenever its graph is launched.
type work struct {
	kind nodeKind
	run  func(*stream) error // nil if there is nothing to do but child
	// child is the graph of a graphNode, and memory an allocation that lasts as long as some node has it.
	child  *graph
	memory address
	// describe, if set, writes the node's parameters as its GetParams function gives them.
	describe func(into address)
}

// kernelParameters, fillParameters and hostParameters are hipKernelNodeParams, hipMemsetParams and hipHostNodeParams.
type (
	kernelParameters struct {
		block           dim3
		extra, function address
		grid            dim3
		pointers        address
		lds             uint32
	}
	fillParameters struct {
		to            address
		unit          uint32
		height, pitch uint64
		value         uint32
		width         uint64
	}
	hostParameters struct{ function, data address }
)

// submit does work on a stream, or adds it to the graph that the stream is captured into.
func (r *Runtime) submit(onStream address, w work) error {
	s, err := r.stream(onStream)
	switch {
	case err != nil:
		return err
	case s.capture == nil:
		return r.do(w, s)
	case s.capture.invalid:
		return errCaptureInvalidated
	}
	s.tail = []*node{r.addNode(s.capture.graph, w, s.tail)}
	return nil
}

func (r *Runtime) do(w work, on *stream) error {
	switch {
	case w.child != nil:
		return r.runGraph(w.child, on)
	case w.run != nil:
		return w.run(on)
	}
	return nil
}

// replace gives a node other work.
func (r *Runtime) replace(n *node, w work) error {
	old := n.work
	n.work = r.addNode(&graph{}, w, nil).work
	return r.drop(old)
}

// A maker reads a node's parameters, which are up to five words.
type maker func(p [5]address) (work, error)

// byStruct is the maker of a node whose parameters are a struct.
func byStruct[P any](build func(P) (work, error)) maker {
	return func(p [5]address) (work, error) {
		if p[0] == 0 {
			return work{}, errInvalidValue
		}
		parameters := *at[P](p[0])
		w, err := build(parameters)
		if w.describe == nil {
			w.describe = func(into address) { *at[P](into) = parameters }
		}
		return w, err
	}
}

// calling is the work of calling a function of the API that takes no stream.
func (r *Runtime) calling(kind nodeKind, name string, args ...address) work {
	var words Words
	for i, arg := range args {
		words[i] = uint64(arg)
	}
	return work{kind: kind, run: func(*stream) error { _, err := r.functions[name].call(&words); return err }}
}

func (r *Runtime) defineNodes() {
	copying := func(name string) maker {
		return func(p [5]address) (work, error) {
			if p[0] == 0 || p[1] == 0 {
				return work{}, errInvalidValue
			}
			return r.calling(copyNode, name, p[:]...), nil
		}
	}
	withEvent := func(kind nodeKind, run func(event address)) maker {
		return func(p [5]address) (work, error) {
			w := work{kind: kind, run: func(*stream) error { run(p[0]); return nil }, describe: func(into address) { *at[address](into) = p[0] }}
			return w, with(&r.events, p[0], func(*event) error { return nil })
		}
	}
	// The names of a kind's functions hold its name, and end in what they set and in a variant.
	for _, k := range []struct {
		name, setting, variant string
		make                   maker
	}{
		{"Kernel", "Params", "", byStruct(r.kernelNode)},
		{"Memset", "Params", "", byStruct(r.fillNode)},
		{"Host", "Params", "", byStruct(r.hostWork)},
		{"Memcpy", "Params", "", byStruct(func(c copy3D) (work, error) {
			return work{kind: copyNode, run: func(*stream) error { return r.copyBox(c) }}, checkDirection(c.kind)
		})},
		{"Memcpy", "Params", "1D", copying("hipMemcpy")},
		{"Memcpy", "Params", "ToSymbol", copying("hipMemcpyToSymbol")},
		{"Memcpy", "Params", "FromSymbol", copying("hipMemcpyFromSymbol")},
		{"EventRecord", "Event", "", withEvent(recordNode, r.stamp)},
		{"EventWait", "Event", "", withEvent(waitNode, func(address) {})},
	} {
		r.define("hipGraphAdd"+k.name+"Node"+k.variant, r.adding(k.make))
		r.define("hipGraph"+k.name+"NodeSet"+k.setting+k.variant, func(handle, a, b, c, d, e address) error {
			return r.withNode(handle, r.setting(k.make, a, b, c, d, e))
		})
		r.define("hipGraphExec"+k.name+"NodeSet"+k.setting+k.variant, func(instance, original, a, b, c, d, e address) error {
			return r.withCopy(instance, original, r.setting(k.make, a, b, c, d, e))
		})
	}
	for name, kind := range map[string]nodeKind{
		"KernelNodeGetParams": kernelNode, "MemcpyNodeGetParams": copyNode, "MemsetNodeGetParams": fillNode, "HostNodeGetParams": hostNode,
		"EventRecordNodeGetEvent": recordNode, "EventWaitNodeGetEvent": waitNode,
	} {
		r.define("hipGraph"+name, func(handle, into address) error {
			return r.withNode(handle, func(n *node) error { return n.describeAs(kind, into) })
		})
	}
	child := func(p [5]address) (work, error) {
		return work{kind: graphNode, child: r.graphs.objects[p[0]]}, r.withGraph(p[0], func(*graph) error { return nil })
	}
	r.define("hipGraphAddEmptyNode", r.adding(func([5]address) (work, error) { return work{kind: emptyNode}, nil }))
	r.define("hipGraphAddChildGraphNode", r.adding(child))
	r.define("hipGraphExecChildGraphNodeSetParams", func(instance, original, from address) error {
		return r.withCopy(instance, original, r.setting(child, from, 0, 0, 0, 0))
	})
}

func (r *Runtime) adding(build maker) func(result *address, handle, needed address, count uint64, a, b, c, d, e address) error {
	return func(result *address, handle, needed address, count uint64, a, b, c, d, e address) error {
		return r.withGraph(handle, func(g *graph) error {
			needs, err := r.nodesOf(g, needed, count)
			if err != nil {
				return err
			}
			w, err := build([...]address{a, b, c, d, e})
			if err == nil {
				*result = r.handleOf(r.addNode(g, w, needs))
			}
			return err
		})
	}
}

func (r *Runtime) setting(build maker, a, b, c, d, e address) func(*node) error {
	return func(n *node) error {
		w, err := build([...]address{a, b, c, d, e})
		if err != nil {
			return err
		}
		if w.kind != n.kind {
			return errInvalidValue
		}
		return r.replace(n, w)
	}
}

func (n *node) describeAs(kind nodeKind, into address) error {
	switch {
	case n.kind != kind || into == 0:
		return errInvalidValue
	case n.describe == nil:
		return fmt.Errorf("%w: wavesim keeps the parameters of a copy or a fill only if they were given as a struct", errNotSupported)
	}
	n.describe(into)
	return nil
}

func (r *Runtime) kernelNode(p kernelParameters) (work, error) {
	return r.kernelWork(request{
		configuration: configuration{grid: p.grid, block: p.block, lds: uint64(p.lds)}, function: p.function, pointers: p.pointers, extra: p.extra,
	})
}

func (r *Runtime) fillNode(p fillParameters) (work, error) {
	unit := uint64(p.unit)
	if p.to == 0 || p.width == 0 || p.height == 0 || unit != 1 && unit != 2 && unit != 4 {
		return work{}, errInvalidValue
	}
	size := extent{product(p.width, unit), p.height, 1}
	if p.height == 1 {
		p.pitch = size.x
	}
	return work{kind: fillNode, run: func(*stream) error {
		return r.fillRows(pitchedPointer{start: p.to, pitch: p.pitch}, uint64(p.value), unit, size)
	}}, nil
}

func (r *Runtime) hostWork(p hostParameters) (work, error) {
	if p.function == 0 {
		return work{}, errInvalidValue
	}
	return work{
		kind: hostNode, run: func(*stream) error { return r.callBack(p.function, uint64(p.data), 0, 0) },
		describe: func(into address) { *at[hostParameters](into) = p },
	}, nil
}
