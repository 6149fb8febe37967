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

// Eight lanes of ones and then eight of zeros: a load from the right place keeps a run's last values.
DATA  sumLanes<>+0(SB)/8, $-1
DATA  sumLanes<>+8(SB)/8, $-1
DATA  sumLanes<>+16(SB)/8, $-1
DATA  sumLanes<>+24(SB)/8, $-1
DATA  sumLanes<>+32(SB)/8, $-1
DATA  sumLanes<>+40(SB)/8, $-1
DATA  sumLanes<>+48(SB)/8, $-1
DATA  sumLanes<>+56(SB)/8, $-1
GLOBL sumLanes<>(SB), RODATA|NOPTR, $128

#define ADD_EIGHT \
	VPADDQ Y1, Y0, Y0;  \
	VPADDQ Y2, Y3, Y3;  \
	VPADDQ Y15, Y1, Y1; \
	VPADDQ Y15, Y2, Y2; \
	VPOR   Y1, Y2, Y1;  \
	VPOR   Y1, Y14, Y14

// func sumRunsAVX2(totals, values []int64, ends []uint32, bias int64) (runs int, biased int64)
TEXT ·sumRunsAVX2(SB), NOSPLIT, $0-96
	MOVQ         totals_base+0(FP), DI
	MOVQ         values_base+24(FP), SI
	MOVQ         values_len+32(FP), R8
	SUBQ         $8, R8
	MOVQ         ends_base+48(FP), R9
	MOVQ         ends_len+56(FP), R10
	VPBROADCASTQ bias+72(FP), Y15
	LEAQ         sumLanes<>(SB), R11
	VPXOR        Y14, Y14, Y14
	XORL         AX, AX
	XORL         BX, BX
	JMP          check

run:
	MOVL  (R9)(AX*4), DX
	CMPQ  DX, R8
	JGT   done
	MOVQ  BX, CX
	SUBQ  DX, CX // minus the values that are left
	JGT   done
	VPXOR Y0, Y0, Y0
	VPXOR Y3, Y3, Y3
	JMP   more

eight:
	VMOVDQU (SI)(BX*8), Y1
	VMOVDQU 32(SI)(BX*8), Y2
	ADD_EIGHT
	ADDQ    $8, BX

more:
	ADDQ $8, CX
	JLT  eight

	VMOVDQU      (SI)(BX*8), Y1
	VMOVDQU      32(SI)(BX*8), Y2
	VPAND        (R11)(CX*8), Y1, Y1
	VPAND        32(R11)(CX*8), Y2, Y2
	ADD_EIGHT
	VPADDQ       Y3, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPADDQ       X1, X0, X0
	VPSHUFD      $0x4e, X0, X1
	VPADDQ       X1, X0, X0
	VMOVQ        X0, (DI)(AX*8)
	MOVQ         DX, BX
	INCQ         AX

check:
	CMPQ AX, R10
	JB   run

done:
	MOVQ         AX, runs+80(FP)
	VEXTRACTI128 $1, Y14, X1
	VPOR         X1, X14, X0
	VPSHUFD      $0x4e, X0, X1
	VPOR         X1, X0, X0
	VMOVQ        X0, biased+88(FP)
	VZEROUPPER
	RET
