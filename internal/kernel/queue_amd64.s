//go:build !purego

#include "textflag.h"

// func queueRealsAVX2(queues [][]float64, ids, starts, ends []uint32, reals []float64) (rows, used int)
//
// A queue is a slice header of three words: its base, length and capacity. Only the length is written.
TEXT ·queueRealsAVX2(SB), NOSPLIT, $0-136
	MOVQ queues_base+0(FP), R8
	MOVQ ids_base+24(FP), R9
	MOVQ starts_base+48(FP), R10
	MOVQ ends_base+72(FP), R11
	MOVQ reals_base+96(FP), R12
	XORL AX, AX
	XORL SI, SI
	JMP  row

check:
	MOVL (R9)(AX*4), BX
	CMPQ BX, queues_len+8(FP)
	JAE  done
	LEAQ (BX)(BX*2), BX
	LEAQ (R8)(BX*8), BX
	MOVL (R11)(AX*4), CX
	SUBL (R10)(AX*4), CX
	LEAQ 4(SI)(CX*1), DX
	CMPQ DX, reals_len+104(FP)
	JA   done
	MOVQ 8(BX), DI
	LEAQ (DI)(CX*1), R13
	LEAQ 4(R13), DX
	CMPQ DX, 16(BX)
	JA   done
	MOVQ (BX), DX

	// The queues are too many for the processor to follow each by itself.
	PREFETCHT0 192(DX)(R13*8)
	VMOVUPD    (R12)(SI*8), Y0
	VMOVUPD    Y0, (DX)(DI*8)
	CMPQ       CX, $4
	JA         long

next:
	MOVQ R13, 8(BX)
	ADDQ CX, SI
	INCQ AX

row:
	CMPQ AX, ids_len+32(FP)
	JLT  check

done:
	MOVQ AX, rows+120(FP)
	MOVQ SI, used+128(FP)
	VZEROUPPER
	RET

long:
	LEAQ     (R12)(SI*8), R15
	VUCOMISD 8(R15), X0
	JA       done
	ADDQ     $4, DI

vector:
	ADDQ       $32, R15
	PREFETCHT0 256(DX)(DI*8)
	VMOVUPD    (R15), Y0
	VMOVUPD    Y0, (DX)(DI*8)
	ADDQ       $4, DI
	CMPQ       DI, R13
	JB         vector
	JMP        next
