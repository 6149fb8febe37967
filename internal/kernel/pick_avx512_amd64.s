//go:build !purego

#include "textflag.h"
#include "pick_amd64.h"

DATA byteNumbers<>+0(SB)/8, $0x0706050403020100
DATA byteNumbers<>+8(SB)/8, $0x0f0e0d0c0b0a0908
DATA byteNumbers<>+16(SB)/8, $0x1716151413121110
DATA byteNumbers<>+24(SB)/8, $0x1f1e1d1c1b1a1918
DATA byteNumbers<>+32(SB)/8, $0x2726252423222120
DATA byteNumbers<>+40(SB)/8, $0x2f2e2d2c2b2a2928
DATA byteNumbers<>+48(SB)/8, $0x3736353433323130
DATA byteNumbers<>+56(SB)/8, $0x3f3e3d3c3b3a3938
GLOBL byteNumbers<>(SB), RODATA|NOPTR, $64

// OR_LANES leaves the bitwise or of Z0's lanes in AX.
#define OR_LANES \
	VEXTRACTI64X4 $1, Z0, Y1; \
	VPOR          Y1, Y0, Y0; \
	VEXTRACTI128  $1, Y0, X1; \
	VPOR          X1, X0, X0; \
	VPSHUFD       $0x4e, X0, X1; \
	VPOR          X1, X0, X0; \
	VPSHUFD       $0xb1, X0, X1; \
	VPOR          X1, X0, X0; \
	VMOVD         X0, AX

// STORE_QUARTER writes sixteen of Z3's bit numbers as positions.
#define STORE_QUARTER(quarter) \
	VEXTRACTI32X4 $quarter, Z3, X4; \
	VPMOVZXBD     X4, Z4; \
	VPADDD        Z1, Z4, Z4; \
	VMOVDQU32     Z4, (64*quarter)(DI)(DX*4)

#define EIGHT_FILLED(offset, mask) \
	VMOVDQU64 offset(SI)(BX*8), Z3; \
	VPTESTMQ  Z3, Z3, mask

#define LIST_FILLED \
	EIGHT_FILLED(0, K1);   \
	EIGHT_FILLED(64, K2);  \
	EIGHT_FILLED(128, K3); \
	EIGHT_FILLED(192, K4); \
	KUNPCKBW K1, K2, K1;   \
	KUNPCKBW K3, K4, K3;   \
	KUNPCKWD K1, K3, K1;   \
	KMOVD    K1, R11;      \
	TESTL    R11, R11

#define WRITE_WORD \
	VPBROADCASTD  R12, Z1;         \
	KMOVQ         (SI)(R15*8), K1; \
	POPCNTQ       (SI)(R15*8), AX; \
	VPCOMPRESSB.Z Z0, K1, Z3;      \
	VPMOVZXBD     X3, Z4;          \
	VPADDD        Z1, Z4, Z4;      \
	VMOVDQU32     Z4, (DI)(DX*4);  \
	CMPQ          AX, $16;         \
	JLE           written;         \
	STORE_QUARTER(1);              \
	STORE_QUARTER(2);              \
	STORE_QUARTER(3);              \
written:                           \
	ADDQ          AX, DX

// func positionsAVX512(dst []uint32, words []uint64, base uint32) (n, used int)
TEXT ·positionsAVX512(SB), NOSPLIT, $0-72
	MOVQ      dst_base+0(FP), DI
	MOVQ      dst_len+8(FP), R8
	SUBQ      $64, R8
	MOVQ      words_base+24(FP), SI
	MOVQ      words_len+32(FP), CX
	MOVL      base+48(FP), R10
	VMOVDQU64 byteNumbers<>(SB), Z0
	EACH_FILLED_WORD(LIST_FILLED, WRITE_WORD)
	MOVQ      DX, n+56(FP)
	MOVQ      BX, used+64(FP)
	VZEROUPPER
	RET

// func passGatesAVX512(rows, kept, groups []uint32, gates []byte, limits *[128]byte, first uint32) int
TEXT ·passGatesAVX512(SB), NOSPLIT, $0-120
	MOVQ         rows_base+0(FP), DI
	MOVQ         kept_base+24(FP), R8
	MOVQ         groups_base+48(FP), SI
	MOVQ         groups_len+56(FP), CX
	MOVQ         gates_base+72(FP), R9
	MOVQ         limits+96(FP), AX
	VMOVDQU64    (AX), Z6
	VMOVDQU64    64(AX), Z7
	MOVL         first+104(FP), AX
	VPBROADCASTD AX, Z1
	VPMOVZXBD    byteNumbers<>(SB), Z0
	VPADDD       Z0, Z1, Z1
	MOVL         $16, AX
	VPBROADCASTD AX, Z2
	MOVQ         $0x1111111111111111, AX
	KMOVQ        AX, K2 // the low byte of each lane
	XORL         DX, DX
	XORL         BX, BX
	JMP          test

