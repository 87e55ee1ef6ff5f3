#include "textflag.h"

// A row of a tile is one register, so two tiles go together to keep enough sums under way.

#define LOAD_TILE(at, d, r0, r1, r2, r3) \
	MOVL    at(R8), d; \
	LEAQ    (CX)(d*4), d; \
	VMOVUPS (d), r0; \
	VMOVUPS 256(d), r1; \
	VMOVUPS 512(d), r2; \
	VMOVUPS 768(d), r3

// STORE_TILE also gathers the NaNs in K1.
#define STORE_TILE(d, r0, r1, r2, r3) \
	VMOVUPS r0, (d); \
	VMOVUPS r1, 256(d); \
	VMOVUPS r2, 512(d); \
	VMOVUPS r3, 768(d); \
	VCMPPS  $3, r0, r1, K2; \
	VCMPPS  $3, r2, r3, K3; \
	KORW    K2, K1, K1; \
	KORW    K3, K1, K1

#define STEP(bytes, r0, r1, r2, r3) \
	VMOVUPS          bytes(BX), Z8; \
	VFMADD231PS.BCST bytes(AX), Z8, r0; \
	VFMADD231PS.BCST bytes(AX)(R12*1), Z8, r1; \
	VFMADD231PS.BCST bytes(AX)(R12*2), Z8, r2; \
	VFMADD231PS.BCST bytes(AX)(R13*1), Z8, r3

#define FOUR_STEPS(at, r0, r1, r2, r3) \
	MOVL 0(R10), AX; \
	MOVL 4(R10), BX; \
	ADDL (at+4)(R8), AX; \
	ADDL (at+8)(R8), BX; \
	LEAQ (SI)(AX*4), AX; \
	LEAQ (DX)(BX*4), BX; \
	STEP(0, r0, r1, r2, r3); \
	STEP(256, r0, r1, r2, r3); \
	STEP(512, r0, r1, r2, r3); \
	STEP(768, r0, r1, r2, r3)

// func multiplyInFoursAVX512(d, a, b *float32, tiles []tile, steps []step, rowStride int) (anyNaN bool)
TEXT ·multiplyInFoursAVX512(SB), NOSPLIT, $0-81
	MOVQ  d+0(FP), CX
	MOVQ  a+8(FP), SI
	MOVQ  b+16(FP), DX
	MOVQ  tiles_base+24(FP), R8
	MOVQ  tiles_len+32(FP), R9
	MOVQ  steps_base+48(FP), R14
	MOVQ  steps_len+56(FP), R11
	MOVQ  rowStride+72(FP), R12
	LEAQ  (R14)(R11*8), R11
	SHLQ  $2, R12
	LEAQ  (R12)(R12*2), R13
	KXORW K1, K1, K1

pair:
	LOAD_TILE(0, DI, Z0, Z1, Z2, Z3)
	LOAD_TILE(12, R15, Z4, Z5, Z6, Z7)
	MOVQ R14, R10

step:
	FOUR_STEPS(0, Z0, Z1, Z2, Z3)
	FOUR_STEPS(12, Z4, Z5, Z6, Z7)
	ADDQ $32, R10
	CMPQ R10, R11
	JNE  step

	STORE_TILE(DI, Z0, Z1, Z2, Z3)
	STORE_TILE(R15, Z4, Z5, Z6, Z7)
	ADDQ $24, R8
	SUBQ $2, R9
	JNZ  pair

	KORTESTW K1, K1
	SETNE    anyNaN+80(FP)
	VZEROUPPER
	RET
