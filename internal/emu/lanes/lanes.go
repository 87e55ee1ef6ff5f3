// Package lanes computes one operation on all the lanes of a wave at once.
// Each kernel exists in portable Go, AVX2, AVX-512 and NEON, which agree bit for bit.
package lanes

// Count is the number of lanes in a Vec. A wave32 uses the lower half.
const Count = 64

// A Vec is one vector register.
type Vec = [Count]uint32
