// As counters_x86_64.s.
	.section .init_array.00000,"aw",%init_array
	.balign 8
	.xword cachetrial_map_counters
	.text
	.balign 4
cachetrial_map_counters:
	hint 34 // bti c
	mov x0, -100 // AT_FDCWD
	adrp x1, cachetrial_counters_path
	add x1, x1, :lo12:cachetrial_counters_path
	mov x2, 2 // O_RDWR
	mov x8, 56 // openat
	svc 0
	mov x4, x0
	adrp x0, cachetrial_counters
	adrp x1, cachetrial_counters_bytes
	ldr x1, [x1, :lo12:cachetrial_counters_bytes]
	mov x2, 3 // PROT_READ | PROT_WRITE
	mov x3, 0x11 // MAP_SHARED | MAP_FIXED
	mov x5, 0
	mov x8, 222 // mmap
	svc 0
	mov x0, x4
	mov x8, 57 // close
	svc 0
	ret
