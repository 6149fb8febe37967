//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The processor's own prefetcher stops at the end of each page.
#define AHEAD 4096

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
	PREFETCHT0  AHEAD(SI)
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
	PREFETCHT0  AHEAD(SI)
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

// func unpackAtAVX2(dst unsafe.Pointer, src *byte, at *uint32, positions int, frame *unpackFrame, wide bool) (n int, ok bool)
TEXT ·unpackAtAVX2(SB), NOSPLIT|NOFRAME, $0-57
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         at+16(FP), R8
	MOVQ         positions+24(FP), R9
	MOVQ         frame+32(FP), AX
	MOVBLZX      wide+40(FP), R10
	VPBROADCASTD unpackFrame_first(AX), Y4
	VPBROADCASTD unpackFrame_last(AX), Y5
	VPBROADCASTD unpackFrame_width(AX), Y6
	VPBROADCASTD unpackFrame_mask(AX), Y8
	VPBROADCASTD unpackFrame_base(AX), Y9
	VPBROADCASTD unpackFrame_span(AX), Y10
	VPBROADCASTQ unpackFrame_base(AX), Y12
	VPCMPEQD     Y7, Y7, Y7
	VPSRLD       $29, Y7, Y7               // 7
	VPXOR        Y11, Y11, Y11             // the largest value so far
	XORL         CX, CX

loop:
	VMOVDQU    (R8)(CX*4), Y1
	VPSUBD     Y4, Y1, Y1
	VPMINUD    Y5, Y1, Y2
	VPCMPEQD   Y1, Y2, Y2        // the lanes that src holds; no others are loaded
	VMOVMSKPS  Y2, DX
	VPMULLD    Y6, Y1, Y1
	VPSRLD     $3, Y1, Y3
	VPAND      Y7, Y1, Y1
	VPXOR      Y0, Y0, Y0
	VPGATHERDD Y2, (SI)(Y3*1), Y0
	VPSRLVD    Y1, Y0, Y0
	VPAND      Y8, Y0, Y0
	VPMAXUD    Y0, Y11, Y11
	TESTL      R10, R10
	JNZ        widen
	VPADDD     Y9, Y0, Y0
	VMOVDQU    Y0, (DI)(CX*4)

next:
	CMPL DX, $0xff
	JNE  partial
	ADDQ $8, CX
	CMPQ CX, R9
	JB   loop
	JMP  done

widen:
	VEXTRACTI128 $1, Y0, X1
	VPMOVZXDQ    X0, Y0
	VPMOVZXDQ    X1, Y1
	VPADDQ       Y12, Y0, Y0
	VPADDQ       Y12, Y1, Y1
	VMOVDQU      Y0, (DI)(CX*8)
	VMOVDQU      Y1, 32(DI)(CX*8)
	JMP          next

partial:
	NOTL DX
	BSFL DX, DX
	ADDQ DX, CX

done:
	MOVQ     CX, n+48(FP)
	VPCMPGTD Y10, Y11, Y11
	VPTEST   Y11, Y11
	SETEQ    ok+56(FP)
	VZEROUPPER
	RET

// func skipAscendingAVX2(values *uint32, pairs int) int
TEXT ·skipAscendingAVX2(SB), NOSPLIT|NOFRAME, $0-24
	MOVQ values+0(FP), SI
	MOVQ pairs+8(FP), DX
	XORL CX, CX

loop:
	VMOVDQU   (SI)(CX*4), Y0
	VPMINUD   4(SI)(CX*4), Y0, Y1
	VPCMPEQD  Y0, Y1, Y1
	VMOVMSKPS Y1, AX
	CMPL      AX, $0xff
	JNE       done
	ADDQ      $8, CX
	CMPQ      CX, DX
	JB        loop

done:
	MOVQ CX, ret+16(FP)
	VZEROUPPER
	RET
