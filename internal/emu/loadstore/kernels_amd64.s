#include "go_asm.h"
#include "textflag.h"

// Eight consecutive dwords, and the order that undoes HALF_WAVE's packing.
DATA consecutive<>+0(SB)/8, $0x0000000400000000
DATA consecutive<>+8(SB)/8, $0x0000000c00000008
DATA consecutive<>+16(SB)/8, $0x0000001400000010
DATA consecutive<>+24(SB)/8, $0x0000001c00000018
GLOBL consecutive<>(SB), RODATA|NOPTR, $32

DATA laneOrder<>+0(SB)/8, $0x0000000400000000
DATA laneOrder<>+8(SB)/8, $0x0000000500000001
DATA laneOrder<>+16(SB)/8, $0x0000000600000002
DATA laneOrder<>+24(SB)/8, $0x0000000700000003
GLOBL laneOrder<>(SB), RODATA|NOPTR, $32

// The order that gives each lane the one before it.
DATA earlier<>+0(SB)/8, $0x0000000000000000
DATA earlier<>+8(SB)/8, $0x0000000200000001
DATA earlier<>+16(SB)/8, $0x0000000400000003
DATA earlier<>+24(SB)/8, $0x0000000600000005
GLOBL earlier<>(SB), RODATA|NOPTR, $32

// HALF_WAVE runs FIRST and then TEST on the 32 lanes from byte at, and leaves a bit for each in bits.
#define HALF_WAVE(FIRST, TEST, at, bits) \
	FIRST(at, Y0); \
	TEST(at+32, Y1); \
	TEST(at+64, Y2); \
	TEST(at+96, Y3); \
	VPACKSSDW Y1, Y0, Y0; \
	VPACKSSDW Y3, Y2, Y2; \
	VPACKSSWB Y2, Y0, Y0; \
	VPERMD    Y0, Y15, Y0; \
	VPMOVMSKB Y0, bits

// WAVE leaves in AX the lanes of the mask CX that pass TEST, or FIRST if they are among the first eight.
#define WAVE(FIRST, TEST) \
	VMOVDQU laneOrder<>(SB), Y15; \
	HALF_WAVE(FIRST, TEST, 0, AX); \
	MOVQ    CX, BX; \
	SHRQ    $32, BX; \
	JZ      done; \
	HALF_WAVE(TEST, TEST, 128, BX); \
	SHLQ    $32, BX; \
	ORQ     BX, AX; \
done: \
	ANDQ CX, AX; \
	VZEROUPPER

#define LOW_HALF(GROUP) GROUP(0); GROUP(32); GROUP(64); GROUP(96)
#define HIGH_HALF(GROUP) GROUP(128); GROUP(160); GROUP(192); GROUP(224)

// EACH_GROUP runs GROUP over 64 lanes, or over 32 if CX is zero, and goes on at end.
#define EACH_GROUP(GROUP, end) \
	LOW_HALF(GROUP); \
	TESTL CX, CX; \
	JZ    end; \
	HIGH_HALF(GROUP); \
end:

#define UNLESS_PORTABLE(inGo) CMPB ·portable(SB), $0; JEQ 2(PC); JMP inGo(SB)

// FULL_WAVE goes on only if the assembly may be used and the mask CX is a full wave. It leaves the upper half in CX.
#define FULL_WAVE(otherwise) \
	CMPB ·portable(SB), $0; \
	JNE  otherwise; \
	CMPL CX, $-1; \
	JNE  otherwise; \
	SARQ $32, CX; \
	LEAQ 1(CX), AX; \
	CMPQ AX, $1; \
	JHI  otherwise

// BOUND adds Y8 to the addresses and compares the sum, which stays in Y4, with the limit Y9.
#define BOUND(at, inside) \
	VPADDD   at(SI), Y8, Y4; \
	VMOVDQU  Y4, at(DI); \
	VPMINUD  Y4, Y9, inside; \
	VPCMPEQD Y4, inside, inside

// LOCATE also wants the high dword to come out zero. Y10 is the inverse of
// the delta's high dword, and Y5 is -1 where the low dwords gave no carry.
#define LOCATE(at, inside) \
	BOUND(at, inside); \
	VPMAXUD  Y4, Y8, Y5; \
	VPCMPEQD Y4, Y5, Y5; \
	VPADDD   at(DX), Y5, Y5; \
	VPCMPEQD Y10, Y5, Y5; \
	VPAND    Y5, inside, inside

