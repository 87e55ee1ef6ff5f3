package codeobj

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/fixtures"
)

func fixtureBytes(t testing.TB, name, target string) []byte {
	t.Helper()
	fixture, err := fixtures.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	data, err := fixture.Object(target)
	if err != nil {
		t.Fatal(err)
	}
	return bytes.Clone(data)
}

func fixtureKernel(t *testing.T, name, target string) (*Object, *Kernel) {
	t.Helper()
	object, err := Parse(name, fixtureBytes(t, name, target))
	if err != nil {
		t.Fatal(err)
	}
	k, err := object.Kernel("")
	if err != nil {
		t.Fatal(err)
	}
	return object, k
}

func TestFixturesLoad(t *testing.T) {
	for _, target := range fixtures.Targets() {
		for _, fixture := range fixtures.All() {
			object, k := fixtureKernel(t, fixture.Name, target)
			if object.Processor.Name != target || k.Name != fixture.Name || len(k.Args) != len(fixture.Launch(1).Args) {
				t.Errorf("%s for %s: found %s for %s", fixture.Name, target, k.Signature(), object.Processor.Name)
			}
			image := make([]byte, object.ImageSize)
			if err := object.Load(image, 1<<32); err != nil {
				t.Fatal(err)
			}
			if !bytes.HasPrefix(image[k.DescriptorAddress:], k.Descriptor.Bytes[:]) || !bytes.HasPrefix(image[k.Entry:], object.BytesAt(k.Entry)) {
				t.Errorf("%s for %s: the image lacks the descriptor or the code", fixture.Name, target)
			}
			if f, found := object.FunctionAt(k.End - 4); !found || f.Name != k.Name {
				t.Errorf("%s for %s: its last instruction is in %q", fixture.Name, target, f.Name)
			}
		}
	}
}

func TestInlinedCallsLeadBackToTheKernel(t *testing.T) {
	object, k := fixtureKernel(t, "saxpy", "gfx942")
	inlined := 0
	for address := k.Entry; address < k.End; address += 4 {
		chain := object.Source(address)
		if len(chain) == 0 || !strings.HasSuffix(chain[len(chain)-1].File, "saxpy.hip") {
			t.Fatalf("%#x comes from %v", address, chain)
		}
		if len(chain) > 1 && strings.HasSuffix(chain[0].File, "device.h") {
			inlined++
		}
	}
	if inlined == 0 || object.Source(k.DescriptorAddress) != nil {
		t.Errorf("%d dwords are inlined from device.h, and the descriptor comes from %v", inlined, object.Source(k.DescriptorAddress))
	}
}

func TestKernarg(t *testing.T) {
	_, k := fixtureKernel(t, "saxpy", "gfx942")
	launch := Shape{Grid: [3]int{7, 1, 1}, Block: [3]int{64, 2, 1}}
	values := [][]byte{[]byte("aaaa"), []byte("xxxxxxxx"), []byte("yyyyyyyy"), []byte("nnnn")}
	segment, err := k.Kernarg(values, launch)
	// The hidden block counts, group sizes and remainders follow at the next multiple of 8.
	want := "aaaa\x00\x00\x00\x00xxxxxxxxyyyyyyyynnnn\x00\x00\x00\x00" + "\x07\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00" + "\x40\x00\x02\x00\x01\x00"
	if err != nil || !strings.HasPrefix(string(segment.Bytes), want) {
		t.Errorf("got %q, %v", segment.Bytes, err)
	}
	if _, err := k.Kernarg(values[:3], launch); !strings.HasSuffix(fmt.Sprint(err), "; 3 given") {
		t.Errorf("three arguments: %v", err)
	}
	launch.Block[0] = 1024
	if _, err := k.Kernarg(values, launch); !strings.Contains(fmt.Sprint(err), "at most 1024 work-items; 2048 given") {
		t.Errorf("too large a block: %v", err)
	}
}

