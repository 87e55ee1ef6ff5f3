//go:build unix && !amd64

package main

import "math"

func bareRate() float64 { return math.NaN() }

func peakFLOPS() float64 { return math.NaN() }
