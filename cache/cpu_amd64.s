#include "textflag.h"

// func prefetch(a, b unsafe.Pointer)
TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVQ       a+0(FP), AX
	MOVQ       b+8(FP), BX
	PREFETCHT0 (AX)
	PREFETCHT0 (BX)
	RET

// func prefetchBuckets(a, b unsafe.Pointer, lines int)
TEXT ·prefetchBuckets(SB), NOSPLIT, $0-24
	MOVQ       a+0(FP), AX
	MOVQ       b+8(FP), BX
	MOVQ       lines+16(FP), CX
	PREFETCHT0 (AX)
	PREFETCHT0 (BX)

next:
	DECQ       CX
	JLT        done
	ADDQ       $64, AX
	ADDQ       $64, BX
	PREFETCHT1 (AX)
	PREFETCHT1 (BX)
	JMP        next

done:
	RET
