#include "go_asm.h"
#include "textflag.h"

// A kernel finds its call at R14 and the call's Files in CX, the number of calls from there on in R15,
// the frame at BX, exec in R9 and flag in R10. R13 counts the lanes up to the last active one, and is
// negated unless they are a full wave. The kernel leaves out in R11 and odd in R12, and may use AX
// and CX. It then jumps to the next kernel, which costs less than a return and a call.

// func run(p Path, calls []Call, f *Frame)
TEXT ·run(SB), NOSPLIT, $0-40
	LEAQ ·avx2Entries(SB), CX
	CMPB p+0(FP), $const_AVX2
	JEQ  vector
	LEAQ ·avx512Entries(SB), CX
	CMPB p+0(FP), $const_AVX512
	JEQ  vector
	JMP  ·runPortable(SB)

vector:
	MOVQ calls_base+8(FP), R14
	MOVQ calls_len+16(FP), R15
	MOVQ f+32(FP), BX
	MOVQ Frame_Exec(BX), R9
	MOVQ Frame_Flag(BX), R10
	MOVQ Frame_Out(BX), R11
	XORL R12, R12

	MOVL   $64, R13
	CMPQ   R9, $-1
	JEQ    start
	LZCNTQ R9, AX
	SUBQ   AX, R13
	MOVL   $0xffffffff, AX
	CMPQ   R9, AX
	JEQ    start
	NEGQ   R13

start:
	MOVBLZX Call_Kernel(R14), AX
	MOVQ    (CX)(AX*8), AX
	MOVL    Call_Files(R14), CX
	JMP     AX
