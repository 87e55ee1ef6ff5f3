package isa

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"os"
	"strings"
	"testing"
)

// A vector is what LLVM makes of one instruction: source assembles to code, which disassembles to text.
type vector struct {
	source string
	code   []byte
	text   string
}

func assemble(arch Arch, text string) ([]byte, error) {
	in, err := Parse(arch, text, nil)
	if err != nil {
		return nil, err
	}
	code, err := Encode(nil, &in)
	if err == nil && len(code) != in.Size {
		err = fmt.Errorf("%d bytes for an instruction of Size %d", len(code), in.Size)
	}
	return code, err
}

// check tries a vector all three ways.
func (v vector) check(arch Arch) error {
	if code, err := assemble(arch, v.source); err != nil || !bytes.Equal(code, v.code) {
		return fmt.Errorf("%s: assembles to %x (%s), want %x", v.source, code, fmt.Sprint(err), v.code)
	}
	in, err := Decode(arch, v.code)
	if err != nil {
		return fmt.Errorf("%s: %x does not decode: %w", v.text, v.code, err)
	}
	if text := in.String(); text != v.text || in.Size != len(v.code) {
		return fmt.Errorf("%s: %x decodes as %d bytes, %q", v.text, v.code, in.Size, text)
	}
	if code, err := Encode(nil, &in); err != nil || !bytes.Equal(code, v.code) {
		return fmt.Errorf("%s: %x encodes back to %x (%s)", v.text, v.code, code, fmt.Sprint(err))
	}
	return nil
}

func checkVector(t *testing.T, arch Arch, v vector) {
	t.Helper()
	if err := v.check(arch); err != nil {
		t.Errorf("%v: %v", arch, err)
	}
}

const samplePath = "testdata/vectors.txt"

// eachSample calls f with a sample of the vectors that the reference tests get from LLVM.
func eachSample(t testing.TB, f func(Arch, vector)) { eachVector(t, samplePath, f) }

func eachVector(t testing.TB, path string, f func(Arch, vector)) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")[1:] {
		columns := strings.Split(line, "\t")
		target, err := LookupTarget(columns[0])
		code, hexErr := hex.DecodeString(columns[2])
		if err != nil || hexErr != nil {
			t.Fatalf("bad line %q", line)
		}
		f(Arch{target, target.Has(Wave32) && columns[1] == "64"}, vector{columns[len(columns)-1], code, columns[3]})
	}
}

func TestSampleOfLLVMVectors(t *testing.T) {
	count := 0
	eachSample(t, func(arch Arch, v vector) {
		checkVector(t, arch, v)
		count++
	})
	if count < 1000 {
		t.Errorf("the sample has only %d vectors", count)
	}
}
