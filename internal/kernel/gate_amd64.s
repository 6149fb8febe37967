//go:build !purego

#include "textflag.h"

// wordsAhead is how early a word's gates are fetched. The processor's own fetching stops at each page.
#define wordsAhead 32

// func keepAtMostAVX2(words []uint64, gates []byte, limit byte)
TEXT ·keepAtMostAVX2(SB), NOSPLIT, $0-49
	MOVQ         words_base+0(FP), DI
	MOVQ         words_len+8(FP), CX
	MOVQ         gates_base+24(FP), SI
	MOVBLZX      limit+48(FP), AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0
	MOVQ         SI, R8

check:
	CMPQ CX, $(wordsAhead+8)
	JAE  eight
	TESTQ CX, CX
	JNZ  word
	VZEROUPPER
	RET

eight:
	// Eight words without a row are skipped.
	VMOVDQU (DI), Y1
	VPOR    32(DI), Y1, Y1
	VPTEST  Y1, Y1
	JNZ     some
	ADDQ    $512, SI
	ADDQ    $64, DI
	SUBQ    $8, CX
	JMP     check

// KEEP sieves a word. A gate passes when the larger of it and the limit is the limit. For a word
// without a row it reads the first gates again, which spares both a branch and a cache miss.
#define KEEP \
	MOVQ      (DI), R9;       \
	MOVQ      SI, DX;         \
	TESTQ     R9, R9;         \
	CMOVQEQ   R8, DX;         \
	VPMAXUB   (DX), Y0, Y1;   \
	VPMAXUB   32(DX), Y0, Y2; \
	VPCMPEQB  Y0, Y1, Y1;     \
	VPCMPEQB  Y0, Y2, Y2;     \
	VPMOVMSKB Y1, AX;         \
	VPMOVMSKB Y2, BX;         \
	SHLQ      $32, BX;        \
	ORQ       BX, AX;         \
	ANDQ      R9, AX;         \
	MOVQ      AX, (DI);       \
	ADDQ      $64, SI;        \
	ADDQ      $8, DI;         \
	DECQ      CX

some:
	MOVL $8, R10

fetch:
	LEAQ       (64*wordsAhead)(SI), DX
	CMPQ       (8*wordsAhead)(DI), $0
	CMOVQEQ    R8, DX
	PREFETCHT0 (DX)
	KEEP
	DECL       R10
	JNZ        fetch
	JMP        check

word:
	KEEP
	JMP check
