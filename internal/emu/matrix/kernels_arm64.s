#include "textflag.h"

// A tile's four rows are V0 to V15. A row of B is V16 to V19.

#define EACH_ROW(step) \
	step(V0, V1, V2, V3, V20); step(V4, V5, V6, V7, V21); step(V8, V9, V10, V11, V22); step(V12, V13, V14, V15, V23)

#define LOAD_ROW(r0, r1, r2, r3, a) VLD1.P (R11)(R13), [r0.S4, r1.S4, r2.S4, r3.S4]

#define MULTIPLY_ROW(r0, r1, r2, r3, a) \
	VLD1R.P (R11)(R7), [a.S4]; \
	VFMLA   V16.S4, a.S4, r0.S4; \
	VFMLA   V17.S4, a.S4, r1.S4; \
	VFMLA   V18.S4, a.S4, r2.S4; \
	VFMLA   V19.S4, a.S4, r3.S4

// V24 keeps the largest result without its sign, and NaNs are above infinity there.
#define WATCH(r) VSHL $1, r.S4, r.S4; VUMAX r.S4, V24.S4, V24.S4

#define STORE_ROW(r0, r1, r2, r3, a) \
	VST1.P [r0.S4, r1.S4, r2.S4, r3.S4], (R10)(R13); \
	WATCH(r0); WATCH(r1); WATCH(r2); WATCH(r3)

// func multiplyNEON(d, a, b *float32, tiles []tile, steps []step, rowStride int) (anyNaN bool)
TEXT ·multiplyNEON(SB), NOSPLIT, $0-81
	MOVD d+0(FP), R0
	MOVD a+8(FP), R1
	MOVD b+16(FP), R2
	MOVD tiles_base+24(FP), R3
	MOVD tiles_len+32(FP), R4
	MOVD steps_base+48(FP), R5
	MOVD steps_len+56(FP), R6
	MOVD rowStride+72(FP), R7
	ADD  R6<<3, R5, R6
	LSL  $2, R7
	MOVD $256, R13
	VEOR V24.B16, V24.B16, V24.B16

tile:
	MOVWU.P 4(R3), R10
	LDPW.P  8(R3), (R8, R9)
	ADD     R10<<2, R0, R10
	ADD     R8<<2, R1, R8
	ADD     R9<<2, R2, R9
	MOVD    R10, R11
	EACH_ROW(LOAD_ROW)
	MOVD    R5, R14

step:
	LDPW.P 8(R14), (R11, R12)
	ADD    R11<<2, R8, R11
	ADD    R12<<2, R9, R12
	VLD1   (R12), [V16.S4, V17.S4, V18.S4, V19.S4]
	EACH_ROW(MULTIPLY_ROW)
	CMP    R6, R14
	BNE    step

	EACH_ROW(STORE_ROW)
	SUB  $1, R4
	CBNZ R4, tile

	WORD $0x6eb0ab18 // umaxv s24, v24.4s
	VMOV V24.S[0], R11
	MOVD $0xff000000, R12
	CMP  R12, R11
	CSET HI, R11
	MOVB R11, anyNaN+80(FP)
	RET

// FLUSH clears all but the sign where V2 is set.
#define FLUSH(v) VUSHR $1, V2.S4, V2.S4; VAND v.B16, V2.B16, V2.B16; VEOR V2.B16, v.B16, v.B16

// func unpackHalvesNEON(planes *Vec, regs []Vec, brain bool, least float32)
TEXT ·unpackHalvesNEON(SB), NOSPLIT, $0-40
	MOVD  planes+0(FP), R0
	MOVD  regs_base+8(FP), R1
	MOVD  regs_len+16(FP), R2
	MOVBU brain+32(FP), R3
	MOVWU least+36(FP), R4
	VDUP  R4, V3.S4

register:
	ADD  $256, R0, R5
	MOVD $16, R6

group:
	VLD2.P 16(R1), [V0.H4, V1.H4]
	CBNZ   R3, brain
	WORD   $0x0e217800 // fcvtl v0.4s, v0.4h
	WORD   $0x0e217821 // fcvtl v1.4s, v1.4h

widened:
	WORD   $0x6ea0ec62 // facgt v2.4s, v3.4s, v0.4s
	FLUSH(V0)
	WORD   $0x6ea1ec62 // facgt v2.4s, v3.4s, v1.4s
	FLUSH(V1)
	VST1.P [V0.S4], 16(R0)
	VST1.P [V1.S4], 16(R5)
	SUB    $1, R6
	CBNZ   R6, group
	MOVD   R5, R0
	SUB    $1, R2
	CBNZ   R2, register
	RET

brain:
	WORD $0x2e613800 // shll v0.4s, v0.4h, #16
	WORD $0x2e613821 // shll v1.4s, v1.4h, #16
	B    widened
