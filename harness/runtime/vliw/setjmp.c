/* For native builds. On the model, the compiler supplies these two. */
#include <setjmp.h>

#if defined(__x86_64__)
__asm__(".pushsection .text\n"
        ".weak setjmp, longjmp\n"
        "setjmp:\n"
        "    movq %rbx, (%rdi); movq %rbp, 8(%rdi); movq %r12, 16(%rdi); movq %r13, 24(%rdi)\n"
        "    movq %r14, 32(%rdi); movq %r15, 40(%rdi)\n"
        "    popq %rdx; movq %rsp, 48(%rdi); movq %rdx, 56(%rdi)\n"
        "    xorl %eax, %eax; pushq %rdx; ret\n"
        "longjmp:\n"
        "    movq (%rdi), %rbx; movq 8(%rdi), %rbp; movq 16(%rdi), %r12; movq 24(%rdi), %r13\n"
        "    movq 32(%rdi), %r14; movq 40(%rdi), %r15; movq 48(%rdi), %rsp\n"
        "    cmpl $1, %esi; movl %esi, %eax; adcl $0, %eax; jmpq *56(%rdi)\n"
        ".popsection");
#elif defined(__aarch64__)
__asm__(".macro move_preserved pair\n"
#ifdef __ILP32__
        "    mov w0, w0\n"
#endif
        "    \\pair x19, x20, [x0]; \\pair x21, x22, [x0, 16]; \\pair x23, x24, [x0, 32]\n"
        "    \\pair x25, x26, [x0, 48]; \\pair x27, x28, [x0, 64]; \\pair x29, x30, [x0, 80]\n"
        "    \\pair d8, d9, [x0, 96]; \\pair d10, d11, [x0, 112]; \\pair d12, d13, [x0, 128]\n"
        "    \\pair d14, d15, [x0, 144]\n"
        ".endm\n"
        ".pushsection .text\n"
        ".weak setjmp, longjmp\n"
        ".balign 4\n"
        "setjmp:\n"
        "    move_preserved stp\n"
        "    mov x1, sp; str x1, [x0, 160]; mov w0, 0; ret\n"
        "longjmp:\n"
        "    move_preserved ldp\n"
        "    ldr x2, [x0, 160]; mov sp, x2; cmp w1, 0; csinc w0, w1, wzr, ne; ret\n"
        ".popsection");
#endif
