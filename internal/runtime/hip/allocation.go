//go:build linux

package hip

import (
	"fmt"
	"math/bits"
	"syscall"

	"github.com/wavesim/wavesim/internal/emu/memory"
)

const pitchAlignment = 256

// A memoryKind says who can reach an allocation. Device memory has a simulated
// address, which the host cannot use; the others lie at their host address.
type memoryKind uint8

const (
	deviceMemory memoryKind = iota
	pinnedMemory
	registeredMemory
	managedMemory
	managedVariable
)

func (k memoryKind) String() string {
	return [...]string{"device memory", "pinned host memory", "registered host memory", "managed memory", "a managed variable"}[k]
}

func (k memoryKind) isManaged() bool { return k == managedMemory || k == managedVariable }

type allocation struct {
	*memory.Region
	kind  memoryKind
	flags uint32
}

// pitchedPointer and extent are hipPitchedPtr and hipExtent, which has hipPos's layout too.
type (
	pitchedPointer struct {
		start                address
		pitch, width, height uint64
	}
	extent struct{ x, y, z uint64 }
)

func (r *Runtime) defineAllocation() {
	const thePool address = firstHandle
	allocator := func(kind memoryKind) func(*address, uint64) error {
		return func(result *address, size uint64) error { return r.allocate(result, size, kind, 0) }
	}
	r.define("hipMalloc hipExtMallocWithFlags", allocator(deviceMemory))
	r.define("hipMallocAsync", r.allocateOnStream)
	r.define("hipMallocFromPoolAsync", func(result *address, size uint64, _, onStream address) error {
		return r.allocateOnStream(result, size, onStream)
	})
	r.define("hipFreeAsync", r.freeOnStream)
	r.define("hipMallocManaged", allocator(managedMemory))
	r.define("hipMallocHost hipMemAllocHost", allocator(pinnedMemory))
	r.define("hipHostMalloc hipHostAlloc", func(result *address, size uint64, flags uint32) error {
		return r.allocate(result, size, pinnedMemory, flags)
	})
	r.define("hipMallocPitch hipMemAllocPitch", r.allocatePitched)
	r.define("hipMalloc3D", func(result *pitchedPointer, size extent) error {
		result.width, result.height = size.x, size.y
		return r.allocatePitched(&result.start, &result.pitch, size.x, product(size.y, size.z))
	})
	r.define("hipDeviceGetDefaultMemPool hipDeviceGetMemPool hipMemPoolCreate", always(thePool))
	r.define("hipFree hipHostFree hipFreeHost", r.free)
	r.define("hipHostRegister", r.register)
	r.define("hipHostUnregister", func(base address) error {
		if a := r.allocations[base]; a == nil || a.kind != registeredMemory {
			return errNotRegistered
		}
		return r.discard(base)
	})
	r.define("hipMemGetInfo", func(free, total address) {
		setIfAsked(free, r.capacity()-r.allocated)
		setIfAsked(total, r.capacity())
	})
	r.definePointerQueries()
}

// allocationAt returns the allocation that holds pointer, or nil. A module's variables count as device memory.
func (r *Runtime) allocationAt(pointer address) *allocation {
	region := r.device.Space.Find(uint64(pointer), 1)
	if region == nil {
		return nil
	}
	if a := r.allocations[address(region.Base)]; a != nil {
		return a
	}
	return &allocation{Region: region}
}

func (r *Runtime) nextName(kind memoryKind) string {
	r.allocCount++
	return fmt.Sprintf("allocation %d, %v", r.allocCount, kind)
}

func (r *Runtime) allocate(result *address, size uint64, kind memoryKind, flags uint32) (err error) {
	if *result = 0; size == 0 {
		return nil
	}
	a := &allocation{kind: kind, flags: flags}
	if kind == deviceMemory {
		if size > r.capacity()-r.allocated {
			return errOutOfMemory
		}
		if a.Region, err = r.device.Space.Alloc(r.nextName(kind), size); err != nil {
			return fmt.Errorf("%w: %w", errOutOfMemory, err)
		}
		r.allocated += size
	} else {
		pages, err := mapPages(size)
		if err != nil {
			return errOutOfMemory
		}
		if a.Region, err = r.device.Space.MapAt(r.nextName(kind), uint64(addressOf(pages)), pages); err != nil {
			return err
		}
	}
	*result = address(a.Base)
	r.allocations[*result] = a
	return nil
}

// product saturates, so that an overflow asks for too much.
func product(x, y uint64) uint64 {
	if high, low := bits.Mul64(x, y); high == 0 {
		return low
	}
	return 1<<64 - 1
}

func (r *Runtime) allocatePitched(result *address, pitch *uint64, width, rows uint64) error {
	*pitch = (width + pitchAlignment - 1) &^ (pitchAlignment - 1)
	return r.allocate(result, product(max(*pitch, width), rows), deviceMemory, 0)
}

func (r *Runtime) register(base address, size uint64, flags uint32) error {
	if base == 0 || size == 0 {
		return errInvalidValue
	}
	region, err := r.device.Space.MapAt(r.nextName(registeredMemory), uint64(base), base.bytes(size))
	if err != nil {
		return fmt.Errorf("%w: %w", errAlreadyRegistered, err)
	}
	r.allocations[base] = &allocation{region, registeredMemory, flags}
	return nil
}

func (r *Runtime) free(base address) error {
	if base == 0 || r.graphMemory[base] > 0 { // a graph's next launch needs it again
		return nil
	}
	if a := r.allocations[base]; a == nil || a.kind == registeredMemory || a.kind == managedVariable {
		return errInvalidValue
	}
	return r.discard(base)
}

func (r *Runtime) discard(base address) error {
	a := r.allocations[base]
	data := a.Data
	delete(r.allocations, base)
	err := r.device.Space.Free(uint64(base))
	switch {
	case a.kind == deviceMemory:
		r.allocated -= uint64(len(data))
	case a.kind != registeredMemory && err == nil:
		err = syscall.Munmap(data)
	}
	return err
}
