package gpu_test

import (
	"fmt"
	"testing"

	"github.com/wavesim/wavesim/internal/code/codeobj"
)

func TestSRAMECCIsTheChipsUnlessTheCodeDemandsASetting(t *testing.T) {
	const zeroed, kept = 0x00070000, 0x0007ffff
	for _, c := range []struct {
		chip, setting string
		demand        codeobj.Demand
		want          uint32
	}{
		{"mi300x", "sram_ecc=1", codeobj.Any, zeroed},
		{"mi300x", "sram_ecc=0", codeobj.Any, kept},
		{"mi210", "sram_ecc=0", codeobj.On, zeroed},
		{"mi355x", "sram_ecc=1", codeobj.Off, kept},
		{"rx7900xtx", "sram_ecc=1", codeobj.Unsupported, kept},
	} {
		j := assembled(t, loadChip(t, c.chip, c.setting), fmt.Sprintf(`
			v_mov_b32 v1, 0
			v_mov_b32 v2, 7
			ds_write_b32 v1, v2
			v_mov_b32 v2, -1
			ds_read_u16_d16_hi v2, v1
			s_waitcnt lgkmcnt(0)
			v_readfirstlane_b32 s4, v2
			s_cmp_eq_u32 s4, %#x
			s_cbranch_scc1 right
			s_trap 2
			right:`, c.want), "group_segment_fixed_size 4")
		j.File.Objects[0].Processor.SRAMECC = c.demand
		if _, err := j.Run(t.Context()); err != nil {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
