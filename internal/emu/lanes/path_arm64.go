package lanes

// Every ARM64 processor has NEON.
func paths() []Path { return []Path{Portable, NEON} }

// The addresses of the kernels, which the generated assembly fills in.
var neonEntries [kernelCount]uintptr

// runNEON also stops in a call whose arithmetic gives a NaN, and returns the lanes of it that are undone.
//
//go:noescape
func runNEON(calls []Call, f *Frame, entries *[kernelCount]uintptr) (left int, undone uint64)

// run leaves NaNs to the portable kernels, since NEON gives them other bits.
func run(p Path, calls []Call, f *Frame) {
	if p == Portable {
		runPortable(p, calls, f)
		return
	}
	for {
		left, undone := runNEON(calls, f, &neonEntries)
		if undone != 0 {
			out, odd := f.runKernel(&calls[len(calls)-left-1], undone)
			f.Out, f.Odd = f.Out|out, f.Odd|odd
		}
		if left == 0 || f.Odd != 0 {
			f.Left = left
			return
		}
		calls = calls[len(calls)-left:]
	}
}