func TestAValueMayFillAdjacentArguments(t *testing.T) {
	_, k := fixtureKernel(t, "saxpy", "gfx942")
	k.Args = []Arg{
		{Kind: ByValue, Size: 4}, {Kind: ByValue, Offset: 4, Size: 4}, {Kind: GlobalBuffer, Offset: 8, Size: 8},
		{Kind: ByValue, Offset: 16, Size: 2}, {Kind: ByValue, Offset: 20, Size: 4},
	}
	for given, want := range map[string]string{
		"aaaabbbb pppppppp cc dddd":      "aaaabbbbppppppppcc\x00\x00dddd",
		"aaaa bbbbpppppppp cc dddd":      "; 4 given", // a buffer is never a part
		"aaaa bbbb pppppppp ccdddd":      "; 4 given", // there is a gap between them
		"aaaabb pppppppp cc dddd":        "; 4 given",
		"aaaabbbb bbbb pppppppp cc dddd": "argument 0 needs 4 bytes, not 8",
	} {
		segment, err := k.Kernarg(bytes.Fields([]byte(given)), Shape{Grid: [3]int{1, 1, 1}, Block: [3]int{64, 1, 1}})
		if !strings.HasPrefix(string(segment.Bytes), want) && !strings.HasSuffix(fmt.Sprint(err), want) {
			t.Errorf("%s: got %q, %v; want %q", given, segment.Bytes, err, want)
		}
	}
}

func TestSeveralValuesMayFillAStruct(t *testing.T) {
	_, k := fixtureKernel(t, "saxpy", "gfx942")
	k.Args = []Arg{{Kind: ByValue, Size: 16}, {Kind: ByValue, Offset: 16, Size: 8}}
	for given, want := range map[string]string{
		"pppppppp aaaa bbbb cccccccc":   "ppppppppaaaabbbbcccccccc",
		"pppppppp aaaa cccccccc":        "; 3 given", // the struct's padding is missing
		"ppppppppaaaabbbb cccc dddd":    "; 3 given", // a number has no parts
		"pppppppp aaaabbbb cccccccc dd": "; 4 given",
	} {
		segment, err := k.Kernarg(bytes.Fields([]byte(given)), Shape{Grid: [3]int{1, 1, 1}, Block: [3]int{64, 1, 1}})
		if !strings.HasPrefix(string(segment.Bytes), want) && !strings.HasSuffix(fmt.Sprint(err), want) {
			t.Errorf("%s: got %q, %v; want %q", given, segment.Bytes, err, want)
		}
	}
}

