#include "go_asm.h"
#include "textflag.h"

TEXT ·Prefetch(SB), NOSPLIT, $0-24
	MOVQ spans_base+0(FP), SI
	MOVQ spans_len+8(FP), CX
	JMP  more

span:
	MOVQ (SI), AX
	ADDQ $8, SI
	MOVQ AX, DX
	SHLQ $(64-const_countShift), AX
	SHRQ $(64-const_countShift), AX
	SHRQ $const_countShift, DX
	JZ   more

line:
	PREFETCHT0 (AX)
	ADDQ       $const_LineBytes, AX
	DECQ       DX
	JNZ        line

more:
	DECQ CX
	JGE  span
	RET

TEXT ·prefetchEvery(SB), NOSPLIT, $0-24
	MOVQ base+0(FP), DI
	MOVQ offsets+8(FP), SI
	MOVQ step+16(FP), DX
	XORL CX, CX

lane:
	MOVL       (SI)(CX*4), AX
	PREFETCHT1 (DI)(AX*1)
	ADDQ       DX, CX
	CMPQ       CX, $64
	JLT        lane
	RET
