/* Tells the profiler where threads start, meet and end, so that it can put their accesses in an order of its own. */
#ifndef CACHETRIAL_TRACER_THREADS_H
#define CACHETRIAL_TRACER_THREADS_H

#include "runtime/tracer_memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_BARRIERS = 256, MOST_SHARED_VARIABLES = 128 };

static pthread_key_t exit_hook;

static _Noreturn void give_up(const char *message);

/* Odd, unlike the addresses that are keys too. */
static inline uint64_t new_key(void)
{
    static uint64_t count;
    return 2 * __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED) + 1;
}

static inline void announce(TraceSync sync, uint64_t key, uint32_t number)
{
    publish((ChunkHead){.sync = sync, .key = key, .number = number});
}

static inline void end_thread(void *self)
{
    announce(SYNC_EXIT, (Word)self, 2);
}

static inline void begin_thread(Word stack_top, size_t stack_bytes)
{
    pthread_setspecific(exit_hook, (void *)pthread_self());
    emit_with_two(EVENT_STACK, stack_bytes, (Word)&cachetrial_pen, stack_top);
}

typedef struct {
    void *(*routine)(void *);
    void *argument;
    uint64_t key;
    size_t stack_bytes;
} Birth;

static inline void *run_thread(void *page)
{
    const Birth birth = *(const Birth *)page;
    raw_call(SYS_munmap, page, sizeof birth, 0);
    announce(SYNC_BEGIN, birth.key, 0);
    /* The C library keeps a thread's descriptor and variables at the top of its stack. */
    begin_thread(pthread_self(), birth.stack_bytes);
    return birth.routine(birth.argument);
}

static inline size_t stack_bytes_of(const pthread_attr_t *attributes)
{
    pthread_attr_t usual;
    size_t bytes = 0;
    pthread_attr_init(&usual);
    pthread_attr_getstacksize(attributes ? attributes : &usual, &bytes);
    pthread_attr_destroy(&usual);
    return bytes;
}

/* These two take the place of the library's, so that they also see std::thread's and OpenMP's calls. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's names are reserved */
__attribute__((weak, visibility("default"))) int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                                                void *(*routine)(void *), void *argument)
{
    __typeof__(pthread_create) *create = __extension__(__typeof__(create)) dlsym(RTLD_NEXT, "pthread_create");
    if (!is_traced())
        return create(thread, attributes, routine, argument);
    Birth *birth = (Birth *)syscall(SYS_mmap, 0L, sizeof *birth, (long)(PROT_READ | PROT_WRITE),
                                    (long)(MAP_PRIVATE | MAP_ANONYMOUS), -1L, 0L);
    if (birth == MAP_FAILED)
        return EAGAIN;
    const uint64_t key = new_key();
    *birth = (Birth){routine, argument, key, stack_bytes_of(attributes)};
    const int status = create(thread, attributes, run_thread, birth);
    if (status == 0)
        publish((ChunkHead){.sync = SYNC_SPAWN, .key = key, .number = 1, .thread = *thread});
    else
        raw_call(SYS_munmap, birth, sizeof *birth, 0);
    return status;
}

__attribute__((weak, visibility("default"))) int pthread_join(pthread_t thread, void **result)
{
    __typeof__(pthread_join) *join = __extension__(__typeof__(join)) dlsym(RTLD_NEXT, "pthread_join");
    announce(SYNC_MEET, thread, 2);
    return join(thread, result);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static struct {
    Word barrier;
    uint32_t parties;
} barriers[MOST_BARRIERS];

/* The newest takes the place of the oldest. */
static inline void note_barrier(Word barrier, uint32_t parties)
{
    static unsigned count;
    unsigned i = 0;
    while (i < MOST_BARRIERS && barriers[i].barrier != barrier)
        i++;
    if (i == MOST_BARRIERS)
        i = __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED) % MOST_BARRIERS;
    barriers[i].barrier = barrier;
    barriers[i].parties = parties;
}

static inline void meet_at(Word barrier)
{
    for (unsigned i = 0; i < MOST_BARRIERS; i++) {
        if (barriers[i].barrier == barrier) {
            announce(SYNC_MEET, barrier, barriers[i].parties);
            return;
        }
    }
}