func TestDamagedObjects(t *testing.T) {
	object, k := fixtureKernel(t, "saxpy", "gfx942")
	descriptor := bytes.Index(object.ELF, k.Descriptor.Bytes[:])
	for want, damage := range map[string]func(data []byte) []byte{
		"no ELF header":             func([]byte) []byte { return []byte("hello") },
		"damaged or truncated":      func(data []byte) []byte { return data[:len(data)/2] },
		"built for EM_X86_64":       func(data []byte) []byte { data[18] = 62; return data },
		"not built for the HSA":     func(data []byte) []byte { data[7] = 65; return data },
		"version 3 is not":          func(data []byte) []byte { data[8] = 1; return data },
		"unknown processor":         func(data []byte) []byte { data[flagsOffset] = 0xee; return data },
		"reserved on gfx1200":       func(data []byte) []byte { data[flagsOffset] = 0x48; return data },
		"is not an instruction":     func(data []byte) []byte { binary.LittleEndian.PutUint64(data[descriptor+16:], 0); return data },
		"RSRC1 bits 31:27":          func(data []byte) []byte { data[descriptor+51] |= 0x80; return data },
		"no such kernel descriptor": func(data []byte) []byte { return bytes.Replace(data, []byte(".kd"), []byte(".kx"), 1) },
	} {
		damaged, err := Parse("bad.hsaco", damage(bytes.Clone(object.ELF)))
		if err == nil {
			_, err = damaged.Kernel("")
		}
		if text := fmt.Sprint(err); !strings.HasPrefix(text, "bad.hsaco: ") || !strings.Contains(text, want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestDebugInformationThatEndsInsideANumber(t *testing.T) {
	data := fixtureBytes(t, "saxpy", "gfx942")
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	const unitHeaderBytes = 12
	info := file.Section(".debug_info")
	copy(data[info.Offset+unitHeaderBytes:], bytes.Repeat([]byte{0x80}, int(info.Size-unitHeaderBytes)))
	if object, err := Parse("cut", data); err != nil || !strings.Contains(fmt.Sprint(object.SourceError()), "cut short") {
		t.Errorf("the code should load without its lines: %v", err)
	}
}

func TestLineTablesThatClaimTooManyNames(t *testing.T) {
	// As LLVM writes DWARF 5: 13 opcodes, directories by a path, and files by a path, a directory and a checksum.
	const directoryCount, fileFormat = 33, "\x03\x01\x1f\x02\x0f\x05\x1e"
	whole := fixtureBytes(t, "saxpy", "gfx942")
	file, err := elf.NewFile(bytes.NewReader(whole))
	if err != nil {
		t.Fatal(err)
	}
	start := int(file.Section(".debug_line").Offset)
	fileCount := bytes.Index(whole[start:], []byte(fileFormat)) + len(fileFormat)
	for _, at := range []int{directoryCount, fileCount} {
		data := bytes.Clone(whole)
		binary.PutUvarint(data[start+at:], 1<<43)
		object, err := Parse("vast", data)
		if err != nil || !errors.Is(object.SourceError(), errLineHeader) {
			t.Errorf("with a vast count at %d, the code should load without its lines: %v", at, err)
		}
	}
}

func TestImpossibleWorkgroupSizesInMetadata(t *testing.T) {
	for _, m := range []kernelMetadata{{MaxBlock: -1}, {RequiredBlock: [3]int{64, -1, 1}}, {RequiredBlock: [3]int{64, 0, 1}}} {
		if err := new(Kernel).adopt(m); err == nil {
			t.Errorf("%+v was accepted", m)
		}
	}
}

func TestChoosingAKernel(t *testing.T) {
	o := &Object{Name: "lib"}
	for _, name := range []string{"_Z5scalePf", "_Z9scale_addPf", "_ZN2nn4gemmIfEEvPT_", "_ZN2nn4gemmIdEEvPT_"} {
		o.Kernels = append(o.Kernels, &Kernel{Name: name, Symbol: name + DescriptorSuffix, Descriptor: Descriptor{Processor: processor(t, "gfx942")}})
	}
	for name, want := range map[string]string{
		"scale": "scale(float*)", "add": "scale_add(float*)", "gemm<double>": "void nn::gemm<double>(double*)", "_Z5scalePf.kd": "scale(float*)",
		"gemm": `2 kernels that match "gemm"`, "": "has 4 kernels", "conv": `no kernel "conv"`,
	} {
		k, err := o.Kernel(name)
		if err == nil && k.FormattedName() != want || err != nil && !strings.Contains(strings.SplitN(err.Error(), "\n", 2)[0], want) {
			t.Errorf("%q: got %v, %v; want %s", name, k, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(fixtureBytes(f, "saxpy", "gfx942"))
	unlinked := fixtureBytes(f, "vector_add", "gfx1100")
	unlinked[16] = 1 // ET_REL
	f.Add(unlinked)
	f.Fuzz(func(t *testing.T, data []byte) {
		object, err := Parse("fuzz", data)
		if err != nil {
			if !strings.Contains(err.Error(), "fuzz") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		for _, k := range object.Kernels {
			fmt.Fprint(io.Discard, k.Signature(), k.TruncatedName(), object.Comment(k.Entry))
			if k.End < k.Entry || len(object.BytesAt(k.Entry)) < int(k.End-k.Entry) {
				t.Errorf("the code of %s, from %#x to %#x, is not in the file", k.Name, k.Entry, k.End)
			}
		}
		if object.ImageSize < 1<<20 {
			fmt.Fprint(io.Discard, object.Load(make([]byte, object.ImageSize), 1<<32))
		}
	})
}
