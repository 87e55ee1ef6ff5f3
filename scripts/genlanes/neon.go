package main

import (
	"fmt"
	"log"
	"slices"
	"strings"
)

// neonTemplates has each primitive by its name, with a suffix i if it takes an immediate.
// A mnemonic's .T is for the width of the first argument. loops_arm64.h says what the fixed registers hold.
var neonTemplates = map[string]string{
	"a": "ldr {d}, R1, R9", "b": "ldr {d}, R2, R9", "c": "ldr {d}, R3, R9",
	"ah": "ldr {d}, R21, R9", "bh": "ldr {d}, R22, R9", "ch": "ldr {d}, R23, R9",
	"flag": "SPREAD(R5, {d})",
	"rowOfA": "LOAD_ROW; shl {t}, {0}, $28; ushr {t}, {t}, $28; VMOVI $4, {u}.B16; mul {t}, {t}, {u}; " +
		"MOVW $0x03020100, R11; VDUP R11, {u}.S4; orr {t}, {t}, {u}; tbl4 {d}, V24, {t}",
	"pickBytes": "orr {t}, {1}, V29; tbl {d}, {0}, {t}",

	"join": "zip1 {dl}, {0}, {1}; zip2 {dh}, {0}, {1}", "low": "uzp1 {d}, {0l}, {0h}", "high": "uzp2 {d}, {0l}, {0h}",

	"+": "add.T {d}, {0}, {1}", "-": "sub.T {d}, {0}, {1}", "*": "mul {d}, {0}, {1}",
	"&": "and {d}, {0}, {1}", "|": "orr {d}, {0}, {1}", "^": "eor {d}, {0}, {1}", "&^": "bic {d}, {0}, {1}",
	"<<i": "shl.T {d}, {0}, {1}", ">>i": "ushr.T {d}, {0}, {1}", "sari": "sshr {d}, {0}, {1}",
	"<<":  shiftCount + "ushl.T {d}, {0}, {t}",
	">>":  shiftCount + "neg.T {t}, {t}; ushl.T {d}, {0}, {t}",
	"sar": shiftCount + "neg {t}, {t}; sshl {d}, {0}, {t}",

	"mulLowU": "xtn_2s {t}, {0}; xtn_2s {u}, {1}; umull_2d {d}, {t}, {u}",
	"mulLowI": "xtn_2s {t}, {0}; xtn_2s {u}, {1}; smull_2d {d}, {t}, {u}",
	"minU":    "umin {d}, {0}, {1}", "maxU": "umax {d}, {0}, {1}", "minI": "smin {d}, {0}, {1}", "maxI": "smax {d}, {0}, {1}",
	"choose": "orr {d}, {0}, {0}; bsl {d}, {1}, {2}",

	"==": "cmeq.T {d}, {0}, {1}", ">": "cmgt.T {d}, {0}, {1}", "equalF": "fcmeq.T {d}, {0}, {1}", "lessF": "fcmgt.T {d}, {1}, {0}",
	"unordered": "fcmeq.T {d}, {0}, {0}; fcmeq.T {t}, {1}, {1}; and {d}, {d}, {t}; not {d}, {d}",

	"addF": "fadd.T {d}, {0}, {1}", "subF": "fsub.T {d}, {0}, {1}", "mulF": "fmul.T {d}, {0}, {1}", "divF": "fdiv.T {d}, {0}, {1}",
	"fma": "orr {d}, {2}, {2}; fmla.T {d}, {0}, {1}", "sqrt": "fsqrt.T {d}, {0}", "integrali": "frint{1}.T {d}, {0}",

	"fromInt":  "scvtf {d}, {0}",
	"toInt":    "fcvtzs {d}, {0}; movi_top {t}, $0x4f; facgt {t}, {t}, {0}; movi_top {u}, $0x80; bif {d}, {u}, {t}",
	"fromHalf": "xtn_4h {d}, {0}; fcvtl_4s {d}, {d}",
	"toHalf":   "fcvtn_4h {d}, {0}; uxtl_4s {d}, {d}",
	// It steps back wherever rounding to nearest went away from zero.
	"truncateToHalf": "fcvtn_4h {d}, {0}; fcvtl_4s {t}, {d}; facgt {t}, {t}, {0}; uxtl_4s {d}, {d}; add {d}, {d}, {t}",
	"toDouble":       "fcvtl_2d {dl}, {0}; fcvtl2_2d {dh}, {0}",
	"fromDouble":     "fcvtn_2s {d}, {0l}; fcvtn2_4s {d}, {0h}",
}

