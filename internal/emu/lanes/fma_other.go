//go:build !arm64

package lanes

// FMA32 is a*b + c with one rounding.
func FMA32(a, b, c float32) float32 { return float32(SumToOdd(float64(a)*float64(b), float64(c))) }
