//go:build !purego

#include "textflag.h"

// func sumAVX2(values []int64, bias int64) (total, biased int64)
TEXT ·sumAVX2(SB), NOSPLIT, $0-48
	MOVQ         values_base+0(FP), SI
	MOVQ         values_len+8(FP), CX
	VPBROADCASTQ bias+24(FP), Y3
	VPXOR        Y0, Y0, Y0
	VPXOR        Y1, Y1, Y1

four:
	VMOVDQU (SI), Y2
	VPADDQ  Y2, Y0, Y0
	VPADDQ  Y3, Y2, Y2
	VPOR    Y2, Y1, Y1
	ADDQ    $32, SI
	SUBQ    $4, CX
	JNZ     four

	VEXTRACTI128 $1, Y0, X2
	VEXTRACTI128 $1, Y1, X3
	VPADDQ       X2, X0, X0
	VPOR         X3, X1, X1
	VPSHUFD      $0x4e, X0, X2
	VPSHUFD      $0x4e, X1, X3
	VPADDQ       X2, X0, X0
	VPOR         X3, X1, X1
	VMOVQ        X0, total+32(FP)
	VMOVQ        X1, biased+40(FP)
	VZEROUPPER
	RET
