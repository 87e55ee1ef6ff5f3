#include "textflag.h"

// ROW adds one element of A, times the sixteen columns in Y8 and Y9, to a row of the tile.
#define ROW(element, left, right) \
	VBROADCASTSS element, Y10; \
	VFMADD231PS  Y8, Y10, left; \
	VFMADD231PS  Y9, Y10, right

#define LOAD_ROW(at, left, right) \
	VMOVUPS at(DI), left; \
	VMOVUPS at+32(DI), right

// STORE_ROW also gathers the row's NaNs in Y11.
#define STORE_ROW(at, left, right) \
	VMOVUPS left, at(DI); \
	VMOVUPS right, at+32(DI); \
	VCMPPS  $3, left, right, Y10; \
	VORPS   Y10, Y11, Y11

// STEP adds the terms of one k, which lie at bytes past AX in A and past BX in B.
#define STEP(bytes) \
	VMOVUPS bytes(BX), Y8; \
	VMOVUPS bytes+32(BX), Y9; \
	ROW(bytes(AX), Y0, Y1); \
	ROW(bytes(AX)(R12*1), Y2, Y3); \
	ROW(bytes(AX)(R12*2), Y4, Y5); \
	ROW(bytes(AX)(R13*1), Y6, Y7)

#define ONE_STEP STEP(0); ADDQ $8, R10
#define FOUR_STEPS STEP(0); STEP(256); STEP(512); STEP(768); ADDQ $32, R10

// MULTIPLY runs STEPS over the R9 tiles at R8. The steps lie from R14 up to R11, and R12 is the rows' stride.
#define MULTIPLY(STEPS) \
	LEAQ   (R14)(R11*8), R11; \
	SHLQ   $2, R12; \
	LEAQ   (R12)(R12*2), R13; \
	VXORPS Y11, Y11, Y11; \
tile: \
	MOVL 0(R8), DI; \
	LEAQ (CX)(DI*4), DI; \
	LOAD_ROW(0, Y0, Y1); \
	LOAD_ROW(256, Y2, Y3); \
	LOAD_ROW(512, Y4, Y5); \
	LOAD_ROW(768, Y6, Y7); \
	MOVQ R14, R10; \
step: \
	MOVL 0(R10), AX; \
	MOVL 4(R10), BX; \
	ADDL 4(R8), AX; \
	ADDL 8(R8), BX; \
	LEAQ (SI)(AX*4), AX; \
	LEAQ (DX)(BX*4), BX; \
	STEPS; \
	CMPQ R10, R11; \
	JNE  step; \
	STORE_ROW(0, Y0, Y1); \
	STORE_ROW(256, Y2, Y3); \
	STORE_ROW(512, Y4, Y5); \
	STORE_ROW(768, Y6, Y7); \
	ADDQ $12, R8; \
	DECQ R9; \
	JNZ  tile; \
	VPTEST Y11, Y11; \
	VZEROUPPER

// func multiplyAVX2(d, a, b *float32, tiles []tile, steps []step, rowStride int) (anyNaN bool)
TEXT ·multiplyAVX2(SB), NOSPLIT, $0-81
	MOVQ  d+0(FP), CX
	MOVQ  a+8(FP), SI
	MOVQ  b+16(FP), DX
	MOVQ  tiles_base+24(FP), R8
	MOVQ  tiles_len+32(FP), R9
	MOVQ  steps_base+48(FP), R14
	MOVQ  steps_len+56(FP), R11
	MOVQ  rowStride+72(FP), R12
	MULTIPLY(ONE_STEP)
	SETNE anyNaN+80(FP)
	RET

// func multiplyInFoursAVX2(d, a, b *float32, tiles []tile, steps []step, rowStride int) (anyNaN bool)
TEXT ·multiplyInFoursAVX2(SB), NOSPLIT, $0-81
	MOVQ  d+0(FP), CX
	MOVQ  a+8(FP), SI
	MOVQ  b+16(FP), DX
	MOVQ  tiles_base+24(FP), R8
	MOVQ  tiles_len+32(FP), R9
	MOVQ  steps_base+48(FP), R14
	MOVQ  steps_len+56(FP), R11
	MOVQ  rowStride+72(FP), R12
	MULTIPLY(FOUR_STEPS)
	SETNE anyNaN+80(FP)
	RET

