package kernelfile

import (
	"bytes"
	"compress/zlib"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func fixture(t testing.TB, target, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../../fixtures/objects", target, name+".hsaco"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// bundleOf bundles one fixture under each of the target ids, after an empty host entry.
func bundleOf(t testing.TB, name string, targets ...string) []byte {
	const tableBytes = 1024
	le := binary.LittleEndian
	table, body := le.AppendUint64([]byte(bundleMagic), uint64(len(targets)+1)), []byte(nil)
	add := func(id string, data []byte) {
		table = le.AppendUint64(le.AppendUint64(table, uint64(tableBytes+len(body))), uint64(len(data)))
		table, body = append(le.AppendUint64(table, uint64(len(id))), id...), append(body, data...)
	}
	add("host-x86_64-unknown-linux-gnu-", nil)
	for _, target := range targets {
		data := []byte("not to be read")
		if processor, _, _ := strings.Cut(target, ":"); rank(target, "") != unfit && !strings.HasSuffix(target, "+") {
			data = fixture(t, processor, name)
		}
		add("hipv4-amdgcn-amd-amdhsa--"+target, data)
	}
	return append(append(table, make([]byte, tableBytes-len(table))...), body...)
}

func compressed(plain []byte) []byte {
	var body bytes.Buffer
	w := zlib.NewWriter(&body)
	w.Write(plain) //nolint:errcheck // a buffer
	w.Close()
	le := binary.LittleEndian
	header := le.AppendUint32(le.AppendUint32([]byte("CCOB\x02\x00\x00\x00"), uint32(24+body.Len())), uint32(len(plain)))
	return append(le.AppendUint64(header, 0), body.Bytes()...)
}

func TestTheCodeThatFitsIsChosenFromEveryBundle(t *testing.T) {
	targets := []string{"gfx1030", "gfx90a:xnack+", "gfx90a:xnack-", "gfx942", "gfx1100"}
	data := append(compressed(bundleOf(t, "saxpy", targets...)), make([]byte, 77)...)
	data = append(data, bundleOf(t, "gemm", targets...)...)
	for wanted, want := range map[string]string{"": "gfx942", "gfx90a": "gfx90a", "gfx1101": "gfx1100"} {
		f, err := Read("library", data, wanted)
		if err != nil {
			t.Fatal(err)
		}
		for _, kernel := range []string{"saxpy", "gemm"} {
			if object, _, err := f.Kernel(kernel); err != nil || object.Processor.Name != want {
				t.Errorf("for %q, %s is not %s code: %v", wanted, kernel, want, err)
			}
		}
	}
}

func TestCompressedBundlesWithoutASizeAreAllFound(t *testing.T) {
	var data []byte
	for _, name := range []string{"saxpy", "gemm"} {
		data = append(append(data, "CCOB\x01\x00\x00\x00"...), compressed(bundleOf(t, name, "gfx942"))[12:]...)
		data = append(data, make([]byte, -len(data)&4095)...)
	}
	if f, err := Read("library", data, ""); err != nil || len(f.Objects) != 2 {
		t.Errorf("got %+v, %v; want two code objects", f, err)
	}
}

func TestAnotherGPUsProgramListsItsTargetsAndTheChipsThatFit(t *testing.T) {
	_, err := Read("app", bundleOf(t, "saxpy", "gfx1030", "gfx90a"), "gfx942")
	const want = "app has code for gfx1030, gfx90a and none for gfx942; the chips that fit are mi210, mi250x"
	if !errors.As(err, new(*TargetError)) || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestAnImageEndsWhereItsHeadersSay(t *testing.T) {
	for _, image := range [][]byte{fixture(t, "gfx942", "saxpy"), compressed(bundleOf(t, "saxpy", "gfx942"))} {
		f, err := ReadImage("image", bytes.NewReader(append(image, "whatever follows"...)), "gfx942")
		if err != nil || !bytes.Equal(f.Objects[0].ELF, fixture(t, "gfx942", "saxpy")) {
			t.Errorf("the code object is not the one given: %v", err)
		}
	}
}

func TestATruncatedBundleIsRefused(t *testing.T) {
	plain := bundleOf(t, "saxpy", "gfx942")
	for _, data := range [][]byte{plain, compressed(plain)} {
		for _, size := range []int{24, 40, 100, len(data) - 1} {
			if _, err := Read("cut", data[:size], ""); !errors.Is(err, errTruncatedBundle) {
				t.Errorf("%d of %d bytes: got %v", size, len(data), err)
			}
		}
	}
}

func TestATritonFolderGivesTheLaunch(t *testing.T) {
	cache := t.TempDir()
	folder := filepath.Join(cache, "KEY")
	metadata := "\ufeff" + `{"target": {"warp_size": 64}, "num_warps": 4, "shared": 512, "triton_version": "3.6.0", "profile_scratch_size": 0}`
	if err := errors.Join(os.Mkdir(folder, 0o755), os.WriteFile(filepath.Join(folder, "k.json"), []byte(metadata), 0o644),
		os.WriteFile(filepath.Join(folder, "k.hsaco"), fixture(t, "gfx942", "saxpy"), 0o644)); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{cache, folder, filepath.Join(folder, "k.hsaco")} {
		f, err := Open(t.Context(), path, "")
		if want := (Fixed{[3]int{256, 1, 1}, 512, 2}); err != nil || f.Fixed == nil || *f.Fixed != want {
			t.Errorf("%s: got %+v, %v; want %+v", path, f, err, want)
		}
	}
}

func TestSourceWithoutACompilerSaysWhatToInstall(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := Open(t.Context(), "testdata/sum.cl", ""); err == nil || !strings.Contains(err.Error(), "apt install clang-22") {
		t.Errorf("got %v", err)
	}
}

// programOf returns a host's ELF file that holds a bundle and nothing else.
func programOf(t testing.TB, bundle []byte) []byte {
	const headerBytes, names = 64, "\x00.hip_fatbin\x00"
	header := elf.Header64{Machine: uint16(elf.EM_X86_64), Version: 1, Shoff: headerBytes, Shentsize: headerBytes, Shnum: 3, Shstrndx: 1}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	var file bytes.Buffer
	err := errors.Join(binary.Write(&file, binary.LittleEndian, header), binary.Write(&file, binary.LittleEndian, []elf.Section64{
		{},
		{Type: uint32(elf.SHT_STRTAB), Off: 4 * headerBytes, Size: uint64(len(names))},
		{Name: 1, Type: uint32(elf.SHT_PROGBITS), Off: uint64(4*headerBytes + len(names)), Size: uint64(len(bundle))},
	}))
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat(file.Bytes(), []byte(names), bundle)
}

func FuzzRead(f *testing.F) {
	// Bundles for a processor that no chip runs are small: the bytes to change are the container's.
	for _, plain := range [][]byte{bundleOf(f, "saxpy", "gfx942"), bundleOf(f, "saxpy", "gfx1030", "gfx942:xnack+")} {
		f.Add(plain)
		f.Add(compressed(plain))
		f.Add(programOf(f, compressed(plain)))
		encoder, _ := zstd.NewWriter(nil)
		f.Add(encoder.EncodeAll(plain, append([]byte("CCOB\x01\x00\x01\x00"), compressed(plain)[12:24]...)))
	}
	f.Add([]byte(`{"target": {"warp_size": 32}, "num_warps": 4}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := Read("fuzz", data, ""); err == nil && len(file.Objects) == 0 {
			t.Error("neither code nor an error")
		} else if err != nil && !strings.Contains(err.Error(), "fuzz") {
			t.Errorf("the error does not name the file: %v", err)
		}
		if launch, err := tritonLaunch(data); err == nil && launch.Block[0] < 32 {
			t.Errorf("a block of %d", launch.Block[0])
		}
	})
}

func TestGenericCodeIsTakenOnlyWhereNoExactCodeIs(t *testing.T) {
	for _, c := range []struct{ wanted, has, want string }{
		{"gfx942", "gfx9-4-generic gfx942 gfx950", "gfx942"},
		{"gfx950", "gfx9-4-generic gfx942 gfx950", "gfx950"},
		{"gfx950", "gfx942 gfx9-4-generic", "gfx9-4-generic"},
		{"gfx942", "gfx950 gfx9-4-generic:xnack+ gfx9-4-generic:xnack-", "gfx9-4-generic:xnack-"},
		{"gfx90a", "gfx9-4-generic", ""},
		{"", "gfx9-4-generic gfx942", "gfx942"},
		{"gfx1100", "gfx11-generic gfx1100", "gfx1100"},
		{"gfx1100", "gfx1101 gfx11-generic", "gfx11-generic"},
	} {
		var entries []entry
		for target := range strings.FieldsSeq(c.has) {
			entries = append(entries, entry{target, io.NewSectionReader(strings.NewReader(target), 0, int64(len(target)))})
		}
		chosen := choice{TargetError: TargetError{Wanted: c.wanted}, best: unfit}
		if err := chosen.consider(entries); err != nil || string(bytes.Join(chosen.objects, nil)) != c.want {
			t.Errorf("of %s, %q takes %s (%v), want %s", c.has, c.wanted, chosen.objects, err, c.want)
		}
	}
}
