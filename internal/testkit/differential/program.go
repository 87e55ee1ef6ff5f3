// Package differential writes random C++ kernels that have one defined result,
// so that the emulator can be held against the host's own processor.
//
// Its reference test compiles them for the host and for every target:
//
//	go test -tags reference ./internal/testkit/differential -programs 2000 -timeout 0
package differential

import (
	_ "embed"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// The shape of every launch, as prelude.h has it. The last wave is partly empty.
const (
	WorkItems   = 96
	InputWords  = 256
	OutputWords = 32 // of each work-item
)

//go:embed prelude.h
var prelude string

// KernelName returns the name of the kernel with the given seed. It takes a
// pointer to Input and one to its output.
func KernelName(seed int) string { return fmt.Sprint("program", seed) }

// Source returns the programs of count seeds as one file. Compiled as HIP it
// holds their kernels. Compiled as C++ it is a program that reads Input and
// writes their outputs one after another.
func Source(first, count int) string {
	var source, calls strings.Builder
	source.WriteString(prelude)
	for seed := first; seed < first+count; seed++ {
		g := generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
		for phase, name := range []string{"before", "after"} {
			g.afterBarrier = phase == 1
			fmt.Fprintf(&source, "\nPHASE(%s%d) {\n%s}\n", name, seed, g.block(2+g.IntN(2), 2))
		}
		fmt.Fprintf(&source, "PROGRAM(%s, before%d, after%[2]d)\n", KernelName(seed), seed)
		fmt.Fprintf(&calls, " %s();", KernelName(seed))
	}
	return source.String() + "\nMAIN(" + calls.String() + ")\n"
}

// Input returns the words that every program starts from: random bits, small
// numbers, and the edges of the integer and float types.
func Input() []uint32 {
	r := rand.New(rand.NewPCG(0, 1))
	edges := []uint32{0, 1, 1 << 31, 1<<31 - 1, 1<<32 - 1, 0x7f800000, 0xff800000, 0x7fc00000, 0x007fffff, 0x00800000,
		0x7f7fffff, 0x3f800000, 0x7ff00000, 0x000fffff, 0x7bff, 0x7c008001, 0xffffff}
	words := make([]uint32, InputWords)
	for i := range words {
		words[i] = []uint32{
			r.Uint32(), r.Uint32(), uint32(r.IntN(200) - 100), edges[r.IntN(len(edges))],
			math.Float32bits(float32(r.NormFloat64() * 100)), math.Float32bits(float32(r.NormFloat64())),
		}[r.IntN(6)]
	}
	return words
}

type generator struct {
	*rand.Rand
	// Work-items write their own LDS before the barrier, and read anyone's after it.
	afterBarrier bool
	// loops counts the loops around the statement at hand.
	loops int
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) block(statements, depth int) string {
	var text strings.Builder
	for range statements {
		text.WriteString(g.statement(depth) + "\n")
	}
	return text.String()
}

func (g *generator) statement(depth int) string {
	t := g.anyType()
	inner := func() string { return "{\n" + g.block(1+g.IntN(2), depth-1) + "}" }
	switch choice := g.IntN(16); {
	case choice < 2 && depth > 0:
		return fmt.Sprintf("if (%s) %s else %s", g.condition(2), inner(), inner())
	case choice < 4 && depth > 0:
		trips := g.expression(u32, 1)
		g.loops++
		defer func() { g.loops-- }()
		return fmt.Sprintf("for (u32 i%d = 0, n = %s %% 7; i%[1]d < n; i%[1]d++) %[3]s", g.loops, trips, inner())
	case choice < 5 && depth > 0:
		return fmt.Sprintf("switch (%s %% 5) { case 0: %s case 2: %s break; default: %s }", g.expression(u32, 1), inner(), inner(), inner())
	case choice < 6 && g.loops > 0:
		return fmt.Sprintf("if (%s) %s;", g.condition(1), pick(g, "break", "continue"))
	case choice < 8:
		return fmt.Sprintf("put<%s>(array, %s %% (sizeof array - 8), %s);", t, g.expression(u32, 1), g.expression(t, 2))
	case choice < 10 && !g.afterBarrier:
		return fmt.Sprintf("put<%s>(shared.own[id], %s %% 9, %s);", t, g.expression(u32, 1), g.expression(t, 2))
	case choice < 11 && !g.afterBarrier:
		// Each counter has one operation, so that the order of work-items does not matter.
		return fmt.Sprintf("ATOMIC(%s, %s);", pick(g, "add, sum", "xor, parity", "min, least", "max, greatest"), g.expression(u64, 1))
	}
	return fmt.Sprintf("%s = mix(%[1]s, %s);", g.variable(t), g.expression(t, 3))
}