// shiftCount saturates a count at 127, since NEON reads only its low byte, with a sign.
const shiftCount = "uqshl.T {t}, {1}, $ROOM; ushr.T {t}, {t}, $ROOM; "

var roundings = strings.NewReplacer("frint$0", "frintn", "frint$1", "frintm", "frint$2", "frintp", "frint$3", "frintz")

var neon = instructionSet{name: "NEON", register: "V", freeRegisters: 24, template: func(p *primitive) string {
	name, arrangement, room := p.name, "", "$25"
	if strings.HasSuffix(p.parameters, "i") {
		name += "i"
	}
	if strings.HasPrefix(p.parameters, "w") {
		arrangement, room = ".2d", "$57"
	}
	if neonTemplates[name] == "" {
		log.Fatalf("%s has no NEON template", name)
	}
	return strings.NewReplacer(".T ", arrangement+" ", "$ROOM", room).Replace(neonTemplates[name])
}}

// picksNaN reports whether a value is the result of arithmetic, whose NaNs NEON chooses by other rules than ours.
func picksNaN(v *value) bool {
	return v.primitive != nil && strings.HasPrefix(v.primitive.portable, "result")
}

func neonFile(kernels []*kernel) string {
	var text strings.Builder
	text.WriteString("#include \"loops_arm64.h\"\n")
	for _, k := range kernels {
		writeNEON(&text, k)
	}
	text.WriteString("\n")
	writeEntries(&text, kernels)
	return text.String()
}

func writeNEON(text *strings.Builder, k *kernel) {
	a, order := newAssembler(neon, nil), k.order()
	var setup []string
	for _, v := range a.pinConstants(k, neon.freeRegisters) {
		setup = append(setup, fmt.Sprintf("CONSTANT(%#x, V%d)\n\t", v.repeated(), a.held[v][0]))
	}
	// A NaN passes through arithmetic, so only the last step of each chain is watched.
	var finish []string
	a.after = func(v *value) {
		leaves := func(user *value) bool { return !picksNaN(user) && slices.Contains(user.args, v) }
		if !picksNaN(v) || !slices.Contains(k.outputs(), v) && !slices.ContainsFunc(order, leaves) {
			return
		}
		template := "fcmeq V24, {d}, {d}"
		if v.wide {
			template = "fcmeq.2d V24, {dl}, {dl}; fcmeq.2d V25, {dh}, {dh}; uzp1 V24, V24, V25"
		}
		template = a.expand(template+"; and V28, V28, V24", map[string][]int{"d": a.held[v]}, 0)
		a.lines, finish = append(a.lines, strings.Split(template, "; ")...), []string{"CHECK_NANS"}
	}
	a.computeAll(k)

	if k.out != nil {
		finish = append(finish, "COLLECT("+a.nameOf(k.out)+", R6)")
	}
	loop := "LOOPS"
	if k.odd != nil {
		finish, loop = append(finish, "COLLECT("+a.nameOf(k.odd)+", R7)", "bic V31, V31, "+a.nameOf(k.odd)), "MASKED_LOOP"
	}
	var stores, blends []string
	for i, v := range []*value{k.low, k.high} {
		if at := []string{"R0, R9", "R20, R9"}[i]; v != nil {
			stores = append(stores, "str "+a.nameOf(v)+", "+at)
			blends = append(blends, "ldr V24, "+at, "bit V24, "+a.nameOf(v)+", V31", "str V24, "+at)
		}
	}
	define := func(name string, lines []string) {
		words := make([]string, len(lines))
		for i, line := range lines {
			words[i] = encode(roundings.Replace(line))
		}
		fmt.Fprintf(text, "#define %s %s\n", name, strings.Join(words, "; \\\n\t"))
	}
	text.WriteString("\n")
	define("COMPUTE", append(a.lines, finish...))
	define("STORE", stores)
	define("BLEND", blends)
	fmt.Fprintf(text, "TEXT %s<>(SB), NOSPLIT|NOFRAME, $0\n\t%s%s\n#undef COMPUTE\n#undef STORE\n#undef BLEND\n", k.name, strings.Join(setup, ""), loop)
}
