// The loops around the generated kernels. COMPUTE handles the group of lanes
// that starts at CX. DI, SI, DX and R8 point to d, a, b and c; R9 is exec and
// R10 flag; R11 and R12 gather out and odd; R13 is where the loop ends.

#ifdef AVX2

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
#define ENABLE SPREAD(Y15, X15)
#define STORE_ENABLED(v, at) \
	VMOVUPS at(DI)(CX*4), Y14; \
	VBLENDVPS Y15, v, Y14, Y14; \
	VMOVUPS Y14, at(DI)(CX*4)

#else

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

#define ENTER \
	MOVQ d+0(FP), DI; \
	MOVQ a+8(FP), SI; \
	MOVQ b+16(FP), DX; \
	MOVQ c+24(FP), R8; \
	MOVQ exec+32(FP), R9; \
	MOVQ flag+40(FP), R10; \
	XORL CX, CX; \
	XORL R11, R11; \
	XORL R12, R12

#define LEAVE \
	MOVQ R11, out+48(FP); \
	MOVQ R12, odd+56(FP); \
	VZEROUPPER; \
	RET

// SOME_LANES goes as far as the last active lane, and stores none that is inactive or odd.
#define SOME_LANES(put, low, high) \
	BSRQ R9, R13; \
	JZ done; \
some: \
	COMPUTE; \
	ANDNQ R9, R12, AX; \
	SHRXQ CX, AX, AX; \
	ENABLE; \
	put(STORE_ENABLED, low, high); \
	NEXT; \
	CMPQ CX, R13; \
	JLE some; \
	ANDQ R9, R12; \
	ANDQ R9, R11; \
	ANDNQ R11, R12, R11; \
done: \
	LEAVE

#define MASKED_LOOP(put, low, high) ENTER; SOME_LANES(put, low, high)

// LOOPS adds a loop without masks for a full wave of either size.
#define LOOPS(put, low, high) \
	ENTER; \
	MOVL $64, R13; \
	CMPQ R9, $-1; \
	JEQ all; \
	MOVL $32, R13; \
	MOVL $0xffffffff, AX; \
	CMPQ R9, AX; \
	JNE partial; \
all: \
	OVER_32_LANES(COMPUTE; put(STORE, low, high); NEXT); \
	CMPQ CX, R13; \
	JLT all; \
	LEAVE; \
partial: \
	SOME_LANES(put, low, high)
