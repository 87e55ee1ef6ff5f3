package main

import (
	"fmt"
	"regexp"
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
		start := compileAVX(a, k)
		fmt.Fprintf(&text, "\n#define COMPUTE \\\n\t%s\nTEXT %s<>(SB), NOSPLIT, $0\n\t%s\n#undef COMPUTE\n",
			strings.Join(a.lines, "; \\\n\t"), k.name, strings.Join(start, "\n\t"))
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

// compileAVX fills a.lines, and returns what comes before them and the loop that goes around them.
func compileAVX(a *assembler, k *kernel) (start []string) {
	a.inMemory = inputsInMemory(a.instructionSet, k)
	// Constants get the registers that the rest leaves free.
	trial := newAssembler(a.instructionSet, new([]uint64))
	trial.inMemory = a.inMemory
	trial.computeAll(k)
	for _, v := range a.pinConstants(k, a.freeRegisters-trial.mostBusy) {
		start = append(start, a.expand(a.templateOf(v), map[string][]int{"d": a.held[v]}, 0))
	}
	a.computeAll(k)
	if k.out != nil {
		a.lines = append(a.lines, "COLLECT("+a.nameOf(k.out)+", R11)")
	}
	loop, put := "LOOPS", "NOTHING, _, _"
	if k.odd != nil {
		a.lines = append(a.lines, "COLLECT("+a.nameOf(k.odd)+", R12)")
		loop = "CAUTIOUS_LOOPS"
	}
	switch {
	case k.high != nil:
		put = "PAIR, " + a.nameOf(k.low) + ", " + a.nameOf(k.high)
	case k.low != nil:
		put = "SINGLE, " + a.nameOf(k.low) + ", _"
	}
	for i, pointer := range []string{"DI", "SI", "DX", "R8"} {
		if i == 0 && k.low != nil || strings.Contains(strings.Join(a.lines, ""), "("+pointer+")") {
			start = append(start, fmt.Sprintf("OPERAND(%d, %s)", i, pointer))
		}
	}
	return append(start, loop+"("+put+")")
}

var (
	plainLoad = regexp.MustCompile(`^VMOVUPS (\S+), \{d\}$`)
	// These instructions take the argument that they name first from memory too.
	memoryOperand = regexp.MustCompile(`^V\w+ (?:\$\d+, )?\{(1)\}, \{0\}, (?:\{d\}|K1)|^VMOVUPS \{(2)\}, \{d\}`)
)

// inputsInMemory finds the inputs that need no instruction to load them.
func inputsInMemory(set instructionSet, k *kernel) map[*value]string {
	uses, addresses := k.uses(), map[*value]string{}
	for _, user := range k.order() {
		if user.primitive == nil {
			continue
		}
		for template := range strings.SplitSeq(set.template(user.primitive), "; ") {
			match := memoryOperand.FindStringSubmatch(template)
			if match == nil {
				continue
			}
			number := match[1] + match[2]
			arg := user.args[number[0]-'0']
			if arg.primitive == nil || uses[arg] > 1 || strings.Count(set.template(user.primitive), "{"+number) > 1 {
				continue
			}
			if load := plainLoad.FindStringSubmatch(set.template(arg.primitive)); load != nil {
				addresses[arg] = load[1]
			}
		}
	}
	return addresses
}