// Nearly always all lanes are inside, which takes less to show. REACH keeps the greatest offset in Y0.
#define REACH(at) \
	VPADDD  at(SI), Y8, Y4; \
	VMOVDQU Y4, at(DI); \
	VPMAXUD Y4, Y0, Y0

// REACH_64 also gathers in Y1 the bits in which the high dwords differ from Y11.
#define REACH_64(at) \
	REACH(at); \
	VPXOR at(DX), Y11, Y5; \
	VPOR  Y5, Y1, Y1

// UNLESS_INSIDE jumps if Y0 is above the limit Y9, or if Y1 is not zero.
#define UNLESS_INSIDE(otherwise) \
	VPXOR  Y9, Y0, Y0; \
	VPOR   Y1, Y0, Y0; \
	VPTEST Y0, Y0; \
	JNZ    otherwise; \
	VZEROUPPER

#define MATCH(at, equal) \
	VPADDD   at(SI), Y8, equal; \
	VPCMPEQD at(DI), equal, equal

// func locate(offsets, low, high *Vec, delta uint64, limit uint32, mask uint64) uint64
TEXT ·locate(SB), NOSPLIT, $0-56
	UNLESS_PORTABLE(·locatePortable)
	MOVQ         offsets+0(FP), DI
	MOVQ         low+8(FP), SI
	MOVQ         high+16(FP), DX
	MOVQ         delta+24(FP), R8
	VMOVD        R8, X8
	VPBROADCASTD X8, Y8
	MOVQ         mask+40(FP), R9
	MOVQ         R9, CX
	SHRQ         $32, CX

	// Sums of 32 bits will do if all that is in range has the first lane's high dword.
	MOVL         (DX), AX
	SHLQ         $32, AX
	ADDQ         R8, AX
	NEGQ         AX
	MOVL         limit+32(FP), BX
	ADDQ         AX, BX
	ORQ          AX, BX
	SHRQ         $32, BX
	JNZ          each
	VBROADCASTSS limit+32(FP), Y9
	VPBROADCASTD (DX), Y11
	VMOVDQU      Y9, Y0
	VPXOR        Y1, Y1, Y1
	EACH_GROUP(REACH_64, reached)
	UNLESS_INSIDE(each)
	MOVQ         R9, ret+48(FP)
	RET

each:
	SHRQ         $32, R8
	NOTL         R8
	VMOVD        R8, X10
	VPBROADCASTD X10, Y10
	VBROADCASTSS limit+32(FP), Y9
	MOVQ         R9, CX
	WAVE(LOCATE, LOCATE)
	MOVQ         AX, ret+48(FP)
	RET

// func bound(offsets, addresses *Vec, delta, limit uint32, mask uint64) uint64
TEXT ·bound(SB), NOSPLIT, $0-40
	UNLESS_PORTABLE(·boundPortable)
	MOVQ         offsets+0(FP), DI
	MOVQ         addresses+8(FP), SI
	VBROADCASTSS delta+16(FP), Y8
	VBROADCASTSS limit+20(FP), Y9
	MOVQ         mask+24(FP), R9
	MOVQ         R9, CX
	SHRQ         $32, CX
	VMOVDQU      Y9, Y0
	VPXOR        Y1, Y1, Y1
	EACH_GROUP(REACH, reached)
	UNLESS_INSIDE(each)
	MOVQ         R9, ret+32(FP)
	RET

each:
	MOVQ R9, CX
	WAVE(BOUND, BOUND)
	MOVQ AX, ret+32(FP)
	RET

// func matching(offsets, pattern *Vec, origin uint32) uint64
TEXT ·matching(SB), NOSPLIT, $0-32
	UNLESS_PORTABLE(·matchingPortable)
	MOVQ         offsets+0(FP), DI
	MOVQ         pattern+8(FP), SI
	VBROADCASTSS origin+16(FP), Y8
	MOVQ         $-1, CX
	WAVE(MATCH, MATCH)
	MOVQ         AX, ret+24(FP)
	RET

#define FOLLOWS(at, follows) \
	VPADDD   (at-4)(DI), Y8, follows; \
	VPCMPEQD at(DI), follows, follows

