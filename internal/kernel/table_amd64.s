//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// TRY offers slot DX of table DI the complement BX, and counts a loser in R8. There is one when the
// two differ but not in their top bit: when their XOR, less one, is below R9.
#define TRY \
	MOVQ    Table_slots(DI)(DX*8), AX;     \
	MOVL    DX, Table_lostSlots(DI)(R8*4); \
	MOVQ    AX, R13;                       \
	XORQ    BX, R13;                       \
	CMPQ    AX, BX;                        \
	CMOVQCS BX, AX;                        \
	MOVQ    AX, Table_slots(DI)(DX*8);     \
	XORQ    R13, AX;                       \
	MOVQ    AX, Table_losers(DI)(R8*8);    \
	DECQ    R13;                           \
	CMPQ    R13, R9;                       \
	ADCQ    $0, R8

// func tableOfferAMD64(t *Table, hashes []uint64) (waiting int)
TEXT ·tableOfferAMD64(SB), NOSPLIT, $0-40
	MOVQ t+0(FP), DI
	MOVQ hashes_base+8(FP), SI
	MOVQ hashes_len+16(FP), CX
	LEAQ (SI)(CX*8), CX
	MOVQ (Table_scale+Scale_low)(DI), R10
	MOVQ (Table_scale+Scale_span)(DI), R11
	MOVQ (Table_scale+Scale_factor)(DI), R12
	MOVQ $0x7fffffffffffffff, R9
	XORL R8, R8

hash:
	PREFETCHT0 1024(SI)
	MOVQ (SI), BX
	MOVQ BX, AX
	SUBQ R10, AX
	CMPQ AX, R11
	JAE  next
	MULQ R12
	NOTQ BX
	TRY

next:
	ADDQ $8, SI
	CMPQ SI, CX
	JB   hash
	MOVQ R8, waiting+32(FP)
	RET

// func tableRetryAMD64(t *Table, n int) (waiting int)
TEXT ·tableRetryAMD64(SB), NOSPLIT, $0-24
	MOVQ t+0(FP), DI
	MOVQ n+8(FP), CX
	MOVQ $0x7fffffffffffffff, R9
	XORL R8, R8
	XORL SI, SI

loser:
	MOVQ Table_losers(DI)(SI*8), BX
	MOVL Table_lostSlots(DI)(SI*4), DX
	INCL DX
	TRY
	INCQ SI
	CMPQ SI, CX
	JB   loser
	MOVQ R8, waiting+16(FP)
	RET

// DRAIN frees four slots, stores all four with the taken ones first, and steps over those alone.
#define DRAIN(offset) \
	VMOVDQU   offset(SI)(DX*8), Y0; \
	VMOVDQU   Y2, offset(SI)(DX*8); \
	VMOVMSKPD Y0, BX;               \
	SHLL      $5, BX;               \
	VMOVDQU   (R8)(BX*1), Y1;       \
	VPERMD    Y0, Y1, Y0;           \
	VPXOR     Y3, Y0, Y0;           \
	VMOVDQU   Y0, (DI)(AX*8);       \
	POPCNTL   BX, BX;               \
	ADDQ      BX, AX

// func tableDrainAVX2(dst, slots []uint64, lanes *[16][8]uint32) (drained, n int)
TEXT ·tableDrainAVX2(SB), NOSPLIT, $0-72
	MOVQ     dst_base+0(FP), DI
	MOVQ     dst_len+8(FP), R9
	MOVQ     slots_base+24(FP), SI
	MOVQ     slots_len+32(FP), R10
	MOVQ     lanes+48(FP), R8
	SUBQ     $8, R9
	SUBQ     $8, R10
	VPXOR    Y2, Y2, Y2
	VPCMPEQQ Y3, Y3, Y3
	XORL     AX, AX
	XORL     DX, DX
	JMP      check

eight:
	DRAIN(0)
	DRAIN(32)
	ADDQ $8, DX

check:
	CMPQ AX, R9
	JGT  done
	CMPQ DX, R10
	JLE  eight

done:
	MOVQ DX, drained+56(FP)
	MOVQ AX, n+64(FP)
	VZEROUPPER
	RET
