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

// func multiplyAVX2(d, a, b *float32, tiles []tile, steps []step, rowStride int) (anyNaN bool)
TEXT ·multiplyAVX2(SB), NOSPLIT, $0-81
	MOVQ   tiles_base+24(FP), R8
	MOVQ   tiles_len+32(FP), R9
	MOVQ   rowStride+72(FP), R12
	SHLQ   $2, R12
	LEAQ   (R12)(R12*2), R13
	VXORPS Y11, Y11, Y11

tile:
	MOVL 0(R8), DI
	MOVL 4(R8), SI
	MOVL 8(R8), DX
	SHLQ $2, DI
	SHLQ $2, SI
	SHLQ $2, DX
	ADDQ d+0(FP), DI
	ADDQ a+8(FP), SI
	ADDQ b+16(FP), DX
	LOAD_ROW(0, Y0, Y1)
	LOAD_ROW(256, Y2, Y3)
	LOAD_ROW(512, Y4, Y5)
	LOAD_ROW(768, Y6, Y7)
	MOVQ steps_base+48(FP), R10
	MOVQ steps_len+56(FP), R11

step:
	MOVL    0(R10), AX
	MOVL    4(R10), BX
	LEAQ    (SI)(AX*4), AX
	VMOVUPS (DX)(BX*4), Y8
	VMOVUPS 32(DX)(BX*4), Y9
	ROW((AX), Y0, Y1)
	ROW((AX)(R12*1), Y2, Y3)
	ROW((AX)(R12*2), Y4, Y5)
	ROW((AX)(R13*1), Y6, Y7)
	ADDQ    $8, R10
	DECQ    R11
	JNZ     step

	STORE_ROW(0, Y0, Y1)
	STORE_ROW(256, Y2, Y3)
	STORE_ROW(512, Y4, Y5)
	STORE_ROW(768, Y6, Y7)
	ADDQ $12, R8
	DECQ R9
	JNZ  tile

	VPTEST Y11, Y11
	SETNE  anyNaN+80(FP)
	VZEROUPPER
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

// UNPACK runs WIDEN, which makes Y0 and Y1 of the halves of Y0, over the CX registers at SI.
#define UNPACK(WIDEN) \
	VPCMPEQD Y6, Y6, Y6; \
	VPSRLD   $1, Y6, Y6; \
register: \
	MOVQ $8, AX; \
eight: \
	VMOVDQU (SI), Y0; \
	WIDEN; \
	TESTL   BX, BX; \
	JZ      store; \
	FLUSH(Y0); \
	FLUSH(Y1); \
store: \
	VMOVUPS Y0, (DI); \
	VMOVUPS Y1, 256(DI); \
	ADDQ    $32, SI; \
	ADDQ    $32, DI; \
	DECQ    AX; \
	JNZ     eight; \
	ADDQ    $256, DI; \
	DECQ    CX; \
	JNZ     register; \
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
