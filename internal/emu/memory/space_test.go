package memory

import (
	"strings"
	"testing"
)

func mustAlloc(t *testing.T, s *Space, name string, size uint64) *Region {
	t.Helper()
	r, err := s.Alloc(name, size)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestFaultsNameTheNearestRegion(t *testing.T) {
	s := NewSpace()
	a, b := mustAlloc(t, s, "argument 0", 64), mustAlloc(t, s, "argument 1", 100)
	for _, c := range []struct {
		addr uint64
		want string
	}{
		{b.End() + 12, "12 bytes past the end of argument 1 (100 bytes)"},
		{a.End(), "just past the end of argument 0 (64 bytes)"},
		{a.End() - 3, "reaches 1 byte past the end of argument 0 (64 bytes)"},
		{b.Base - 4, "4 bytes before the start of argument 1 (100 bytes)"},
		{a.Base - 8, "8 bytes before the start of argument 0 (64 bytes)"},
		{16, "a null pointer, or an offset from one"},
	} {
		if _, err := s.Bytes(c.addr, 4); err == nil || !strings.HasSuffix(err.Error(), c.want) {
			t.Errorf("%#x: got %v, want %q", c.addr, err, c.want)
		}
	}
}

func TestFreedMemoryFaultsEvenThroughAnOldView(t *testing.T) {
	s := NewSpace()
	r, v := mustAlloc(t, s, "old", 64), s.NewView()
	if v.Find(r.Base, 64) != r || s.Free(r.Base+4) == nil || s.Free(r.Base) != nil || s.Free(r.Base) == nil {
		t.Fatal("a region can be freed once, by its base")
	}
	mustAlloc(t, s, "new", 64)
	if v.Find(r.Base, 4) != nil {
		t.Error("the freed address is still mapped")
	}
}

func TestAddressesAreReusedAroundLiveRegions(t *testing.T) {
	s := NewSpace()
	kept := mustAlloc(t, s, "kept", 64)
	s.next = heapEnd - 100*gap
	for range 200 {
		r := mustAlloc(t, s, "passing", 1)
		if r.Base < kept.End()+gap || r.End() > heapEnd || s.Free(r.Base) != nil {
			t.Fatalf("a region was placed at %#x", r.Base)
		}
	}
}

func TestAllocRefusesMoreThanTheLimit(t *testing.T) {
	if _, err := NewSpace().Alloc("argument 2", MaxAllocated+1); err == nil || !strings.Contains(err.Error(), "432 GiB") {
		t.Errorf("got %v", err)
	}
}

func TestMapAtKeepsCacheAddressesStable(t *testing.T) {
	var stable []uint64
	for _, base := range []uint64{0x7f00_0000_1000, 0x5500_0000_0000} {
		s := NewSpace()
		r, err := s.MapAt("pinned", base, make([]byte, 64))
		if err != nil || s.Find(base+60, 4) != r {
			t.Fatalf("mapping at %#x: %v", base, err)
		}
		stable = append(stable, r.Stable(base+8))
		for _, taken := range []uint64{base - 8, base + 63, heapBase, SharedAperture} {
			if _, err := s.MapAt("other", taken, make([]byte, 16)); err == nil {
				t.Errorf("mapped over %#x", taken)
			}
		}
	}
	if stable[0] != stable[1] {
		t.Errorf("caches see %#x", stable)
	}
}

func TestScratchStartsZeroedForEachWave(t *testing.T) {
	var s Scratch
	s.Reset(0, 16, 64)
	s.Rows(s.Size())[s.Position(3, 9)] = 1
	first := s.Base()
	s.Reset(1, 16, 64)
	if s.Position(3, 9) != 2*256+3*4+1 || s.Rows(s.Size())[s.Position(3, 9)] != 0 || s.Base() < first+s.Size() {
		t.Errorf("position %d, base %#x after %#x", s.Position(3, 9), s.Base(), first)
	}
}

func TestMoreRegionsThanWideGapsHaveRoomFor(t *testing.T) {
	s := NewSpace()
	regions := make([]*Region, 100_000)
	for i := range regions {
		regions[i] = mustAlloc(t, s, "small", 8)
	}
	for i := 0; i < len(regions); i += 2 {
		if err := s.Free(regions[i].Base); err != nil {
			t.Fatal(err)
		}
	}
	for i, r := range regions {
		if found := s.Find(r.Base+4, 4); (found == r) != (i%2 == 1) || !IsSimulated(r.Base) || s.Find(r.Base+8, 1) != nil {
			t.Fatalf("at region %d, %#x, lies %v", i, r.Base, found)
		}
		if i%2 == 1 && (s.nearest(r.Base-1) != r || s.nearest(r.End()) != r) {
			t.Fatalf("region %d is not the nearest to its own ends", i)
		}
	}
}
