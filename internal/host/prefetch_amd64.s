#include "textflag.h"

TEXT ·Prefetch(SB), NOSPLIT, $0-8
	MOVQ       at+0(FP), AX
	PREFETCHT0 (AX)
	PREFETCHT0 64(AX)
	RET

TEXT ·PrefetchRegisters(SB), NOSPLIT, $0-32
	MOVQ first+0(FP), AX
	MOVQ indices_base+8(FP), SI
	MOVQ indices_len+16(FP), CX
	JMP  test

next:
	MOVWQZX    (SI)(CX*2), DX
	SHLQ       $8, DX
	PREFETCHT0 (AX)(DX*1)
	PREFETCHT0 64(AX)(DX*1)
	PREFETCHT0 128(AX)(DX*1)
	PREFETCHT0 192(AX)(DX*1)

test:
	DECQ CX
	JGE  next
	RET
