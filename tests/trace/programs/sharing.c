/* Four threads count. The first argument says where: `neighbours` in one line, `apart` in a line each, `together` in
 * one word, `locked` in one word under a mutex, and `phases` in one line but in turn. With a second, they really run
 * one after the other, or nearly. Built with OpenMP, they are a team. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>
#endif

enum { THREADS = 4, STEPS = 20000 };

static _Alignas(256) volatile long neighbours[THREADS];
static _Alignas(256) volatile long apart[THREADS][32];
static _Alignas(256) atomic_long together;
static _Alignas(256) long locked;
static _Alignas(256) pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Alignas(256) pthread_barrier_t barrier;
static char mode;
static int is_staggered;

static void count_in_phases(long thread)
{
    for (long phase = 0; phase < THREADS; phase++) {
        for (int step = 0; phase == thread && step < STEPS; step++)
            neighbours[thread]++;
#ifdef _OPENMP
#pragma omp barrier
#else
        pthread_barrier_wait(&barrier);
#endif
    }
}

static void *count(void *argument)
{
    const long thread = (long)argument;
    const char how = mode;
    usleep((useconds_t)(is_staggered * (THREADS - thread) * 10000));
    if (how == 'p')
        count_in_phases(thread);
    for (int step = 0; how != 'p' && step < STEPS; step++) {
        if (how == 'n') {
            neighbours[thread]++;
        } else if (how == 'a') {
            apart[thread][0]++;
        } else if (how == 't') {
            together++;
        } else {
            pthread_mutex_lock(&lock);
            locked++;
            pthread_mutex_unlock(&lock);
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    mode = argv[1][0];
    is_staggered = argc > 2;
    pthread_barrier_init(&barrier, NULL, THREADS);
#ifdef _OPENMP
#pragma omp parallel num_threads(THREADS)
    count((void *)(long)omp_get_thread_num());
#else
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, count, (void *)i);
    for (long i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
#endif
    long sum = together + locked;
    for (long i = 0; i < THREADS; i++)
        sum += neighbours[i] + apart[i][0];
    printf("%ld\n", sum);
    return 0;
}