#define FIRST_FOLLOWS(at, follows) \
	VMOVDQU  earlier<>(SB), follows; \
	VPERMD   (DI), follows, follows; \
	VPADDD   Y8, follows, follows; \
	VPCMPEQD (DI), follows, follows

// func following(offsets *Vec, step uint32) uint64
TEXT ·following(SB), NOSPLIT, $0-24
	UNLESS_PORTABLE(·followingByMatching)
	MOVQ         offsets+0(FP), DI
	VBROADCASTSS step+8(FP), Y8
	MOVQ         $-1, CX
	WAVE(FIRST_FOLLOWS, FOLLOWS)
	ANDQ         $~1, AX
	MOVQ         AX, ret+16(FP)
	RET

// DENSE gathers in Y0 and Y1 the bits in which the two halves are not as expected.
#define DENSE(at) \
	VPADDD at(BX), Y8, Y2; \
	VPXOR  at(SI), Y2, Y2; \
	VPXOR  at(DX), Y9, Y3; \
	VPOR   Y2, Y0, Y0; \
	VPOR   Y3, Y1, Y1

// func dense(low, high, ramp *Vec, mask uint64) bool
TEXT ·dense(SB), NOSPLIT, $0-33
	MOVQ         mask+24(FP), CX
	FULL_WAVE(inGo)
	MOVQ         low+0(FP), SI
	MOVQ         high+8(FP), DX
	MOVQ         ramp+16(FP), BX
	VPBROADCASTD (SI), Y8
	VPBROADCASTD (DX), Y9
	VPXOR        Y0, Y0, Y0
	VPXOR        Y1, Y1, Y1
	EACH_GROUP(DENSE, done)
	VPOR         Y1, Y0, Y0
	VPTEST       Y0, Y0
	SETEQ        ret+32(FP)
	VZEROUPPER
	RET

inGo:
	JMP ·denseByMatching(SB)

// FOLD leaves in the first dword of X the result of OP over the eight of Y.
#define FOLD(OP, Y, X) \
	VEXTRACTI128 $1, Y, X2; \
	OP           X2, X, X; \
	VPSHUFD      $0x4e, X, X2; \
	OP           X2, X, X; \
	VPSHUFD      $0xb1, X, X2; \
	OP           X2, X, X

// func spanAVX2(offsets *Vec, n int) (low, high uint32)
TEXT ·spanAVX2(SB), NOSPLIT, $0-24
	MOVQ    offsets+0(FP), DX
	MOVQ    n+8(FP), CX
	VMOVDQU (DX), Y0
	VMOVDQU Y0, Y1

group:
	VPMINUD (DX), Y0, Y0
	VPMAXUD (DX), Y1, Y1
	ADDQ    $32, DX
	SUBQ    $8, CX
	JNZ     group
	FOLD(VPMINUD, Y0, X0)
	FOLD(VPMAXUD, Y1, X1)
	VMOVD   X0, AX
	VMOVD   X1, BX
	MOVL    AX, low+16(FP)
	MOVL    BX, high+20(FP)
	VZEROUPPER
	RET

// The moves take eight lanes at a time: registers at DI, data at SI, offsets at DX, CX lanes to go.
#define NEXT_GROUP \
	ADDQ $32, DI; \
	ADDQ $32, DX; \
	SUBQ $8, CX; \
	JNZ  group; \
	VZEROUPPER; \
	RET

// AT makes (SI)(AX*1) the data of a lane.
#define AT(lane) MOVL (4*lane)(DX), AX

// AT_BOTH does so too, and makes (SI)(BX*1) the data of the next lane. Loads are what limits these loops.
#define AT_BOTH(lane) MOVQ (4*lane)(DX), BX; MOVL BX, AX; SHRQ $32, BX

// SHAPE leaves in Y0 how far the lanes lie from the first.
#define SHAPE \
	AT(0); \
	VPBROADCASTD (DX), Y1; \
	VMOVDQU      (DX), Y0; \
	VPSUBD       Y1, Y0, Y0

#define UNLESS_CONSECUTIVE(otherwise) \
	VPXOR  consecutive<>(SB), Y0, Y1; \
	VPTEST Y1, Y1; \
	JNZ    otherwise

