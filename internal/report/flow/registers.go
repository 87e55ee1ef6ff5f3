package flow

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/report/profile"
)

// A register is one of the vector, scalar or accumulator file. EXEC and VCC are not followed.
type register struct {
	file   byte
	number int
}

var registerText = regexp.MustCompile(`\b([vsa])(?:(\d{1,3})\b|\[(\d{1,3}):(\d{1,3})\])`)

func registersIn(text string) (all []register) {
	for _, match := range registerText.FindAllStringSubmatch(text, -1) {
		first, _ := strconv.Atoi(cmp.Or(match[2], match[3]))
		last, _ := strconv.Atoi(cmp.Or(match[2], match[4]))
		for number := first; number <= last; number++ {
			all = append(all, register{match[1][0], number})
		}
	}
	return all
}

// operands splits an instruction's text into its destination, which comes first if there is one, and the rest.
func operands(inst *profile.Instruction) (destination, sources string) {
	name, all, _ := strings.Cut(inst.Text, " ")
	if inst.Accesses() && !inst.Returns() || strings.HasPrefix(name, "s_cmp") || strings.HasPrefix(name, "s_bitcmp") || strings.HasPrefix(name, "v_cmpx") {
		return "", all
	}
	destination, sources, _ = strings.Cut(all, ",")
	if strings.Contains(name, "mac") || strings.Contains(name, "addk") || strings.Contains(name, "mulk") {
		sources = all
	}
	return destination, sources
}

func written(inst *profile.Instruction) []register {
	destination, _ := operands(inst)
	return registersIn(destination)
}

func read(inst *profile.Instruction) []register {
	_, sources := operands(inst)
	return registersIn(sources)
}

// registers is the set of those that hold something derived from a value of interest.
type registers map[register]bool

func (r registers) set(some []register, to bool) {
	for _, one := range some {
		r[one] = to
	}
}

func (r registers) hasAny(some []register) bool {
	return slices.ContainsFunc(some, func(one register) bool { return r[one] })
}

// follow takes the set past an instruction, whose result is of interest by itself if it is a source.
func (r registers) follow(inst *profile.Instruction, isSource bool) {
	r.set(written(inst), isSource || r.hasAny(read(inst)))
}
