package lanes

import "golang.org/x/sys/cpu"

func bestPath() Path {
	switch x86 := &cpu.X86; {
	// Every processor with these also has F16C, which the cpu package does not report.
	case !x86.HasAVX2 || !x86.HasFMA || !x86.HasBMI1 || !x86.HasBMI2:
		return Portable
	case x86.HasAVX512F && x86.HasAVX512DQ && x86.HasAVX512BW && x86.HasAVX512VL:
		return AVX512
	}
	return AVX2
}

func funcsOf(p Path) *[kernelCount]Func {
	return [...]*[kernelCount]Func{&portableFuncs, &avx2Funcs, &avx512Funcs}[p]
}
