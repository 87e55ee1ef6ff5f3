package codeobj

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"

	"github.com/wavesim/wavesim/internal/base/terminal"
)

const (
	// kernargPadding covers the compiler's habit of fetching the last arguments
	// with a wider load than they need.
	kernargPadding = 64
	// PacketSize is the size and the alignment of a dispatch packet.
	PacketSize = 64
)

// Shape is what the ABI needs to know of one dispatch.
type Shape struct {
	// Grid counts workgroups and Block the work-items of each. None is 0.
	Grid, Block [3]int
	// Remainder is the work-items of the grid's last workgroup in each dimension, or 0 if that is whole.
	Remainder [3]int
	// StackBytes is the least stack of a kernel with recursion or indirect calls.
	StackBytes int
	// DynamicLDS is the bytes of LDS that follow the kernel's static LDS.
	DynamicLDS int
	// Runtime holds the values of HiddenHostcallBuffer and its kin. Those that
	// are left out are 0.
	Runtime map[ArgKind]uint64
}

// Kernarg is a filled kernarg segment.
type Kernarg struct {
	Bytes []byte
	// LDSBytes is all of a workgroup's LDS: static, dynamic and arguments.
	LDSBytes int
}

// CheckLaunch holds a launch against the limits of the kernel and of the
// dispatch packet. A chip has limits of its own.
func (k *Kernel) CheckLaunch(l Shape) error {
	for dim, axis := range "xyz" {
		groups, items := l.Grid[dim], l.Block[dim]
		if groups < 1 || items < 1 {
			return fmt.Errorf("the grid and the block must be at least 1 in %c", axis)
		}
		if items > math.MaxUint16 || groups > math.MaxUint32/items {
			return fmt.Errorf("%d workgroups of %d work-items in %c are more than a dispatch can hold", groups, items, axis)
		}
		if last := l.Remainder[dim]; last < 0 || last >= items {
			return fmt.Errorf("a partial workgroup cannot have %d of %d work-items in %c", last, items, axis)
		}
	}
	if k.UniformBlocks && l.Remainder != [3]int{} {
		return fmt.Errorf("%s was compiled for whole workgroups; -fno-offload-uniform-block allows a partial one", k.FormattedName())
	}
	if want := k.RequiredBlock; want != [3]int{} && want != l.Block {
		return fmt.Errorf("%s was compiled for a block of %d,%d,%d; %d,%d,%d given",
			k.FormattedName(), want[0], want[1], want[2], l.Block[0], l.Block[1], l.Block[2])
	}
	if items := l.Block[0] * l.Block[1] * l.Block[2]; k.MaxBlock > 0 && items > k.MaxBlock {
		return fmt.Errorf("%s was compiled for blocks of at most %d work-items; %d given", k.FormattedName(), k.MaxBlock, items)
	}
	if l.DynamicLDS < 0 || l.DynamicLDS > math.MaxInt32 {
		return fmt.Errorf("%d bytes of dynamic LDS are out of range", l.DynamicLDS)
	}
	return nil
}

// Kernarg checks a launch and builds its kernarg segment from the bytes of each
// explicit argument: a buffer's are its 8-byte address.
//
// A DynamicLDS argument is given as its size, an integer of 4 or 8 bytes. Size 0
// makes it point at the launch's dynamic LDS.
func (k *Kernel) Kernarg(values [][]byte, l Shape) (Kernarg, error) {
	if err := k.CheckLaunch(l); err != nil {
		return Kernarg{}, err
	}
	sizes := make([]int, len(values))
	for i, value := range values {
		sizes[i] = len(value)
	}
	args, size := k.ArgsFor(sizes), k.KernargSize
	if !k.HasMetadata {
		args, size = packNaturally(values, size)
	}
	if len(values) != len(args) {
		return Kernarg{}, fmt.Errorf("%s; %d given", k.Signature(), len(values))
	}
	size = max(size, 4*int(k.Descriptor.Get(PreloadOffset)+k.Descriptor.Get(PreloadLength)))
	static := k.Descriptor.LDSBytes()
	segment := Kernarg{make([]byte, alignUp(size+1, kernargPadding)), static + l.DynamicLDS}
	for i, arg := range args {
		if err := segment.place(arg, values[i], static, l.DynamicLDS); err != nil {
			return Kernarg{}, fmt.Errorf("%s; argument %d %w", k.Signature(), i, err)
		}
	}
	k.SetHiddenArgs(segment.Bytes, l.hiddenValues(segment.LDSBytes-static))
	return segment, nil
}

