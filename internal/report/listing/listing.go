// Package listing recovers the code of a real capture's kernels, and follows
// it back from each wait to the memory instructions that it waits for.
package listing

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/report/profile"
	"github.com/wavesim/wavesim/sampler/record"
)

const (
	fileScheme     = "file://"
	maxObjectBytes = 1 << 30
)

// line is one instruction of a listing.
type line struct {
	offset uint64
	record.Instruction
}

// Finder finds the code of kernels. It is not safe for concurrent use.
type Finder struct {
	// Folders are searched by file name for a code object that has moved.
	Folders []fs.FS

	objects map[string]*codeobj.Object // by URI; nil if it cannot be had
	dumps   map[uint64][][]dumpedInstruction
}

// dumpedInstruction is an entry of rocprof-compute's PID_code_obj_info.json.
type dumpedInstruction struct {
	Address uint64 `json:"virtual_address"`
	Text    string `json:"name"`
	Comment string `json:"comment"`
}

// AddDump takes in the disassembly that rocprof-compute saves beside its
// samples, if the run with that prefix has one.
func (f *Finder) AddDump(prefix string) error {
	name := strings.TrimSuffix(prefix, "_ps_file") + "_code_obj_info.json"
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var dump struct {
		Objects []struct {
			ID      uint64 `json:"id"`
			Symbols []struct {
				Instructions []dumpedInstruction `json:"instructions"`
			} `json:"symbols"`
		} `json:"code_objects"`
	}
	if err := cmp.Or(err, json.Unmarshal(data, &dump)); err != nil {
		return fmt.Errorf("cannot use %s: %w", name, err)
	}
	if f.dumps == nil {
		f.dumps = map[uint64][][]dumpedInstruction{}
	}
	for _, object := range dump.Objects {
		for _, symbol := range object.Symbols {
			f.dumps[object.ID] = append(f.dumps[object.ID], symbol.Instructions)
		}
	}
	return nil
}

// Complete adds a kernel's unsampled instructions and the blame for its waits.
func (f *Finder) Complete(k *profile.Kernel) error {
	var sampled []uint64
	for _, inst := range k.Instructions {
		if inst.HasOffset {
			sampled = append(sampled, inst.Offset)
		}
	}
	if sampled == nil || k.CodeObject == "" {
		return nil
	}
	code := f.fromDump(k, sampled)
	if code == nil {
		if !strings.HasPrefix(k.CodeObject, fileScheme) {
			return errors.New("its code object was loaded from memory, not from a file")
		}
		object := f.object(k.CodeObject)
		if object == nil {
			return fmt.Errorf("its code object, %s, was not found; --source names a folder to look in", k.CodeObject)
		}
		var err error
		if code, err = disassemble(object, k.Symbol.Symbol, sampled); err != nil {
			return err
		}
	}
	return merge(k, code)
}

// fromDump returns the dumped functions that hold a sampled offset.
func (f *Finder) fromDump(k *profile.Kernel, sampled []uint64) (code []line) {
	base := k.Symbol.Entry - k.Entry
	for _, function := range f.dumps[k.Symbol.CodeObjectID] {
		if len(function) > 0 && holdsAny(sampled, function[0].Address-base, function[len(function)-1].Address-base+1) {
			for _, inst := range function {
				code = append(code, line{inst.Address - base, record.Instruction{Text: inst.Text, Comment: inst.Comment}})
			}
		}
	}
	slices.SortStableFunc(code, func(a, b line) int { return cmp.Compare(a.offset, b.offset) })
	return slices.CompactFunc(code, func(a, b line) bool { return a.offset == b.offset })
}

func holdsAny(sorted []uint64, start, end uint64) bool {
	i, _ := slices.BinarySearch(sorted, start)
	return i < len(sorted) && sorted[i] < end
}

// object reads file://PATH#offset=N&size=N.
func (f *Finder) object(uri string) *codeobj.Object {
	if object, known := f.objects[uri]; known {
		return object
	}
	if f.objects == nil {
		f.objects = map[string]*codeobj.Object{}
	}
	f.objects[uri] = nil
	name, fragment, _ := strings.Cut(strings.TrimPrefix(uri, fileScheme), "#")
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	place, _ := url.ParseQuery(fragment)
	offset, _ := strconv.ParseInt(place.Get("offset"), 0, 64)
	size, _ := strconv.ParseInt(place.Get("size"), 0, 64)
	for _, folder := range append(slices.Clip(f.Folders), os.DirFS(filepath.Dir(name))) {
		if object, err := codeobj.Parse(name, readPart(folder, path.Base(name), offset, size)); err == nil {
			f.objects[uri] = object
			break
		}
	}
	return f.objects[uri]
}

// readPart returns nil unless the part can be read from a regular file. A size of 0 is the rest.
func readPart(folder fs.FS, name string, offset, size int64) []byte {
	info, err := fs.Stat(folder, name)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	size = cmp.Or(size, info.Size()-offset)
	if offset < 0 || size < 0 || size > min(info.Size()-offset, maxObjectBytes) {
		return nil
	}
	file, err := folder.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	data := make([]byte, size)
	if at, ok := file.(io.ReaderAt); !ok {
		return nil
	} else if _, err := at.ReadAt(data, offset); err != nil {
		return nil
	}
	return data
}

// disassemble lists the functions that hold a sampled offset.
func disassemble(object *codeobj.Object, symbol string, sampled []uint64) ([]line, error) {
	index := slices.IndexFunc(object.Kernels, func(k *codeobj.Kernel) bool { return k.Name == symbol })
	if index < 0 {
		return nil, fmt.Errorf("%s has no such kernel", object.Name)
	}
	arch, err := object.Kernels[index].Arch()
	if err != nil {
		return nil, err
	}
	var code []line
	var address uint64
	for _, offset := range sampled {
		function, ok := object.FunctionAt(offset)
		if !ok || offset < address {
			continue
		}
		for address = function.Address; address < function.Address+function.Size; {
			inst, err := isa.Decode(arch, object.BytesAt(address))
			if err != nil {
				return nil, fmt.Errorf("%s at %#x: %w", object.Name, address, err)
			}
			code = append(code, line{address, record.Instruction{Text: inst.String(), Comment: object.Comment(address)}})
			address += uint64(inst.Size)
		}
	}
	return code, nil
}

// merge changes the kernel only if the code is what was sampled.
func merge(k *profile.Kernel, code []line) error {
	instructions := make([]*profile.Instruction, len(code))
	for _, inst := range k.Instructions {
		if !inst.HasOffset || inst.Text == "" {
			continue
		}
		i, found := slices.BinarySearchFunc(code, inst.Offset, func(l line, offset uint64) int { return cmp.Compare(l.offset, offset) })
		if !found || (&profile.Instruction{Text: code[i].Text}).Mnemonic() != inst.Mnemonic() {
			return fmt.Errorf("its code object differs from what was sampled at %#x, as if it had been rebuilt", inst.Offset)
		}
		instructions[i] = inst
	}
	for i, l := range code {
		if instructions[i] == nil {
			instructions[i] = &profile.Instruction{Offset: l.offset, HasOffset: true, Text: l.Text, Stack: profile.ParseStack(l.Comment)}
			k.Instructions = append(k.Instructions, instructions[i])
		}
	}
	k.SortInstructions()
	// A capture that names no GPU is most likely of an Instinct.
	processor := isa.ProcessorNamed(k.Agent.Target)
	blameWaits(instructions, processor == nil || !processor.Has(isa.StoreCounter))
	return nil
}
