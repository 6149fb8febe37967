//go:build !purego

#include "textflag.h"

// func lookupBMI2(dst []uint64, ranks []uint32, table []uint64, data []byte) int
//
// The first loop leaves each value's bit in dst and fetches it, so that the cache misses overlap.
TEXT ·lookupBMI2(SB), NOSPLIT, $0-104
	MOVQ dst_base+0(FP), DI
	MOVQ ranks_base+24(FP), SI
	MOVQ ranks_len+32(FP), R8
	MOVQ table_base+48(FP), R9
	MOVQ table_len+56(FP), R10
	MOVQ data_base+72(FP), R11
	MOVQ data_len+80(FP), R12
	SHRQ $1, R10
	SUBQ $8, R12
	XORL AX, AX
	JMP  check

locate:
	MOVL       (SI)(AX*4), BX
	MOVL       BX, DX
	SHRL       $7, DX
	CMPQ       DX, R10
	JAE        located
	ADDL       DX, DX
	MOVQ       8(R9)(DX*8), R13
	MOVBLZX    R13, CX
	ANDL       $127, BX
	IMULL      CX, BX
	SHRQ       $8, R13
	LEAQ       (BX)(R13*8), BX
	MOVQ       BX, (DI)(AX*8)
	SHRQ       $3, BX
	CMPQ       BX, R12
	JA         located
	PREFETCHT1 (R11)(BX*1)
	INCQ       AX

check:
	CMPQ AX, R8
	JB   locate

located:
	MOVQ AX, ret+96(FP)
	XORL R8, R8
	JMP  more

read:
	MOVL  (SI)(R8*4), DX
	SHRL  $7, DX
	ADDL  DX, DX
	MOVQ  (DI)(R8*8), BX
	MOVL  BX, CX
	SHRQ  $3, BX
	ANDL  $7, CX
	SHRXQ CX, (R11)(BX*1), BX
	MOVQ  8(R9)(DX*8), CX
	BZHIQ CX, BX, BX
	ADDQ  (R9)(DX*8), BX
	MOVQ  BX, (DI)(R8*8)
	INCQ  R8

more:
	CMPQ R8, AX
	JB   read
	RET
