/* Threads count, each in its own element of one line or, with -DONE_COUNTER, all in the same. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 4, ROUNDS = 50000 };
#ifdef CURED
enum { SPACING = 8 };
#else
enum { SPACING = 1 };
#endif

_Alignas(64) atomic_long counters[THREADS * SPACING];

static void *count(void *counter)
{
#if defined(ONE_COUNTER) && defined(CURED)
    volatile long own = 0;
    for (int i = 0; i < ROUNDS; i++)
        own += i & 1;
    atomic_fetch_add((atomic_long *)counter, own);
#else
    for (int i = 0; i < ROUNDS; i++)
        atomic_fetch_add((atomic_long *)counter, i & 1);
#endif
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    for (size_t t = 0; t < THREADS; t++)
#ifdef ONE_COUNTER
        pthread_create(&threads[t], NULL, count, counters);
#else
        pthread_create(&threads[t], NULL, count, &counters[t * SPACING]);
#endif
    long total = 0;
    for (size_t t = 0; t < THREADS; t++)
        pthread_join(threads[t], NULL);
    for (size_t t = 0; t < THREADS; t++)
        total += counters[t * SPACING];
    printf("%ld\n", total);
    return 0;
}
