// What a probe calls, with the value in x0 and the tag in the word after the call. It changes only x0, x1 and x30.
	.text
	.globl cachetrial_note
	.hidden cachetrial_note
	.p2align 4
cachetrial_note:
	stp x2, x3, [sp, -16]!
1:	mrs x1, tpidr_el0
	add x1, x1, :tprel_hi12:cachetrial_pen, lsl 12
	add x1, x1, :tprel_lo12_nc:cachetrial_pen
	ldp x2, x3, [x1]
	sub x3, x2, x3
	tbz x3, 63, 2f
	ldr w3, [x30], 4
	str x0, [x2]
	str w3, [x2, 8]
	add x2, x2, 12
	str x2, [x1]
	ldp x2, x3, [sp], 16
	ret

2:	mrs x1, nzcv
	stp x0, x1, [sp, -144]!
	stp x4, x5, [sp, 16]
	stp x6, x7, [sp, 32]
	stp x8, x9, [sp, 48]
	stp x10, x11, [sp, 64]
	stp x12, x13, [sp, 80]
	stp x14, x15, [sp, 96]
	stp x16, x17, [sp, 112]
	stp x18, x30, [sp, 128]
	bl cachetrial_refill
	ldp x4, x5, [sp, 16]
	ldp x6, x7, [sp, 32]
	ldp x8, x9, [sp, 48]
	ldp x10, x11, [sp, 64]
	ldp x12, x13, [sp, 80]
	ldp x14, x15, [sp, 96]
	ldp x16, x17, [sp, 112]
	ldp x18, x30, [sp, 128]
	ldp x0, x1, [sp], 144
	msr nzcv, x1
	b 1b
	.section .note.GNU-stack,"",%progbits