#define BLEND_DWORDS(lane) \
	AT_BOTH(lane); \
	VPBROADCASTD (SI)(AX*1), Y1; \
	VPBROADCASTD (SI)(BX*1), Y3; \
	VPBLENDD     $(1<<lane), Y1, Y2, Y2; \
	VPBLENDD     $(2<<lane), Y3, Y2, Y2

// func gather1AVX2(regs *Vec, data *byte, offsets *Vec, n int)
TEXT ·gather1AVX2(SB), NOSPLIT, $0-32
	MOVQ regs+0(FP), DI
	MOVQ data+8(FP), SI
	MOVQ offsets+16(FP), DX
	MOVQ n+24(FP), CX

group:
	SHAPE
	UNLESS_CONSECUTIVE(apart)
	VMOVDQU (SI)(AX*1), Y2
	VMOVDQU Y2, (DI)
	NEXT_GROUP

apart:
	VPBROADCASTD (SI)(AX*1), Y2
	VPTEST       Y0, Y0
	JZ           store
	MOVL         4(DX), AX
	VPBROADCASTD (SI)(AX*1), Y1
	VPBLENDD     $2, Y1, Y2, Y2
	BLEND_DWORDS(2)
	BLEND_DWORDS(4)
	BLEND_DWORDS(6)

store:
	VMOVDQU Y2, (DI)
	NEXT_GROUP

// SHAPED gathers in Y0 the bits in which a group differs from its first lane plus Y8.
#define SHAPED(at) \
	VPBROADCASTD at(DX), Y1; \
	VPADDD       Y8, Y1, Y1; \
	VPXOR        at(DX), Y1, Y1; \
	VPOR         Y1, Y0, Y0

#define COPY_GROUP(at) MOVL at(DX), AX; VMOVDQU (R11)(AX*1), Y1; VMOVDQU Y1, at(R10)
#define FILL_GROUP(at) MOVL at(DX), AX; VPBROADCASTD (R11)(AX*1), Y1; VMOVDQU Y1, at(R10)

// EACH_DWORD runs GROUP over the R13 dwords of each of the R9 pieces at R8.
// It has the register at R10, and the data at R11.
#define EACH_DWORD(GROUP, piece, dword, end) \
piece: \
	MOVL Piece_Register(R8), R10; \
	MOVL Piece_Distance(R8), R11; \
	SHLQ $8, R10; \
	ADDQ DI, R10; \
	ADDQ SI, R11; \
	MOVQ R13, R12; \
dword: \
	EACH_GROUP(GROUP, end); \
	ADDQ $256, R10; \
	ADDQ $4, R11; \
	DECQ R12; \
	JNZ  dword; \
	ADDQ $Piece__size, R8; \
	DECQ R9; \
	JNZ  piece

// func gatherRegular(regs []Vec, data []byte, offsets *Vec, mask uint64, pieces []Piece, dwords int) bool
TEXT ·gatherRegular(SB), NOSPLIT, $0-97
	MOVB    $0, ret+96(FP)
	MOVQ    mask+56(FP), CX
	FULL_WAVE(irregular)
	MOVQ    offsets+48(FP), DX
	MOVL    4(DX), BX
	SUBL    (DX), BX
	TESTL   $~4, BX
	JNZ     irregular
	VPXOR   Y0, Y0, Y0
	VPXOR   Y8, Y8, Y8
	TESTL   BX, BX
	JZ      check
	VMOVDQU consecutive<>(SB), Y8

check:
	EACH_GROUP(SHAPED, checked)
	VPTEST Y0, Y0
	JNZ    done
	MOVB   $1, ret+96(FP)
	MOVQ   regs_base+0(FP), DI
	MOVQ   data_base+24(FP), SI
	MOVQ   pieces_base+64(FP), R8
	MOVQ   pieces_len+72(FP), R9
	MOVQ   dwords+88(FP), R13
	TESTL  BX, BX
	JZ     fillPiece
	EACH_DWORD(COPY_GROUP, copyPiece, copyDword, copied)
	JMP    done
	EACH_DWORD(FILL_GROUP, fillPiece, fillDword, filled)

done:
	VZEROUPPER

irregular:
	RET

