//go:build unix

#include "textflag.h"

#define EIGHT(at) \
	VMOVUPS at(SI), Y0; \
	VMOVUPS at(DX), Y1; \
	VFMADD213PS at(CX), Y1, Y0; \
	VMOVUPS Y0, at(DI)

TEXT ·fma64(SB), NOSPLIT, $0-32
	MOVQ d+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DX
	MOVQ c+24(FP), CX
	EIGHT(0)
	EIGHT(32)
	EIGHT(64)
	EIGHT(96)
	EIGHT(128)
	EIGHT(160)
	EIGHT(192)
	EIGHT(224)
	VZEROUPPER
	RET
