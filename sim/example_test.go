package sim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wavesim/wavesim/sim"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	ctx := context.Background()
	device := must(sim.NewDevice("mi300x"))
	module := must(device.Load(ctx, "../fixtures/objects/gfx942/saxpy.hsaco"))
	x, y := must(sim.Alloc[float32](device, 1024)), must(sim.Alloc[float32](device, 1024))
	x.Data[7], y.Data[7] = 4, 1
	result := must(module.Launch(ctx, sim.Launch{
		Grid: sim.Dim{4}, Block: sim.Dim{256},
		Args: []sim.Arg{sim.Value[float32](2.5), x, y, sim.Value[int32](1024)},
	}))
	fmt.Println(y.Data[7], result.WaveCycles["WAITCNT"] > result.WaveCycles["ISSUED"])
	// Output: 11 true
}

func ExampleInstructions_Run() {
	var registers sim.Registers
	registers.VGPR[0] = [64]uint32{1, 2, 3, 4}
	list := sim.Instructions{Target: "gfx942", Lanes: 3, Text: `
		v_mul_u32_u24 v1, 10, v0
		v_cmp_lt_u32 vcc, 15, v1`}
	if err := list.Run(context.Background(), &registers); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v %03b\n", registers.VGPR[1][:4], registers.VCC)
	// Output: [10 20 30 0] 110
}
