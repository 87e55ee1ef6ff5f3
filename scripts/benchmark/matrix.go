//go:build unix

package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"

	"github.com/wavesim/wavesim/internal/emu/minifloat"
	"github.com/wavesim/wavesim/internal/launch"
)

// tritonMatmul names the f16 matrix product that Triton compiled. It is read from the checkout.
const (
	tritonMatmul           = "triton_matmul"
	matmulSize, matmulTile = 2048, 128
)

func loadMatmul(target string) (*launch.Loaded, error) {
	j, err := launch.Open(context.Background(), "fixtures/triton/"+target+"/matmul", *chipName, nil)
	if err != nil {
		return nil, err
	}
	var halves []byte
	for range matmulSize * matmulSize {
		halves = binary.LittleEndian.AppendUint16(halves, uint16(minifloat.F16.Encode(rand.Float64())))
	}
	operand, extent := launch.BufferOf(halves), launch.Arg{Value: binary.LittleEndian.AppendUint32(nil, matmulSize)}
	j.Args = []launch.Arg{operand, operand, launch.BufferOf(make([]byte, 4*matmulSize*matmulSize)), extent, extent}
	j.Grid, j.Threads = [3]int{matmulSize / matmulTile, matmulSize / matmulTile, 1}, *threads
	return j.Load()
}

func printMatrixRate() error {
	m, err := measureInChild(tritonMatmul, "functional")
	if err != nil {
		return err
	}
	rate, peak := 2*matmulSize*matmulSize*matmulSize/m.CPUSeconds, peakFLOPS()
	fmt.Printf("\nTriton's f16 matmul of %d³ runs functionally at %.1f GFLOP/s, %.0f%% of the core's f32 peak of %.0f.\n",
		matmulSize, rate/1e9, 100*rate/peak, peak/1e9)
	return nil
}
