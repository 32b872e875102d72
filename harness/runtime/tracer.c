/* What is linked into a traced program. It starts before the program's constructors, on a stack that lies at the same
 * place in its page whatever the environment, and never uses the program's heap. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "runtime/tracer_signals.h"
#include "runtime/tracer_threads.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));

typedef int Main(int argc, char **argv, char **environment);
int __real___libc_start_main(Main *program, int argc, char **argv, Word a, Word b, Word c, Word d);
int __wrap___libc_start_main(Main *program, int argc, char **argv, Word a, Word b, Word c, Word d);
/* NOLINTEND(bugprone-reserved-identifier) */

static const size_t LARGEST_STACK_BYTES = (size_t)4 << 30;

static Main *program_main;

/* Loops, since the library's functions are wrapped. */
static size_t size_of_text(const volatile char *text)
{
    size_t bytes = 1;
    while (*text++)
        bytes++;
    return bytes;
}

static _Noreturn void give_up(const char *message)
{
    (void)!write(STDERR_FILENO, message, size_of_text(message) - 1);
    _exit(EXIT_FAILURE);
}

__attribute__((visibility("hidden"))) void cachetrial_event(TraceEvent event, Word first, Word second, Word value)
{
    emit_with_two(event, first, second, value);
}

static void count_fork(void)
{
    if (trace_file)
        __atomic_fetch_add(&trace_file->forks, 1, __ATOMIC_RELAXED);
}

static void detach(void)
{
    trace_file = NULL;
    mute();
}

static void attach(Word stack_top)
{
    const char *path = getenv(TRACE_FILE_VARIABLE);
    if (!path)
        return;
    const int file = open(path, O_RDWR | O_CLOEXEC);
    TraceFile *mapped =
        (TraceFile *)syscall(SYS_mmap, 0L, file < 0 ? 0 : lseek(file, 0, SEEK_END), (long)(PROT_READ | PROT_WRITE),
                             (long)(MAP_SHARED | MAP_NORESERVE), (long)file, 0L);
    if (mapped == MAP_FAILED)
        give_up("cachetrial: cannot reach the profiler; check that /proc is mounted\n");
    close(file);
    madvise(mapped, sizeof *mapped + mapped->ring_count * sizeof(TraceRing), MADV_DONTDUMP);
    unsetenv(TRACE_FILE_VARIABLE);
    mapped->process_id = (uint32_t)getpid();
    trace_file = mapped;
    take_ring();
    pthread_atfork(count_fork, NULL, detach);
    pthread_key_create(&exit_hook, end_thread);
    emit_with_two(EVENT_IMAGE, (Word)sbrk(0), (Word)mapped, (Word)__ehdr_start);
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    begin_thread(stack_top, limit.rlim_cur < LARGEST_STACK_BYTES ? limit.rlim_cur : LARGEST_STACK_BYTES);
}

/* The kernel's copy of the arguments lies wherever the environment ends. The program's own name is left there, because
 * its length would move the stack. */
static int run_main(int argc, char **argv, char **environment)
{
    char **copies = __builtin_alloca(((size_t)argc + 1) * sizeof *copies);
    copies[0] = argv[0];
    for (int i = 1; i < argc; i++) {
        const size_t bytes = size_of_text(argv[i]);
        copies[i] = __builtin_alloca(bytes);
        for (size_t at = 0; at < bytes; at++)
            ((volatile char *)copies[i])[at] = argv[i][at];
    }
    copies[argc] = NULL;
    return program_main(argc, copies, environment);
}

int __wrap___libc_start_main(Main *program, int argc, char **argv, Word a, Word b, Word c, Word d) /* NOLINT */
{
    const Word frame = (Word)__builtin_frame_address(0);
    void *gap = __builtin_alloca(TRACE_PAGE_BYTES + frame % TRACE_PAGE_BYTES);
    __asm__ volatile("" : : "r"(gap) : "memory");
    program_main = program;
    attach(frame - frame % TRACE_PAGE_BYTES);
    return __real___libc_start_main(run_main, argc, argv, a, b, c, d);
}
