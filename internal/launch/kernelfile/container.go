package kernelfile

import (
	"bufio"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/gpu/chip"
)

// A TargetError says that a file has no code for the GPU wanted.
type TargetError struct {
	Name string
	// Wanted is empty when any supported processor would have done.
	Wanted string
	Has    []string
}

func (e *TargetError) Error() string {
	if len(e.Has) == 0 {
		return e.Name + " has no AMD GPU code"
	}
	var fitting []string
	for _, name := range chip.Names {
		if c, err := chip.Load(name); err == nil && slices.ContainsFunc(e.Has, func(has string) bool { return rank(has, c.Target) != unfit }) {
			fitting = append(fitting, name)
		}
	}
	text := fmt.Sprintf("%s has code for %s", e.Name, strings.Join(e.Has, ", "))
	if e.Wanted != "" {
		text += " and none for " + e.Wanted
	}
	if len(fitting) == 0 {
		return text + "; no chip runs that, so build it with --offload-arch=gfx942, gfx950, gfx90a, gfx1100, gfx1151, gfx1201 or gfx1250"
	}
	return text + "; the chips that fit are " + strings.Join(fitting, ", ")
}

// preferred orders the instruction sets for a caller that takes any.
var preferred = [isa.NumTargets]isa.Target{isa.GFX942, isa.GFX950, isa.GFX90A, isa.GFX1100, isa.GFX1201, isa.GFX1151, isa.GFX1250, isa.GFX900}

const (
	unfit       = math.MaxInt
	ranksPerISA = 6
)

// rank says how well code for a target suits the processor wanted: lower is better.
func rank(target, wanted string) int {
	have := isa.ProcessorNamed(target)
	own, err := isa.LookupTarget(target)
	if err != nil {
		return unfit
	}
	bare, _, _ := strings.Cut(cmp.Or(wanted, own.String()), ":")
	want, err := isa.LookupTarget(bare)
	if err != nil || !have.RunsOn(want) {
		return unfit
	}
	r := ranksPerISA * slices.Index(preferred[:], want)
	switch {
	case have.Name == bare:
	case have.IsGeneric():
		r += 2
	default: // a sibling, which a real GPU would refuse
		r += 4
	}
	if strings.Contains(target, "xnack+") { // which is not how GPUs usually run
		r++
	}
	return r
}

// A choice keeps, of the bundles that it is shown, the code that suits best.
type choice struct {
	TargetError
	best    int
	objects [][]byte
}

func (c *choice) consider(entries []entry) error {
	var chosen entry
	best := unfit
	for _, e := range entries {
		if !slices.Contains(c.Has, e.target) {
			c.Has = append(c.Has, e.target)
		}
		if r := rank(e.target, c.Wanted); r < best {
			chosen, best = e, r
		}
	}
	if best == unfit || best/ranksPerISA > c.best/ranksPerISA {
		return nil
	}
	if best/ranksPerISA < c.best/ranksPerISA {
		c.best, c.objects = best, nil
	}
	data, err := readObject("the code for "+chosen.target, chosen.data, chosen.data.Size())
	c.objects = append(c.objects, data)
	return err
}

func (c *choice) file() (*File, error) {
	if len(c.objects) == 0 {
		slices.Sort(c.Has)
		return nil, &c.TargetError
	}
	f := &File{Name: c.Name}
	for _, data := range c.objects {
		object, err := codeobj.Parse(c.Name, data)
		if err != nil {
			return nil, err
		}
		f.Objects = append(f.Objects, object)
	}
	return f, nil
}

func isBundle(r io.ReaderAt) bool { return hasPrefix(r, compressedMagic) || hasPrefix(r, bundleMagic) }

// isContainer reports whether r is a bundle, or an ELF file for a processor that is no AMD GPU.
func isContainer(r *io.SectionReader) bool {
	var header elf.Header64
	if binary.Read(io.NewSectionReader(r, 0, r.Size()), binary.LittleEndian, &header) != nil {
		return isBundle(r)
	}
	return isBundle(r) || hasPrefix(r, elf.ELFMAG) && elf.Machine(header.Machine) != elf.EM_AMDGPU
}

