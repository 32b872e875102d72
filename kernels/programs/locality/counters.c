/* Two threads, each counting in a counter of its own.
 *
 *     counters THOUSANDS together|apart
 *
 * `together` has both counters in one cache line, so that they share it falsely. `apart` gives each a line. */
#include "../input.h"

#include <pthread.h>
#include <stdatomic.h>

/* Some processors have lines of 128 bytes, and others fetch lines in pairs. */
enum { THREADS = 2, APART_BYTES = 128 };

static _Alignas(APART_BYTES) atomic_long counters[(size_t)THREADS * APART_BYTES / sizeof(atomic_long)];
static long rounds;

static void *count(void *own)
{
    atomic_long *counter = own;
    for (long left = rounds; left > 0; left--)
        atomic_fetch_add_explicit(counter, left % 3, memory_order_relaxed);
    return NULL;
}

int main(int argc, char **argv)
{
    rounds = argc == 3 ? 1000L * input_count(argv[1]) : 0;
    const bool is_apart = rounds && strcmp(argv[2], "apart") == 0;
    if (!rounds || (!is_apart && strcmp(argv[2], "together") != 0)) {
        fputs("give THOUSANDS together|apart\n", stderr);
        return 2;
    }
    const size_t spacing = is_apart ? APART_BYTES / sizeof *counters : 1;
    pthread_t threads[THREADS];
    for (size_t t = 0; t < THREADS; t++)
        if (pthread_create(&threads[t], NULL, count, &counters[t * spacing]) != 0) {
            fputs("cannot start a thread\n", stderr);
            return 1;
        }
    for (size_t t = 0; t < THREADS; t++) {
        pthread_join(threads[t], NULL);
        printf("%ld\n", atomic_load(&counters[t * spacing]));
    }
    return 0;
}
