#include "go_asm.h"
#include "textflag.h"

// A kernel finds d, a, b and c at DI, SI, DX and R8, exec in R9 and flag in
// R10. R13 is the number of lanes if exec is a full wave, and otherwise zero.
// It leaves out in R11, may set odd in R12, and may use AX, BX and CX.

#define OPERAND(n, pointer) \
	MOVBLZX (Call_Files+n)(R14), AX; \
	MOVL    (Call_Offsets+4*n)(R14), pointer; \
	ADDQ    Frame_Files(BX)(AX*8), pointer

// func runVector(calls []Call, f *Frame, entries *[kernelCount]uintptr) (left int)
TEXT ·runVector(SB), NOSPLIT, $8-48
	MOVQ calls_base+0(FP), R14
	MOVQ calls_len+8(FP), R15
	MOVQ f+24(FP), BX
	MOVQ Frame_Exec(BX), R9
	MOVQ Frame_Flag(BX), R10
	MOVQ Frame_Out(BX), R11
	XORL R12, R12

	MOVL $64, R13
	CMPQ R9, $-1
	JEQ  next
	MOVL $32, R13
	MOVL $0xffffffff, AX
	CMPQ R9, AX
	JEQ  next
	XORL R13, R13

next:
	OPERAND(0, DI)
	OPERAND(1, SI)
	OPERAND(2, DX)
	OPERAND(3, R8)
	MOVBLZX Call_Kernel(R14), AX
	MOVQ    entries+32(FP), CX
	MOVQ    (CX)(AX*8), AX
	CALL    AX
	MOVQ    f+24(FP), BX
	ADDQ    $Call__size, R14
	DECQ    R15
	JZ      done
	TESTQ   R12, R12
	JZ      next

done:
	MOVQ R10, Frame_Flag(BX)
	MOVQ R11, Frame_Out(BX)
	MOVQ R12, Frame_Odd(BX)
	MOVQ R15, left+40(FP)
	VZEROUPPER
	RET