static inline void set_napping(uint32_t is_napping)
{
    if (is_traced())
        __atomic_store_n(&writer.ring->is_napping, is_napping, __ATOMIC_RELAXED);
}

#define SIZES_BARRIER(name) BEFORE(name, note_barrier(a, (uint32_t)c))
#define WAITS_AT_BARRIER(name) BEFORE(name, meet_at(a))
#define NAPS(name)                                                                                                     \
    WRAPPER(name)                                                                                                      \
    {                                                                                                                  \
        set_napping(1);                                                                                                \
        const Word result = REAL(name);                                                                                \
        set_napping(0);                                                                                                \
        return result;                                                                                                 \
    }

/* OpenMP. A program that has a parallel region has these too. */
__attribute__((weak)) int omp_get_thread_num(void);
__attribute__((weak)) int omp_get_num_threads(void);

typedef struct {
    uint64_t key;
    uint32_t size;
} Team;

static __thread Team team;

typedef struct {
    uint64_t key;
    Word body;
    const Word *arguments;
} Region;

/* Returns the team that the thread was in. */
static inline Team enter_region(const Region *region)
{
    const Team outer = team;
    const uint32_t member = (uint32_t)omp_get_thread_num();
    team = (Team){region->key, (uint32_t)omp_get_num_threads()};
    if (team.size > 1)
        announce(member ? SYNC_BEGIN : SYNC_SPAWN, team.key, member ? member : team.size - 1);
    return outer;
}

static inline void meet_team(void)
{
    if (team.size > 1)
        announce(SYNC_MEET, team.key, team.size);
}

static inline void leave_region(Team outer)
{
    if (omp_get_thread_num())
        announce(SYNC_LEAVE, team.key, team.size);
    else
        meet_team();
    team = outer;
}

static inline void run_gnu_region(const Region *region)
{
    const Team outer = enter_region(region);
    ((void (*)(Word))region->body)(region->arguments[0]);
    leave_region(outer);
}

/* LLVM's runtime passes each shared variable as an argument. A function ignores those that it does not expect. */
#define FOUR(list, i) (list)[i], (list)[(i) + 1], (list)[(i) + 2], (list)[(i) + 3]
#define SIXTEEN(list, i) FOUR(list, i), FOUR(list, (i) + 4), FOUR(list, (i) + 8), FOUR(list, (i) + 12)
#define SIXTY_FOUR(list, i) SIXTEEN(list, i), SIXTEEN(list, (i) + 16), SIXTEEN(list, (i) + 32), SIXTEEN(list, (i) + 48)

static inline void run_llvm_region(Word thread, Word bound, const Region *region)
{
    const Team outer = enter_region(region);
    ((void (*)(Word, Word, ...))region->body)(thread, bound, SIXTY_FOUR(region->arguments, 0),
                                              SIXTY_FOUR(region->arguments, 64));
    leave_region(outer);
}

#define WAITS_FOR_TEAM(name) BEFORE(name, meet_team())

#define FORKS_GNU_TEAM(name)                                                                                           \
    void __real_##name(WORDS, Word g, Word h);                                                                         \
    void __wrap_##name(WORDS, Word g, Word h)                                                                          \
    {                                                                                                                  \
        const Region region = {new_key(), a, &b};                                                                      \
        __real_##name((Word)run_gnu_region, (Word)(&region), c, d, e, f, g, h);                                        \
    }

#define FORKS_LLVM_TEAM(name)                                                                                          \
    void __real_##name(Word place, int count, Word body, ...);                                                         \
    void __wrap_##name(Word place, int count, Word body, ...)                                                          \
    {                                                                                                                  \
        Word arguments[MOST_SHARED_VARIABLES];                                                                         \
        if (count > MOST_SHARED_VARIABLES)                                                                             \
            give_up("cachetrial: a parallel region shares over 128 variables; build it with gcc\n");                   \
        __builtin_va_list list;                                                                                        \
        __builtin_va_start(list, body);                                                                                \
        for (int i = 0; i < count; i++)                                                                                \
            arguments[i] = __builtin_va_arg(list, Word);                                                               \
        __builtin_va_end(list);                                                                                        \
        const Region region = {new_key(), body, arguments};                                                            \
        __real_##name(place, 1, (Word)run_llvm_region, &region);                                                       \
    }

#endif
