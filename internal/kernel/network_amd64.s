//go:build !purego

#include "textflag.h"

// The operands are in opposite orders, so that values which are equal or unordered change places
// and neither is lost.
#define ORDER(offset) \
	VMOVUPD offset(AX), Y0; \
	VMOVUPD offset(BX), Y1; \
	VMINPD  Y1, Y0, Y2;     \
	VMAXPD  Y0, Y1, Y3;     \
	VMOVUPD Y2, offset(AX); \
	VMOVUPD Y3, offset(BX)

// func sortColumnsAVX2(values *float64, pairs *[2]uint8, n int)
TEXT ·sortColumnsAVX2(SB), NOSPLIT, $0-24
	MOVQ values+0(FP), DI
	MOVQ pairs+8(FP), SI
	MOVQ n+16(FP), CX

loop:
	MOVBLZX (SI), AX
	MOVBLZX 1(SI), BX
	SHLL    $7, AX
	SHLL    $7, BX
	ADDQ    DI, AX
	ADDQ    DI, BX
	ORDER(0)
	ORDER(32)
	ORDER(64)
	ORDER(96)
	ADDQ    $2, SI
	DECQ    CX
	JNZ     loop
	VZEROUPPER
	RET
