package lanes

import "golang.org/x/sys/cpu"

func paths() []Path {
	switch x86 := &cpu.X86; {
	// Every processor with these also has F16C, which the cpu package does not report.
	case !x86.HasAVX2 || !x86.HasFMA || !x86.HasBMI1 || !x86.HasBMI2:
		return []Path{Portable}
	case x86.HasAVX512F && x86.HasAVX512DQ && x86.HasAVX512BW && x86.HasAVX512VL:
		return []Path{Portable, AVX2, AVX512}
	}
	return []Path{Portable, AVX2}
}

// The addresses of the kernels, which the generated assembly fills in.
var avx2Entries, avx512Entries [kernelCount]uintptr

var entries = [...]*[kernelCount]uintptr{AVX2: &avx2Entries, AVX512: &avx512Entries}

//go:noescape
func runVector(calls []Call, f *Frame, entries *[kernelCount]uintptr) (left int)

func (p Path) run(calls []Call, f *Frame) int {
	if p == Portable {
		return runPortable(calls, f)
	}
	return runVector(calls, f, entries[p])
}
