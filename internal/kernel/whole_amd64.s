//go:build !purego

#include "textflag.h"

// CONVERT leaves four integers in a register, and in Y15 the bits that they lost.
#define CONVERT(offset, wholes) \
	VMOVUPD     offset(SI)(AX*8), Y2; \
	VCVTTPD2DQY Y2, wholes;           \
	VCVTDQ2PD   wholes, Y3;           \
	VXORPD      Y2, Y3, Y3;           \
	VORPD       Y3, Y15, Y15

// FOLD reduces the eight lanes of a register to its first.
#define FOLD(op, y, x) \
	VEXTRACTI128 $1, y, X0;    \
	op           X0, x, x;     \
	VPSHUFD      $0x4e, x, X0; \
	op           X0, x, x;     \
	VPSHUFD      $0xb1, x, X0; \
	op           X0, x, x

// func wholesAVX2(dst []int32, reals []float64) (low, high int32, ok bool)
TEXT ·wholesAVX2(SB), NOSPLIT, $0-57
	MOVQ     dst_base+0(FP), DI
	MOVQ     reals_base+24(FP), SI
	MOVQ     reals_len+32(FP), CX
	VPXOR    Y15, Y15, Y15
	VPCMPEQD Y13, Y13, Y13
	VPSLLD   $31, Y13, Y14
	VPSRLD   $1, Y13, Y13
	XORL     AX, AX

eight:
	CONVERT(0, X0)
	CONVERT(32, X1)
	VINSERTI128 $1, X1, Y0, Y0
	VMOVDQU     Y0, (DI)(AX*4)
	VPMINSD     Y0, Y13, Y13
	VPMAXSD     Y0, Y14, Y14
	ADDQ        $8, AX
	CMPQ        AX, CX
	JB          eight

	FOLD(VPMINSD, Y13, X13)
	FOLD(VPMAXSD, Y14, X14)
	VMOVD  X13, AX
	MOVL   AX, low+48(FP)
	VMOVD  X14, AX
	MOVL   AX, high+52(FP)
	VPTEST Y15, Y15
	SETEQ  ok+56(FP)
	VZEROUPPER
	RET
