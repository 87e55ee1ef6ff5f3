// The loops around the generated kernels, which run_arm64.s calls with their arguments in
// registers. COMPUTE handles the four lanes that start at byte R9 of each operand.
//
//	V24-V27  temporaries               V30  1, 2, 4 and 8: each lane's bit in its group
//	V28      lanes that have no NaN    V31  lanes that are to be stored
//	V29      in each byte, where its dword starts

#include "go_asm.h"
#include "textflag.h"

#define ENTRY(kernel, name) DATA ·neonEntries+(8*kernel)(SB)/8, $name<>(SB)
GLOBL ·neonEntries(SB), RODATA|NOPTR, $(8*const_kernelCount)

#define CONSTANT(bits, v) MOVD $bits, R11; VDUP R11, v.D2
#define ALL_ONES(v) VMOVI $255, v.B16
#define LOAD_ROW AND $-64, R9, R11; ADD R1, R11; VLD1 (R11), [V24.S4, V25.S4, V26.S4, V27.S4]

// SPREAD turns the group's bits of mask into lanes of v.
#define SPREAD(mask, v) LSR $2, R9, R11; LSR R11, mask, R11; VDUP R11, v.S4; VCMTST V30.S4, v.S4, v.S4

// COLLECT adds a bit for each lane of v to mask.
#define COLLECT(v, mask) \
	VAND V30.B16, v.B16, V24.B16; \
	VADDV V24.S4, V24; \
	VMOV V24.S[0], R11; \
	LSR $2, R9, R12; \
	LSL R12, R11; \
	ORR R11, mask

// CHECK_NANS leaves the rest of the call to Go if arithmetic gave an active lane a NaN.
#define CHECK_NANS \
	WORD $0x4eff1f9c /* orn V28, V28, V31 */; \
	WORD $0x6eb1ab98 /* uminv V24, V28 */; \
	VMOV V24.S[0], R11; \
	CBZ R11, unfinished

#define ENTER MOVD ZR, R9; MOVD ZR, R6; ALL_ONES(V28)

// SOME_LANES goes as far as the last active lane, and stores none that is inactive or odd.
#define SOME_LANES \
	CBZ R4, done; \
some: \
	SPREAD(R4, V31); \
	COMPUTE; \
	BLEND; \
	ADD $16, R9; \
	CMP R14, R9; \
	BLT some; \
	B done; \
unfinished: \
	LSR $2, R9; \
	LSR R9, R4, R15; \
	LSL R9, R15; \
done: \
	AND R4, R7; \
	AND R4, R6; \
	BIC R7, R6; \
	RET

#define MASKED_LOOP ENTER; SOME_LANES

// LOOPS adds a loop without masks for a full wave of either size.
#define LOOPS \
	ENTER; \
	CBZ R13, partial; \
	ALL_ONES(V31); \
all: \
	COMPUTE; STORE; ADD $16, R9; \
	COMPUTE; STORE; ADD $16, R9; \
	CMP R14, R9; \
	BLT all; \
	RET; \
partial: \
	SOME_LANES

// The controls, which kernel.go describes.

TEXT None<>(SB), NOSPLIT|NOFRAME, $0
	MOVD ZR, R6
	MOVD R4, R7
	RET
ENTRY(const_None, None)

#define FILL_16_LANES VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)

TEXT Spread<>(SB), NOSPLIT|NOFRAME, $0
	MOVWU (R1), R11
	MOVWU (R0), R12
	CMP   R11, R12
	BEQ   done
	VDUP  R11, V0.S4
	VDUP  R11, V1.S4
	VDUP  R11, V2.S4
	VDUP  R11, V3.S4
	FILL_16_LANES; FILL_16_LANES; FILL_16_LANES; FILL_16_LANES
done:
	RET
ENTRY(const_Spread, Spread)

TEXT ReadFlag32<>(SB), NOSPLIT|NOFRAME, $0
	MOVWU (R1), R5
	RET
ENTRY(const_ReadFlag32, ReadFlag32)

TEXT ReadFlag64<>(SB), NOSPLIT|NOFRAME, $0
	MOVD (R1), R5
	RET
ENTRY(const_ReadFlag64, ReadFlag64)

TEXT InvertOut<>(SB), NOSPLIT|NOFRAME, $0
	EOR R4, R6
	RET
ENTRY(const_InvertOut, InvertOut)

TEXT WriteOut32<>(SB), NOSPLIT|NOFRAME, $0
	MOVW R6, (R0)
	RET
ENTRY(const_WriteOut32, WriteOut32)

TEXT WriteOut64<>(SB), NOSPLIT|NOFRAME, $0
	MOVD R6, (R0)
	RET
ENTRY(const_WriteOut64, WriteOut64)