func readContainer(name string, r *io.SectionReader, target string) (*File, error) {
	c := choice{TargetError: TargetError{Name: name, Wanted: target}, best: unfit}
	if err := c.considerAll(r); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return c.file()
}

// considerAll goes through bundles that follow one another with zeros between
// them, as a linker leaves those of several translation units.
func (c *choice) considerAll(r *io.SectionReader) (err error) {
	if !isBundle(r) {
		if r, err = fatBinarySection(r); err != nil {
			return err
		}
	}
	for at := int64(0); at < r.Size(); {
		entries, size, err := readBundle(io.NewSectionReader(r, at, latestEnd(r, at)-at))
		if err == nil {
			err = c.consider(entries)
		}
		if err != nil {
			return err
		}
		at += size
		for padding := bufio.NewReader(io.NewSectionReader(r, at, r.Size()-at)); at < r.Size(); at++ {
			if b, err := padding.ReadByte(); b != 0 || err != nil {
				break
			}
		}
	}
	return nil
}

// latestEnd bounds the bundle that starts at an offset. The first version of the
// compressed format has no size, but the next such bundle starts on a page.
func latestEnd(r *io.SectionReader, start int64) int64 {
	const page, firstVersion = 4096, compressedMagic + "\x01\x00"
	isFirstVersion := func(at int64) bool { return hasPrefix(io.NewSectionReader(r, at, page), firstVersion) }
	if isFirstVersion(start) {
		for at := start + page; at < r.Size(); at += page {
			if isFirstVersion(at) {
				return at
			}
		}
	}
	return r.Size()
}

func fatBinarySection(r *io.SectionReader) (section *io.SectionReader, err error) {
	defer func() { // debug/elf is documented to panic on some damaged files
		if cause := recover(); cause != nil {
			err = fmt.Errorf("damaged ELF file: %v", cause)
		}
	}()
	file, err := elf.NewFile(r)
	if err != nil {
		return nil, fmt.Errorf("damaged or truncated ELF file: %w", err)
	}
	s := file.Section(".hip_fatbin")
	switch {
	case s == nil:
		return nil, fmt.Errorf("not an AMD GPU code object: it is built for %v, and has no .hip_fatbin section with GPU code", file.Machine)
	case s.Type == elf.SHT_NOBITS || s.Offset > uint64(r.Size()) || s.FileSize > uint64(r.Size())-s.Offset:
		return nil, errors.New("the contents of its .hip_fatbin section are missing")
	}
	return io.NewSectionReader(r, int64(s.Offset), int64(s.FileSize)), nil
}

// ReadImage is Read for one bundle or code object that only its own headers
// give an end to, which is how a program hands them to HIP.
func ReadImage(name string, image io.ReaderAt, target string) (*File, error) {
	c := choice{TargetError: TargetError{Name: name, Wanted: target}, best: unfit}
	entries, err := imageEntries(io.NewSectionReader(image, 0, math.MaxInt64))
	if err == nil {
		err = c.consider(entries)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return c.file()
}

func imageEntries(r *io.SectionReader) ([]entry, error) {
	if !hasPrefix(r, elf.ELFMAG) {
		if !isBundle(r) {
			return nil, errors.New("not a code object or an offload bundle")
		}
		entries, _, err := readBundle(r)
		return entries, err
	}
	var header elf.Header64
	if err := binary.Read(r, binary.LittleEndian, &header); err != nil {
		return nil, err
	}
	// Linkers and compilers put the section headers last.
	size := int64(header.Shoff) + int64(header.Shnum)*int64(header.Shentsize)
	target := fmt.Sprintf("processor %#x", uint8(header.Flags))
	if p := isa.ProcessorByMach(uint8(header.Flags)); p != nil {
		target = p.Name
	}
	return []entry{{target, io.NewSectionReader(r, 0, size)}}, nil
}
