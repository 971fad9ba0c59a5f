#include "textflag.h"

DATA lanes<>+0(SB)/8, $0x0706050403020100
DATA lanes<>+8(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL lanes<>(SB), RODATA|NOPTR, $16

// func termsAVX512(buffer *int32, x *float32, n int) int
TEXT ·termsAVX512(SB), NOSPLIT, $0-32
	MOVQ         buffer+0(FP), DI
	MOVQ         x+8(FP), SI
	MOVQ         n+16(FP), CX
	VPMOVZXBD    lanes<>(SB), Z0 // the positions of this vector
	MOVL         $16, AX
	VPBROADCASTD AX, Z1
	MOVL         $0x7fffffff, AX
	VPBROADCASTD AX, Z2
	XORQ         BX, BX

loop:
	VPTESTMD      (SI), Z2, K1
	VPCOMPRESSD.Z Z0, K1, Z3
	VMOVDQU32     Z3, (DI)(BX*4)
	KMOVW         K1, AX
	POPCNTL       AX, AX
	ADDQ          AX, BX
	VPADDD        Z1, Z0, Z0
	ADDQ          $64, SI
	SUBQ          $16, CX
	JNE           loop
	MOVQ          BX, ret+24(FP)
	VZEROUPPER
	RET

// func termsAVX2(buffer *int32, x *float32, n int, clearBits *[256][8]uint8) int
TEXT ·termsAVX2(SB), NOSPLIT, $0-40
	MOVQ     buffer+0(FP), DI
	MOVQ     x+8(FP), SI
	MOVQ     n+16(FP), CX
	MOVQ     clearBits+24(FP), DX
	VPXOR    Y0, Y0, Y0           // the first position of this vector
	VPXOR    Y4, Y4, Y4
	VPCMPEQD Y2, Y2, Y2
	VPSLLD   $3, Y2, Y1           // −8
	VPSRLD   $1, Y2, Y2           // all but the sign
	XORQ     BX, BX

loop:
	VPAND     (SI), Y2, Y3
	VPCMPEQD  Y4, Y3, Y3
	VMOVMSKPS Y3, AX
	VPMOVZXBD (DX)(AX*8), Y3
	VPADDD    Y0, Y3, Y3
	VMOVDQU   Y3, (DI)(BX*4)
	XORL      $0xff, AX
	POPCNTL   AX, AX
	ADDQ      AX, BX
	VPSUBD    Y1, Y0, Y0
	ADDQ      $32, SI
	SUBQ      $8, CX
	JNE       loop
	MOVQ      BX, ret+32(FP)
	VZEROUPPER
	RET
