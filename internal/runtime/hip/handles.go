//go:build linux

package hip

// handles give the program a number for each object. No number is used twice.
type handles[T any] struct {
	objects map[address]*T
	last    address
}

// firstHandle lies above the small constants that name the default streams.
const firstHandle = 0x100

func (h *handles[T]) add(object *T) address {
	h.last = max(h.last+8, firstHandle)
	h.put(h.last, object)
	return h.last
}

func (h *handles[T]) put(handle address, object *T) {
	if h.objects == nil {
		h.objects = map[address]*T{}
	}
	h.objects[handle] = object
}

func (h *handles[T]) get(handle address) (*T, error) {
	if object, ok := h.objects[handle]; ok {
		return object, nil
	}
	return nil, errInvalidHandle
}

func (h *handles[T]) remove(handle address) error {
	_, err := h.get(handle)
	delete(h.objects, handle)
	return err
}
