//go:build linux

package hip

import (
	"fmt"
)

// pointerAttributes is hipPointerAttribute_t.
type pointerAttributes struct {
	memoryType, device         int32
	devicePointer, hostPointer address
	isManaged                  int32
	flags                      uint32
}

func (r *Runtime) definePointerQueries() {
	about := func(pointer address, answer func(*allocation)) error {
		a := r.allocationAt(pointer)
		if a == nil {
			return errInvalidValue
		}
		answer(a)
		return nil
	}
	r.define("hipHostGetDevicePointer", func(result *address, host address) error {
		return about(host, func(*allocation) { *result = host })
	})
	r.define("hipHostGetFlags", func(flags *uint32, host address) error {
		return about(host, func(a *allocation) { *flags = a.flags })
	})
	r.define("hipMemPtrGetInfo", func(pointer address, size *uint64) error {
		return about(pointer, func(a *allocation) { *size = uint64(len(a.Data)) })
	})
	r.define("hipMemGetAddressRange", func(base, size, pointer address) error {
		return about(pointer, func(a *allocation) {
			setIfAsked(base, a.Base)
			setIfAsked(size, uint64(len(a.Data)))
		})
	})
	r.define("hipPointerGetAttributes", func(result *pointerAttributes, pointer address) error {
		*result = pointerAttributes{}
		if r.release >= 6 && r.allocationAt(pointer) == nil {
			return nil // which says "unregistered"
		}
		return about(pointer, func(a *allocation) { *result = r.attributesOf(a, pointer) })
	})
	r.define("hipPointerGetAttribute", func(result *byte, attribute int32, pointer address) error {
		a := r.allocationAt(pointer)
		if a == nil {
			return errInvalidValue
		}
		return r.pointerAttribute(addressOf(cBytes(result, 1)), attribute, a, pointer)
	})
}

func (r *Runtime) attributesOf(a *allocation, pointer address) pointerAttributes {
	const host, device, managed = 1, 2, 3
	p := pointerAttributes{memoryType: host, devicePointer: pointer, hostPointer: pointer, flags: a.flags}
	if a.kind == deviceMemory {
		p.memoryType, p.hostPointer = device, 0
	}
	if r.release < 6 {
		p.memoryType-- // ROCm 5 has no number for unregistered memory
	}
	if a.kind.isManaged() {
		if p.isManaged = 1; r.release >= 6 {
			p.memoryType = managed
		}
	}
	return p
}

func (r *Runtime) pointerAttribute(result address, attribute int32, a *allocation, pointer address) error {
	const memoryType, devicePointer, hostPointer, isManaged, ordinal, rangeStart, rangeSize = 2, 3, 4, 8, 9, 11, 12
	p := r.attributesOf(a, pointer)
	if value, ok := map[int32]int32{memoryType: p.memoryType, isManaged: p.isManaged, ordinal: p.device}[attribute]; ok {
		setIfAsked(result, value)
		return nil
	}
	value, ok := map[int32]address{
		devicePointer: p.devicePointer, hostPointer: p.hostPointer, rangeStart: address(a.Base), rangeSize: address(len(a.Data)),
	}[attribute]
	if !ok {
		return fmt.Errorf("%w: wavesim does not answer pointer attribute %d", errNotSupported, attribute)
	}
	setIfAsked(result, value)
	return nil
}
