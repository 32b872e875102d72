#include "cli/stack_guard.h"

#include "base/files.h"
#include "cli/output.h"

#include <clang-c/Index.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LIBCLANG_STACK_BYTES = 8 << 20, GUARD_GAP_BYTES = 1 << 20 };

static guintptr stack_top, stack_bytes;
static struct sigaction usual;

static void on_fault(int number, siginfo_t *fault, G_GNUC_UNUSED void *context)
{
    static const char message[] = "cachetrial: a source nests too deeply to be parsed; split its longest expression or "
                                  "chain of `else if`\n";
    if (stack_top - (guintptr)fault->si_addr < stack_bytes + GUARD_GAP_BYTES) {
        file_write_all(STDERR_FILENO, message, sizeof message - 1);
        _exit(STATUS_BAD_INPUT);
    }
    sigaction(number, &usual, NULL);
    raise(number);
}

void stack_guard_start(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY ||
        limit.rlim_cur < LIBCLANG_STACK_BYTES)
        return;
    stack_top = (guintptr)__builtin_frame_address(0);
    stack_bytes = limit.rlim_cur;
    /* Its own thread would have no second stack for a handler, and its own handler must not come after ours. */
    g_setenv("LIBCLANG_NOTHREADS", "1", true);
    clang_toggleCrashRecovery(true);
    static char spare[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, &usual);
}
