package isa

import "strings"

// A class is a set of the kinds of value that an operand may be.
type class uint16

// The classes, in the order of classLetters.
const (
	classVGPR class = 1 << iota
	classHalf       // a true16 half of a VGPR
	classAGPR
	classSGPR // also vcc, flat_scratch, xnack_mask and the trap temporaries
	classM0
	classExec
	classNull
	classSpecial
	classLDSDirect
	classInline
	classLiteral

	classVector = classVGPR | classHalf | classAGPR
	classScalar = classSGPR | classM0 | classExec | classNull | classSpecial
)

// classLetters is how the table writes classes. S stands for classScalar.
const classLetters = "vhasmenxlik"

func parseClass(letters string, target Target) class {
	var c class
	for _, letter := range letters {
		if letter == 'S' {
			c |= classScalar
		} else {
			c |= 1 << strings.IndexRune(classLetters, letter)
		}
	}
	if !target.Has(AGPRs) {
		c &^= classAGPR
	}
	if !target.Has(LDSDirect) {
		c &^= classLDSDirect
	}
	return c
}

func (o *Operand) class() class {
	switch o.Kind {
	case VGPR:
		return classVGPR | classHalf
	case AGPR:
		return classAGPR
	case Inline:
		return classInline
	case Literal:
		return classLiteral
	}
	switch o.Reg {
	case M0:
		return classM0
	case Null:
		return classNull
	case ExecLo, ExecHi:
		return classExec
	case SrcLDSDirect:
		return classLDSDirect
	}
	if o.Kind == Special {
		return classSpecial
	}
	return classSGPR
}

func (c class) String() string {
	var names []string
	for _, kind := range []struct {
		class
		name string
	}{
		{classVGPR | classHalf, "a VGPR"}, {classAGPR, "an AGPR"}, {classSGPR, "an SGPR"},
		{classInline, "an inline constant"}, {classLiteral, "a literal"},
	} {
		if c&kind.class != 0 {
			names = append(names, kind.name)
		}
	}
	if names == nil {
		return "null"
	}
	return strings.Join(names, " or ")
}
