package main

// A primitive is an operation that the table may use, in Go and for x86. neon.go has it for ARM.
//
// In the templates {0}, {1} and {2} are the arguments, {d} is the result, and
// {t} and {u} are spare registers; none of the last three is an argument's. A
// suffix x names a register's lower half. A 64-bit value takes two registers:
// a template is applied to each in turn, unless it names them with l and h.
type primitive struct {
	name string
	// parameters has a letter each: n for 32 bits, w for 64, i for an immediate.
	parameters string
	result     byte
	portable   string
	avx2       string
	avx512     string // if it differs
}

func (p *primitive) accepts(args []*value) bool {
	if len(args) != len(p.parameters) {
		return false
	}
	for i, arg := range args {
		kind := p.parameters[i]
		if arg.literal == "" && (kind == 'i' || arg.wide != (kind == 'w')) {
			return false
		}
	}
	return true
}

func input(name, portable, address string) primitive {
	return primitive{name, "", 'n', portable, "VMOVUPS " + address + "(CX*4), {d}", ""}
}

// binary is one instruction whose result is as wide as its first argument.
func binary(name, parameters, portable, instruction string) primitive {
	return primitive{name, parameters, parameters[0], portable, instruction + " {1}, {0}, {d}", ""}
}

func operator(symbol, parameters, instruction string) primitive {
	return binary(symbol, parameters, "{0} "+symbol+" {1}", instruction)
}

// comparison gives all ones where it holds. AVX-512 gets there through a mask register.
func comparison(name, parameters, portable, instruction string) primitive {
	size, spread := "32", "VPMOVM2D"
	if parameters[0] == 'w' {
		size, spread = "64", "VPMOVM2Q"
	}
	return primitive{
		name, parameters, parameters[0], "ones[uint" + size + "](" + portable + ")",
		instruction + " {1}, {0}, {d}", instruction + " {1}, {0}, K1; " + spread + " K1, {d}",
	}
}

