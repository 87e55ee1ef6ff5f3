// The loops around the generated kernels, which run_amd64.s starts with their state in registers.
// A kernel loads d, a, b and c into DI, SI, DX and R8. COMPUTE handles the group of lanes that starts at CX.

#include "go_asm.h"
#include "textflag.h"

// dwordStarts holds in each byte the place of its dword among sixteen bytes.
#define DWORD_STARTS(at) \
	DATA dwordStarts<>+at(SB)/8, $0x0404040400000000; \
	DATA dwordStarts<>+(at+8)(SB)/8, $0x0c0c0c0c08080808
DWORD_STARTS(0)
DWORD_STARTS(16)
DWORD_STARTS(32)
DWORD_STARTS(48)
GLOBL dwordStarts<>(SB), RODATA|NOPTR, $64

// ENTRIES holds the addresses of the kernels, which the generated assembly fills in.
#ifdef AVX2

#define ENTRIES ·avx2Entries(SB)
#define ENTRY(kernel, name) DATA ·avx2Entries+(8*kernel)(SB)/8, $name<>(SB)
GLOBL ·avx2Entries(SB), RODATA|NOPTR, $(8*const_kernelCount)

#define VECTOR Y0
DATA laneBits<>+0(SB)/8, $0x0000000200000001
DATA laneBits<>+8(SB)/8, $0x0000000800000004
DATA laneBits<>+16(SB)/8, $0x0000002000000010
DATA laneBits<>+24(SB)/8, $0x0000008000000040
GLOBL laneBits<>(SB), RODATA|NOPTR, $32

#define NEXT ADDQ $8, CX
#define OVER_32_LANES(group) group; group; group; group

// SPREAD turns each low bit of AX into a lane of v, whose lower half is half.
#define SPREAD(v, half) \
	VMOVD AX, half; \
	VPBROADCASTD half, v; \
	VPAND laneBits<>(SB), v, v; \
	VPCMPEQD laneBits<>(SB), v, v

#define SIGNS(v) VMOVMSKPS v, AX

// ENABLE leaves all ones in the lanes of Y15 whose bits in AX are clear.
#define ENABLE \
	VMOVD AX, X15; \
	VPBROADCASTD X15, Y15; \
	VPANDN laneBits<>(SB), Y15, Y15; \
	VPCMPEQD laneBits<>(SB), Y15, Y15
#define STORE_ENABLED(v, at) \
	VBLENDVPS Y15, at(DI)(CX*4), v, Y14; \
	VMOVUPS Y14, at(DI)(CX*4)

#else

#define ENTRIES ·avx512Entries(SB)
#define ENTRY(kernel, name) DATA ·avx512Entries+(8*kernel)(SB)/8, $name<>(SB)
GLOBL ·avx512Entries(SB), RODATA|NOPTR, $(8*const_kernelCount)

#define VECTOR Z0

// The orders of quadwords that take 32-bit lanes to and from 64-bit ones.
#define QUADWORDS(name, a, b, c, d, e, f, g, h) \
	DATA name<>+0(SB)/8, $a; DATA name<>+8(SB)/8, $b; DATA name<>+16(SB)/8, $c; DATA name<>+24(SB)/8, $d; \
	DATA name<>+32(SB)/8, $e; DATA name<>+40(SB)/8, $f; DATA name<>+48(SB)/8, $g; DATA name<>+56(SB)/8, $h; \
	GLOBL name<>(SB), RODATA|NOPTR, $64
QUADWORDS(evensFirst, 0, 2, 4, 6, 1, 3, 5, 7)
QUADWORDS(interleaved, 0, 4, 1, 5, 2, 6, 3, 7)

#define NEXT ADDQ $16, CX
#define OVER_32_LANES(group) group; group
#define SPREAD(v, half) KMOVW AX, K1; VPMOVM2D K1, v
#define SIGNS(v) VPMOVD2M v, K1; KMOVW K1, AX
#define ENABLE KMOVW AX, K2
#define STORE_ENABLED(v, at) VMOVUPS v, K2, at(DI)(CX*4)

#endif

#define STORE(v, at) VMOVUPS v, at(DI)(CX*4)

// COLLECT adds a bit for each lane of v to mask.
#define COLLECT(v, mask) SIGNS(v); SHLXQ CX, AX, AX; ORQ AX, mask

// What a kernel may store.
#define NOTHING(store, low, high)
#define SINGLE(store, low, high) store(low, 0)
#define PAIR(store, low, high) store(low, 0); store(high, 256)

