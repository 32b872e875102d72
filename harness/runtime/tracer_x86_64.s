# What the probes call. Neither changes a register; cachetrial_check keeps the flags too.
	.text
	.globl cachetrial_check, cachetrial_turn
	.hidden cachetrial_check, cachetrial_turn
	.p2align 4
cachetrial_check:
	pushq %rax
	pushq %rcx
	lahf
	seto %al
	movq %fs:cachetrial_pen@tpoff, %rcx
	cmpq %fs:cachetrial_pen@tpoff+8, %rcx
	jae 2f
1:	addb $127, %al
	sahf
	popq %rcx
	popq %rax
	ret
2:	call cachetrial_turn
	jmp 1b

cachetrial_turn:
	pushq %rbp
	movq %rsp, %rbp
	andq $-16, %rsp
	.irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, r11
	pushq %\register
	.endr
	call cachetrial_refill
	.irp register, r11, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
	popq %\register
	.endr
	leave
	ret
	.section .note.GNU-stack,"",@progbits
