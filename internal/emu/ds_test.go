package emu

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
	"github.com/wavesim/wavesim/internal/emu/memory"
)

func TestSwizzlePatterns(t *testing.T) {
	for pattern, sources := range map[string][]uint32{
		"swizzle(QUAD_PERM,3,3,0,1)": {3, 3, 0, 1, 7},
		"swizzle(SWAP,16)":           {16, 17, 18},
		"swizzle(REVERSE,8)":         {7, 6, 5, 4, 3, 2, 1, 0, 15},
		"swizzle(BROADCAST,4,2)":     {2, 2, 2, 2, 6},
		"0xe000":                     {0, 16, 8, 24, 4},
		"0xe010":                     {0, 8, 4, 12, 2},
		"0xc420":                     {31, 0, 1},
	} {
		r := newMemoryRig(t, rigCDNA3)
		r.fill(10, 0, 1)
		r.run("ds_swizzle_b32 v10, v10 offset:" + pattern)
		for lane, source := range sources {
			r.expect(10, 32+lane, 32+source)
		}
	}
}

func TestPermutes(t *testing.T) {
	for arch, lane31Reads := range map[isa.Arch]uint32{rigCDNA3: 132, {Target: isa.GFX1100, Wave64: true}: 100} {
		r := newMemoryRig(t, arch)
		r.fill(10, 100, 1)
		r.SetExec(r.Exec() &^ 0b100)
		r.run("ds_bpermute_b32 v11, v0, v10 offset:4; ds_permute_b32 v12, v0, v10 offset:4")
		r.expect(11, 1, 0, 100)
		r.expect(11, 3, 104, 0)
		r.expect(11, 31, lane31Reads, 130)
	}
}

func TestTransposedReadsGiveEachLaneAColumn(t *testing.T) {
	r := newMemoryRig(t, rigCDNA4)
	r.fill(0, 0, 8)
	r.run("ds_read_b64_tr_b16 v[10:11], v0; ds_read_b64_tr_b8 v[12:13], v0; ds_read_b64_tr_b4 v[14:15], v0")
	r.expect(10, 17, 0xa3a28382, 0xe3e2c3c2, 0xb1a19181, 0xf1e1d1c1, 0xbbaa9988, 0xffeeddcc)
}

func TestTheGlobalDataShareIsRefusedByName(t *testing.T) {
	err := newMemoryRig(t, rigRDNA3).try("ds_add_u32 v0, v1 gds")
	if !errors.As(err, new(*UnsupportedError)) || !strings.Contains(err.Error(), "ds_add_u32") {
		t.Errorf("got %v", err)
	}
}

func TestLDSCheck(t *testing.T) {
	const (
		write, rewrite = "ds_write_b32 v0, v0", "ds_write_b32 v0, v2"
		read, add      = "ds_read_b32 v10, v0", "ds_add_u32 v0, v2"
	)
	// The steps go to waves 0 and 1 in turn; an empty one is a barrier.
	for _, c := range []struct {
		steps []string
		want  string
	}{
		{[]string{write, read}, "no barrier separates this load at offset 0x0 from wave 0's store"},
		{[]string{write, "", read, rewrite}, "this store at offset 0x5 from wave 0's load"},
		{[]string{write, add}, "this atomic at offset 0x0 from wave 0's store"},
		{[]string{write + "; ds_read_b32 v10, v0 offset:4"}, "lane 63: load at LDS offset 0x100, which nothing has written"},
		{[]string{add}, "nothing has written"},
		{[]string{write + ";" + read, "", read, read}, ""},
		{[]string{write, write}, ""},
		{[]string{write, "", add, add}, ""},
	} {
		r := newMemoryRig(t, rigCDNA3)
		r.LDSCheck = &memory.LDSCheck{}
		r.LDSCheck.Reset(len(r.LDS))
		r.fill(2, 0, 4)
		r.VGPR[2][1] |= 0x100
		var err error
		for i, step := range c.steps {
			if r.WaveInGroup = i % 2; step == "" {
				r.LDSCheck.Barrier()
			} else if err == nil {
				err = r.try(step)
			}
		}
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%q: got %v, want %q", c.steps, err, c.want)
		}
	}
}
