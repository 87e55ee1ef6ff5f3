package memory

import "testing"

// The cycles are an MI210's, from the strides of RRZE-HPC/gpu-benches.
func TestQuadCyclesByStride(t *testing.T) {
	for size, measured := range map[uint32]map[uint32]int{
		4: {0: 4, 1: 4, 2: 32, 3: 16, 4: 64, 5: 28, 6: 32, 15: 48, 17: 48, 35: 28, 61: 28, 64: 64},
		8: {0: 16, 1: 16, 4: 32, 8: 64, 9: 16, 10: 24, 11: 32, 25: 16, 30: 48, 31: 56},
	} {
		for elements, want := range measured {
			var a Access
			total := 0
			for start := range uint64(8) {
				a.Begin(Load, int(size), false)
				a.Add(Global, allLanes, start*4*uint64(size), stride(size*elements), 0)
				total += a.QuadCost(64, 4).Cycles
			}
			if total != 8*want {
				t.Errorf("%d bytes, %d elements apart: eight loads take %d cycles, want %d", size, elements, total, 8*want)
			}
		}
	}
}
