package gpu

import (
	"fmt"
	"slices"

	"github.com/wavesim/wavesim/arbiter"
	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu"
	"github.com/wavesim/wavesim/internal/emu/memory"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
	"github.com/wavesim/wavesim/sampler/record"
)

// A Module is a code object in device memory.
type Module struct {
	*codeobj.Object
	ID uint64
	// Base is the device address of the object's address 0, and Image the memory there.
	Base  uint64
	Image []byte
	// URI is how a capture names the code object.
	URI string
	// AssemblyLine, if set, gives an instruction's line in an assembly file.
	AssemblyLine func(address uint64) codeobj.Location

	// target is the chip's, since generic code behaves as the chip does.
	target   isa.Target
	sramECC  bool
	compiled map[*codeobj.Kernel]*dispatch.Code
	// ldsOrders holds the order that each kernel has needed so far.
	ldsOrders map[*codeobj.Kernel]dispatch.LDSOrder
	listed    map[uint64]record.Instruction // by address
}

// Load puts a code object into device memory.
func (d *Device) Load(object *codeobj.Object) (*Module, error) {
	if err := CheckTarget(d.Chip, object); err != nil {
		return nil, err
	}
	region, err := d.Space.Alloc("the code and variables of "+object.Name, object.ImageSize)
	if err != nil {
		return nil, err
	}
	if err := object.Load(region.Data, region.Base); err != nil {
		return nil, err
	}
	return d.adopt(object, region), nil
}

// Resume is Load for a code object whose memory is already at base, as a saved dispatch left it.
func (d *Device) Resume(object *codeobj.Object, base uint64) (*Module, error) {
	region := d.Space.Find(base, object.ImageSize)
	if region == nil || region.Base != base {
		return nil, fmt.Errorf("%s: the saved memory has no code at %#x", object.Name, base)
	}
	return d.adopt(object, region), CheckTarget(d.Chip, object)
}

func (d *Device) adopt(object *codeobj.Object, region *memory.Region) *Module {
	d.modules++
	target, _ := isa.LookupTarget(d.Chip.Target) // a chip's target has been checked
	return &Module{
		Object: object, ID: d.modules, Base: region.Base, Image: region.Data,
		URI:    fmt.Sprintf("memory://0#offset=%#x&size=%d", region.Base, len(object.ELF)),
		target: target, sramECC: usesSRAMECC(d.Chip, object.Processor),
		compiled: map[*codeobj.Kernel]*dispatch.Code{}, ldsOrders: map[*codeobj.Kernel]dispatch.LDSOrder{},
		listed: map[uint64]record.Instruction{},
	}
}

// usesSRAMECC follows the chip, unless the code can run only on a chip with one setting.
func usesSRAMECC(c *chip.Chip, p codeobj.Processor) bool {
	if p.SRAMECC == codeobj.On || p.SRAMECC == codeobj.Off {
		return p.SRAMECC == codeobj.On
	}
	return c.SRAMECC == 1
}

// Compile returns a kernel's code, with every function that it may call.
func (m *Module) Compile(k *codeobj.Kernel) (*dispatch.Code, error) {
	if code, ok := m.compiled[k]; ok {
		return code, nil
	}
	arch, err := k.Arch()
	if err != nil {
		return nil, err
	}
	arch.Target = m.target
	config := emu.Config{
		Arch: arch, VGPRs: k.Descriptor.ArchVGPRs(), AGPRs: k.Descriptor.AccumVGPRs(), Mode: emu.Mode(k.Descriptor.Mode()),
		SRAMECC: m.sramECC && arch.Target.Has(isa.AGPRs), DelayLoads: true,
	}
	// Most kernels stay within their own code, and a library's other code may be megabytes.
	code, err := dispatch.NewCode(emu.Compile(config, m.piece(k.Entry, k.End)), m.Base+k.Start(), m.Describe)
	if err != nil || leaves(code) {
		code, err = dispatch.NewCode(emu.Compile(config, m.allBesideOtherKernels(k)...), m.Base+k.Start(), m.Describe)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: kernel %s: %w", m.Name, k.FormattedName(), err)
	}
	code.Compiled, m.compiled[k] = m.Compiled, code
	return code, nil
}

func (m *Module) piece(start, end uint64) emu.Code {
	return emu.Code{Addr: m.Base + start, Bytes: m.Image[start:min(end, uint64(len(m.Image)))]}
}

// leaves reports whether a wave can get beyond the compiled code.
func leaves(code *dispatch.Code) bool {
	ends := false
	for i := range code.Ops {
		switch op := &code.Ops[i]; code.Traits[i].Class {
		case arbiter.Jump:
			return true
		case arbiter.Branch:
			if target := code.At(op.Addr + uint64(op.Inst.BranchOffset())); target == nil || target.Inst == nil {
				return true
			}
		default:
			ends = ends || op.Inst != nil && op.Inst.Op.Name == "s_endpgm"
		}
	}
	return !ends
}

func (m *Module) allBesideOtherKernels(k *codeobj.Kernel) (pieces []emu.Code) {
	for _, section := range m.Code() {
		start := section.Address
		for _, other := range m.Kernels {
			if other.Entry != k.Entry && start <= other.Entry && other.Entry < section.End() {
				pieces, start = append(pieces, m.piece(start, other.Entry)), other.End
			}
		}
		// Decoding starts afresh at the kernel, whatever data lies before it.
		if start < k.Entry && k.Entry < section.End() {
			pieces, start = append(pieces, m.piece(start, k.Entry)), k.Entry
		}
		pieces = append(pieces, m.piece(start, max(start, section.End())))
	}
	return slices.DeleteFunc(pieces, func(piece emu.Code) bool { return len(piece.Bytes) == 0 })
}

// listing returns an op's text and source lines, which cost more to work out than a short launch does to run.
func (m *Module) listing(op *emu.Op) record.Instruction {
	listed, ok := m.listed[op.Addr]
	if !ok {
		listed = record.Instruction{Text: ".long", Comment: m.Comment(op.Addr - m.Base)}
		if op.Inst != nil {
			listed.Text = op.Inst.String()
		}
		m.listed[op.Addr] = listed
	}
	return listed
}

// Describe names an op by its text, its offset and its source line.
func (m *Module) Describe(op *emu.Op) string {
	offset := op.Addr - m.Base
	text := fmt.Sprintf("%#x", offset)
	if op.Inst != nil {
		text += "  " + op.Inst.String()
	}
	comment := m.Comment(offset)
	if m.AssemblyLine != nil {
		if line := m.AssemblyLine(offset); line.Line > 0 && line.String() != comment {
			text += fmt.Sprintf("  (%v)", line)
		}
	}
	if comment != "" {
		text += "  (" + comment + ")"
	}
	return text
}
