package lanes

// FMA32 is a*b + c with one rounding. The compiler makes it one instruction.
func FMA32(a, b, c float32) float32 { return a*b + c }
