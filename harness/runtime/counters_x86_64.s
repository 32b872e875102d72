# Maps the file cachetrial_counters_path over cachetrial_counters before any of the program's own code runs. It makes
# its own system calls, so that it links with any language's program. If one fails the counts stay zero.
	.section .init_array.00000,"aw",@init_array
	.balign 8
	.quad cachetrial_map_counters
	.text
cachetrial_map_counters:
	endbr64
	leaq cachetrial_counters_path(%rip), %rdi
	movl $2, %esi # O_RDWR
	movl $2, %eax # open
	syscall
	movq %rax, %r8
	leaq cachetrial_counters(%rip), %rdi
	movq cachetrial_counters_bytes(%rip), %rsi
	movl $3, %edx # PROT_READ | PROT_WRITE
	movl $0x11, %r10d # MAP_SHARED | MAP_FIXED
	xorl %r9d, %r9d
	movl $9, %eax # mmap
	syscall
	movq %r8, %rdi
	movl $3, %eax # close
	syscall
	ret