sixteen:
	VMOVDQU32     (SI)(BX*4), Z3
	VMOVDQA32     Z3, Z4
	VPERMI2B.Z    Z7, Z6, K2, Z4
	VPMOVZXBD     (R9)(BX*1), Z5
	VPCMPUD       $2, Z4, Z5, K1 // gate <= limit
	VPCOMPRESSD.Z Z1, K1, Z4
	VPCOMPRESSD.Z Z3, K1, Z5
	VMOVDQU32     Z4, (DI)(DX*4)
	VMOVDQU32     Z5, (R8)(DX*4)
	KMOVW         K1, AX
	POPCNTL       AX, AX
	ADDQ          AX, DX
	VPADDD        Z2, Z1, Z1
	ADDQ          $16, BX

test:
	CMPQ BX, CX
	JLT  sixteen
	MOVQ DX, ret+112(FP)
	VZEROUPPER
	RET

// func gatherSmallAVX512(dst []uint32, table *[64]uint32, index []uint32) uint32
TEXT ·gatherSmallAVX512(SB), NOSPLIT, $0-60
	MOVQ         dst_base+0(FP), DI
	MOVQ         table+24(FP), AX
	VMOVDQU32    (AX), Z4
	VMOVDQU32    64(AX), Z5
	VMOVDQU32    128(AX), Z6
	VMOVDQU32    192(AX), Z7
	MOVQ         index_base+32(FP), SI
	MOVQ         index_len+40(FP), CX
	MOVL         $32, AX
	VPBROADCASTD AX, Z8
	VPXORD       Z0, Z0, Z0
	XORL         BX, BX
	JMP          test

sixteen:
	VMOVDQU32 (SI)(BX*4), Z1
	VMOVDQA32 Z1, Z2
	VPTESTMD  Z8, Z1, K1
	VPERMI2D  Z5, Z4, Z1
	VPERMI2D  Z7, Z6, Z2
	VMOVDQA32 Z2, K1, Z1
	VMOVDQU32 Z1, (DI)(BX*4)
	VPORD     Z1, Z0, Z0
	ADDQ      $16, BX

test:
	CMPQ BX, CX
	JLT  sixteen
	OR_LANES
	MOVL AX, ret+56(FP)
	VZEROUPPER
	RET

#define GATHER_ONE(lane) \
	MOVL (4*lane)(SI)(BX*4), AX; \
	MOVL (R8)(AX*4), AX; \
	MOVL AX, (4*lane)(DI)(BX*4); \
	ORL  AX, DX

#define GATHER_FOUR(lane) GATHER_ONE(lane); GATHER_ONE((lane+1)); GATHER_ONE((lane+2)); GATHER_ONE((lane+3))

// Rows that are sorted by the key come in runs, and then one load serves sixteen. The others take
// plain loads, since microcode makes the gather instruction slower than those on many processors.
//
// func gatherRunsAVX512(dst, table, index []uint32) (done int, seen uint32)
TEXT ·gatherRunsAVX512(SB), NOSPLIT, $0-84
	MOVQ         dst_base+0(FP), DI
	MOVQ         table_base+24(FP), R8
	MOVQ         table_len+32(FP), AX
	VPBROADCASTD AX, Z3
	MOVQ         index_base+48(FP), SI
	MOVQ         index_len+56(FP), CX
	XORL         BX, BX
	XORL         DX, DX
	JMP          test

sixteen:
	VMOVDQU32    (SI)(BX*4), Z1
	VPCMPUD      $5, Z3, Z1, K1 // index >= length
	KORTESTW     K1, K1
	JNZ          done
	VPBROADCASTD X1, Z2
	VPCMPUD      $4, Z2, Z1, K1
	KORTESTW     K1, K1
	JNZ          apart
	VMOVD        X1, AX
	VPBROADCASTD (R8)(AX*4), Z1
	ORL          (R8)(AX*4), DX
	VMOVDQU32    Z1, (DI)(BX*4)
	JMP          next

apart:
	GATHER_FOUR(0)
	GATHER_FOUR(4)
	GATHER_FOUR(8)
	GATHER_FOUR(12)

next:
	ADDQ $16, BX

test:
	CMPQ BX, CX
	JLT  sixteen

done:
	MOVQ BX, done+72(FP)
	MOVL DX, seen+80(FP)
	VZEROUPPER
	RET
