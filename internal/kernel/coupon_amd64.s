//go:build !purego

#include "textflag.h"

#define RAISE(offset) \
	MOVL    offset(SI), AX; \
	MOVL    AX, BX;         \
	SHRL    $26, AX;        \
	ANDL    DX, BX;         \
	MOVBLZX (DI)(BX*1), R8; \
	CMPL    R8, AX;         \
	CMOVLHI R8, AX;         \
	MOVB    AX, (DI)(BX*1)

// func raiseRegistersAMD64(registers *byte, mask int, coupons *uint32, n int)
TEXT ·raiseRegistersAMD64(SB), NOSPLIT, $0-32
	MOVQ registers+0(FP), DI
	MOVQ mask+8(FP), DX
	MOVQ coupons+16(FP), SI
	MOVQ n+24(FP), CX

loop:
	PREFETCHT0 2048(SI)
	RAISE(0)
	RAISE(4)
	RAISE(8)
	RAISE(12)
	ADDQ $16, SI
	SUBQ $4, CX
	JNZ  loop
	RET

// KEEP stores all eight lanes with the chosen ones first, and steps over those alone.
#define KEEP(offset) \
	VMOVDQU   offset(SI), Y1; \
	VPMAXUD   Y0, Y1, Y2;     \
	VPCMPEQD  Y1, Y2, Y2;     \
	VMOVMSKPS Y2, BX;         \
	VPMOVZXBD (DX)(BX*8), Y2; \
	VPERMD    Y1, Y2, Y1;     \
	VMOVDQU   Y1, (DI)(AX*4); \
	POPCNTL   BX, BX;         \
	ADDQ      BX, AX

// func keepCouponsAVX2(dst, coupons *uint32, n int, least uint32, lanes *[256][8]byte) int
TEXT ·keepCouponsAVX2(SB), NOSPLIT, $0-48
	MOVQ         dst+0(FP), DI
	MOVQ         coupons+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVL         least+24(FP), AX
	MOVQ         lanes+32(FP), DX
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0
	XORL         AX, AX

loop:
	PREFETCHT0 2048(SI)
	KEEP(0)
	KEEP(32)
	ADDQ $64, SI
	SUBQ $16, CX
	JNZ  loop
	MOVQ AX, ret+40(FP)
	VZEROUPPER
	RET

// func queueCouponsAVX2(queues [][]uint32, ids, starts, ends, coupons []uint32) int
//
// A queue is a slice header of three words: its base, length and capacity. Only the length is written.
TEXT ·queueCouponsAVX2(SB), NOSPLIT, $0-128
	MOVQ queues_base+0(FP), R8
	MOVQ ids_base+24(FP), R9
	MOVQ starts_base+48(FP), R10
	MOVQ ends_base+72(FP), R11
	MOVQ coupons_base+96(FP), R12
	XORL AX, AX

	// Rows before R13 look ahead.
	MOVQ ids_len+32(FP), R13
	SUBQ $32, R13
	JMP  row

lookAhead:
	MOVL       128(R10)(AX*4), BX
	PREFETCHT0 (R12)(BX*4)

	// When the queues are too many for the cache, fetch the header of the one 32 rows on, and the
	// tail of the one 16 rows on.
	CMPQ       queues_len+8(FP), $2048
	JLT        check
	MOVL       128(R9)(AX*4), BX
	LEAQ       (BX)(BX*2), BX
	PREFETCHT0 8(R8)(BX*8)
	MOVL       64(R9)(AX*4), BX
	CMPQ       BX, queues_len+8(FP)
	JAE        check
	LEAQ       (BX)(BX*2), BX
	MOVQ       (R8)(BX*8), DI
	MOVQ       8(R8)(BX*8), DX
	PREFETCHT0 28(DI)(DX*4)

check:
	MOVL (R9)(AX*4), BX
	CMPQ BX, queues_len+8(FP)
	JAE  done
	LEAQ (BX)(BX*2), BX
	LEAQ (R8)(BX*8), BX
	MOVL (R10)(AX*4), SI
	MOVL (R11)(AX*4), DX
	MOVQ DX, CX
	SUBQ SI, CX
	JB   done
	LEAQ (R12)(SI*4), SI
	MOVQ 8(BX), DI
	LEAQ (DI)(CX*1), R15

	// Whole vectors need eight words to spare, after both the row and its place in the queue.
	ADDQ $8, DX
	CMPQ DX, coupons_len+104(FP)
	JA   exact
	LEAQ 8(R15), DX
	CMPQ DX, 16(BX)
	JA   exact
	CMPL (SI), $(1<<26)
	JB   exact

	MOVQ    (BX), DX
	MOVQ    R15, 8(BX)
	VMOVDQU (SI), Y0
	VMOVDQU Y0, (DX)(DI*4)
	CMPQ    CX, $8
	JA      long

next:
	INCQ AX

row:
	CMPQ AX, R13
	JLT  lookAhead
	CMPQ AX, ids_len+32(FP)
	JLT  check

done:
	MOVQ AX, ret+120(FP)
	VZEROUPPER
	RET

long:
	LEAQ (DX)(DI*4), DI

vector:
	ADDQ    $32, SI
	ADDQ    $32, DI
	VMOVDQU (SI), Y0
	VMOVDQU Y0, (DI)
	SUBQ    $8, CX
	CMPQ    CX, $8
	JA      vector
	JMP     next

exact:
	MOVL  (R11)(AX*4), DX
	CMPQ  DX, coupons_len+104(FP)
	JA    done
	CMPQ  R15, 16(BX)
	JA    done
	TESTQ CX, CX
	JZ    next
	CMPL  (SI), $(1<<26)
	JB    done
	MOVQ  (BX), DX
	MOVQ  R15, 8(BX)
	LEAQ  (DX)(DI*4), DI

word:
	MOVL -4(SI)(CX*4), DX
	MOVL DX, -4(DI)(CX*4)
	DECQ CX
	JNZ  word
	JMP  next
