//go:build !purego

#include "textflag.h"

// COMPARE loads four hashes, and sets a bit for each that is below the bound as a signed number.
#define COMPARE(offset, hashes, bits) \
	VMOVDQU   offset(SI)(BX*8), hashes; \
	VPOR      hashes, Y15, Y15;         \
	VPCMPGTQ  hashes, Y0, Y3;           \
	VMOVMSKPD Y3, bits

// KEEP stores all four with the chosen ones first, and steps over those alone.
#define KEEP(hashes, bits) \
	SHLL    $5, bits;         \
	VMOVDQU (R9)(bits*1), Y3; \
	VPERMD  hashes, Y3, Y3;   \
	VMOVDQU Y3, (DI)(DX*8);   \
	POPCNTL bits, bits;       \
	ADDQ    bits, DX

// func keepBelowAVX2(dst, hashes []uint64, bound uint64, ahead int, lanes *[16][8]uint32) (kept, read int, marked bool)
TEXT ·keepBelowAVX2(SB), NOSPLIT, $0-89
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), R8
	MOVQ         hashes_base+24(FP), SI
	MOVQ         hashes_len+32(FP), CX
	VPBROADCASTQ bound+48(FP), Y0
	MOVQ         ahead+56(FP), R10
	LEAQ         (SI)(R10*8), R10
	MOVQ         lanes+64(FP), R9
	VPXOR        Y15, Y15, Y15
	XORL         DX, DX
	XORL         BX, BX
	SUBQ         $8, R8
	JLT          done
	SUBQ         $8, CX
	JLT          done

eight:
	PREFETCHT0 (R10)(BX*8)
	COMPARE(0, Y1, AX)
	COMPARE(32, Y2, R11)
	KEEP(Y1, AX)
	KEEP(Y2, R11)
	ADDQ $8, BX
	CMPQ DX, R8
	JGT  done
	CMPQ BX, CX
	JLE  eight

	// The last eight overlap those that are done, whose bits are cleared.
	MOVQ  BX, R12
	SUBQ  CX, R12
	MOVQ  CX, BX
	MOVL  $-1, R13
	SHLXL R12, R13, R13
	COMPARE(0, Y1, AX)
	COMPARE(32, Y2, R11)
	ANDL  R13, AX
	SHRL  $4, R13
	ANDL  R13, R11
	KEEP(Y1, AX)
	KEEP(Y2, R11)
	ADDQ  $8, BX

done:
	MOVQ      DX, kept+72(FP)
	MOVQ      BX, read+80(FP)
	VMOVMSKPD Y15, AX
	TESTL     AX, AX
	SETNE     marked+88(FP)
	VZEROUPPER
	RET
