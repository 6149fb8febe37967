//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Both loops store a whole vector of a row's entries and then step over those that passed, so the
// only branch that can be mispredicted is the one for a row with more than a vector of them.
//
//	DI  the sieve     R8   starts   R11  bounds    R13  entries passed   SI  position in the row
//	AX  the row       R9   ends     R12  entries   R14  rows             R15 entries left in it
//	                  R10  groups

// rowsAhead is how early a row's first entries are fetched.
#define rowsAhead 24

DATA  sieveLanes<>+0(SB)/8, $0x0706050403020100
GLOBL sieveLanes<>(SB), RODATA|NOPTR, $8

#define ENTER \
	MOVQ      s+0(FP), DI;                 \
	MOVQ      rows_Starts_base+8(FP), R8;  \
	MOVQ      rows_Ends_base+32(FP), R9;   \
	MOVQ      rows_Groups_base+56(FP), R10; \
	MOVQ      bounds_base+80(FP), R11;     \
	MOVQ      bounds_len+88(FP), R14;      \
	MOVQ      Sieve_N(DI), R13;            \
	VPMOVZXBD sieveLanes<>(SB), Y14;       \
	XORL      AX, AX;                      \
	MOVL      (R8), SI;                    \
	ADDL      Sieve_Taken(DI), SI

// func siftHashesAVX2(s *Sieve, rows SieveRows, bounds, hashes []uint64) int
TEXT ·siftHashesAVX2(SB), NOSPLIT, $0-136
	ENTER
	MOVQ     hashes_base+104(FP), R12
	VPCMPEQQ Y13, Y13, Y13
	VPSLLQ   $63, Y13, Y13            // flipping the top bit makes a signed comparison unsigned
	VPXOR    Y12, Y12, Y12            // every hash that was loaded, ORed

row:
	LEAQ       rowsAhead(AX), BX
	CMPQ       BX, R14
	CMOVQGE    AX, BX
	MOVL       (R8)(BX*4), BX
	PREFETCHT0 (R12)(BX*8)
	PREFETCHT0 24(R12)(BX*8)

	MOVL         (R9)(AX*4), R15
	SUBQ         SI, R15
	JB           stop
	VPBROADCASTQ (R11)(AX*8), Y1
	VPXOR        Y13, Y1, Y1
	VPBROADCASTD (R10)(AX*4), X2

vector:
	LEAQ 4(SI), DX
	CMPQ DX, hashes_len+112(FP)
	JA   stop
	CMPQ R13, $const_SieveRoom
	JAE  stop

	VMOVDQU      (R12)(SI*8), Y0
	VMOVD        SI, X3
	VPBROADCASTD X3, X3
	VPADDD       X14, X3, X3
	VMOVDQU      Y0, Sieve_Hashes(DI)(R13*8)
	VMOVDQU      X2, Sieve_Groups(DI)(R13*4)
	VMOVDQU      X3, Sieve_Positions(DI)(R13*4)
	VPOR         Y0, Y12, Y12
	VPXOR        Y13, Y0, Y0
	VPCMPGTQ     Y0, Y1, Y0
	VMOVMSKPD    Y0, BX
	INCL         BX                          // carries into the first lane that failed
	BSFL         BX, BX
	CMPQ         BX, R15
	CMOVQHI      R15, BX
	ADDQ         BX, R13
	CMPL         BX, $4
	JNE          next
	MOVQ         DX, SI
	SUBQ         $4, R15
	JMP          vector

next:
	INCQ AX
	CMPQ AX, R14
	JAE  all
	MOVL (R8)(AX*4), SI
	JMP  row

all:
	XORL SI, SI
	JMP  leave

stop:
	SUBL (R8)(AX*4), SI

leave:
	MOVL      SI, Sieve_Taken(DI)
	MOVQ      R13, Sieve_N(DI)
	VMOVMSKPD Y12, BX
	TESTL     BX, BX
	SETNE     BX
	ORB       BX, Sieve_Marked(DI)
	MOVQ      AX, ret+128(FP)
	VZEROUPPER
	RET

