//go:build linux

package hip

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wavesim/wavesim/internal/emu/memory"
)

// copy3D is hipMemcpy3DParms.
type copy3D struct {
	from, to struct {
		array    address
		position extent
		pitchedPointer
	}
	size extent
	kind direction
}

// A direction is a hipMemcpyKind. The addresses tell where memory is, so it is only checked.
type direction uint32

const (
	hostToHost direction = iota
	hostToDevice
	deviceToHost
	_ // device to device
	inferred
	withoutKernel direction = 1024
)

// checkDirection refuses a direction that is none, or is among those that a copy cannot have.
func checkDirection(kind direction, wrong ...direction) error {
	if kind > inferred && kind != withoutKernel || slices.Contains(wrong, kind) {
		return errInvalidDirection
	}
	return nil
}

func (r *Runtime) defineCopies() {
	r.define("hipMemcpy hipMemcpyAsync hipMemcpyWithStream", func(to, from address, size uint64, kind direction) error {
		if err := checkDirection(kind); err != nil {
			return err
		}
		return r.copy(to, from, size)
	})
	r.define("hipMemcpyHtoD hipMemcpyHtoDAsync hipMemcpyDtoH hipMemcpyDtoHAsync hipMemcpyDtoD hipMemcpyDtoDAsync", r.copy)
	r.define("hipMemcpyPeer hipMemcpyPeerAsync", func(to address, toDevice int32, from address, fromDevice int32, size uint64) error {
		if toDevice != 0 || fromDevice != 0 {
			return errInvalidDevice
		}
		return r.copy(to, from, size)
	})
	r.define("hipMemcpy2D hipMemcpy2DAsync", func(to address, toPitch uint64, from address, fromPitch, width, height uint64, kind direction) error {
		if err := checkDirection(kind); err != nil {
			return err
		}
		return r.copyRows(pitchedPointer{start: to, pitch: toPitch}, pitchedPointer{start: from, pitch: fromPitch}, extent{width, height, 1})
	})
	r.define("hipMemcpy3D hipMemcpy3DAsync", func(c *copy3D) error { return r.copyBox(*c) })
	r.define("hipMemcpyParam2D hipMemcpyParam2DAsync", func(c *copy2D) error {
		if c.from.memoryType == arrayMemory(r.release) || c.to.memoryType == arrayMemory(r.release) {
			return fmt.Errorf("%w: arrays belong to textures, which are not simulated", errNotSupported)
		}
		return r.copyRows(c.to.rows(r.release), c.from.rows(r.release), extent{c.width, c.height, 1})
	})
	r.define("hipMemcpyToSymbol hipMemcpyToSymbolAsync", func(symbol, from address, size, offset uint64, kind direction) error {
		if err := checkDirection(kind, hostToHost, deviceToHost); err != nil {
			return err
		}
		return r.withinVariable(symbol, offset, size, func(to address) error { return r.copy(to, from, size) })
	})
	r.define("hipMemcpyFromSymbol hipMemcpyFromSymbolAsync", func(to, symbol address, size, offset uint64, kind direction) error {
		if err := checkDirection(kind, hostToHost, hostToDevice); err != nil {
			return err
		}
		return r.withinVariable(symbol, offset, size, func(from address) error { return r.copy(to, from, size) })
	})

	for size, names := range map[uint64][2]string{
		1: {"hipMemset hipMemsetAsync hipMemsetD8 hipMemsetD8Async", "hipMemset2D hipMemset2DAsync hipMemsetD2D8 hipMemsetD2D8Async"},
		2: {"hipMemsetD16 hipMemsetD16Async", "hipMemsetD2D16 hipMemsetD2D16Async"},
		4: {"hipMemsetD32 hipMemsetD32Async", "hipMemsetD2D32 hipMemsetD2D32Async"},
	} {
		r.define(names[0], func(to address, value, count uint64) error { return r.fill(to, value, size, product(count, size)) })
		r.define(names[1], func(to address, pitch, value, width, height uint64) error {
			return r.fillRows(pitchedPointer{start: to, pitch: pitch}, value, size, extent{product(width, size), height, 1})
		})
	}
	r.define("hipMemset3D hipMemset3DAsync", func(to pitchedPointer, value uint64, size extent) error {
		return r.fillRows(to, value, 1, size)
	})
	r.define("hipStreamWriteValue32", func(_, to address, value uint64) error { return r.fill(to, value, 4, 4) })
	r.define("hipStreamWriteValue64", func(_, to address, value uint64) error { return r.fill(to, value, 8, 8) })
}

