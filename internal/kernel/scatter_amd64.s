//go:build !purego

#include "textflag.h"

// hashesAhead is how early a hash's place is fetched. Stores that miss the cache wait in turn, and
// the processor follows only a few groups' cursors by itself.
#define hashesAhead 16

// func scatterAMD64(dst []uint64, cursors []uint32, hashes []uint64, groups []uint32) (done int)
TEXT ·scatterAMD64(SB), NOSPLIT, $0-104
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R8
	MOVQ cursors_base+24(FP), R9
	MOVQ cursors_len+32(FP), R10
	MOVQ hashes_base+48(FP), SI
	MOVQ hashes_len+56(FP), CX
	MOVQ groups_base+72(FP), R11
	SUBQ $hashesAhead, CX
	XORL AX, AX
	JMP  check

hash:
	MOVL       (4*hashesAhead)(R11)(AX*4), BX
	CMPQ       BX, R10
	JAE        leave
	MOVL       (R9)(BX*4), DX
	PREFETCHT0 64(DI)(DX*8)
	MOVL       (R11)(AX*4), BX
	CMPQ       BX, R10
	JAE        leave
	MOVL       (R9)(BX*4), DX
	CMPQ       DX, R8
	JAE        leave
	MOVQ       (SI)(AX*8), R12
	MOVQ       R12, (DI)(DX*8)
	INCL       DX
	MOVL       DX, (R9)(BX*4)
	INCQ       AX

check:
	CMPQ AX, CX
	JLT  hash

leave:
	MOVQ AX, done+96(FP)
	RET
