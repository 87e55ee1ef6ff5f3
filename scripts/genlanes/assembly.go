package main

import (
	"fmt"
	"log"
	"slices"
	"strings"
)

// An instructionSet is one of the vector extensions. The loops around each
// kernel's COMPUTE macro are in loops_amd64.h, beside the output.
type instructionSet struct {
	name           string
	register, half string // the letters of a vector register and of its lower half
	template       func(*primitive) string
}

var instructionSets = []instructionSet{
	{"AVX2", "Y", "X", func(p *primitive) string { return p.avx2 }},
	{"AVX512", "Z", "Y", func(p *primitive) string {
		if p.avx512 == "" {
			return p.avx2
		}
		return p.avx512
	}},
}

// freeRegisters leaves two of the sixteen to the loops.
const freeRegisters = 14

func (set instructionSet) file(kernels []*kernel) string {
	var text strings.Builder
	var constants []uint64
	fmt.Fprintf(&text, "#define %s\n#include \"loops_amd64.h\"\n", set.name)
	for _, k := range kernels {
		a := assembler{instructionSet: set, constants: &constants, held: map[*value][]int{}}
		loop := a.compile(k)
		fmt.Fprintf(&text, "\n#define COMPUTE \\\n\t%s\nTEXT %s<>(SB), NOSPLIT, $0\n\t%s\n#undef COMPUTE\n",
			strings.Join(a.lines, "; \\\n\t"), k.name, loop)
	}
	text.WriteString("\n")
	for _, k := range kernels {
		fmt.Fprintf(&text, "ENTRY(const_%[1]s, %[1]s)\n", k.name)
	}
	text.WriteString("\n")
	for i, bits := range constants {
		fmt.Fprintf(&text, "DATA constants<>+%d(SB)/8, $%#x\n", 8*i, bits)
	}
	fmt.Fprintf(&text, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 8*len(constants))
	return text.String()
}

// An assembler compiles one kernel for one group of lanes.
type assembler struct {
	instructionSet
	constants *[]uint64
	lines     []string
	held      map[*value][]int
	busy      [freeRegisters]bool
}

// compile fills a.lines, and returns the loop that goes around them.
func (a *assembler) compile(k *kernel) string {
	order := k.order()
	uses, immediate := map[*value]int{}, map[*value]bool{}
	for _, v := range k.outputs() {
		uses[v]++
	}
	for _, v := range order {
		for i, arg := range v.args {
			uses[arg]++
			immediate[arg] = v.primitive.parameters[i] == 'i'
		}
	}
	for _, v := range order {
		if immediate[v] {
			continue
		}
		a.compute(v)
		for _, arg := range v.args {
			if uses[arg]--; uses[arg] == 0 {
				a.release(a.held[arg])
			}
		}
	}

	name := func(v *value) string { return fmt.Sprint(a.register, a.held[v][0]) }
	if k.out != nil {
		a.lines = append(a.lines, "COLLECT("+name(k.out)+", R11)")
	}
	loop, put := "LOOPS", "NOTHING, _, _"
	if k.odd != nil {
		a.lines = append(a.lines, "COLLECT("+name(k.odd)+", R12)")
		loop = "MASKED_LOOP"
	}
	switch {
	case k.high != nil:
		put = "PAIR, " + name(k.low) + ", " + name(k.high)
	case k.low != nil:
		put = "SINGLE, " + name(k.low) + ", _"
	}
	return loop + "(" + put + ")"
}

func (a *assembler) take(count int) []int {
	registers := make([]int, count)
	for i := range registers {
		if registers[i] = slices.Index(a.busy[:], false); registers[i] < 0 {
			log.Fatalf("a kernel needs more than %d registers, after:\n%s", freeRegisters, strings.Join(a.lines, "\n"))
		}
		a.busy[registers[i]] = true
	}
	return registers
}

func (a *assembler) release(registers []int) {
	for _, r := range registers {
		a.busy[r] = false
	}
}

func (a *assembler) compute(v *value) {
	count := 1
	if v.wide {
		count = 2
	}
	a.held[v] = a.take(count)
	template := a.templateOf(v)
	operands := map[string][]int{"d": a.held[v]}
	for _, spare := range []string{"t", "u"} {
		if strings.Contains(template, "{"+spare) {
			operands[spare] = a.take(1)
			defer a.release(operands[spare])
		}
	}
	for i, arg := range v.args {
		if v.primitive.parameters[i] == 'i' {
			template = strings.ReplaceAll(template, fmt.Sprintf("{%d}", i), fmt.Sprint("$", arg.bits))
		} else {
			operands[fmt.Sprint(i)] = a.held[arg]
		}
	}
	if strings.Contains(template, "{dl}") {
		count = 1
	}
	for part := range count {
		a.lines = append(a.lines, strings.Split(a.expand(template, operands, part), "; ")...)
	}
}

func (a *assembler) templateOf(v *value) string {
	if v.primitive != nil {
		return a.template(v.primitive)
	}
	bits := v.bits
	if !v.wide {
		bits |= bits << 32
	}
	if !slices.Contains(*a.constants, bits) {
		*a.constants = append(*a.constants, bits)
	}
	return fmt.Sprintf("VBROADCASTSD constants<>+%d(SB), {d}", 8*slices.Index(*a.constants, bits))
}

// expand puts registers into a template, for one part of its 64-bit values.
func (a *assembler) expand(template string, operands map[string][]int, part int) string {
	for name, registers := range operands {
		last := len(registers) - 1
		template = strings.NewReplacer(
			"{"+name+"}", fmt.Sprint(a.register, registers[min(part, last)]),
			"{"+name+"x}", fmt.Sprint(a.half, registers[0]),
			"{"+name+"l}", fmt.Sprint(a.register, registers[0]),
			"{"+name+"h}", fmt.Sprint(a.register, registers[last]),
		).Replace(template)
	}
	return template
}
