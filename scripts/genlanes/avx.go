package main

import (
	"fmt"
	"strings"
)

// The loops around each kernel's COMPUTE macro are in loops_amd64.h, beside the output. They take two of the sixteen registers.
var avxSets = []instructionSet{
	{"AVX2", "Y", "X", 14, func(p *primitive) string { return p.avx2 }},
	{"AVX512", "Z", "Y", 14, func(p *primitive) string {
		if p.avx512 == "" {
			return p.avx2
		}
		return p.avx512
	}},
}

func avxFile(set instructionSet, kernels []*kernel) string {
	var text strings.Builder
	var constants []uint64
	fmt.Fprintf(&text, "#define %s\n#include \"loops_amd64.h\"\n", set.name)
	for _, k := range kernels {
		a := newAssembler(set, &constants)
		loop := compileAVX(a, k)
		fmt.Fprintf(&text, "\n#define COMPUTE \\\n\t%s\nTEXT %s<>(SB), NOSPLIT, $0\n\t%s\n#undef COMPUTE\n",
			strings.Join(a.lines, "; \\\n\t"), k.name, loop)
	}
	text.WriteString("\n")
	writeEntries(&text, kernels)
	text.WriteString("\n")
	for i, bits := range constants {
		fmt.Fprintf(&text, "DATA constants<>+%d(SB)/8, $%#x\n", 8*i, bits)
	}
	fmt.Fprintf(&text, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 8*len(constants))
	return text.String()
}

// compileAVX fills a.lines, and returns the loop that goes around them.
func compileAVX(a *assembler, k *kernel) string {
	a.computeAll(k)
	if k.out != nil {
		a.lines = append(a.lines, "COLLECT("+a.nameOf(k.out)+", R11)")
	}
	loop, put := "LOOPS", "NOTHING, _, _"
	if k.odd != nil {
		a.lines = append(a.lines, "COLLECT("+a.nameOf(k.odd)+", R12)")
		loop = "MASKED_LOOP"
	}
	switch {
	case k.high != nil:
		put = "PAIR, " + a.nameOf(k.low) + ", " + a.nameOf(k.high)
	case k.low != nil:
		put = "SINGLE, " + a.nameOf(k.low) + ", _"
	}
	return loop + "(" + put + ")"
}
