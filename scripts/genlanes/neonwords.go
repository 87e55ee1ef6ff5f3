package main

import (
	"fmt"
	"log"
	"strconv"
	"strings"
	"unicode"
)

// Go's assembler lacks most of NEON, so its instructions are written as words.

// opcodes are from the Arm Architecture Reference Manual. A suffix is the arrangement of the result. Those
// without one take bytes, or else 32-bit lanes, and with bit 22 set 64-bit ones.
var opcodes = map[string]uint32{
	"and": 0x4e201c00, "bic": 0x4e601c00, "orr": 0x4ea01c00, "eor": 0x6e201c00,
	"bsl": 0x6e601c00, "bit": 0x6ea01c00, "bif": 0x6ee01c00, "not": 0x6e205800, "tbl": 0x4e000000, "tbl4": 0x4e006000,

	"add": 0x4ea08400, "sub": 0x6ea08400, "mul": 0x4ea09c00, "neg": 0x6ea0b800, "ushl": 0x6ea04400, "sshl": 0x4ea04400,
	"umin": 0x6ea06c00, "umax": 0x6ea06400, "smin": 0x4ea06c00, "smax": 0x4ea06400,
	"cmeq": 0x6ea08c00, "cmgt": 0x4ea03400,
	"zip1": 0x4e803800, "zip2": 0x4e807800, "uzp1": 0x4e801800, "uzp2": 0x4e805800,
	"shl": 0x4f005400, "uqshl": 0x6f007400, "ushr": 0x6f000400, "sshr": 0x4f000400,

	"fadd": 0x4e20d400, "fsub": 0x4ea0d400, "fmul": 0x6e20dc00, "fdiv": 0x6e20fc00, "fmla": 0x4e20cc00, "fsqrt": 0x6ea1f800,
	"fcmeq": 0x4e20e400, "fcmgt": 0x6ea0e400, "facgt": 0x6ea0ec00, "scvtf": 0x4e21d800, "fcvtzs": 0x4ea1b800,
	"frintn": 0x4e218800, "frintm": 0x4e219800, "frintp": 0x4ea18800, "frintz": 0x4ea19800,

	"xtn_2s": 0x0ea12800, "xtn_4h": 0x0e612800, "uxtl_4s": 0x2f10a400, "umull_2d": 0x2ea0c000, "smull_2d": 0x0ea0c000,
	"fcvtl_4s": 0x0e217800, "fcvtl_2d": 0x0e617800, "fcvtl2_2d": 0x4e617800,
	"fcvtn_4h": 0x0e216800, "fcvtn_2s": 0x0e616800, "fcvtn2_4s": 0x4e616800,

	"movi_top": 0x4f006400, "ldr": 0x3ce06800, "str": 0x3ca06800,
}

// encode turns a line such as "add.2d V0, V1, V2" or "shl V0, V1, $3", with its result first, into a word.
// A line in capitals is for Go's assembler, and stays as it is.
func encode(line string) string {
	mnemonic, rest, _ := strings.Cut(line, " ")
	if unicode.IsUpper(rune(line[0])) {
		return line
	}
	name, wide := strings.CutSuffix(mnemonic, ".2d")
	word, known := opcodes[name]
	if !known {
		log.Fatalf("no opcode for %s", line)
	}
	var fields [3]uint32
	for i, operand := range strings.Split(rest, ", ") {
		n, err := strconv.ParseUint(operand[1:], 0, 8)
		if err != nil {
			log.Fatalf("%s: %v", line, err)
		}
		fields[i] = uint32(n)
	}
	size := uint32(32)
	if wide {
		size = 64
	}
	switch name {
	case "shl", "uqshl":
		fields[2] += size
	case "ushr", "sshr":
		fields[2] = 2*size - fields[2]
	case "movi_top":
		fields[1], fields[2] = fields[1]&31, fields[1]>>5
	default:
		word |= size / 64 << 22
	}
	return fmt.Sprintf("WORD $%#x /* %s */", word|fields[2]<<16|fields[1]<<5|fields[0], line)
}
