package lanes

import "unsafe"

//go:generate go run ../../scripts/genlanes

// A Kernel names an operation of kernels.table.
type Kernel uint8

// A Func computes d from a, b and c in the lanes of exec. flag and out hold a
// bit per lane, such as a carry or a comparison. A 64-bit operand is two
// adjacent Vecs. The lanes of odd, which are rare, are left to the caller: they
// are not written, and are clear in out.
//
// Floating point rounds to nearest even and keeps denormals. A NaN result is
// the first NaN operand made quiet, or else the quiet NaN with the sign set.
type Func func(d, a, b, c *Vec, exec, flag uint64) (out, odd uint64)

// Func returns k on the Selected path, or nil for None.
func (k Kernel) Func() Func { return funcsOf(Selected)[k] }

// High returns the upper half of the 64-bit operand that starts at low.
func High(low *Vec) *Vec { return &(*[2]Vec)(unsafe.Pointer(low))[1] }

// Fill sets every lane of d to value.
func Fill(d *Vec, value uint32) { fill(d, d, d, d, ^uint64(0), uint64(value)) }

var fill = Broadcast.Func()
