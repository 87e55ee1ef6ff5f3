package lanes

import "golang.org/x/sys/cpu"

func paths() []Path {
	switch x86 := &cpu.X86; {
	// Every processor with these also has F16C and LZCNT, which the cpu package does not report.
	case !x86.HasAVX2 || !x86.HasFMA || !x86.HasBMI1 || !x86.HasBMI2:
		return []Path{Portable}
	case x86.HasAVX512F && x86.HasAVX512DQ && x86.HasAVX512BW && x86.HasAVX512VL:
		return []Path{Portable, AVX2, AVX512}
	}
	return []Path{Portable, AVX2}
}

//go:noescape
func run(p Path, calls []Call, f *Frame)
