//go:build unix

package main

import (
	"math"

	"golang.org/x/sys/cpu"
)

// fma64 computes d = a*b + c on 64 lanes in memory, as an emulator must.
//
//go:noescape
func fma64(d, a, b, c *[64]float32)

// bareRate returns the host's limit in wave-instructions per CPU-second, or NaN without AVX2.
func bareRate() float64 {
	const rounds = 10_000_000
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return math.NaN()
	}
	r := new([8][64]float32)
	start, _ := usage()
	for range rounds {
		for i := range 4 {
			fma64(&r[i], &r[i], &r[4], &r[5])
		}
	}
	end, _ := usage()
	return 4 * rounds / (end - start)
}

// fmaChains does ten independent 8-lane FMAs a round, all in registers.
func fmaChains(rounds int)

// peakFLOPS returns the core's AVX2 peak in f32, or NaN without AVX2.
func peakFLOPS() float64 {
	const rounds, flopsEach = 200_000_000, 10 * 8 * 2
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return math.NaN()
	}
	start, _ := usage()
	fmaChains(rounds)
	end, _ := usage()
	return rounds * flopsEach / (end - start)
}
