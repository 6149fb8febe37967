// EACH_FILLED_WORD walks the CX words at SI, 32 at a time, for as long as DX is at most R8. It leaves
// the number of words that it finished in BX.
//
// LIST sets a bit of R11 for each of the 32 words from BX that is not zero, and the zero flag if there is none.
// WRITE takes word R15, whose first position is R12 (counting from R10), and advances DX from 0.
#define EACH_FILLED_WORD(LIST, WRITE) \
	XORL   DX, DX;       \
	XORL   BX, BX;       \
	CMPQ   DX, R8;       \
	JGT    done;         \
block:                   \
	MOVQ   CX, AX;       \
	SUBQ   BX, AX;       \
	JLE    finished;     \
	CMPQ   AX, $32;      \
	JB     tail;         \
	LIST;                \
	JNZ    word;         \
	ADDQ   $32, BX;      \
	JMP    block;        \
tail:                    \
	MOVL   $-1, R11;     \
	BZHIL  AX, R11, R11; \
word:                    \
	TZCNTL R11, R15;     \
	ADDQ   BX, R15;      \
	MOVL   R15, R12;     \
	SHLL   $6, R12;      \
	ADDL   R10, R12;     \
	WRITE;               \
	CMPQ   DX, R8;       \
	JGT    full;         \
	BLSRL  R11, R11;     \
	JNZ    word;         \
	ADDQ   $32, BX;      \
	JMP    block;        \
full:                    \
	LEAQ   1(R15), CX;   \
finished:                \
	MOVQ   CX, BX;       \
done:
