package sim_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/wavesim/wavesim/internal/testkit/asmtest"
	"github.com/wavesim/wavesim/sim"
)

func TestATritonFolderBringsItsBlockAndLastArguments(t *testing.T) {
	const count = 2500
	device := must(sim.NewDevice("mi300x"))
	module := must(device.Load(t.Context(), "../fixtures/triton/gfx942/vector_add"))
	x, y, sum := must(sim.Alloc[float32](device, count)), must(sim.Alloc[float32](device, count)), must(sim.Alloc[float32](device, count))
	for i := range count {
		x.Data[i], y.Data[i] = float32(i), 0.5
	}
	must(module.Launch(t.Context(), sim.Launch{Grid: sim.Dim{3}, Args: []sim.Arg{x, y, sum, sim.Value[int32](count)}}))
	for i, got := range sum.Data {
		if got != float32(i)+0.5 {
			t.Fatalf("element %d is %v", i, got)
		}
	}
}

func TestASavedDispatchBringsItsWholeLaunch(t *testing.T) {
	module := must(must(sim.NewDevice("mi300x")).Load(t.Context(), "../cmd/wavesim/testdata/stored/v1/saxpy.dispatch"))
	floats := func(index int) []float32 {
		data := must(module.SavedBuffer(index))
		values := make([]float32, len(data)/4)
		must(binary.Decode(data, binary.LittleEndian, values))
		return values
	}
	x, want := floats(1), floats(2)
	for i := range want {
		want[i] += 2 * x[i]
	}
	must(module.Launch(t.Context(), sim.Launch{}))
	if got := floats(2); !slices.Equal(got, want) || slices.Max(x) == 0 {
		t.Errorf("got %v..., want %v...", got[:4], want[:4])
	}
	if _, err := module.SavedBuffer(0); err == nil {
		t.Error("a scalar argument is a buffer")
	}
}

// printing does what OpenCL's printf("%d lanes\n", lanes) does, in a kernel that requires a block of 3.
const printing = `s_load_dwordx2 s[4:5], s[0:1], 0
	s_bcnt1_i32_b64 s6, exec
	v_mov_b32 v1, 0
	v_mov_b32 v2, 8
	v_mov_b32 v4, 1
	v_mov_b32 v5, s6
	s_waitcnt lgkmcnt(0)
	global_store_dword v1, v2, s[4:5]
	global_store_dwordx2 v1, v[4:5], s[4:5] offset:8
	s_endpgm`

const printingMetadata = `.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.printf: ['1:1:4:%d lanes\n']
amdhsa.kernels:
- .name: kernel
  .symbol: kernel.kd
  .kernarg_segment_size: 8
  .kernarg_segment_align: 8
  .reqd_workgroup_size: [3, 1, 1]
  .args: [{.offset: 0, .size: 8, .value_kind: hidden_printf_buffer}]
.end_amdgpu_metadata
`

func TestAKernelPrintsAndGetsTheBlockThatItRequires(t *testing.T) {
	module := must(must(sim.NewDevice("mi300x")).LoadBytes("k.s", []byte(asmtest.Source("gfx942", printing)+printingMetadata)))
	var out bytes.Buffer
	must(module.Launch(t.Context(), sim.Launch{Grid: sim.Dim{1}, Stdout: &out}))
	if out.String() != "3 lanes\n" {
		t.Errorf("the kernel printed %q", &out)
	}
}

func TestALaunchGoesOnOutOfBoundsIfAsked(t *testing.T) {
	module := must(must(sim.NewDevice("mi300x")).LoadBytes("k.s", []byte(asmtest.Source("gfx942", "ds_read_b32 v1, v0\ns_endpgm"))))
	var warnings bytes.Buffer
	launch := sim.Launch{Grid: sim.Dim{1}, Block: sim.Dim{1}, Stderr: &warnings}
	if _, err := module.Launch(t.Context(), launch); err == nil || strings.Contains(err.Error(), "--") {
		t.Errorf("got %v, want a fault that names no flag", err)
	}
	launch.ContinueOutOfBounds = true
	if must(module.Launch(t.Context(), launch)); !strings.Contains(warnings.String(), "out of bounds") {
		t.Errorf("the warnings are %q", &warnings)
	}
}
