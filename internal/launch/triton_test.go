package launch

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/wavesim/wavesim/internal/emu/minifloat"
)

func TestTritonKernelsRunFromTheirFolders(t *testing.T) {
	const count, m, n, k = 2500, 256, 128, 96
	le := binary.LittleEndian
	element := func(seed, i int) float32 { return float32((i*i+seed*i)%17) - 8 }
	table := func(size int, at func(i int) float32) (values []float32) {
		for i := range size {
			values = append(values, at(i))
		}
		return values
	}
	buffer := func(format *minifloat.Format, seed, size int) Arg {
		var data []byte
		for i := range size {
			data = append(data, le.AppendUint32(nil, format.Encode(float64(element(seed, i))))[:format.Bits()/8]...)
		}
		return BufferOf(data)
	}
	integer := func(value uint32) Arg { return Arg{Value: le.AppendUint32(nil, value)} }
	for name, c := range map[string]struct {
		grid [3]int
		args []Arg
		want []float32 // in the third argument
	}{
		"vector_add": {
			[3]int{3, 1, 1}, []Arg{buffer(minifloat.F32, 1, count), buffer(minifloat.F32, 2, count), buffer(minifloat.F32, 3, count), integer(count)},
			table(count, func(i int) float32 { return element(1, i) + element(2, i) }),
		},
		"matmul": {
			[3]int{1, 2, 1}, []Arg{buffer(minifloat.F16, 1, m*k), buffer(minifloat.F16, 2, k*n), buffer(minifloat.F32, 3, m*n), integer(n), integer(k)},
			table(m*n, func(i int) (sum float32) {
				for depth := range k {
					sum += element(1, i/n*k+depth) * element(2, depth*n+i%n)
				}
				return sum
			}),
		},
	} {
		for _, target := range []string{"gfx942", "gfx1100"} {
			t.Run(name+" on "+target, func(t *testing.T) {
				j, err := Open(t.Context(), "../../fixtures/triton/"+target+"/"+name, "", nil)
				if err != nil {
					t.Fatal(err)
				}
				j.Grid, j.Args, j.CheckLDS = c.grid, c.args, true
				loaded, err := j.Load()
				if err == nil {
					_, err = loaded.Run(t.Context(), nil)
				}
				if err != nil {
					t.Fatal(err)
				}
				got := table(len(c.want), func(i int) float32 { return math.Float32frombits(le.Uint32(loaded.Buffers[2][4*i:])) })
				if !slices.Equal(got, c.want) {
					t.Errorf("got %v..., want %v...", got[:8], c.want[:8])
				}
			})
		}
	}
}
