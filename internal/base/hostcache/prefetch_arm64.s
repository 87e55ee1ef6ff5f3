#include "go_asm.h"
#include "textflag.h"

TEXT ·Prefetch(SB), NOSPLIT, $0-24
	MOVD spans_base+0(FP), R0
	MOVD spans_len+8(FP), R1

span:
	CBZ    R1, done
	SUB    $1, R1
	MOVD.P 8(R0), R2
	LSR    $const_countShift, R2, R3
	UBFX   $0, R2, $const_countShift, R2

line:
	CBZ  R3, span
	PRFM (R2), PLDL1KEEP
	ADD  $const_LineBytes, R2
	SUB  $1, R3
	B    line

done:
	RET

TEXT ·prefetchEvery(SB), NOSPLIT, $0-24
	MOVD base+0(FP), R0
	MOVD offsets+8(FP), R1
	MOVD step+16(FP), R2
	MOVD ZR, R3

lane:
	MOVWU (R1)(R3<<2), R4
	ADD   R0, R4
	PRFM  (R4), PLDL2KEEP
	ADD   R2, R3
	CMP   $64, R3
	BLT   lane
	RET
