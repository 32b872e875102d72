/* Runs a program for the VLIW model on this machine. The program is compiled for 32-bit pointers in 64-bit mode (x32 or
 * ILP32), which needs nothing of the kernel as long as all its memory lies in the first 2 GiB. This file is ordinary
 * 64-bit code: it moves the stack there, and gives the model's C library its services. */
#include "runtime/vliw/include/vliw_system.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum { STACK_ADDRESS = 0x40000000, STACK_BYTES = 64 << 20, HEAP_END = 0x7FFF0000, HEAP_ALIGNMENT = 32, ABORTED = 134 };

static char **arguments;
static long heap_end = STACK_ADDRESS + STACK_BYTES;

/* host_map takes the kernel's stack, and returns ours. */
#if defined(__x86_64__)
__asm__(".text; .globl host_start; host_start: mov %rsp, %rdi; call host_map; mov %rax, %rsp; call _start");

static long call_kernel(long number, long first, long second, long third, long fourth)
{
    register long r10 __asm__("r10") = fourth, r8 __asm__("r8") = -1, r9 __asm__("r9") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}
#else
__asm__(".text; .balign 4; .globl host_start; host_start: mov x0, sp; bl host_map; mov sp, x0; bl _start");

static long call_kernel(long number, long first, long second, long third, long fourth)
{
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = first, x1 __asm__("x1") = second;
    register long x2 __asm__("x2") = third, x3 __asm__("x3") = fourth, x4 __asm__("x4") = -1, x5 __asm__("x5") = 0;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    return x0;
}
#endif

long host_map(char **stack)
{
    arguments = stack + 1;
    if (call_kernel(SYS_mmap, STACK_ADDRESS, HEAP_END - STACK_ADDRESS, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE) != STACK_ADDRESS)
        __builtin_trap();
    return STACK_ADDRESS + STACK_BYTES;
}

/* The program has the name that it has on the model. */
static long copy_arguments(char *to, long bytes)
{
    long length = 0;
    for (char **word = arguments; *word; word++) {
        const char *at = word == arguments ? PROGRAM_NAME : *word;
        do
            if (length++ < bytes)
                *to++ = *at;
        while (*at++);
    }
    return length;
}

static long grow(long bytes)
{
    const long start = heap_end;
    if (bytes < 0 || bytes > HEAP_END - start)
        return -1;
    heap_end += (bytes + HEAP_ALIGNMENT - 1) / HEAP_ALIGNMENT * HEAP_ALIGNMENT;
    return start;
}

/* A pipe may take or give less than it is asked for, which the model never does. */
static long transfer(long number, long descriptor, long address, long bytes)
{
    long done = 0, count = 1;
    while (done < bytes && (count = call_kernel(number, descriptor, address + done, bytes - done, 0)) > 0)
        done += count;
    return count < 0 ? count : done;
}

static long serve(int service, long first, long second, long third)
{
    switch (service) {
    case SERVICE_EXIT:
    case SERVICE_ABORT:
        return call_kernel(SYS_exit_group, service == SERVICE_EXIT ? first : ABORTED, 0, 0, 0);
    case SERVICE_ARGUMENTS:
        return copy_arguments((char *)first, second);
    case SERVICE_GROW:
        return grow(first);
    case SERVICE_OPEN:
        return call_kernel(SYS_openat, AT_FDCWD, first,
                           (second & OPEN_WRITE ? O_RDWR : O_RDONLY) | (second & OPEN_CREATE ? O_CREAT : 0) |
                               (second & OPEN_TRUNCATE ? O_TRUNC : 0) | (second & OPEN_APPEND ? O_APPEND : 0),
                           0666);
    case SERVICE_REMOVE:
        return call_kernel(SYS_unlinkat, AT_FDCWD, first, 0, 0);
    case SERVICE_CLOSE:
        return call_kernel(SYS_close, first, 0, 0, 0);
    case SERVICE_READ:
    case SERVICE_WRITE:
        return transfer(service == SERVICE_READ ? SYS_read : SYS_write, first, second, (unsigned)third);
    case SERVICE_SEEK:
        return call_kernel(SYS_lseek, first, second, third, 0);
    default:
        return service == SERVICE_MEASURE ? 0 : -1;
    }
}

int __vliw_system(int service, int first, int second, int third)
{
    const long answer = serve(service, first, second, third);
    return answer < 0 ? -1 : (int)answer;
}
