//go:build !purego

#include "textflag.h"

// func lookupBMI2(dst []uint64, ranks []uint32, table []uint64, data []byte) int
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

value:
	MOVL    (SI)(AX*4), BX
	MOVL    BX, DX
	SHRL    $7, DX
	CMPQ    DX, R10
	JAE     done
	ADDL    DX, DX
	MOVQ    8(R9)(DX*8), R13
	MOVBLZX R13, CX
	ANDL    $127, BX
	IMULL   CX, BX
	SHRQ    $8, R13
	MOVL    BX, R14
	SHRL    $3, R14
	ADDQ    R14, R13
	CMPQ    R13, R12
	JA      done
	ANDL    $7, BX
	SHRXQ   BX, (R11)(R13*1), BX
	BZHIQ   CX, BX, BX
	ADDQ    (R9)(DX*8), BX
	MOVQ    BX, (DI)(AX*8)
	INCQ    AX

check:
	CMPQ AX, R8
	JB   value

done:
	MOVQ AX, ret+96(FP)
	RET
