/* Linked into a sampled program: logs its heap blocks. The profiler adds a line that uses one of the macros at the end
 * for each allocator that the program calls, and links with --wrap. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "runtime/heap_log.h"

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

enum { KNOWN_SETS = 512, KNOWN_WAYS = 4 };

/* Unwinding takes microseconds. A stack that was unwound before is recognised instead, by its return addresses still
 * being where they lay. */
typedef struct {
    uintptr_t frame; /* the wrapper's; 0 if the places are not known */
    CallStack stack;
    const uint64_t *places[HEAP_LOG_CALLS];
} KnownStack;

typedef struct {
    HeapLog log;
    /* Past the end of the file, in memory of our own. */
    _Alignas(1 << 16) KnownStack known[KNOWN_SETS][KNOWN_WAYS];
    unsigned turn;
    uint64_t latest;
    bool is_locked;
} Logger;

static Logger *logger;

static int describe_executable(struct dl_phdr_info *executable, size_t bytes, void *data)
{
    (void)bytes;
    HeapLog *log = data;
    log->bias = executable->dlpi_addr;
    for (const ElfW(Phdr) *part = executable->dlpi_phdr; part < executable->dlpi_phdr + executable->dlpi_phnum; part++)
        if (part->p_type == PT_LOAD && (part->p_flags & PF_X)) {
            log->code = log->code ? log->code : log->bias + part->p_vaddr;
            log->code_end = log->bias + part->p_vaddr + part->p_memsz;
        }
    return 1;
}

static void stop_logging(void)
{
    logger = NULL;
}

/* By the system call, since mmap is wrapped. */
static void *map(void *at, size_t bytes, int flags, int descriptor)
{
    return (void *)syscall(SYS_mmap, at, bytes, PROT_READ | PROT_WRITE, flags, descriptor, 0);
}

__attribute__((constructor(101))) static void start_logging(void)
{
    const char *path = getenv(HEAP_LOG_VARIABLE);
    const int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    Logger *own = map(NULL, sizeof *own, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    const bool is_mapped = own != MAP_FAILED && map(own, sizeof own->log, MAP_SHARED | MAP_FIXED, file) != MAP_FAILED;
    close(file);
    if (!is_mapped || !__sync_bool_compare_and_swap(&own->log.process, 0, (uint32_t)getpid()))
        return;
    dl_iterate_phdr(describe_executable, &own->log);
    own->log.own_start = (uintptr_t)own;
    own->log.own_end = (uintptr_t)(own + 1);
    __atomic_store_n(&own->log.is_described, 1, __ATOMIC_RELEASE);
    pthread_atfork(NULL, NULL, stop_logging);
    logger = own;
}

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void lock(void)
{
    while (__atomic_test_and_set(&logger->is_locked, __ATOMIC_ACQUIRE))
        sched_yield();
}

static void unlock(void)
{
    __atomic_clear(&logger->is_locked, __ATOMIC_RELEASE);
}

/* With the lock held. */
static void append(uint64_t nanoseconds, uintptr_t block, uint64_t bytes, const CallStack *stack)
{
    HeapLog *log = &logger->log;
    while (log->written - __atomic_load_n(&log->read, __ATOMIC_ACQUIRE) == HEAP_LOG_RECORDS)
        sched_yield();
    HeapRecord *record = &log->records[log->written % HEAP_LOG_RECORDS];
    record->nanoseconds = logger->latest = nanoseconds > logger->latest ? nanoseconds : logger->latest;
    record->block = block;
    record->bytes = bytes;
    if (stack)
        record->stack = *stack;
    else
        record->stack.depth = 0;
    __atomic_store_n(&log->written, log->written + 1, __ATOMIC_RELEASE);
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data)
{
    KnownStack *found = data;
    const uint64_t call = _Unwind_GetIP(context), *place = (const uint64_t *)_Unwind_GetCFA(context) - 1;
    if (!call)
        return _URC_END_OF_STACK;
    if (!found->stack.depth && call != found->stack.calls[0])
        return _URC_NO_REASON; /* one of ours */
    if (*place != call)
        found->frame = 0; /* as on AArch64, where a frame keeps it anywhere */
    found->places[found->stack.depth] = place;
    found->stack.calls[found->stack.depth++] = call;
    return found->stack.depth == HEAP_LOG_CALLS ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static bool is_current(const KnownStack *known, uintptr_t frame)
{
    uint64_t same = 0;
    while (known->frame == frame && same < known->stack.depth && *known->places[same] == known->stack.calls[same])
        same++;
    return same && same == known->stack.depth;
}

__attribute__((unused)) static void log_block(uint64_t began, uintptr_t block, uint64_t bytes, uintptr_t frame,
                                              uintptr_t caller)
{
    static _Thread_local bool is_unwinding; /* which may allocate */
    if (!logger || !block || block == (uintptr_t)MAP_FAILED || is_unwinding)
        return;
    KnownStack *set = logger->known[((frame ^ caller << 20) * 0x9E3779B97F4A7C15 >> 32) % KNOWN_SETS], *known = set;
    lock();
    while (known < set + KNOWN_WAYS && !is_current(known, frame))
        known++;
    if (known == set + KNOWN_WAYS) {
        unlock();
        KnownStack found = {.frame = frame, .stack.calls = {caller}};
        is_unwinding = true;
        _Unwind_Backtrace(add_frame, &found);
        is_unwinding = false;
        if (!found.stack.depth)
            found = (KnownStack){.stack = {1, {caller}}};
        lock();
        *(known = &set[logger->turn++ % KNOWN_WAYS]) = found;
    }
    append(began, block, bytes, &known->stack);
    unlock();
}

__attribute__((unused)) static void log_free(uintptr_t block)
{
    if (!logger || !block)
        return;
    const uint64_t nanoseconds = now();
    lock();
    append(nanoseconds, block, 0, NULL);
    unlock();
}

/* The macros are those of trace/probe/wrappers.c. Arguments pass through as words. */
#define WORDS uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f
#define WRAPPER(name)                                                                                                  \
    uintptr_t __real_##name(WORDS);                                                                                    \
    __attribute__((weak)) uintptr_t __wrap_##name(WORDS)

#define LOGS(name, freed, block, bytes)                                                                                \
    WRAPPER(name)                                                                                                      \
    {                                                                                                                  \
        log_free(freed);                                                                                               \
        const uint64_t began = now();                                                                                  \
        const uintptr_t result = __real_##name(a, b, c, d, e, f);                                                      \
        log_block(began, block, bytes, (uintptr_t)__builtin_frame_address(0), (uintptr_t)__builtin_return_address(0)); \
        return result;                                                                                                 \
    }
#define ALLOCATES(name, bytes) LOGS(name, 0, result, bytes)
#define ALLOCATES_INTO(name) LOGS(name, 0, (int)result ? 0 : *(const uintptr_t *)a, c)
#define CLEARS(name) LOGS(name, 0, result, (a) * (b))
#define REALLOCATES(name, bytes) LOGS(name, a, result, bytes)
#define MAPS(name) LOGS(name, 0, result, b)
#define FREES(name)                                                                                                    \
    WRAPPER(name)                                                                                                      \
    {                                                                                                                  \
        log_free(a);                                                                                                   \
        return __real_##name(a, b, c, d, e, f);                                                                        \
    }
