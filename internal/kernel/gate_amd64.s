//go:build !purego

#include "textflag.h"

// func keepAtMostAVX2(words []uint64, gates []byte, limit byte)
TEXT ·keepAtMostAVX2(SB), NOSPLIT, $0-49
	MOVQ         words_base+0(FP), DI
	MOVQ         words_len+8(FP), CX
	MOVQ         gates_base+24(FP), SI
	MOVBLZX      limit+48(FP), AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0
	TESTQ        CX, CX
	JZ           done

word:
	// A gate passes when the larger of it and the limit is the limit.
	VPMAXUB   (SI), Y0, Y1
	VPMAXUB   32(SI), Y0, Y2
	VPCMPEQB  Y0, Y1, Y1
	VPCMPEQB  Y0, Y2, Y2
	VPMOVMSKB Y1, AX
	VPMOVMSKB Y2, BX
	SHLQ      $32, BX
	ORQ       BX, AX
	ANDQ      AX, (DI)
	ADDQ      $64, SI
	ADDQ      $8, DI
	DECQ      CX
	JNZ       word

done:
	VZEROUPPER
	RET
