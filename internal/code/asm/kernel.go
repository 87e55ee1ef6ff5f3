package asm

import (
	"debug/elf"
	"errors"
	"strings"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

// findWaveSizes looks ahead at the descriptors of a file. Functions that are no kernel
// take the wave size of the kernel before them, or of the first.
func (a *assembler) findWaveSizes(lines []line) {
	kernel := ""
	for _, l := range lines {
		s := expr.NewScanner(l.text, nil)
		switch s.Ident() {
		case ".amdhsa_kernel":
			kernel, _ = readName(s)
		case codeobj.DirectivePrefix + codeobj.WavefrontSize32.Info().Directive:
			if n, err := s.Int(); err == nil {
				if len(a.kernelWave64) == 0 {
					a.wave64 = n == 0
				}
				a.kernelWave64[kernel] = n == 0
			}
		}
	}
}

// A setting is one line of an .amdhsa_kernel block.
type setting struct {
	line
	name   string
	value  expr.Value
	column int
}

func (a *assembler) kernel(s *expr.Scanner, rest *block) error {
	body, err := rest.takeUntil(nil, []string{".end_amdhsa_kernel"})
	if err != nil {
		return err
	}
	column := s.Pos() + 1
	name, err := readName(s)
	if err = finished(s, err); err != nil {
		return err
	}
	if a.processor.Name == "" {
		return fatal{errNoTarget}
	}
	start, settings := a.line, a.readSettings(body)
	a.line = start
	if err := a.defineLabel(name + codeobj.DescriptorSuffix); err != nil {
		return err
	}
	section, offset := a.current, a.current.Size()
	if section.Type == elf.SHT_NOBITS || section.Flags&elf.SHF_ALLOC == 0 {
		return errors.New("a kernel descriptor belongs in .rodata")
	}
	a.later(func() error { return a.describeKernel(name, settings, section.Data[offset:]) })
	entry := uint64(codeobj.EntryOffset.ByteOffset())
	a.addFixup(fixup{section, offset + entry, 8, expr.Value{Symbol: name, Variant: "rel64", Offset: int64(entry)}, column, dataFixup})
	return a.emit(make([]byte, codeobj.DescriptorSize), 1)
}

func (a *assembler) readSettings(body []line) []setting {
	var settings []setting
	rest := &block{}
	for _, a.line = range body {
		s := expr.NewScanner(a.line.text, a)
		if handled, err := a.conditional(s, rest); handled {
			a.report(a.line, err)
			continue
		}
		start := s.Pos()
		name, found := strings.CutPrefix(s.Ident(), codeobj.DirectivePrefix)
		if !found {
			a.report(a.line, s.ErrorAt(start, "expected an .amdhsa_ directive or .end_amdhsa_kernel"))
			continue
		}
		column := s.Pos() + 1
		value, err := s.Expr()
		a.report(a.line, finished(s, err))
		settings = append(settings, setting{a.line, name, value, column})
	}
	return settings
}

// describeKernel fills in a descriptor, and makes its symbol as visible as the kernel's.
func (a *assembler) describeKernel(name string, settings []setting, place []byte) error {
	code, descriptor := a.symbolNamed(name), a.symbolNamed(name+codeobj.DescriptorSuffix)
	descriptor.Type, descriptor.Size = elf.STT_OBJECT, codeobj.DescriptorSize
	descriptor.Binding, descriptor.Visibility = code.Binding, code.Visibility
	if code.Visibility == elf.STV_DEFAULT {
		code.Visibility = elf.STV_PROTECTED
	}
	builder := codeobj.NewDescriptorBuilder(a.processor, a.options.Wave64)
	before := len(a.errors)
	for _, s := range settings {
		n, err := a.constant(s.value, s.column)
		if err == nil {
			err = builder.Set(s.name, n)
		}
		a.report(s.line, err)
	}
	if len(a.errors) > before {
		return nil
	}
	d, err := builder.Descriptor()
	copy(place, d.Bytes[:])
	return err
}

// Function implements expr.Functions, with those that compilers use to count a kernel's registers.
func (a *assembler) Function(name string) []func(x, y int64) int64 {
	p := a.processor
	switch name {
	case "totalnumvgprs":
		return []func(x, y int64) int64{func(agprs, vgprs int64) int64 {
			if p.Has(isa.AGPRs) && agprs != 0 {
				return (vgprs+3)&^3 + agprs
			}
			return max(agprs, vgprs)
		}}
	case "extrasgprs":
		return []func(x, y int64) int64{
			func(vcc, flatScratch int64) int64 { return p.ExtraSGPRs(vcc != 0, flatScratch != 0, false) },
			func(extra, xnack int64) int64 { return max(extra, p.ExtraSGPRs(false, false, xnack != 0)) },
		}
	}
	return nil
}