// FOUR_PAIRS loads the 8 bytes of lanes first, first+1, first+4 and first+5.
#define FOUR_PAIRS(first, pairs) \
	AT_BOTH(first); \
	VPBROADCASTQ (SI)(AX*1), pairs; \
	VPBROADCASTQ (SI)(BX*1), Y2; \
	AT_BOTH((first+4)); \
	VPBROADCASTQ (SI)(AX*1), Y3; \
	VPBROADCASTQ (SI)(BX*1), Y4; \
	VPBLENDD     $0x0c, Y2, pairs, pairs; \
	VPBLENDD     $0xc0, Y4, Y3, Y3; \
	VPBLENDD     $0xf0, Y3, pairs, pairs

// func gather2AVX2(regs *Vec, data *byte, offsets *Vec, n int)
TEXT ·gather2AVX2(SB), NOSPLIT, $0-32
	MOVQ regs+0(FP), DI
	MOVQ data+8(FP), SI
	MOVQ offsets+16(FP), DX
	MOVQ n+24(FP), CX

group:
	FOUR_PAIRS(0, Y0)
	FOUR_PAIRS(2, Y1)
	VSHUFPS $0x88, Y1, Y0, Y2
	VSHUFPS $0xdd, Y1, Y0, Y3
	VMOVDQU Y2, (DI)
	VMOVDQU Y3, 256(DI)
	NEXT_GROUP

// TRANSPOSE turns the rows Y0 to Y3 into columns, in each 128-bit half.
#define TRANSPOSE \
	VPUNPCKLDQ  Y1, Y0, Y4; \
	VPUNPCKHDQ  Y1, Y0, Y5; \
	VPUNPCKLDQ  Y3, Y2, Y6; \
	VPUNPCKHDQ  Y3, Y2, Y7; \
	VPUNPCKLQDQ Y6, Y4, Y0; \
	VPUNPCKHQDQ Y6, Y4, Y1; \
	VPUNPCKLQDQ Y7, Y5, Y2; \
	VPUNPCKHQDQ Y7, Y5, Y3

#define TWO_QUADS(lane, low, both) \
	AT(lane); \
	VMOVDQU     (SI)(AX*1), low; \
	AT((lane+4)); \
	VINSERTI128 $1, (SI)(AX*1), both, both

// func gather4AVX2(regs *Vec, data *byte, offsets *Vec, n int)
TEXT ·gather4AVX2(SB), NOSPLIT, $0-32
	MOVQ regs+0(FP), DI
	MOVQ data+8(FP), SI
	MOVQ offsets+16(FP), DX
	MOVQ n+24(FP), CX

group:
	TWO_QUADS(0, X0, Y0)
	TWO_QUADS(1, X1, Y1)
	TWO_QUADS(2, X2, Y2)
	TWO_QUADS(3, X3, Y3)
	TRANSPOSE
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 256(DI)
	VMOVDQU Y2, 512(DI)
	VMOVDQU Y3, 768(DI)
	NEXT_GROUP

#define EIGHT_SMALL(INSERT, EXTEND) \
	VPXOR X0, X0, X0; \
	AT(0); INSERT $0, (SI)(AX*1), X0, X0; \
	AT(1); INSERT $1, (SI)(AX*1), X0, X0; \
	AT(2); INSERT $2, (SI)(AX*1), X0, X0; \
	AT(3); INSERT $3, (SI)(AX*1), X0, X0; \
	AT(4); INSERT $4, (SI)(AX*1), X0, X0; \
	AT(5); INSERT $5, (SI)(AX*1), X0, X0; \
	AT(6); INSERT $6, (SI)(AX*1), X0, X0; \
	AT(7); INSERT $7, (SI)(AX*1), X0, X0; \
	EXTEND X0, Y0

// func gatherSmallAVX2(regs *Vec, data *byte, offsets *Vec, n int, w widening)
TEXT ·gatherSmallAVX2(SB), NOSPLIT, $0-48
	MOVQ         regs+0(FP), DI
	MOVQ         data+8(FP), SI
	MOVQ         offsets+16(FP), DX
	MOVQ         n+24(FP), CX
	MOVL         w_bytes+32(FP), BX
	VBROADCASTSS w_sign+36(FP), Y5
	VBROADCASTSS w_shift+40(FP), Y6
	VBROADCASTSS w_keep+44(FP), Y7
	VMOVDQU      consecutive<>(SB), Y8
	VPSRLD       $2, Y8, Y9
	VPSRLD       $1, Y8, Y8

