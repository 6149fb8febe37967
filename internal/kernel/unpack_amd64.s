//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func unpack32AVX2(dst unsafe.Pointer, src *byte, groups, width int, plan *unpackPlan, mask, base, span uint64) bool
TEXT ·unpack32AVX2(SB), NOSPLIT|NOFRAME, $0-65
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         groups+16(FP), CX
	MOVQ         width+24(FP), DX
	MOVQ         plan+32(FP), AX
	VPBROADCASTQ mask+40(FP), Y8
	VPBROADCASTQ base+48(FP), Y9
	VPBROADCASTQ span+56(FP), Y10
	VPSHUFD      $0, Y8, Y8
	VPSHUFD      $0, Y9, Y9
	VPSHUFD      $0, Y10, Y10
	VMOVDQU      unpackPlan_shuffle(AX), Y4
	VMOVDQU      unpackPlan_shifts(AX), Y6
	MOVQ         (unpackPlan_loads+8)(AX), R8
	VPXOR        Y11, Y11, Y11                 // the largest value so far
	PCALIGN      $32

loop:
	VMOVDQU     (SI), X0
	VINSERTI128 $1, (SI)(R8*1), Y0, Y0
	VPSHUFB     Y4, Y0, Y0
	VPSRLVD     Y6, Y0, Y0
	VPAND       Y8, Y0, Y0
	VPMAXUD     Y0, Y11, Y11
	VPADDD      Y9, Y0, Y0
	VMOVDQU     Y0, (DI)
	ADDQ        DX, SI
	ADDQ        $32, DI
	DECQ        CX
	JNZ         loop

	VPCMPGTD Y10, Y11, Y11
	VPTEST   Y11, Y11
	SETEQ    ret+64(FP)
	VZEROUPPER
	RET

// func unpack64AVX2(dst unsafe.Pointer, src *byte, groups, width int, plan *unpackPlan, mask, base, span uint64) bool
TEXT ·unpack64AVX2(SB), NOSPLIT|NOFRAME, $0-65
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         groups+16(FP), CX
	MOVQ         width+24(FP), DX
	MOVQ         plan+32(FP), AX
	VPBROADCASTQ mask+40(FP), Y8
	VPBROADCASTQ base+48(FP), Y9
	VPBROADCASTQ span+56(FP), Y10
	VMOVDQU      unpackPlan_shuffle(AX), Y4
	VMOVDQU      (unpackPlan_shuffle+32)(AX), Y5
	VMOVDQU      unpackPlan_shifts(AX), Y6
	VMOVDQU      (unpackPlan_shifts+32)(AX), Y7
	MOVQ         (unpackPlan_loads+8)(AX), R8
	MOVQ         (unpackPlan_loads+16)(AX), R9
	MOVQ         (unpackPlan_loads+24)(AX), R10

	// AVX2 compares only signed numbers, so both sides have their top bit flipped.
	VPCMPEQQ Y12, Y12, Y12
	VPSLLQ   $63, Y12, Y12
	VPXOR    Y12, Y10, Y10
	VPXOR    Y11, Y11, Y11 // not zero once a value has passed span
	PCALIGN  $32

loop:
	VMOVDQU     (SI), X0
	VMOVDQU     (SI)(R9*1), X1
	VINSERTI128 $1, (SI)(R8*1), Y0, Y0
	VINSERTI128 $1, (SI)(R10*1), Y1, Y1
	VPSHUFB     Y4, Y0, Y0
	VPSHUFB     Y5, Y1, Y1
	VPSRLVQ     Y6, Y0, Y0
	VPSRLVQ     Y7, Y1, Y1
	VPAND       Y8, Y0, Y0
	VPAND       Y8, Y1, Y1
	VPXOR       Y12, Y0, Y2
	VPXOR       Y12, Y1, Y3
	VPCMPGTQ    Y10, Y2, Y2
	VPCMPGTQ    Y10, Y3, Y3
	VPOR        Y2, Y3, Y2
	VPOR        Y2, Y11, Y11
	VPADDQ      Y9, Y0, Y0
	VPADDQ      Y9, Y1, Y1
	VMOVDQU     Y0, (DI)
	VMOVDQU     Y1, 32(DI)
	ADDQ        DX, SI
	ADDQ        $64, DI
	DECQ        CX
	JNZ         loop

	VPTEST Y11, Y11
	SETEQ  ret+64(FP)
	VZEROUPPER
	RET

// AVX2 cannot convert 64-bit integers. But the doubles from 2^52 to 2^53 are consecutive integers,
// so adding n to the bits of 1.5 * 2^52, then subtracting that double, gives n exactly.
//
// func unpackDecimalsAVX2(dst *float64, digits *int64, groups int, divisor float64)
TEXT ·unpackDecimalsAVX2(SB), NOSPLIT|NOFRAME, $0-32
	MOVQ         dst+0(FP), DI
	MOVQ         digits+8(FP), SI
	MOVQ         groups+16(FP), CX
	VBROADCASTSD divisor+24(FP), Y2
	MOVQ         $0x4338000000000000, AX
	VMOVQ        AX, X1
	VPBROADCASTQ X1, Y1
	MOVQ         $0x3ff0000000000000, AX // 1.0
	CMPQ         AX, divisor+24(FP)
	JEQ          whole

scaled:
	VPADDQ  (SI), Y1, Y0
	VSUBPD  Y1, Y0, Y0
	VDIVPD  Y2, Y0, Y0
	VMOVUPD Y0, (DI)
	ADDQ    $32, SI
	ADDQ    $32, DI
	DECQ    CX
	JNZ     scaled
	VZEROUPPER
	RET

whole:
	VPADDQ  (SI), Y1, Y0
	VSUBPD  Y1, Y0, Y0
	VMOVUPD Y0, (DI)
	ADDQ    $32, SI
	ADDQ    $32, DI
	DECQ    CX
	JNZ     whole
	VZEROUPPER
	RET
