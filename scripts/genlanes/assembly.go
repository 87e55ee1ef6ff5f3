package main

import (
	"fmt"
	"log"
	"slices"
	"strings"
)

// An instructionSet is one of the vector extensions.
type instructionSet struct {
	name           string
	register, half string // the letters of a vector register and of its lower half
	freeRegisters  int
	template       func(*primitive) string
}

func writeEntries(text *strings.Builder, kernels []*kernel) {
	for _, k := range kernels {
		fmt.Fprintf(text, "ENTRY(const_%[1]s, %[1]s)\n", k.name)
	}
}

// An assembler compiles one kernel for one group of lanes.
type assembler struct {
	instructionSet
	constants *[]uint64
	lines     []string
	held      map[*value][]int
	pinned    map[*value]bool // held throughout
	// inMemory holds the addresses of the values that their one user reads from there.
	inMemory map[*value]string
	busy     []bool
	// mostBusy is the most registers that were ever needed at once.
	mostBusy int
	after    func(computed *value)
}

func newAssembler(set instructionSet, constants *[]uint64) *assembler {
	return &assembler{
		instructionSet: set, constants: constants, held: map[*value][]int{}, pinned: map[*value]bool{},
		busy: make([]bool, set.freeRegisters), after: func(*value) {},
	}
}

// pinConstants gives up to most distinct constants registers of their own, and returns one value for each.
func (a *assembler) pinConstants(k *kernel, most int) (distinct []*value) {
	for _, v := range k.order() {
		if v.primitive != nil || k.isImmediate(v) {
			continue
		}
		same := slices.IndexFunc(distinct, func(other *value) bool { return other.repeated() == v.repeated() })
		switch {
		case same >= 0:
			a.held[v], a.pinned[v] = a.held[distinct[same]], true
		case len(distinct) < most:
			a.held[v], a.pinned[v], distinct = a.take(1), true, append(distinct, v)
		}
	}
	return distinct
}

// computeAll fills a.lines, and leaves the outputs held.
func (a *assembler) computeAll(k *kernel) {
	uses := k.uses()
	for _, v := range k.order() {
		if k.isImmediate(v) || a.pinned[v] || a.inMemory[v] != "" {
			continue
		}
		a.compute(v)
		a.after(v)
		for _, arg := range v.args {
			if uses[arg]--; uses[arg] == 0 && !a.pinned[arg] {
				a.release(a.held[arg])
			}
		}
	}
}

func (a *assembler) nameOf(v *value) string { return fmt.Sprint(a.register, a.held[v][0]) }

func (a *assembler) take(count int) []int {
	registers := make([]int, count)
	for i := range registers {
		if registers[i] = slices.Index(a.busy, false); registers[i] < 0 {
			log.Fatalf("a kernel needs more than %d registers, after:\n%s", a.freeRegisters, strings.Join(a.lines, "\n"))
		}
		a.busy[registers[i]], a.mostBusy = true, max(a.mostBusy, registers[i]+1)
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
		} else if address := a.inMemory[arg]; address != "" {
			template = strings.ReplaceAll(template, fmt.Sprintf("{%d}", i), address)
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
	bits := v.repeated()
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
