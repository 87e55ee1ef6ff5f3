package validate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/sampler/record"
	"github.com/wavesim/wavesim/validate/internal/condition"
)

// mostOperands is how many a rule can name, which is as many as any instruction has.
const mostOperands = 6

// An instruction is its text taken apart, with no knowledge of the instruction set.
type instruction struct {
	record.Instruction
	mnemonic string
	operands []string
	// immediate is the last operand that is a whole number.
	immediate    uint64
	hasImmediate bool
}

// operandPattern matches up to a comma or a space, but for those inside brackets.
var operandPattern = regexp.MustCompile(`(?:\([^)]*\)|\[[^\]]*\]|[^\s,])+`)

func parseInstruction(source record.Instruction) instruction {
	in := instruction{Instruction: source, mnemonic: mnemonic(source.Text)}
	// Of two instructions that issue as one, the operands are the first's.
	rest, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(source.Text), in.mnemonic), "::")
	for _, place := range operandPattern.FindAllStringIndex(rest, -1) {
		// What follows no comma is a modifier, such as an offset.
		if len(in.operands) > 0 && !strings.HasSuffix(strings.TrimSpace(rest[:place[0]]), ",") {
			break
		}
		in.operands = append(in.operands, rest[place[0]:place[1]])
	}
	for _, operand := range slices.Backward(in.operands) {
		if value, err := strconv.ParseUint(operand, 0, 64); err == nil {
			in.immediate, in.hasImmediate = value, true
			break
		}
	}
	return in
}

func instructionVariables() []variable {
	textOf := func(name string, of func(*instruction) string) variable {
		return variable{Variable: text(name), table: instructionTable, text: func(b *block, i int) string { return of(b.instruction(i)) }}
	}
	numberOf := func(name string, t table, of func(*instruction) uint64) variable {
		return variable{Variable: number(name), table: t, column: func(b *block, into *condition.Column) {
			for i := range b.samples {
				into[i] = of(b.instruction(i))
			}
		}}
	}
	list := []variable{
		textOf("instruction", func(in *instruction) string { return in.Text }),
		textOf("instruction_comment", func(in *instruction) string { return in.Comment }),
		textOf("mnemonic", func(in *instruction) string { return in.mnemonic }),
		numberOf("operands", instructionTable, func(in *instruction) uint64 { return uint64(len(in.operands)) }),
		numberOf("immediate", immediateTable, func(in *instruction) uint64 { return in.immediate }),
	}
	for place := range mostOperands {
		list = append(list, textOf("operand"+strconv.Itoa(place+1), func(in *instruction) string {
			if place >= len(in.operands) {
				return ""
			}
			return in.operands[place]
		}))
	}
	return list
}