// SetHiddenArgs writes those of the values that the kernel takes into its kernarg segment.
func (k *Kernel) SetHiddenArgs(segment []byte, values map[ArgKind]uint64) {
	for _, arg := range k.HiddenArgs {
		if value, ok := values[arg.Kind]; ok {
			putInteger(segment, arg, value)
		}
	}
}

// packNaturally lays values out as C would, each aligned to its size.
func packNaturally(values [][]byte, minSize int) (args []Arg, size int) {
	for _, value := range values {
		align := min(max(len(value)&-len(value), 1), 8)
		arg := Arg{Kind: ByValue, Offset: alignUp(size, align), Size: len(value)}
		args, size = append(args, arg), arg.Offset+arg.Size
	}
	return args, max(size, minSize)
}

func (s *Kernarg) place(arg Arg, value []byte, staticLDS, dynamicLDS int) error {
	switch arg.Kind {
	case ByValue, GlobalBuffer:
		if len(value) != arg.Size {
			return fmt.Errorf("needs %s, not %d", terminal.Plural(arg.Size, "byte"), len(value))
		}
		copy(s.Bytes[arg.Offset:], value)
	case DynamicLDS:
		var wide [8]byte
		copy(wide[:], value)
		size := binary.LittleEndian.Uint64(wide[:])
		if (len(value) != 4 && len(value) != 8) || size > math.MaxInt32 {
			return errors.New("points to LDS: give its size in bytes, as a u32")
		}
		start, length := s.LDSBytes, int(size)
		if size == 0 {
			start, length = staticLDS, dynamicLDS
		}
		start = alignUp(start, max(arg.PointeeAlign, 1))
		s.LDSBytes = max(s.LDSBytes, start+length)
		putInteger(s.Bytes, arg, uint64(start))
	default:
		return fmt.Errorf("is of kind %s, which is not supported", arg.Kind)
	}
	return nil
}

func putInteger(segment []byte, arg Arg, value uint64) {
	copy(segment[arg.Offset:arg.Offset+arg.Size], binary.LittleEndian.AppendUint64(nil, value))
}

// WorkItems returns the size of the grid in work-items.
func (l Shape) WorkItems() (items [3]int) {
	for dim, last := range l.Remainder {
		items[dim] = (l.Grid[dim]-1)*l.Block[dim] + cmp.Or(last, l.Block[dim])
	}
	return items
}

// hiddenValues leaves out the global offsets, which are always 0.
func (l Shape) hiddenValues(dynamicLDS int) map[ArgKind]uint64 {
	values := map[ArgKind]uint64{
		"hidden_grid_dims":        uint64(l.dimensions()),
		"hidden_dynamic_lds_size": uint64(dynamicLDS),
	}
	for dim, axis := range []ArgKind{"x", "y", "z"} {
		values["hidden_block_count_"+axis] = uint64(l.Grid[dim] - min(l.Remainder[dim], 1)) // only the whole ones
		values["hidden_remainder_"+axis] = uint64(l.Remainder[dim])
		values["hidden_group_size_"+axis] = uint64(l.Block[dim])
	}
	maps.Copy(values, l.Runtime)
	return values
}

func (l Shape) dimensions() int {
	dims := 3
	for dims > 1 && l.Grid[dims-1] == 1 && l.Block[dims-1] == 1 {
		dims--
	}
	return dims
}

// Packet is the part of a dispatch packet that the runtime chooses.
type Packet struct {
	ScratchBytes, LDSBytes int
	// Descriptor and Kernarg are device addresses.
	Descriptor, Kernarg uint64
}

// DispatchPacket returns the HSA kernel dispatch packet that a kernel can read
// through its dispatch pointer.
func (l Shape) DispatchPacket(p Packet) [PacketSize]byte {
	const (
		kernelDispatch = 2
		barrier        = 1 << 8
		systemAcquire  = 2 << 9
		systemRelease  = 2 << 11
	)
	var packet [PacketSize]byte
	le := binary.LittleEndian
	le.PutUint16(packet[0:], kernelDispatch|barrier|systemAcquire|systemRelease)
	le.PutUint16(packet[2:], uint16(l.dimensions()))
	for dim := range 3 {
		le.PutUint16(packet[4+2*dim:], uint16(l.Block[dim]))
		le.PutUint32(packet[12+4*dim:], uint32(l.WorkItems()[dim]))
	}
	le.PutUint32(packet[24:], uint32(p.ScratchBytes))
	le.PutUint32(packet[28:], uint32(p.LDSBytes))
	le.PutUint64(packet[32:], p.Descriptor)
	le.PutUint64(packet[40:], p.Kernarg)
	return packet
}
