/* The parallel jobs of process.h. */
#include "base/process.h"

#include <sched.h>

typedef struct {
    void (*job)(size_t index, void *data);
    void *data;
    GAsyncQueue *finished;
} Jobs;

/* A task is its index plus one, because GLib's queues refuse NULL. */
static void run_task(void *task, void *data)
{
    Jobs *jobs = data;
    jobs->job(GPOINTER_TO_SIZE(task) - 1, jobs->data);
    g_async_queue_push(jobs->finished, task);
}

/* g_get_num_processors counts the whole machine, even under taskset or in a cpuset. */
static int usable_cpu_count(void)
{
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : (int)g_get_num_processors();
}

void process_parallel(size_t count, void (*job)(size_t index, void *data), void *data, Progress *progress,
                      const char *label)
{
    if (count == 0)
        return;
    g_autoptr(GAsyncQueue) finished = g_async_queue_new();
    Jobs jobs = {job, data, finished};
    GThreadPool *pool = g_thread_pool_new(run_task, &jobs, (int)MIN((size_t)usable_cpu_count(), count), true, NULL);
    for (size_t i = 0; i < count; i++)
        g_thread_pool_push(pool, GSIZE_TO_POINTER(i + 1), NULL);
    for (size_t done = 0; done < count; done++) {
        progress_update(progress, label, (double)done / (double)count);
        g_async_queue_pop(finished);
    }
    progress_update(progress, label, 1);
    g_thread_pool_free(pool, false, true);
}
