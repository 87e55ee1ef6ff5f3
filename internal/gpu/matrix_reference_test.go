//go:build reference

package gpu_test

import (
	"cmp"
	"encoding/csv"
	"os"
	"strconv"
	"testing"

	"github.com/wavesim/wavesim/internal/code/isa"
)

func TestPublishedMatrixTimes(t *testing.T) {
	file, err := os.Open("../../../shared/hardware/mfma-cycles.csv")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil || len(rows) < 100 {
		t.Fatalf("read %d rows: %v", len(rows), err)
	}
	chips := map[string]string{"gfx90a": "mi210", "gfx942": "mi300x", "gfx950": "mi355x", "gfx1100": "rx7900xtx"}
	for _, row := range rows[1:] {
		c, name, cycles, with8Bits, coexecutes := loadChip(t, chips[row[0]]), row[1], row[2], row[3], row[4]
		target, _ := isa.LookupTarget(c.Target)
		text := matrixText(t, target, name)
		check := func(lines, published string, more float64) {
			want, _ := strconv.ParseFloat(published, 64)
			within(t, c.Name+": "+lines, cyclesOf(t, c, lines), want+more, want+more)
		}
		check(text, cmp.Or(with8Bits, cycles), 0)
		if with8Bits != "" {
			check(name+" v[32:"+map[string]string{"16": "35", "32": "47"}[cycles]+"], v[8:13], v[16:21], 0"+scalesOf(name)+" cbsz:2 blgp:2", cycles, 0)
		}
		switch coexecutes {
		case "yes":
			check(text+"; v_add_f32 v4, v5, v6", cycles, 0)
		case "no":
			check(text+"; v_add_f32 v4, v5, v6", cycles, float64(c.VALU.Cycles))
		}
	}
}

func scalesOf(name string) string {
	if name[:len("v_mfma_scale")] == "v_mfma_scale" {
		return ", v3, v3"
	}
	return ""
}
