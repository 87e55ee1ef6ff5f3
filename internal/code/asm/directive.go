package asm

import (
	"debug/elf"
	"errors"
	"fmt"
	"strings"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

// A handler reads the rest of a directive's line.
type handler func(*assembler, *expr.Scanner) error

var (
	handlers map[string]handler
	// blockHandlers also take the lines up to their closing directive.
	blockHandlers map[string]func(*assembler, *expr.Scanner, *block) error
)

// The tables are filled here because their functions refer back to them.
func init() {
	blockHandlers = map[string]func(*assembler, *expr.Scanner, *block) error{
		".macro": (*assembler).defineMacro, ".rept": (*assembler).repeat, ".rep": (*assembler).repeat,
		".irp": repeatWith(readList), ".irpc": repeatWith(readCharacters),
		".amdhsa_kernel": (*assembler).kernel, ".amdgpu_metadata": (*assembler).metadata,
	}
	handlers = map[string]handler{}
	for names, h := range map[string]handler{
		".amdgcn_target":              (*assembler).setTarget,
		".amdhsa_code_object_version": (*assembler).setVersion,

		".text": switchTo(".text"), ".data": switchTo(".data"), ".rodata": switchTo(".rodata"), ".bss": switchTo(".bss"),
		".section": (*assembler).switchSection, ".pushsection": (*assembler).pushSection,
		".popsection": (*assembler).popSection, ".previous": (*assembler).previousSection,
		".p2align": align(1, true), ".p2alignw": align(2, true), ".p2alignl": align(4, true),
		".balign .align": align(1, false), ".balignw": align(2, false), ".balignl": align(4, false),

		".byte": integers(1), ".short .2byte .value": integers(2), ".long .int .4byte": integers(4), ".quad .8byte": integers(8),
		".float .single": floats(4), ".double": floats(8), ".uleb128": leb128(false), ".sleb128": leb128(true),
		".ascii": text(""), ".asciz .string": text("\x00"),
		".zero .skip .space": (*assembler).space, ".fill": (*assembler).fill, ".org": (*assembler).origin,

		".set .equ .equiv": (*assembler).set, ".type": (*assembler).setType, ".size": (*assembler).setSize,
		".globl .global": bind(elf.STB_GLOBAL), ".weak": bind(elf.STB_WEAK), ".local": bind(elf.STB_LOCAL),
		".hidden": show(elf.STV_HIDDEN), ".protected": show(elf.STV_PROTECTED), ".internal": show(elf.STV_INTERNAL),
		".comm": common(elf.STB_GLOBAL), ".lcomm": common(elf.STB_LOCAL),

		".file": (*assembler).file, ".loc": (*assembler).location,
		".include": (*assembler).include, ".incbin": (*assembler).includeBytes,
		".purgem": (*assembler).purgeMacro, ".exitm": (*assembler).exitMacro,
		".altmacro": setAltMacro(true), ".noaltmacro": setAltMacro(false),
		".error .err .abort": raise, ".end": (*assembler).end,
		".ident .addrsig .addrsig_sym .extern .warning .print": ignore,

		".endr .endm .endmacro .end_amdhsa_kernel .end_amdgpu_metadata": refuse("nothing is open that this could end"),
		".amd_kernel_code_t .hsa_code_object_version .hsa_code_object_isa .amdgpu_hsa_kernel": refuse(
			"this belongs to code object version 2, which is not supported; use .amdhsa_kernel"),
		".amdgpu_lds": refuse("LDS symbols are not supported; give the size with .amdhsa_group_segment_fixed_size"),
	} {
		for name := range strings.FieldsSeq(names) {
			handlers[name] = h
		}
	}
}

func (a *assembler) directive(name string, s *expr.Scanner, rest *block, start int) error {
	switch lower := strings.ToLower(name); {
	case handlers[lower] != nil:
		return finished(s, handlers[lower](a, s))
	case blockHandlers[lower] != nil:
		return blockHandlers[lower](a, s, rest)
	case strings.HasPrefix(lower, ".cfi_"): // nothing here unwinds a stack
		return nil
	case strings.HasPrefix(lower, ".amdhsa_"):
		return s.ErrorAt(start, "%s must be between .amdhsa_kernel and .end_amdhsa_kernel", name)
	}
	return s.ErrorAt(start, "unknown directive %.60q", name)
}

func ignore(_ *assembler, s *expr.Scanner) error {
	takeRest(s)
	return nil
}

func refuse(why string) handler {
	return func(*assembler, *expr.Scanner) error { return errors.New(why) }
}

func raise(_ *assembler, s *expr.Scanner) error {
	return fmt.Errorf("the source raises an error: %q", unquoted(takeRest(s)))
}

func (a *assembler) end(*expr.Scanner) error {
	a.ended = true
	return nil
}

func (a *assembler) setTarget(s *expr.Scanner) error {
	start := s.Pos()
	id, err := s.Quoted()
	if err != nil {
		return err
	}
	p, err := codeobj.ParseProcessor(id)
	if err != nil {
		return fatal{s.ErrorAt(start, "%v", err)}
	}
	if wanted := a.processor; wanted.Name != "" && wanted.Name != p.Name && !p.RunsOn(wanted.Name) {
		return fatal{s.ErrorAt(start, "this is written for %s, but the target is %s", p.Name, wanted.Name)}
	}
	a.processor = p
	return nil
}

func (a *assembler) setVersion(s *expr.Scanner) error {
	version, err := readBounded(s, "the version", codeobj.OldestVersion, codeobj.NewestVersion)
	a.version = int(version)
	return err
}

func readBounded(s *expr.Scanner, what string, low, high int64) (int64, error) {
	start := s.Pos()
	n, err := s.Int()
	if err == nil && (n < low || n > high) {
		return low, s.ErrorAt(start, "%s must be from %d to %d, not %d", what, low, high, n)
	}
	return n, err
}

func readCount(s *expr.Scanner) (int64, error) {
	start := s.Pos()
	n, err := s.Int()
	if err == nil && n < 0 {
		return 0, s.ErrorAt(start, "the count cannot be negative")
	}
	return n, err
}

// readOptional reads ", VALUE" into each of values in turn. An empty or missing one keeps its value.
func readOptional(s *expr.Scanner, values ...*int64) (err error) {
	for _, value := range values {
		if err == nil && s.Accept(",") && s.Peek() != ',' {
			*value, err = s.Int()
		}
	}
	return err
}

// each calls read for every item of a list with commas, which may be empty.
func each(s *expr.Scanner, read func() error) error {
	for more := !s.Done(); more; more = s.Accept(",") {
		if err := read(); err != nil {
			return err
		}
	}
	return nil
}
