//go:build !purego

#include "textflag.h"
#include "pick_amd64.h"

#define ONE_POSITION(offset) \
	TZCNTQ AX, R13;                \
	ADDL   R12, R13;               \
	MOVL   R13, offset(DI)(DX*4);  \
	BLSRQ  AX, AX

#define EIGHT_POSITIONS \
	MOVBLZX   AX, R13;          \
	SHRQ      $8, AX;           \
	VPMOVZXBD (R9)(R13*8), Y1;  \
	VPADDD    Y0, Y1, Y1;       \
	VMOVDQU   Y1, (DI)(DX*4);   \
	VPADDD    Y15, Y0, Y0;      \
	POPCNTL   R13, R13;         \
	ADDQ      R13, DX

// POSITIONS writes R12 plus the number of each bit of AX at place DX of DI, and advances DX. It may
// spoil 64 places. Either way takes no branch for each bit. R9 is the table of lanes, and Y15 is eights.
#define POSITIONS \
	POPCNTQ      AX, R14;  \
	CMPL         R14, $4;  \
	JA           many;     \
	ONE_POSITION(0);       \
	ONE_POSITION(4);       \
	ONE_POSITION(8);       \
	ONE_POSITION(12);      \
	ADDQ         R14, DX;  \
	JMP          written;  \
many:                      \
	VMOVD        R12, X0;  \
	VPBROADCASTD X0, Y0;   \
	EIGHT_POSITIONS;       \
	EIGHT_POSITIONS;       \
	EIGHT_POSITIONS;       \
	EIGHT_POSITIONS;       \
	EIGHT_POSITIONS;       \
	EIGHT_POSITIONS;       \
	EIGHT_POSITIONS;       \
	EIGHT_POSITIONS;       \
written:

#define EIGHTS \
	MOVL         $8, AX;  \
	VMOVD        AX, X15; \
	VPBROADCASTD X15, Y15

#define FOUR_EMPTY(offset, shift) \
	VPCMPEQQ  offset(SI)(BX*8), Y14, Y1; \
	VMOVMSKPD Y1, AX;                    \
	SHLL      $shift, AX;                \
	ORL       AX, R11

#define LIST_FILLED \
	XORL R11, R11;       \
	FOUR_EMPTY(0, 0);    \
	FOUR_EMPTY(32, 4);   \
	FOUR_EMPTY(64, 8);   \
	FOUR_EMPTY(96, 12);  \
	FOUR_EMPTY(128, 16); \
	FOUR_EMPTY(160, 20); \
	FOUR_EMPTY(192, 24); \
	FOUR_EMPTY(224, 28); \
	XORL $-1, R11

#define WRITE_WORD \
	MOVQ (SI)(R15*8), AX; \
	POSITIONS

// func positionsAVX2(dst []uint32, words []uint64, base uint32, lanes *[256][8]byte) (n, used int)
TEXT ·positionsAVX2(SB), NOSPLIT, $0-80
	MOVQ  dst_base+0(FP), DI
	MOVQ  dst_len+8(FP), R8
	SUBQ  $64, R8
	MOVQ  words_base+24(FP), SI
	MOVQ  words_len+32(FP), CX
	MOVL  base+48(FP), R10
	MOVQ  lanes+56(FP), R9
	EIGHTS
	VPXOR Y14, Y14, Y14
	EACH_FILLED_WORD(LIST_FILLED, WRITE_WORD)
	MOVQ  DX, n+64(FP)
	MOVQ  BX, used+72(FP)
	VZEROUPPER
	RET

#define EIGHT_SAME(offset, shift) \
	VMOVDQU   offset(SI)(BX*4), Y1;         \
	VPCMPEQD  (offset+4)(SI)(BX*4), Y1, Y1; \
	VMOVMSKPS Y1, R13;                      \
	SHLQ      $shift, R13;                  \
	ORQ       R13, AX

