// Package disasm prints a code object as assembly text, from which an assembler
// makes the same code and data again. Branches and addresses become labels, so
// the text can be edited.
package disasm

import (
	"bufio"
	"debug/elf"
	"fmt"
	"io"
	"math/bits"
	"sync"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/code/codeobj/link"
)

type printer struct {
	*bufio.Writer
	object *codeobj.Object
	labels
	kernels     map[uint64]*codeobj.Kernel // by entry point
	descriptors map[uint64]*codeobj.Kernel
	relocations map[uint64]codeobj.Relocation
	// preloadHeaders holds the kernels that have one, by its end, until its padding is printed.
	preloadHeaders map[uint64]*codeobj.Kernel
	distances
	coder
}

// Write prints the object, and returns the places that it could not make safe to
// edit. It writes nothing if a descriptor has reserved bits set.
func Write(w io.Writer, object *codeobj.Object) ([]Warning, error) {
	p := &printer{
		Writer: bufio.NewWriterSize(w, 1<<16), object: object,
		kernels: map[uint64]*codeobj.Kernel{}, descriptors: map[uint64]*codeobj.Kernel{},
		relocations: map[uint64]codeobj.Relocation{}, preloadHeaders: map[uint64]*codeobj.Kernel{},
		distances: distances{literals: map[uint64]string{}, anchors: map[uint64]bool{}, fixed: map[uint64]string{}},
	}
	for _, k := range object.Kernels {
		if err := k.Descriptor.CheckUsable(); err != nil {
			return nil, fmt.Errorf("%s: descriptor of %s: %w", object.Name, k.FormattedName(), err)
		}
		p.kernels[k.Entry], p.descriptors[k.DescriptorAddress] = k, k
	}
	var reading sync.WaitGroup
	reading.Go(func() { object.Line(0) }) // the first call reads the debug information
	metadata, err := metadataText(object.Metadata)
	p.findLabels()
	if reading.Wait(); err != nil {
		return nil, fmt.Errorf("%s: damaged metadata: %w", object.Name, err)
	}
	p.printf("\t.amdgcn_target \"%s%s\"\n\t.amdhsa_code_object_version %d\n", codeobj.Triple, object.Processor.ID(), object.Version)
	p.declareExternals()
	// Code comes first, as from a compiler: a descriptor takes its visibility from its kernel.
	for _, code := range []bool{true, false} {
		for i := range object.Sections {
			if s := &object.Sections[i]; s.Executable == code && s.Name != link.GOT {
				p.section(s)
			}
		}
	}
	p.WriteString(metadata)
	for address, expression := range p.literals {
		if expression != "" {
			p.markFixed(address, "a label splits this instruction, whose literal stands for "+expression)
		}
	}
	return p.warnings(), p.Flush()
}

func (p *printer) printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

// declareExternals names the symbols of the GOT in its order, which the linker keeps, and then the undefined ones.
func (p *printer) declareExternals() {
	for _, r := range p.object.Relocations {
		if s := p.object.SectionAt(r.Address); s != nil && s.Name == link.GOT && r.Symbol != "" {
			p.printf("\t.type %s,@notype\n", quoted(r.Symbol))
		}
	}
	for _, s := range p.object.Undefined {
		p.declare(s, quoted(s.Name))
	}
}

func (p *printer) declare(s codeobj.Symbol, name string) {
	for _, directive := range []string{
		map[elf.SymVis]string{elf.STV_PROTECTED: ".protected", elf.STV_HIDDEN: ".hidden"}[s.Visibility],
		map[elf.SymBind]string{elf.STB_GLOBAL: ".globl", elf.STB_WEAK: ".weak"}[s.Binding],
	} {
		if directive != "" {
			p.printf("\t%s %s\n", directive, name)
		}
	}
	if kind := map[codeobj.SymbolKind]string{codeobj.Function: "function", codeobj.Variable: "object"}[s.Kind]; kind != "" {
		p.printf("\t.type %s,@%s\n", name, kind)
	}
}

func (p *printer) section(s *codeobj.Section) {
	flags, kind := "a", "progbits"
	if s.Writable {
		flags += "w"
	}
	if s.Executable {
		flags += "x"
	}
	if s.Data == nil {
		kind = "nobits"
	}
	p.printf("\n\t.section %s,%q,@%s\n\t.p2align %d\n", quoted(s.Name), flags, kind, bits.Len64(s.Align)-1)
	for address := s.Address; ; {
		// A stretch has no label within it.
		end := min(p.nextLabel(address), s.End())
		if k := p.descriptors[address]; k != nil && end-address >= codeobj.DescriptorSize {
			p.descriptor(k)
			address += codeobj.DescriptorSize
			continue
		}
		p.printLabels(s, address)
		switch {
		case address == s.End():
			return
		case s.Executable:
			p.code(s, address, end)
		default:
			p.data(s, address, end)
		}
		address = end
	}
}
