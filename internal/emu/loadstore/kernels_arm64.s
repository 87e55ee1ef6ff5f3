#include "textflag.h"

// Each function takes sixteen lanes at a time, and gathers a bit for each lane in R9.

#define FIRST [V0.S4, V1.S4, V2.S4, V3.S4]
#define SECOND [V4.S4, V5.S4, V6.S4, V7.S4]
#define EACH(step) step(V0, V4); step(V1, V5); step(V2, V6); step(V3, V7)

#define BEGIN \
	MOVD $0x8040201008040201, R9; \
	VDUP R9, V31.D2; \
	MOVD $4, R10

// REPEAT takes the truths in V0 to V3.
#define REPEAT(loop) \
	VUZP1 V1.H8, V0.H8, V0.H8; \
	VUZP1 V3.H8, V2.H8, V2.H8; \
	VUZP1 V2.B16, V0.B16, V0.B16; \
	VAND  V31.B16, V0.B16, V0.B16; \
	VADDP V0.B16, V0.B16, V0.B16; \
	VADDP V0.B16, V0.B16, V0.B16; \
	VADDP V0.B16, V0.B16, V0.B16; \
	VMOV  V0.H[0], R11; \
	EXTR  $16, R9, R11, R9; \
	SUB   $1, R10; \
	CBNZ  R10, loop

#define ADD_DELTA(v, other) VADD V16.S4, v.S4, v.S4
#define WITHIN_LIMIT(v, other) VUMIN V17.S4, v.S4, V20.S4; VCMEQ V20.S4, v.S4, v.S4

// The upper words must add up to zero. V21 is -1 where the lower ones did not carry, and V18 is the inverse of delta's.
#define LOCATE(low, high) \
	VUMAX V16.S4, low.S4, V21.S4; \
	VCMEQ V21.S4, low.S4, V21.S4; \
	VADD  V21.S4, high.S4, high.S4; \
	VCMEQ V18.S4, high.S4, high.S4; \
	WITHIN_LIMIT(low, high); \
	VAND  high.B16, low.B16, low.B16

// func locateNEON(offsets, low, high *Vec, delta uint64, limit uint32) uint64
TEXT ·locateNEON(SB), NOSPLIT, $0-48
	MOVD  offsets+0(FP), R0
	MOVD  low+8(FP), R1
	MOVD  high+16(FP), R2
	MOVD  delta+24(FP), R3
	MOVWU limit+32(FP), R4
	VDUP  R3, V16.S4
	VDUP  R4, V17.S4
	MVN   R3>>32, R3
	VDUP  R3, V18.S4
	BEGIN

next:
	VLD1.P 64(R1), FIRST
	VLD1.P 64(R2), SECOND
	EACH(ADD_DELTA)
	VST1.P FIRST, 64(R0)
	EACH(LOCATE)
	REPEAT(next)
	MOVD   R9, ret+40(FP)
	RET

// func boundNEON(offsets, addresses *Vec, delta, limit uint32) uint64
TEXT ·boundNEON(SB), NOSPLIT, $0-32
	MOVD  offsets+0(FP), R0
	MOVD  addresses+8(FP), R1
	MOVWU delta+16(FP), R3
	MOVWU limit+20(FP), R4
	VDUP  R3, V16.S4
	VDUP  R4, V17.S4
	BEGIN

next:
	VLD1.P 64(R1), FIRST
	EACH(ADD_DELTA)
	VST1.P FIRST, 64(R0)
	EACH(WITHIN_LIMIT)
	REPEAT(next)
	MOVD   R9, ret+24(FP)
	RET

#define MATCH(pattern, offsets) ADD_DELTA(pattern, offsets); VCMEQ offsets.S4, pattern.S4, pattern.S4

// func matchNEON(offsets, pattern *Vec, origin uint32) uint64
TEXT ·matchNEON(SB), NOSPLIT, $0-32
	MOVD  offsets+0(FP), R0
	MOVD  pattern+8(FP), R1
	MOVWU origin+16(FP), R3
	VDUP  R3, V16.S4
	BEGIN

next:
	VLD1.P 64(R1), FIRST
	VLD1.P 64(R0), SECOND
	EACH(MATCH)
	REPEAT(next)
	MOVD   R9, ret+24(FP)
	RET