var primitives = []primitive{
	input("a", "a[i]", "(SI)"), input("ah", "High(a)[i]", "256(SI)"),
	input("b", "b[i]", "(DX)"), input("bh", "High(b)[i]", "256(DX)"),
	input("c", "c[i]", "(R8)"), input("ch", "High(c)[i]", "256(R8)"),
	{"flag", "", 'n', "-uint32(flag >> i & 1)", "SHRXQ CX, R10, AX; SPREAD({d}, {dx})", ""},
	{
		"rowOfA", "n", 'n', "a[i&^15|int({0}&15)]",
		"MOVQ CX, AX; ANDQ $-16, AX; VPERMD (SI)(AX*4), {0}, {d}; VPERMD 32(SI)(AX*4), {0}, {t}; " +
			"VPSLLD $28, {0}, {u}; VBLENDVPS {u}, {t}, {d}, {d}",
		"VPERMD (SI)(CX*4), {0}, {d}",
	},
	{"pickBytes", "nn", 'n', "pickBytes({0}, {1})", "VORPS dwordStarts<>(SB), {1}, {t}; VPSHUFB {t}, {0}, {d}", ""},

	{"join", "nn", 'w', "uint64({0}) | uint64({1})<<32", "VPUNPCKLDQ {1}, {0}, {dl}; VPUNPCKHDQ {1}, {0}, {dh}", ""},
	{"low", "w", 'n', "uint32({0})", "VSHUFPS $0x88, {0h}, {0l}, {d}", ""},
	{"high", "w", 'n', "uint32({0} >> 32)", "VSHUFPS $0xdd, {0h}, {0l}, {d}", ""},

	operator("+", "nn", "VPADDD"), operator("+", "ww", "VPADDQ"),
	operator("-", "nn", "VPSUBD"), operator("-", "ww", "VPSUBQ"),
	operator("*", "nn", "VPMULLD"),
	operator("&", "nn", "VANDPS"), operator("&", "ww", "VANDPS"),
	operator("|", "nn", "VORPS"), operator("|", "ww", "VORPS"),
	operator("^", "nn", "VXORPS"), operator("^", "ww", "VXORPS"),
	{"&^", "nn", 'n', "{0} &^ {1}", "VANDNPS {0}, {1}, {d}", ""},
	{"&^", "ww", 'w', "{0} &^ {1}", "VANDNPS {0}, {1}, {d}", ""},
	operator("<<", "ni", "VPSLLD"), operator("<<", "nn", "VPSLLVD"),
	operator("<<", "wi", "VPSLLQ"), operator("<<", "ww", "VPSLLVQ"),
	operator(">>", "ni", "VPSRLD"), operator(">>", "nn", "VPSRLVD"),
	operator(">>", "wi", "VPSRLQ"), operator(">>", "ww", "VPSRLVQ"),
	binary("sar", "ni", "uint32(i32({0}) >> {1})", "VPSRAD"),
	binary("sar", "nn", "uint32(i32({0}) >> {1})", "VPSRAVD"),
	binary("mulLowU", "ww", "uint64(uint32({0})) * uint64(uint32({1}))", "VPMULUDQ"),
	binary("mulLowI", "ww", "uint64(int64(int32({0})) * int64(int32({1})))", "VPMULDQ"),
	binary("minU", "nn", "min({0}, {1})", "VPMINUD"),
	binary("maxU", "nn", "max({0}, {1})", "VPMAXUD"),
	binary("minI", "nn", "uint32(min(i32({0}), i32({1})))", "VPMINSD"),
	binary("maxI", "nn", "uint32(max(i32({0}), i32({1})))", "VPMAXSD"),
	// The first argument of choose is all ones or zero.
	{
		"choose", "nnn", 'n', "{0}&{1} | {2}&^{0}", "VBLENDVPS {0}, {1}, {2}, {d}",
		"VPMOVD2M {0}, K1; VPBLENDMD {1}, {2}, K1, {d}",
	},

	comparison("==", "nn", "{0} == {1}", "VPCMPEQD"), comparison("==", "ww", "{0} == {1}", "VPCMPEQQ"),
	comparison(">", "nn", "i32({0}) > i32({1})", "VPCMPGTD"),
	comparison(">", "ww", "i64({0}) > i64({1})", "VPCMPGTQ"),
	comparison("equalF", "nn", "f32({0}) == f32({1})", "VCMPPS $0,"),
	comparison("equalF", "ww", "f64({0}) == f64({1})", "VCMPPD $0,"),
	comparison("lessF", "nn", "f32({0}) < f32({1})", "VCMPPS $17,"),
	comparison("lessF", "ww", "f64({0}) < f64({1})", "VCMPPD $17,"),
	comparison("unordered", "nn", "unordered32({0}, {1})", "VCMPPS $3,"),
	comparison("unordered", "ww", "unordered64({0}, {1})", "VCMPPD $3,"),

	binary("addF", "nn", "result32(f32({0})+f32({1}), {0}, {1}, 0)", "VADDPS"),
	binary("addF", "ww", "result64(f64({0})+f64({1}), {0}, {1}, 0)", "VADDPD"),
	binary("subF", "nn", "result32(f32({0})-f32({1}), {0}, {1}, 0)", "VSUBPS"),
	binary("subF", "ww", "result64(f64({0})-f64({1}), {0}, {1}, 0)", "VSUBPD"),
	binary("mulF", "nn", "result32(f32({0})*f32({1}), {0}, {1}, 0)", "VMULPS"),
	binary("mulF", "ww", "result64(f64({0})*f64({1}), {0}, {1}, 0)", "VMULPD"),
	binary("divF", "nn", "result32(f32({0})/f32({1}), {0}, {1}, 0)", "VDIVPS"),
	binary("divF", "ww", "result64(f64({0})/f64({1}), {0}, {1}, 0)", "VDIVPD"),
	{
		"fma", "nnn", 'n', "result32(FMA32(f32({0}), f32({1}), f32({2})), {0}, {1}, {2})",
		"VMOVUPS {2}, {d}; VFMADD231PS {1}, {0}, {d}", "",
	},
	{
		"fma", "www", 'w', "result64(math.FMA(f64({0}), f64({1}), f64({2})), {0}, {1}, {2})",
		"VMOVAPS {2}, {d}; VFMADD231PD {1}, {0}, {d}", "",
	},
	{"sqrt", "n", 'n', "result32(float32(math.Sqrt(float64(f32({0})))), {0}, 0, 0)", "VSQRTPS {0}, {d}", ""},
	{"sqrt", "w", 'w', "result64(math.Sqrt(f64({0})), {0}, 0, 0)", "VSQRTPD {0}, {d}", ""},
	// The immediate of integral is 0 for nearest even, 1 for down, 2 for up and 3 for toward zero.
	{
		"integral", "ni", 'n', "result32(float32(integral(float64(f32({0})), {1})), {0}, 0, 0)",
		"VROUNDPS {1}, {0}, {d}", "VRNDSCALEPS {1}, {0}, {d}",
	},
	{
		"integral", "wi", 'w', "result64(integral(f64({0}), {1}), {0}, 0, 0)",
		"VROUNDPD {1}, {0}, {d}", "VRNDSCALEPD {1}, {0}, {d}",
	},

	{"fromInt", "n", 'n', "math.Float32bits(float32(i32({0})))", "VCVTDQ2PS {0}, {d}", ""},
	{"toInt", "n", 'n', "toInt({0})", "VCVTTPS2DQ {0}, {d}", ""},
	{
		"fromHalf", "n", 'n', "fromHalf({0})",
		"VPSLLD $16, {0}, {d}; VPSRLD $16, {d}, {d}; VPACKUSDW {d}, {d}, {d}; VPERMQ $8, {d}, {d}; VCVTPH2PS {dx}, {d}",
		"VPMOVDW {0}, {dx}; VCVTPH2PS {dx}, {d}",
	},
	{"toHalf", "n", 'n', "toHalf({0})", "VCVTPS2PH $0, {0}, {dx}; VPMOVZXWD {dx}, {d}", ""},
	{"truncateToHalf", "n", 'n', "truncateToHalf({0})", "VCVTPS2PH $3, {0}, {dx}; VPMOVZXWD {dx}, {d}", ""},
	{
		"toDouble", "n", 'w', "toDouble({0})",
		"VPERMQ $0xd8, {0}, {t}; VCVTPS2PD {tx}, {dl}; VEXTRACTF128 $1, {t}, {tx}; VCVTPS2PD {tx}, {dh}",
		"VMOVUPS evensFirst<>(SB), {t}; VPERMQ {0}, {t}, {t}; VCVTPS2PD {tx}, {dl}; " +
			"VEXTRACTF64X4 $1, {t}, {tx}; VCVTPS2PD {tx}, {dh}",
	},
	{
		"fromDouble", "w", 'n', "fromDouble({0})",
		"VCVTPD2PSY {0l}, {dx}; VCVTPD2PSY {0h}, {tx}; VINSERTF128 $1, {tx}, {d}, {d}; VPERMQ $0xd8, {d}, {d}",
		"VCVTPD2PS {0l}, {dx}; VCVTPD2PS {0h}, {tx}; VINSERTF64X4 $1, {tx}, {d}, {d}; " +
			"VMOVUPS interleaved<>(SB), {t}; VPERMQ {d}, {t}, {d}",
	},
}
