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
	KEEP(0)
	KEEP(32)
	ADDQ $64, SI
	SUBQ $16, CX
	JNZ  loop
	MOVQ AX, ret+40(FP)
	VZEROUPPER
	RET