group:
	CMPL BX, $1
	JEQ  bytes
	SHAPE
	VPXOR     Y8, Y0, Y0
	VPTEST    Y0, Y0
	JNZ       apart
	VPMOVZXWD (SI)(AX*1), Y0
	JMP       widen

apart:
	EIGHT_SMALL(VPINSRW, VPMOVZXWD)
	JMP  widen

bytes:
	SHAPE
	VPXOR     Y9, Y0, Y0
	VPTEST    Y0, Y0
	JNZ       bytesApart
	VPMOVZXBD (SI)(AX*1), Y0
	JMP       widen

bytesApart:
	EIGHT_SMALL(VPINSRB, VPMOVZXBD)

widen:
	VPXOR     Y5, Y0, Y0
	VPSUBD    Y5, Y0, Y0
	VPSLLVD   Y6, Y0, Y0
	VPBLENDVB Y7, (DI), Y0, Y0
	VMOVDQU   Y0, (DI)
	NEXT_GROUP

#define STORE_DWORDS(lane) \
	AT_BOTH(lane); \
	MOVQ (4*lane)(DI), R8; \
	MOVL R8, (SI)(AX*1); \
	SHRQ $32, R8; \
	MOVL R8, (SI)(BX*1)

// func scatter1AVX2(regs *Vec, data *byte, offsets *Vec, n int)
TEXT ·scatter1AVX2(SB), NOSPLIT, $0-32
	MOVQ regs+0(FP), DI
	MOVQ data+8(FP), SI
	MOVQ offsets+16(FP), DX
	MOVQ n+24(FP), CX

group:
	SHAPE
	UNLESS_CONSECUTIVE(apart)
	VMOVDQU (DI), Y2
	VMOVDQU Y2, (SI)(AX*1)
	NEXT_GROUP

apart:
	STORE_DWORDS(0)
	STORE_DWORDS(2)
	STORE_DWORDS(4)
	STORE_DWORDS(6)
	NEXT_GROUP

#define STORE_PAIRS(lane, UNPACK, half) \
	VMOVDQU half(DI), X0; \
	UNPACK  (256+half)(DI), X0, X0; \
	AT_BOTH(lane); \
	VMOVQ   X0, (SI)(AX*1); \
	VMOVHPS X0, (SI)(BX*1)

// func scatter2AVX2(regs *Vec, data *byte, offsets *Vec, n int)
TEXT ·scatter2AVX2(SB), NOSPLIT, $0-32
	MOVQ regs+0(FP), DI
	MOVQ data+8(FP), SI
	MOVQ offsets+16(FP), DX
	MOVQ n+24(FP), CX

group:
	STORE_PAIRS(0, VPUNPCKLDQ, 0)
	STORE_PAIRS(2, VPUNPCKHDQ, 0)
	STORE_PAIRS(4, VPUNPCKLDQ, 16)
	STORE_PAIRS(6, VPUNPCKHDQ, 16)
	NEXT_GROUP

#define STORE_LOW(lane, quad) AT(lane); VMOVDQU quad, (SI)(AX*1)
#define STORE_HIGH(lane, quads) AT(lane); VEXTRACTI128 $1, quads, (SI)(AX*1)

// func scatter4AVX2(regs *Vec, data *byte, offsets *Vec, n int)
TEXT ·scatter4AVX2(SB), NOSPLIT, $0-32
	MOVQ regs+0(FP), DI
	MOVQ data+8(FP), SI
	MOVQ offsets+16(FP), DX
	MOVQ n+24(FP), CX

group:
	VMOVDQU (DI), Y0
	VMOVDQU 256(DI), Y1
	VMOVDQU 512(DI), Y2
	VMOVDQU 768(DI), Y3
	TRANSPOSE
	STORE_LOW(0, X0)
	STORE_LOW(1, X1)
	STORE_LOW(2, X2)
	STORE_LOW(3, X3)
	STORE_HIGH(4, Y0)
	STORE_HIGH(5, Y1)
	STORE_HIGH(6, Y2)
	STORE_HIGH(7, Y3)
	NEXT_GROUP
