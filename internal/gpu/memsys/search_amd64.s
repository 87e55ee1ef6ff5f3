#include "go_asm.h"
#include "textflag.h"

// FIND leaves in DX the way with the tag in AX, of the CX lines at SI, or jumps to absent.
// The tags are in the upper words, which it takes in the order 0, 1, 4, 5, 2, 3, 6, 7.
#define FIND(absent) \
	VMOVD        AX, X0 \
	VPBROADCASTD X0, Y0 \
	XORL         DX, DX \
eight: \
	VMOVUPS      (SI)(DX*8), Y1 \
	VSHUFPS      $0xdd, 32(SI)(DX*8), Y1, Y1 \
	VPSRLD       $(const_keyShift-32), Y1, Y1 \
	VPCMPEQD     Y0, Y1, Y1 \
	VPTEST       Y1, Y1 \
	JNZ          found \
	ADDQ         $8, DX \
	CMPQ         DX, CX \
	JLT          eight \
	JMP          absent \
found: \
	VPERMQ       $0xd8, Y1, Y1 \
	VMOVMSKPS    Y1, BX \
	TZCNTL       BX, BX \
	ADDQ         BX, DX

// func searchAVX2(set []Line, tag uint32) int
TEXT ·searchAVX2(SB), NOSPLIT, $0-40
	MOVQ set_base+0(FP), SI
	MOVQ set_len+8(FP), CX
	MOVL tag+24(FP), AX
	FIND(absent)
	MOVQ DX, ret+32(FP)
	VZEROUPPER
	RET

absent:
	MOVQ $-1, ret+32(FP)
	VZEROUPPER
	RET

// From the entry 3-n on, this has ones for the first n+1 of four lines.
DATA  leading<>+0(SB)/8, $-1
DATA  leading<>+8(SB)/8, $-1
DATA  leading<>+16(SB)/8, $-1
DATA  leading<>+24(SB)/8, $-1
GLOBL leading<>(SB), RODATA|NOPTR, $64

// func promoteAVX2(set *Line, ways int, tag uint32) Line
TEXT ·promoteAVX2(SB), NOSPLIT, $0-32
	MOVQ set+0(FP), SI
	MOVQ ways+8(FP), CX
	MOVL tag+16(FP), AX
	FIND(absent)
	MOVQ (SI)(DX*8), AX
	JMP  move

absent:
	LEAQ -1(CX), DX
	SHLQ $const_keyShift, AX

move:
	// Four lines at a time move back by one, and the last is carried on in Y0. Stores of the
	// size and at the place of FIND's loads can be handed straight to the next call's.
	MOVQ  (SI)(DX*8), BX
	MOVQ  BX, ret+24(FP)
	VMOVQ AX, X0
	SUBQ  $4, DX
	JLT   last

four:
	VPERMQ   $0x93, (SI), Y1
	VPBLENDD $3, Y0, Y1, Y2
	VMOVDQU  Y2, (SI)
	VMOVDQA  Y1, Y0
	ADDQ     $32, SI
	SUBQ     $4, DX
	JGE      four

last:
	NOTQ      DX
	LEAQ      leading<>(SB), BX
	VMOVDQU   (BX)(DX*8), Y3
	VMOVDQU   (SI), Y2
	VPERMQ    $0x93, Y2, Y1
	VPBLENDD  $3, Y0, Y1, Y1
	VPBLENDVB Y3, Y1, Y2, Y2
	VMOVDQU   Y2, (SI)
	VZEROUPPER
	RET
