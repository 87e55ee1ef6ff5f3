//go:build linux

package hip

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"
)

// A graph is nodes in the order in which they were added. An instance, hipGraphExec_t, is a copy of one.
type graph struct {
	nodes []*node
	// copies holds, in a clone or an instance, the node that was made of each of the original's.
	copies map[*node]*node
}

type node struct {
	work
	handle   address // 0 until the program is told of the node
	owner    *graph
	needs    []*node
	disabled bool
}

// list returns the program's array of count handles.
func list(start address, count uint64) []address {
	if start == 0 {
		return nil
	}
	return unsafe.Slice(at[address](start), count)
}

func (r *Runtime) defineGraphs() {
	r.define("hipGraphCreate", func(result *address, flags uint32) error {
		if flags != 0 {
			return errInvalidValue
		}
		*result = r.graphs.add(&graph{})
		return nil
	})
	r.define("hipGraphClone", func(result *address, handle address) error {
		return r.withGraph(handle, func(g *graph) error { *result = r.graphs.add(r.clone(g)); return nil })
	})
	r.define("hipGraphDestroy", func(handle address) error {
		return r.withGraph(handle, func(g *graph) error { delete(r.graphs.objects, handle); return r.destroy(g.nodes...) })
	})
	r.define("hipGraphNodeFindInClone", func(result *address, original, handle address) error {
		return r.withGraph(handle, func(g *graph) error {
			n := g.copies[r.nodes.objects[original]]
			if n == nil {
				return errInvalidValue
			}
			*result = r.handleOf(n)
			return nil
		})
	})
	r.define("hipGraphDestroyNode", func(handle address) error {
		return r.withNode(handle, func(n *node) error {
			isIt := func(other *node) bool { return other == n }
			n.owner.nodes = slices.DeleteFunc(n.owner.nodes, isIt)
			for _, other := range n.owner.nodes {
				other.needs = slices.DeleteFunc(other.needs, isIt)
			}
			return r.destroy(n)
		})
	})
	r.define("hipGraphAddDependencies", r.changeEdges(true))
	r.define("hipGraphRemoveDependencies", r.changeEdges(false))
	r.defineGraphQueries()
	r.defineNodes()
	r.defineInstances()
	r.defineCapture()
}

func (r *Runtime) withGraph(handle address, use func(*graph) error) error {
	return with(&r.graphs, handle, use)
}

func (r *Runtime) withNode(handle address, use func(*node) error) error {
	return with(&r.nodes, handle, use)
}

// with fails as the graph functions do for a handle that names nothing.
func with[T any](h *handles[T], handle address, use func(*T) error) error {
	if object := h.objects[handle]; object != nil {
		return use(object)
	}
	return errInvalidValue
}

func (r *Runtime) handleOf(n *node) address {
	if n.handle == 0 {
		n.handle = r.nodes.add(n)
	}
	return n.handle
}

func (r *Runtime) addNode(g *graph, w work, needs []*node) *node {
	if w.child != nil {
		w.child = r.clone(w.child)
	}
	if w.memory != 0 {
		r.graphMemory[w.memory]++
	}
	n := &node{work: w, owner: g, needs: slices.Clone(needs)}
	g.nodes = append(g.nodes, n)
	return n
}

// nodesOf returns the distinct nodes of a graph that the program lists.
func (r *Runtime) nodesOf(g *graph, start address, count uint64) (nodes []*node, err error) {
	for _, handle := range list(start, count) {
		if n := r.nodes.objects[handle]; n != nil && n.owner == g && !slices.Contains(nodes, n) {
			nodes = append(nodes, n)
		}
	}
	if uint64(len(nodes)) != count {
		return nil, errInvalidValue
	}
	return nodes, nil
}

func (r *Runtime) clone(g *graph) *graph {
	c := &graph{copies: map[*node]*node{}}
	for _, n := range g.nodes {
		c.copies[n] = r.addNode(c, n.work, n.needs)
		c.copies[n].disabled = n.disabled
	}
	for _, n := range c.nodes {
		for i, needed := range n.needs {
			n.needs[i] = c.copies[needed]
		}
	}
	return c
}

// destroy forgets nodes, and frees the memory that only they still use.
func (r *Runtime) destroy(nodes ...*node) error {
	for _, n := range nodes {
		delete(r.nodes.objects, n.handle)
		if err := r.drop(n.work); err != nil {
			return err
		}
	}
	return nil
}