// func runEndsAVX2(dst, ids []uint32, lanes *[256][8]byte) int
TEXT ·runEndsAVX2(SB), NOSPLIT, $0-64
	MOVQ dst_base+0(FP), DI
	MOVQ ids_base+24(FP), SI
	MOVQ ids_len+32(FP), CX
	DECQ CX
	MOVQ lanes+48(FP), R9
	EIGHTS
	XORL DX, DX
	XORL BX, BX
	JMP  check

sixtyFour:
	XORL AX, AX
	EIGHT_SAME(0, 0)
	EIGHT_SAME(32, 8)
	EIGHT_SAME(64, 16)
	EIGHT_SAME(96, 24)
	EIGHT_SAME(128, 32)
	EIGHT_SAME(160, 40)
	EIGHT_SAME(192, 48)
	EIGHT_SAME(224, 56)
	NOTQ AX
	LEAL 1(BX), R12
	POSITIONS
	ADDQ $64, BX

check:
	CMPQ BX, CX
	JB   sixtyFour
	MOVQ DX, ret+56(FP)
	VZEROUPPER
	RET

#define LIMIT(lane) \
	MOVL    (4*lane)(SI)(BX*4), AX; \
	VPINSRB $lane, (R11)(AX*1), X3, X3

// func passGatesAVX2(rows, kept, groups []uint32, gates, limits []byte, first uint32, lanes *[256][8]byte) (done, n int)
TEXT ·passGatesAVX2(SB), NOSPLIT, $0-152
	MOVQ         rows_base+0(FP), DI
	MOVQ         kept_base+24(FP), R8
	MOVQ         groups_base+48(FP), SI
	MOVQ         groups_len+56(FP), CX
	MOVQ         gates_base+72(FP), R10
	MOVQ         limits_base+96(FP), R11
	MOVQ         lanes+128(FP), R9
	EIGHTS
	MOVL         first+120(FP), AX
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0
	MOVQ         limits_len+104(FP), AX
	DECQ         AX
	VMOVD        AX, X14
	VPBROADCASTD X14, Y14
	XORL         DX, DX
	XORL         BX, BX
	JMP          check

eight:
	VMOVDQU   (SI)(BX*4), Y2
	VPMAXUD   Y2, Y14, Y1
	VPXOR     Y1, Y14, Y1
	VPTEST    Y1, Y1
	JNZ       done
	VPXOR     X3, X3, X3
	LIMIT(0)
	LIMIT(1)
	LIMIT(2)
	LIMIT(3)
	LIMIT(4)
	LIMIT(5)
	LIMIT(6)
	LIMIT(7)
	VMOVQ     (R10)(BX*1), X1
	VPMAXUB   X1, X3, X1
	VPCMPEQB  X1, X3, X1
	VPMOVMSKB X1, AX
	MOVBLZX   AX, AX
	VPMOVZXBD (R9)(AX*8), Y1
	VPERMD    Y2, Y1, Y2
	VPADDD    Y0, Y1, Y1
	VMOVDQU   Y1, (DI)(DX*4)
	VMOVDQU   Y2, (R8)(DX*4)
	VPADDD    Y15, Y0, Y0
	POPCNTL   AX, AX
	ADDQ      AX, DX
	ADDQ      $8, BX

check:
	CMPQ BX, CX
	JB   eight

done:
	MOVQ BX, done+136(FP)
	MOVQ DX, n+144(FP)
	VZEROUPPER
	RET

// func appendDigitsAVX2(dst, numbers, digits []uint32, base uint32)
TEXT ·appendDigitsAVX2(SB), NOSPLIT, $0-76
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         numbers_base+24(FP), SI
	MOVQ         digits_base+48(FP), DX
	MOVL         base+72(FP), AX
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0
	XORL         BX, BX
	JMP          check

eight:
	VPMULLD (SI)(BX*4), Y0, Y1
	VPADDD  (DX)(BX*4), Y1, Y1
	VMOVDQU Y1, (DI)(BX*4)
	ADDQ    $8, BX

check:
	CMPQ BX, CX
	JB   eight
	VZEROUPPER
	RET