func (r *Runtime) copyBox(c copy3D) error {
	if c.from.array != 0 || c.to.array != 0 {
		return fmt.Errorf("%w: arrays belong to textures, which are not simulated", errNotSupported)
	}
	if err := checkDirection(c.kind); err != nil {
		return err
	}
	c.to.start, c.from.start = c.to.at(c.to.position), c.from.at(c.from.position)
	return r.copyRows(c.to.pitchedPointer, c.from.pitchedPointer, c.size)
}

// copy2D is hip_Memcpy2D.
type copy2D struct {
	from, to      copy2DSide
	width, height uint64
}

type copy2DSide struct {
	x, y            uint64
	memoryType      int32
	host, device, _ address // the last is an array
	pitch           uint64
}

func arrayMemory(release int) int32 {
	if release < 6 {
		return 2
	}
	return 10
}

func (s copy2DSide) rows(release int) pitchedPointer {
	p := pitchedPointer{start: s.device, pitch: s.pitch}
	if isHost := s.memoryType == 0 || s.memoryType == 1 && release >= 6; isHost {
		p.start = s.host
	}
	p.start = p.at(extent{s.x, s.y, 0})
	return p
}

// bytes returns size bytes of device or host memory.
func (r *Runtime) bytes(start address, size uint64) ([]byte, error) {
	switch {
	case start == 0:
		return nil, errInvalidValue
	case !memory.IsSimulated(uint64(start)):
		return start.bytes(size), r.healthy()
	}
	data, err := r.device.Space.Bytes(uint64(start), size)
	if err != nil {
		return nil, fmt.Errorf("%w: %d bytes at %#x: %s", errInvalidValue, size, start, r.device.Space.Fault(uint64(start), size).Where)
	}
	return data, r.healthy()
}

func (r *Runtime) copy(to, from address, size uint64) error {
	if size == 0 {
		return r.healthy()
	}
	destination, toErr := r.bytes(to, size)
	source, fromErr := r.bytes(from, size)
	if toErr == nil && fromErr == nil {
		copy(destination, source)
		r.device.Transfer(uint64(to), uint64(from), size)
	}
	return cmp.Or(toErr, fromErr)
}

// fill repeats the low unit bytes of value.
func (r *Runtime) fill(to address, value, unit, size uint64) error {
	if size == 0 {
		return r.healthy()
	}
	if region := r.device.Space.Find(uint64(to), size); region != nil && r.fault == success {
		region.Fill(uint64(to), size, value, unit)
	} else if data, err := r.bytes(to, size); err == nil {
		memory.Repeat(data, value, unit)
	} else {
		return err
	}
	r.device.Transfer(uint64(to), 0, size)
	return nil
}

func (p pitchedPointer) at(position extent) address {
	return p.start + address((position.z*p.height+position.y)*p.pitch+position.x)
}

func eachRow(size extent, do func(row extent) error) error {
	for z := uint64(0); z < size.z && size.x != 0; z++ {
		for y := range size.y {
			if err := do(extent{0, y, z}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Runtime) copyRows(to, from pitchedPointer, size extent) error {
	if size.x > to.pitch || size.x > from.pitch {
		return errInvalidPitch
	}
	return eachRow(size, func(row extent) error { return r.copy(to.at(row), from.at(row), size.x) })
}

func (r *Runtime) fillRows(to pitchedPointer, value, unit uint64, size extent) error {
	if size.x > to.pitch {
		return errInvalidValue
	}
	return eachRow(size, func(row extent) error { return r.fill(to.at(row), value, unit, size.x) })
}
