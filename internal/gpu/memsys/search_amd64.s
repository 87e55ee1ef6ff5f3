#include "go_asm.h"
#include "textflag.h"

// func searchAVX2(set []Line, tag uint32) int
TEXT ·searchAVX2(SB), NOSPLIT, $0-40
	MOVQ         set_base+0(FP), SI
	MOVQ         set_len+8(FP), CX
	MOVL         tag+24(FP), AX
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0
	XORL         DX, DX

eight:
	// The tags are in the upper words, which this takes in the order 0, 1, 4, 5, 2, 3, 6, 7.
	VMOVUPS  (SI)(DX*8), Y1
	VSHUFPS  $0xdd, 32(SI)(DX*8), Y1, Y1
	VPSRLD   $(const_keyShift-32), Y1, Y1
	VPCMPEQD Y0, Y1, Y1
	VPTEST   Y1, Y1
	JNZ      found
	ADDQ     $8, DX
	CMPQ     DX, CX
	JLT      eight
	MOVQ     $-1, ret+32(FP)
	VZEROUPPER
	RET

found:
	VPERMQ    $0xd8, Y1, Y1
	VMOVMSKPS Y1, AX
	TZCNTL    AX, AX
	ADDQ      DX, AX
	MOVQ      AX, ret+32(FP)
	VZEROUPPER
	RET