#define SPREAD(from, x, y) \
	VMOVD        from, x; \
	VPBROADCASTD x, y

// func siftRanksAVX2(s *Sieve, rows SieveRows, bounds []uint32, packed []byte, width uint) int
TEXT ·siftRanksAVX2(SB), NOSPLIT, $0-144
	ENTER
	MOVQ     packed_base+104(FP), R12
	MOVQ     width+128(FP), CX
	SPREAD(CX, X8, Y8)
	VPMULLD  Y14, Y8, Y13             // each lane's first bit
	VPCMPEQD Y0, Y0, Y0
	VPSRLD   $31, Y0, Y9              // 1
	VPSRLD   $27, Y0, Y10             // 31
	VPSLLD   $5, Y9, Y11              // 32
	VPSLLVD  Y8, Y9, Y12
	VPSUBD   Y9, Y12, Y12             // a rank's bits

row:
	LEAQ       rowsAhead(AX), BX
	CMPQ       BX, R14
	CMOVQGE    AX, BX
	MOVL       (R8)(BX*4), BX
	IMULQ      CX, BX
	SHRQ       $3, BX
	PREFETCHT0 (R12)(BX*1)
	PREFETCHT0 31(R12)(BX*1)

	MOVL         (R9)(AX*4), R15
	SUBQ         SI, R15
	JB           stop
	VPBROADCASTD (R11)(AX*4), Y1
	VPBROADCASTD (R10)(AX*4), Y2

	// A rank lies across two words, Y4 and Y5, of the eight that are loaded. Eight ranks take whole
	// bytes, so the words and their shifts, Y6 and Y7, serve the whole row. DX is where the load ends.
	MOVQ   SI, DX
	IMULQ  CX, DX
	MOVL   DX, BX
	ANDL   $7, BX
	SHRQ   $3, DX
	ADDQ   $32, DX
	SPREAD(BX, X6, Y6)
	VPADDD Y13, Y6, Y6
	VPSRLD $5, Y6, Y4
	VPADDD Y9, Y4, Y5
	VPAND  Y10, Y6, Y6
	VPSUBD Y6, Y11, Y7

vector:
	CMPQ DX, packed_len+112(FP)
	JA   stop
	CMPQ R13, $const_SieveRoom
	JAE  stop

	VMOVDQU   -32(R12)(DX*1), Y0
	VPERMD    Y0, Y5, Y3
	VPERMD    Y0, Y4, Y0
	VPSLLVD   Y7, Y3, Y3
	VPSRLVD   Y6, Y0, Y0
	VPOR      Y3, Y0, Y0
	VPAND     Y12, Y0, Y0
	SPREAD(SI, X3, Y3)
	VPADDD    Y14, Y3, Y3
	VMOVDQU   Y0, Sieve_Ranks(DI)(R13*4)
	VMOVDQU   Y2, Sieve_Groups(DI)(R13*4)
	VMOVDQU   Y3, Sieve_Positions(DI)(R13*4)
	VPCMPGTD  Y0, Y1, Y0
	VMOVMSKPS Y0, BX
	INCL      BX
	BSFL      BX, BX
	CMPQ      BX, R15
	CMOVQHI   R15, BX
	ADDQ      BX, R13
	CMPL      BX, $8
	JNE       next
	ADDQ      CX, DX
	ADDQ      $8, SI
	SUBQ      $8, R15
	JMP       vector

next:
	INCQ AX
	CMPQ AX, R14
	JAE  all
	MOVL (R8)(AX*4), SI
	JMP  row

all:
	XORL SI, SI
	JMP  leave

stop:
	SUBL (R8)(AX*4), SI

leave:
	MOVL SI, Sieve_Taken(DI)
	MOVQ R13, Sieve_N(DI)
	MOVQ AX, ret+136(FP)
	VZEROUPPER
	RET
