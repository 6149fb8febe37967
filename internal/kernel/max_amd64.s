//go:build !purego

#include "textflag.h"

// func maxBytesAVX2(dst, src *byte, n int)
TEXT ·maxBytesAVX2(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	XORL AX, AX

loop:
	// The processor's own prefetching stops at the end of each page.
	PREFETCHT0 2048(SI)(AX*1)
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU 32(SI)(AX*1), Y1
	VPMAXUB (DI)(AX*1), Y0, Y0
	VPMAXUB 32(DI)(AX*1), Y1, Y1
	VMOVDQU Y0, (DI)(AX*1)
	VMOVDQU Y1, 32(DI)(AX*1)
	ADDQ    $64, AX
	CMPQ    AX, CX
	JB      loop
	VZEROUPPER
	RET

// func leastByteAVX2(values *byte, n int) byte
TEXT ·leastByteAVX2(SB), NOSPLIT, $0-17
	MOVQ     values+0(FP), SI
	MOVQ     n+8(FP), CX
	VPCMPEQB Y0, Y0, Y0
	VPCMPEQB Y1, Y1, Y1

loop:
	VPMINUB (SI), Y0, Y0
	VPMINUB 32(SI), Y1, Y1
	ADDQ    $64, SI
	SUBQ    $64, CX
	JNZ     loop

	// Fold to eight words that each hold one byte, as the horizontal minimum takes words.
	VPMINUB      Y1, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPMINUB      X1, X0, X0
	VPSRLW       $8, X0, X1
	VPMINUB      X1, X0, X0
	VPHMINPOSUW  X0, X0
	VMOVD        X0, AX
	MOVB         AX, ret+16(FP)
	VZEROUPPER
	RET
