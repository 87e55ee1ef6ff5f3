#include "go_asm.h"
#include "textflag.h"

// A kernel finds d, a, b and c at R0 to R3, their upper halves at R20 to R23, exec in R4 and flag in R5.
// R13 is set if exec is a full wave, and R14 is the byte after its last active lane. It leaves
// out in R6, may set odd in R7 and the lanes that it left undone in R15, and may use R9, R11 and R12.

#define OPERAND(n, pointer, upper) \
	MOVBU (Call_Files+n)(R19), R11; \
	MOVWU (Call_Offsets+4*n)(R19), R12; \
	MOVD  (R25)(R11<<3), pointer; \
	ADD   R12, pointer; \
	ADD   $256, pointer, upper

// func runNEON(calls []Call, f *Frame, entries *[kernelCount]uintptr) (left int, undone uint64)
TEXT ·runNEON(SB), NOSPLIT, $16-56
	MOVD  calls_base+0(FP), R19
	MOVD  calls_len+8(FP), R24
	MOVD  f+24(FP), R8
	MOVD  entries+32(FP), R10
	ADD   $Frame_Files, R8, R25
	MOVD  Frame_Exec(R8), R4
	MOVD  Frame_Flag(R8), R5
	MOVD  Frame_Out(R8), R6
	MOVD  ZR, R7
	MOVD  ZR, R15
	VMOVQ $0x0404040400000000, $0x0c0c0c0c08080808, V29
	VMOVQ $0x0000000200000001, $0x0000000800000004, V30

	CLZ  R4, R11
	MOVD $256, R14
	SUB  R11<<2, R14
	MOVD $0xffffffff, R11
	CMP  R11, R4
	CCMN NE, R4, $1, $4 // equal also if exec is all ones
	CSET EQ, R13

next:
	OPERAND(0, R0, R20)
	OPERAND(1, R1, R21)
	OPERAND(2, R2, R22)
	OPERAND(3, R3, R23)
	MOVBU Call_Kernel(R19), R11
	MOVD  (R10)(R11<<3), R11
	CALL  (R11)
	ADD   $Call__size, R19
	SUB   $1, R24
	CBZ   R24, done
	ORR   R7, R15, R11
	CBZ   R11, next

done:
	MOVD R5, Frame_Flag(R8)
	MOVD R6, Frame_Out(R8)
	MOVD R7, Frame_Odd(R8)
	MOVD R24, left+40(FP)
	MOVD R15, undone+48(FP)
	RET
