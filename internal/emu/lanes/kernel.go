package lanes

import "unsafe"

//go:generate go run ../../../scripts/genlanes

// A Kernel computes d from a, b and c in the lanes of Frame.Exec. A 64-bit
// operand is two adjacent Vecs.
//
// Floating point rounds to nearest even and keeps denormals. A NaN result is
// the first NaN operand made quiet, or else the quiet NaN with the sign set.
type Kernel uint8

// The controls are the kernels that are not in kernels.table.
const (
	// None finds every lane odd.
	None Kernel = iota
	// Spread sets every lane of d, which must all be equal, to the word at a.
	Spread
	// ReadFlag32 and ReadFlag64 set the flag to the one or two words at a.
	ReadFlag32
	ReadFlag64
	// InvertOut inverts out in the active lanes.
	InvertOut
	// WriteOut32 and WriteOut64 store out in the one or two words at d.
	WriteOut32
	WriteOut64
	lastControl = WriteOut64
)

// A Call is a kernel with its operands d, a, b and c. Each is at an offset in
// bytes from one of a Frame's Files.
type Call struct {
	Offsets [4]uint32
	Files   [4]uint8
	Kernel  Kernel
}

// A Frame is what a series of calls work on. Its masks have a bit per lane.
type Frame struct {
	Files [4]unsafe.Pointer
	Exec  uint64
	// Flag is an input such as a carry, and Out a result such as a comparison.
	Flag, Out uint64
	// Odd are the lanes that the last call left to its caller. They are rare,
	// have not been written, and are clear in Out.
	Odd uint64
	// Left counts the calls that were not made.
	Left int
}

// Run makes calls, of which there must be some, and stops after one that has
// odd lanes. Their operands must lie within their files.
func (f *Frame) Run(calls []Call) { run(Selected, calls, f) }

// Operand returns d, a, b or c, by its number.
func (f *Frame) Operand(c *Call, i int) *Vec { return (*Vec)(f.address(c, i)) }

func (f *Frame) address(c *Call, i int) unsafe.Pointer {
	return unsafe.Add(f.Files[int(c.Files[i])%len(f.Files)], c.Offsets[i])
}

// Apply makes one call on vectors that are anywhere.
func (k Kernel) Apply(d, a, b, c *Vec, exec, flag uint64) (out, odd uint64) {
	f := Frame{Exec: exec, Flag: flag}
	f.Files = [...]unsafe.Pointer{unsafe.Pointer(d), unsafe.Pointer(a), unsafe.Pointer(b), unsafe.Pointer(c)}
	f.Run([]Call{{Kernel: k, Files: [...]uint8{0, 1, 2, 3}}})
	return f.Out, f.Odd
}

// runPortable takes the arguments of run, so that assembly can jump to it.
func runPortable(_ Path, calls []Call, f *Frame) {
	for f.Odd = 0; len(calls) > 0 && f.Odd == 0; calls = calls[1:] {
		switch c := &calls[0]; c.Kernel {
		case None:
			f.Out, f.Odd = 0, f.Exec
		case Spread:
			if d, word := f.Operand(c, 0), *(*uint32)(f.address(c, 1)); d[0] != word {
				*d = Filled(word)
			}
		case ReadFlag32:
			f.Flag = uint64(*(*uint32)(f.address(c, 1)))
		case ReadFlag64:
			f.Flag = *(*uint64)(f.address(c, 1))
		case InvertOut:
			f.Out ^= f.Exec
		case WriteOut32:
			*(*uint32)(f.address(c, 0)) = uint32(f.Out)
		case WriteOut64:
			*(*uint64)(f.address(c, 0)) = f.Out
		default:
			f.Out, f.Odd = f.runKernel(c, f.Exec)
		}
	}
	f.Left = len(calls)
}

// runKernel makes a call of the table in Go, for some lanes.
func (f *Frame) runKernel(c *Call, exec uint64) (out, odd uint64) {
	return portableKernels[c.Kernel](f.Operand(c, 0), f.Operand(c, 1), f.Operand(c, 2), f.Operand(c, 3), exec, f.Flag)
}

// High returns the upper half of the 64-bit operand that starts at low.
func High(low *Vec) *Vec { return &(*[2]Vec)(unsafe.Pointer(low))[1] }

// Filled returns a vector with word in every lane.
func Filled(word uint32) (v Vec) {
	for i := range v {
		v[i] = word
	}
	return v
}
