package emu

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
)

// start readies the rig to run a program, with a lane mask.
func (r *memoryRig) start(text string, exec uint64) {
	r.Program = r.compile(text)
	r.op = &r.Program.Ops[0]
	r.SetExec(exec)
	r.fill(10, 0x01020304, 0x11111111)
}

func (r *memoryRig) equals(other *memoryRig) bool {
	r.View.Commit()
	other.View.Commit()
	same := *other.Wave
	same.op = r.op
	return r.op.Index == other.op.Index && r.SCC == other.SCC && sameState(r.Wave, &same) &&
		bytes.Equal(r.buffer.Data, other.buffer.Data) && bytes.Equal(r.LDS, other.LDS)
}

func TestRunningMixedCodeEqualsSteppingIt(t *testing.T) {
	choices := strings.Split(`s_waitcnt 0; s_nop 0; s_add_i32 s20, s20, -3; s_addc_u32 s21, s20, s21; s_cmp_lt_i32 s20, s21;
		s_cbranch_scc1 0; s_cbranch_vccz 1; s_cselect_b64 vcc, exec, 0; s_and_saveexec_b64 s[22:23], vcc; s_mov_b64 exec, -1;
		s_lshl_b64 s[20:21], s[20:21], 5; s_add_u32 s20, src_scc, s20; s_brev_b32 s21, s20; s_sleep 1; s_barrier;
		s_xor_b32 s21, vcc_hi, s21; s_mov_b32 vcc_hi, s20; s_lshr_b32 exec_hi, s21, 1; v_cmpx_ne_u32 vcc, s21, v0;
		s_load_dword s20, s[0:1], 0x8; s_load_dwordx2 s[20:21], s[0:1], 0x106; s_load_dwordx4 s[20:23], s[0:1], 0x7f8;
		v_cmp_gt_u32 vcc, s20, v10; v_add_u32 v10, s21, v10; v_addc_co_u32 v10, vcc, v10, v0, vcc; v_add_co_u32 v10, vcc, v10, v10;
		global_store_dword v0, v10, s[0:1]; global_store_dword v[2:3], v10, off offset:256; global_load_dword v10, v[2:3], off offset:8;
		ds_read_b32 v10, v0; ds_read_b32 v11, v0 offset:1900; ds_write_b32 v0, v10 offset:12; ds_add_u32 v0, v10`, ";")
	random := rand.New(rand.NewPCG(8, 1))
	for range 400 * *effort {
		var text string
		for range 16 {
			text += choices[random.IntN(len(choices))] + ";"
		}
		text += "s_endpgm; s_endpgm; s_endpgm"
		got, want := newMemoryRig(t, isa.Arch{Target: isa.GFX942}), newMemoryRig(t, isa.Arch{Target: isa.GFX942})
		got.start(text, 1<<64-1)
		want.start(text, 1<<64-1)
		got.Temps.Record = false
		for status := Running; status != Ended && status != Faulted; {
			var done int
			done, status = got.Run(1 + random.IntN(16))
			wantStatus := Running
			for ; done > 0 && wantStatus == Running; done-- {
				wantStatus = want.Step()
			}
			if done > 0 || status != wantStatus || !got.equals(want) {
				t.Fatalf("running differs from stepping before op %d of %s", want.op.Index, text)
			}
		}
	}
}

// A flat instruction does in global memory what a global one does, but has no short way.
func TestGlobalMovesEqualFlatOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 2))
	for _, arch := range []isa.Arch{{Target: isa.GFX1100}, {Target: isa.GFX1100, Wave64: true}} {
		for range 100 * *effort {
			kind := random.IntN(5)
			load := []string{"u8 v14", "i16 v14", "b32 v14", "b64 v[2:3]", "b128 v[14:17]"}[kind]
			store := []string{"b8 v[2:3], v10", "b16 v[2:3], v10", "b32 v[2:3], v10", "b64 v[2:3], v[10:11]", "b128 v[2:3], v[10:13]"}[kind]
			exec := []uint64{1<<64 - 1, 1<<64 - 1, random.Uint64()}[random.IntN(3)]
			offsets, oddLane := [2]int{random.IntN(1200), random.IntN(1200)}, random.IntN(256)
			var rigs [2]*memoryRig
			var statuses [2]Status
			for i, text := range []string{"global_store_%s, off offset:%d; global_load_%s, v[2:3], off offset:%d", "flat_store_%s offset:%d; flat_load_%s, v[2:3] offset:%d"} {
				r := newMemoryRig(t, arch)
				r.start(fmt.Sprintf(text, store, offsets[0], load, offsets[1]), exec)
				if r.fill(2, r.SGPR[0], 1<<kind); oddLane < arch.Lanes() {
					r.VGPR[2][oddLane] += 16
				}
				rigs[i] = r
				_, statuses[i] = r.Run(2)
			}
			got, want := rigs[0].Temps.Access.AppendLines(nil, 32), rigs[1].Temps.Access.AppendLines(nil, 32)
			if statuses[0] != statuses[1] || !rigs[0].equals(rigs[1]) || !slices.Equal(got, want) {
				t.Fatalf("%v: %s at %v differs for lanes %#x", arch, load, offsets, exec)
			}
		}
	}
}
