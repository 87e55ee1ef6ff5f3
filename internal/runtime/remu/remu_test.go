//go:build unix

package remu

import (
	"encoding/binary"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"github.com/wavesim/wavesim/internal/code/isa"
)

func run(t *testing.T, text string, grid, block [3]int) ([]uint32, error) {
	var code []byte
	for line := range strings.Lines("s_load_b64 s[0:1], s[0:1], null\n" + text + "\ns_endpgm") {
		in, err := isa.Parse(isa.Arch{Target: isa.GFX1100}, strings.TrimSpace(line), nil)
		if err == nil {
			code, err = isa.Encode(code, &in)
		}
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
	}
	page, err := syscall.Mmap(-1, 0, 4096, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(page) })
	arguments := uint64(uintptr(unsafe.Pointer(&page[0])))
	binary.LittleEndian.PutUint64(page, arguments+8)
	return unsafe.Slice((*uint32)(unsafe.Pointer(&page[8])), 4), Run("", code, 0x1000, grid, block, arguments)
}

func TestWhereAWaveFindsItsIDs(t *testing.T) {
	const greatestIDs = `v_mov_b32 v2, s13
		v_mov_b32 v3, s14
		v_mov_b32 v4, s15
		global_atomic_max_u32 v1, v2, s[0:1]
		global_atomic_max_u32 v1, v3, s[0:1] offset:4
		global_atomic_max_u32 v1, v4, s[0:1] offset:8
		global_atomic_max_u32 v1, v0, s[0:1] offset:12`
	const lastItem = 4 | 5<<10 | 6<<20
	for grid, want := range map[[3]int][4]uint32{
		{4, 1, 1}: {0, 0, 3, lastItem}, {4, 3, 1}: {0, 3, 2, lastItem}, {4, 3, 2}: {3, 2, 1, lastItem}, {4, 1, 2}: {3, 0, 1, lastItem},
	} {
		if got, err := run(t, greatestIDs, grid, [3]int{5, 6, 7}); err != nil || [4]uint32(got) != want {
			t.Errorf("grid %v: got %v, %v; want %v", grid, got, err, want)
		}
	}
}

func TestWhatCannotRunIsAnError(t *testing.T) {
	one := [3]int{1, 1, 1}
	for text, want := range map[string]string{"global_load_b32 v0, v[0:1], off": "null pointer", "ds_gws_sema_v gds": "ds_gws_sema_v"} {
		if _, err := run(t, text, one, one); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
	if _, err := run(t, "s_nop 0", one, [3]int{64, 64, 1}); err == nil {
		t.Error("a workgroup of 4096 ran")
	}
}