// The shuffle that puts the low halves of four dwords before their high halves.
DATA separate<>+0(SB)/8, $0x0d0c090805040100
DATA separate<>+8(SB)/8, $0x0f0e0b0a07060302
GLOBL separate<>(SB), RODATA|NOPTR, $16

// FLUSH keeps only the sign of the values whose magnitude (by the mask Y6) is below Y7.
#define FLUSH(values) \
	VANDPS  Y6, values, Y2; \
	VCMPPS  $1, Y7, Y2, Y3; \
	VANDPS  Y3, Y2, Y2; \
	VXORPS  Y2, values, values

#define KEEP(values)

#define EIGHT_LANES(WIDEN, TREAT, at) \
	VMOVDQU at(SI), Y0; \
	WIDEN; \
	TREAT(Y0); \
	TREAT(Y1); \
	VMOVUPS Y0, at(DI); \
	VMOVUPS Y1, at+256(DI)

#define REGISTER(WIDEN, TREAT) \
	EIGHT_LANES(WIDEN, TREAT, 0); EIGHT_LANES(WIDEN, TREAT, 32); EIGHT_LANES(WIDEN, TREAT, 64); EIGHT_LANES(WIDEN, TREAT, 96); \
	EIGHT_LANES(WIDEN, TREAT, 128); EIGHT_LANES(WIDEN, TREAT, 160); EIGHT_LANES(WIDEN, TREAT, 192); EIGHT_LANES(WIDEN, TREAT, 224); \
	ADDQ $256, SI; \
	ADDQ $512, DI; \
	DECQ CX

// UNPACK runs WIDEN, which makes Y0 and Y1 of the halves of Y0, over the CX registers at SI.
#define UNPACK(WIDEN) \
	TESTL    BX, BX; \
	JZ       keeping; \
	VPCMPEQD Y6, Y6, Y6; \
	VPSRLD   $1, Y6, Y6; \
flushing: \
	REGISTER(WIDEN, FLUSH); \
	JNZ flushing; \
	JMP done; \
keeping: \
	REGISTER(WIDEN, KEEP); \
	JNZ keeping; \
done: \
	VZEROUPPER

#define WIDEN_F16 \
	VPSHUFB      Y5, Y0, Y0; \
	VPERMQ       $0xd8, Y0, Y0; \
	VEXTRACTI128 $1, Y0, X1; \
	VCVTPH2PS    X0, Y0; \
	VCVTPH2PS    X1, Y1

#define WIDEN_BF16 \
	VPSRLD $16, Y0, Y1; \
	VPSLLD $16, Y0, Y0; \
	VPSLLD $16, Y1, Y1

// func unpackF16AVX2(planes *Vec, regs []Vec, least float32)
TEXT ·unpackF16AVX2(SB), NOSPLIT, $0-36
	MOVQ           planes+0(FP), DI
	MOVQ           regs_base+8(FP), SI
	MOVQ           regs_len+16(FP), CX
	MOVL           least+32(FP), BX
	VBROADCASTSS   least+32(FP), Y7
	VBROADCASTI128 separate<>(SB), Y5
	UNPACK(WIDEN_F16)
	RET

// func unpackBF16AVX2(planes *Vec, regs []Vec, least float32)
TEXT ·unpackBF16AVX2(SB), NOSPLIT, $0-36
	MOVQ         planes+0(FP), DI
	MOVQ         regs_base+8(FP), SI
	MOVQ         regs_len+16(FP), CX
	MOVL         least+32(FP), BX
	VBROADCASTSS least+32(FP), Y7
	UNPACK(WIDEN_BF16)
	RET
