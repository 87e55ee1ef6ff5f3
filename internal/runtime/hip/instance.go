//go:build linux

package hip

import (
	"cmp"
	"slices"
)

// instantiation is the start of hipGraphInstantiateParams.
type instantiation struct {
	culprit address
	_       uint64 // flags
	failed  int32
}

func (r *Runtime) defineInstances() {
	r.define("hipGraphInstantiate hipGraphInstantiateWithFlags", r.instantiate)
	r.define("hipGraphInstantiateWithParams", func(result *address, handle address, p *instantiation) error {
		err := r.instantiate(result, handle)
		if p.culprit, p.failed = 0, 0; err != nil {
			p.failed = 1
		}
		return err
	})
	r.define("hipGraphExecDestroy", func(handle address) error {
		return with(&r.instances, handle, func(g *graph) error { delete(r.instances.objects, handle); return r.destroy(g.nodes...) })
	})
	r.define("hipGraphUpload", func(handle, onStream address) error {
		return with(&r.instances, handle, func(*graph) error { _, err := r.stream(onStream); return err })
	})
	r.define("hipGraphLaunch", func(handle, onStream address) error {
		return with(&r.instances, handle, func(g *graph) error { return r.submit(onStream, work{kind: graphNode, child: g}) })
	})
	r.define("hipGraphExecUpdate", func(handle, source address, culprit *address, outcome *int32) error {
		return with(&r.instances, handle, func(g *graph) error {
			return r.withGraph(source, func(from *graph) error { return r.update(g, from, culprit, outcome) })
		})
	})
	r.define("hipGraphNodeSetEnabled", func(handle, original address, enabled uint32) error {
		return r.withCopy(handle, original, func(n *node) error { n.disabled = enabled == 0; return nil })
	})
	r.define("hipGraphNodeGetEnabled", func(handle, original address, enabled *uint32) error {
		return r.withCopy(handle, original, func(n *node) error {
			if *enabled = 1; n.disabled {
				*enabled = 0
			}
			return nil
		})
	})
}

func (r *Runtime) instantiate(result *address, handle address) error {
	return r.withGraph(handle, func(g *graph) error {
		_, err := ordered(g.nodes)
		if err == nil {
			*result = r.instances.add(r.clone(g))
		}
		return err
	})
}

// withCopy finds the node that an instance made of one of its graph's.
func (r *Runtime) withCopy(instance, original address, use func(*node) error) error {
	return with(&r.instances, instance, func(g *graph) error {
		if n := g.copies[r.nodes.objects[original]]; n != nil {
			return use(n)
		}
		return errInvalidValue
	})
}

// runGraph runs the nodes one after the other, as the kernels of different streams are.
func (r *Runtime) runGraph(g *graph, on *stream) error {
	order, err := ordered(g.nodes)
	for _, n := range order {
		if err == nil && !n.disabled {
			err = cmp.Or(r.healthy(), r.do(n.work, on))
		}
	}
	return err
}

// update gives an instance the work of a graph of the same form.
func (r *Runtime) update(g, from *graph, culprit *address, outcome *int32) error {
	const updated, topologyChanged, kindChanged = 0, 2, 3 // of hipGraphExecUpdateResult
	*culprit, *outcome = 0, topologyChanged
	if len(g.nodes) != len(from.nodes) {
		return errGraphUpdate
	}
	counterparts := map[*node]*node{}
	for i, n := range from.nodes {
		counterparts[n] = g.nodes[i]
	}
	for _, n := range from.nodes {
		own := counterparts[n]
		if own.kind != n.kind {
			*outcome = kindChanged
		} else if slices.EqualFunc(own.needs, n.needs, func(a, b *node) bool { return a == counterparts[b] }) {
			continue
		}
		*culprit = r.handleOf(n)
		return errGraphUpdate
	}
	*outcome = updated
	for _, n := range from.nodes {
		if err := r.replace(counterparts[n], n.work); err != nil {
			return err
		}
	}
	return nil
}