#define OPERAND(n, pointer) \
	RORXL $(8*n), CX, AX; \
	MOVBLZX AX, AX; \
	MOVL (Call_Offsets+4*n)(R14), pointer; \
	ADDQ Frame_Files(BX)(AX*8), pointer

// finish returns from run.
TEXT finish<>(SB), NOSPLIT, $0
	MOVQ R10, Frame_Flag(BX)
	MOVQ R11, Frame_Out(BX)
	MOVQ R12, Frame_Odd(BX)
	MOVQ R15, Frame_Left(BX)
	VZEROUPPER
	RET

// NEXT_CALL ends a kernel that found no odd lanes.
#define NEXT_CALL \
	DECQ R15; \
	JZ 7(PC); \
	ADDQ $Call__size, R14; \
	MOVBLZX Call_Kernel(R14), AX; \
	LEAQ ENTRIES, CX; \
	MOVQ (CX)(AX*8), AX; \
	MOVL Call_Files(R14), CX; \
	JMP AX; \
	JMP finish<>(SB)

// LEAVE ends one that may have.
#define LEAVE \
	TESTQ R12, R12; \
	JZ 3(PC); \
	DECQ R15; \
	JMP finish<>(SB); \
	NEXT_CALL

#define ENTER XORL CX, CX; XORL R11, R11; TESTQ R13, R13; JLE partial

// SOME_LANES goes as far as the last active lane, and stores none that is inactive or odd.
#define SOME_LANES(put, low, high) \
partial: \
	NEGQ R13; \
	JZ done; \
some: \
	COMPUTE; \
	ANDNQ R9, R12, AX; \
	SHRXQ CX, AX, AX; \
	ENABLE; \
	put(STORE_ENABLED, low, high); \
	NEXT; \
	CMPQ CX, R13; \
	JLT some; \
	NEGQ R13; \
	ANDQ R9, R12; \
	ANDQ R9, R11; \
	ANDNQ R11, R12, R11; \
done: \
	LEAVE

// LOOPS adds a loop without masks for a full wave of either size.
#define LOOPS(put, low, high) \
	ENTER; \
all: \
	OVER_32_LANES(COMPUTE; put(STORE, low, high); NEXT); \
	CMPL CX, R13; \
	JLT all; \
	NEXT_CALL; \
	SOME_LANES(put, low, high)

// CAUTIOUS_LOOPS is LOOPS for a kernel with odd lanes. It does without masks up to the first
// of those. That ends the calls, so it does not matter what becomes of R13.
#define CAUTIOUS_LOOPS(put, low, high) \
	ENTER; \
all: \
	COMPUTE; \
	TESTQ R12, R12; \
	JNZ some; \
	put(STORE, low, high); \
	NEXT; \
	CMPL CX, R13; \
	JLT all; \
	NEXT_CALL; \
	SOME_LANES(put, low, high)

// The controls, which kernel.go describes.

TEXT None<>(SB), NOSPLIT, $0
	XORL R11, R11
	MOVQ R9, R12
	LEAVE
ENTRY(const_None, None)

TEXT Spread<>(SB), NOSPLIT, $0
	OPERAND(0, DI)
	OPERAND(1, SI)
	MOVL (SI), AX
	CMPL AX, (DI)
	JEQ  done
	VBROADCASTSS (SI), VECTOR
	XORL CX, CX
	OVER_32_LANES(STORE(VECTOR, 0); STORE(VECTOR, 128); NEXT)
done:
	NEXT_CALL
ENTRY(const_Spread, Spread)

TEXT ReadFlag32<>(SB), NOSPLIT, $0
	OPERAND(1, SI)
	MOVL (SI), R10
	NEXT_CALL
ENTRY(const_ReadFlag32, ReadFlag32)

TEXT ReadFlag64<>(SB), NOSPLIT, $0
	OPERAND(1, SI)
	MOVQ (SI), R10
	NEXT_CALL
ENTRY(const_ReadFlag64, ReadFlag64)

TEXT InvertOut<>(SB), NOSPLIT, $0
	XORQ R9, R11
	NEXT_CALL
ENTRY(const_InvertOut, InvertOut)

TEXT WriteOut32<>(SB), NOSPLIT, $0
	OPERAND(0, DI)
	MOVL R11, (DI)
	NEXT_CALL
ENTRY(const_WriteOut32, WriteOut32)

TEXT WriteOut64<>(SB), NOSPLIT, $0
	OPERAND(0, DI)
	MOVQ R11, (DI)
	NEXT_CALL
ENTRY(const_WriteOut64, WriteOut64)