func (r *Runtime) drop(w work) error {
	if w.child != nil {
		return r.destroy(w.child.nodes...)
	}
	if r.graphMemory[w.memory]--; r.graphMemory[w.memory] > 0 {
		return nil
	}
	if delete(r.graphMemory, w.memory); r.allocations[w.memory] == nil {
		return nil // it has none, or a reset has freed it
	}
	return r.discard(w.memory)
}

func (r *Runtime) changeEdges(add bool) func(handle, from, to address, count uint64) error {
	return func(handle, from, to address, count uint64) error {
		return r.withGraph(handle, func(g *graph) error {
			if count > 0 && (from == 0 || to == 0) {
				return errInvalidValue
			}
			for i := range count {
				first, second := r.nodes.objects[list(from, count)[i]], r.nodes.objects[list(to, count)[i]]
				switch {
				case first == nil || second == nil || first == second || first.owner != g || second.owner != g,
					slices.Contains(second.needs, first) == add:
					return errInvalidValue
				case add:
					second.needs = append(second.needs, first)
				default:
					second.needs = slices.DeleteFunc(second.needs, func(n *node) bool { return n == first })
				}
			}
			return nil
		})
	}
}

func (r *Runtime) defineGraphQueries() {
	those := func(g *graph, are func(*node) bool) []*node {
		return slices.DeleteFunc(slices.Clone(g.nodes), func(n *node) bool { return !are(n) })
	}
	r.define("hipGraphGetNodes", func(handle, into address, count *uint64) error {
		return r.withGraph(handle, func(g *graph) error { return r.tell(g.nodes, into, count) })
	})
	r.define("hipGraphGetRootNodes", func(handle, into address, count *uint64) error {
		return r.withGraph(handle, func(g *graph) error {
			return r.tell(those(g, func(n *node) bool { return len(n.needs) == 0 }), into, count)
		})
	})
	r.define("hipGraphNodeGetDependencies", func(handle, into address, count *uint64) error {
		return r.withNode(handle, func(n *node) error { return r.tell(n.needs, into, count) })
	})
	r.define("hipGraphNodeGetDependentNodes", func(handle, into address, count *uint64) error {
		return r.withNode(handle, func(n *node) error {
			return r.tell(those(n.owner, func(other *node) bool { return slices.Contains(other.needs, n) }), into, count)
		})
	})
	r.define("hipGraphGetEdges", func(handle, from, to address, count *uint64) error {
		return r.withGraph(handle, func(g *graph) error {
			var firsts, seconds []*node
			for _, n := range g.nodes {
				firsts, seconds = append(firsts, n.needs...), append(seconds, slices.Repeat([]*node{n}, len(n.needs))...)
			}
			if (from == 0) != (to == 0) {
				return errInvalidValue
			}
			return cmp.Or(r.tell(firsts, from, new(*count)), r.tell(seconds, to, count))
		})
	})
	r.define("hipGraphNodeGetType", func(handle address, kind *nodeKind) error {
		return r.withNode(handle, func(n *node) error {
			if *kind = n.kind; r.release < 6 {
				*kind++
			}
			return nil
		})
	})
}

// tell fills the program's array of *count handles, and sets *count to how many it holds, or without an array could.
func (r *Runtime) tell(nodes []*node, into address, count *uint64) error {
	slots := list(into, *count)
	clear(slots)
	if into != 0 {
		nodes = nodes[:min(len(nodes), len(slots))]
		for i, n := range nodes {
			slots[i] = r.handleOf(n)
		}
	}
	*count = uint64(len(nodes))
	return nil
}

// ordered returns nodes and all that they need, each after what it needs, and otherwise as they come.
func ordered(nodes []*node) (order []*node, err error) {
	placed := map[*node]bool{} // false while a node waits for those it needs
	var place func(*node)
	place = func(n *node) {
		if done, seen := placed[n]; seen {
			if !done {
				err = fmt.Errorf("%w: the graph's dependencies form a cycle", errInvalidValue)
			}
			return
		}
		placed[n] = false
		for _, needed := range n.needs {
			place(needed)
		}
		placed[n], order = true, append(order, n)
	}
	for _, n := range nodes {
		place(n)
	}
	return order, err
}
