package codeobj

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tinylib/msgp/msgp"
)

const (
	noteOwner        = "AMDGPU\x00"
	noteTypeMetadata = 32
	noteHeaderBytes  = 12
	noteAlign        = 4
)

type metadata struct {
	Kernels []kernelMetadata `json:"amdhsa.kernels"`
	Printf  []string         `json:"amdhsa.printf"`
}

type kernelMetadata struct {
	Symbol        string `json:".symbol"`
	Args          []Arg  `json:".args"`
	KernargSize   int    `json:".kernarg_segment_size"`
	KernargAlign  int    `json:".kernarg_segment_align"`
	MaxBlock      int    `json:".max_flat_workgroup_size"`
	RequiredBlock [3]int `json:".reqd_workgroup_size"`
	Uniform       int    `json:".uniform_work_group_size"`
	Usage
}

// Usage is the compiler's count of the registers that a kernel uses, before
// the rounding of allocation.
type Usage struct {
	SGPRs      int `json:".sgpr_count"`
	VGPRs      int `json:".vgpr_count"`
	AGPRs      int `json:".agpr_count"`
	SGPRSpills int `json:".sgpr_spill_count"`
	VGPRSpills int `json:".vgpr_spill_count"`
}

// MetadataNote wraps a MessagePack document as the contents of a .note section.
func MetadataNote(document []byte) []byte {
	var note []byte
	for _, word := range []int{len(noteOwner), len(document), noteTypeMetadata} {
		note = binary.LittleEndian.AppendUint32(note, uint32(word))
	}
	for _, part := range [][]byte{[]byte(noteOwner), document} {
		note = append(note, part...)
		note = append(note, make([]byte, alignUp(len(part), noteAlign)-len(part))...)
	}
	return note
}

// metadataDocuments returns one document for each object that was linked in.
func (o *Object) metadataDocuments(file *elf.File) ([][]byte, error) {
	var documents [][]byte
	for _, s := range file.Sections {
		if s.Type != elf.SHT_NOTE {
			continue
		}
		notes, err := o.stored(s.Offset, s.Size)
		if err != nil {
			return nil, err
		}
		for len(notes) >= noteHeaderBytes {
			ownerSize, size := int(binary.LittleEndian.Uint32(notes)), int(binary.LittleEndian.Uint32(notes[4:]))
			start := noteHeaderBytes + alignUp(ownerSize, noteAlign)
			if start+size > len(notes) {
				return nil, errors.New("damaged code object: a note reaches past the end of its section")
			}
			owner := string(notes[noteHeaderBytes : noteHeaderBytes+ownerSize])
			if owner == noteOwner && binary.LittleEndian.Uint32(notes[8:]) == noteTypeMetadata {
				documents = append(documents, notes[start:start+size])
			}
			notes = notes[min(len(notes), start+alignUp(size, noteAlign)):]
		}
	}
	return documents, nil
}

// readMetadata returns each kernel's metadata by its descriptor's symbol.
func (o *Object) readMetadata(file *elf.File) (map[string]kernelMetadata, error) {
	var err error
	if o.Metadata, err = o.metadataDocuments(file); err != nil {
		return nil, err
	}
	kernels := map[string]kernelMetadata{}
	for _, document := range o.Metadata {
		m, err := parseMetadata(document)
		if err != nil {
			return nil, fmt.Errorf("damaged metadata: %w", err)
		}
		for _, k := range m.Kernels {
			kernels[k.Symbol] = k
		}
		o.PrintfFormats = append(o.PrintfFormats, m.Printf...)
	}
	return kernels, nil
}

func parseMetadata(document []byte) (m metadata, err error) {
	var text bytes.Buffer
	if _, err := msgp.UnmarshalAsJSON(&text, document); err != nil {
		return m, err
	}
	err = json.Unmarshal(text.Bytes(), &m)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// The decoder joins keys, which start with dots of their own, and has JSON's names for types.
		kind := strings.NewReplacer("array", "list", "object", "mapping").Replace(wrong.Value)
		err = fmt.Errorf("%s cannot be a %s", strings.ReplaceAll(wrong.Field, "..", ": ."), kind)
	}
	return m, err
}

// CheckMetadata makes sure that the values in a MessagePack document have the types that their keys need.
func CheckMetadata(document []byte) error {
	_, err := parseMetadata(document)
	return err
}

func alignUp(n, align int) int { return (n + align - 1) / align * align }
