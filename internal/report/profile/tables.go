package profile

import "github.com/wavesim/wavesim/sampler/record"

// tables finds a capture's entries by ID, while its tables may still grow.
type tables struct {
	capture     *record.Capture
	dispatches  index[record.Dispatch]
	kernels     index[record.Kernel]
	codeObjects index[record.CodeObject]
	agents      index[record.Agent]
}

type index[T any] struct {
	byID map[uint64]*T
	seen int
}

func (x *index[T]) find(table []T, id uint64, idOf func(*T) uint64) *T {
	if x.byID == nil {
		x.byID = map[uint64]*T{}
	}
	for ; x.seen < len(table); x.seen++ {
		x.byID[idOf(&table[x.seen])] = &table[x.seen]
	}
	return x.byID[id]
}

func (t *tables) dispatch(id uint64) *record.Dispatch {
	return t.dispatches.find(t.capture.Dispatches, id, func(d *record.Dispatch) uint64 { return d.ID })
}

func (t *tables) kernel(id uint64) *record.Kernel {
	return t.kernels.find(t.capture.Kernels, id, func(k *record.Kernel) uint64 { return k.ID })
}

func (t *tables) codeObject(id uint64) record.CodeObject {
	return orZero(t.codeObjects.find(t.capture.CodeObjects, id, func(o *record.CodeObject) uint64 { return o.ID }))
}

func (t *tables) agent(id uint64) record.Agent {
	return orZero(t.agents.find(t.capture.Agents, id, func(a *record.Agent) uint64 { return a.ID }))
}

// kernelAt returns the last kernel of pc's code object that starts at or before it.
func (t *tables) kernelAt(pc record.PC) *record.Kernel {
	address := t.codeObject(pc.CodeObject).LoadBase + pc.Offset
	var nearest *record.Kernel
	for i := range t.capture.Kernels {
		k := &t.capture.Kernels[i]
		if k.CodeObjectID == pc.CodeObject && k.Entry <= address && (nearest == nil || k.Entry > nearest.Entry) {
			nearest = k
		}
	}
	if nearest == nil {
		return nil
	}
	return t.kernel(nearest.ID)
}

func orZero[T any](entry *T) T {
	if entry == nil {
		return *new(T)
	}
	return *entry
}
