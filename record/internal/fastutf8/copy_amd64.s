//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func copyAVX2(dst, first, last *byte, t *lookups) bool
TEXT ·copyAVX2(SB), NOSPLIT, $0-33
	MOVQ           dst+0(FP), DX
	MOVQ           first+8(FP), SI
	MOVQ           last+16(FP), DI
	MOVQ           t+24(FP), AX
	SUBQ           SI, DX
	VBROADCASTI128 lookups_firstHigh(AX), Y8
	VBROADCASTI128 lookups_firstLow(AX), Y9
	VBROADCASTI128 lookups_secondHigh(AX), Y10
	VPBROADCASTB   lookups_lowNibble(AX), Y11
	VPBROADCASTB   lookups_third(AX), Y12
	VPBROADCASTB   lookups_fourth(AX), Y13
	VPBROADCASTB   lookups_top(AX), Y14
	VPXOR          Y7, Y7, Y7                  // every fault so far

block:
	VMOVDQU (SI), Y2
	VMOVDQU Y2, (SI)(DX*1)

	// Y0 is the faults of each byte with the one before it.
	VMOVDQU -1(SI), Y0
	VPSRLW  $4, Y0, Y1
	VPSRLW  $4, Y2, Y2
	VPAND   Y11, Y0, Y0
	VPAND   Y11, Y1, Y1
	VPAND   Y11, Y2, Y2
	VPSHUFB Y0, Y9, Y0
	VPSHUFB Y1, Y8, Y1
	VPSHUFB Y2, Y10, Y2
	VPAND   Y1, Y0, Y0
	VPAND   Y2, Y0, Y0

	// Y3 has the top bit of each byte that must be a third or a fourth.
	VMOVDQU  -2(SI), Y3
	VMOVDQU  -3(SI), Y4
	VPSUBUSB Y12, Y3, Y3
	VPSUBUSB Y13, Y4, Y4
	VPOR     Y4, Y3, Y3
	VPAND    Y14, Y3, Y3

	VPXOR Y3, Y0, Y0
	VPOR  Y0, Y7, Y7
	ADDQ  $const_blockSize, SI
	CMPQ  SI, DI
	JLS   block

	// The last block overlaps the one before it.
	SUBQ $const_blockSize, SI
	CMPQ SI, DI
	MOVQ DI, SI
	JNE  block

	VPTEST Y7, Y7
	SETEQ  ret+32(FP)
	VZEROUPPER
	RET
