#include "platform/sampler.h"

#include "platform/counters.h"

#include <asm/perf_regs.h>
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* An ordinary user may lock 512 KiB for each CPU, less what their other tools hold; most may lock some more. */
enum { MOST_RING_BYTES = 4 << 20, ALL_RINGS_BYTES = 8 << 20, USUAL_RING_BYTES = 512 << 10, RECORD_WORDS = 32 };

#ifdef __aarch64__
#define REGISTERS (1ULL << PERF_REG_ARM64_X29 | 1ULL << PERF_REG_ARM64_LR | 1ULL << PERF_REG_ARM64_SP)
#else
#define REGISTERS (1ULL << PERF_REG_X86_BP | 1ULL << PERF_REG_X86_SP)
#endif

/* An inherited event can be mapped only if it is bound to a CPU, so there is one for each. */
typedef struct {
    int descriptor, leader;
    struct perf_event_mmap_page *page; /* NULL until it is mapped */
} Ring;

struct Sampler {
    GArray *rings;
    size_t page_bytes, ring_bytes;
    guint64 period; /* 0 if each sample has its own */
    guint64 lost;
};

static int open_on(struct perf_event_attr attr, int cpu, int leader)
{
    attr.disabled = attr.enable_on_exec = leader < 0;
    attr.inherit = attr.use_clockid = true;
    attr.clockid = CLOCK_MONOTONIC;
    for (;; attr.precise_ip--) {
        const int descriptor = (int)syscall(SYS_perf_event_open, &attr, 0, cpu, leader, PERF_FLAG_FD_CLOEXEC);
        if (descriptor >= 0 || attr.precise_ip <= 1)
            return descriptor;
    }
}

/* 0, or the errno. */
static int add_ring(Sampler *sampler, const SampledEvent *event, int cpu)
{
    struct perf_event_attr attr = event->attr;
    /* A software event that is asked for its period ignores the one that it was given. */
    attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_USER |
                       PERF_SAMPLE_STACK_USER | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC |
                       (attr.freq ? PERF_SAMPLE_PERIOD : 0);
    attr.sample_regs_user = REGISTERS;
    attr.sample_stack_user = sizeof(guint64);
    attr.watermark = true;
    attr.wakeup_watermark = USUAL_RING_BYTES / 8;
    Ring ring = {.leader = event->has_leader ? open_on(event->leader, cpu, -1) : -1};
    if (event->has_leader && ring.leader < 0)
        return errno;
    ring.descriptor = open_on(attr, cpu, ring.leader);
    const int code = ring.descriptor < 0 ? errno : 0;
    if (!code)
        g_array_append_val(sampler->rings, ring);
    else if (ring.leader >= 0)
        close(ring.leader);
    return code;
}

static void unmap_rings(Sampler *sampler)
{
    for (unsigned i = 0; i < sampler->rings->len; i++) {
        Ring *ring = &g_array_index(sampler->rings, Ring, i);
        if (ring->page)
            munmap(g_steal_pointer(&ring->page), sampler->page_bytes + sampler->ring_bytes);
    }
}

static bool map_rings(Sampler *sampler)
{
    for (unsigned i = 0; i < sampler->rings->len; i++) {
        Ring *ring = &g_array_index(sampler->rings, Ring, i);
        void *memory = mmap(NULL, sampler->page_bytes + sampler->ring_bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                            ring->descriptor, 0);
        if (memory == MAP_FAILED) {
            unmap_rings(sampler);
            return false;
        }
        ring->page = memory;
    }
    return true;
}

static bool map_largest_rings(Sampler *sampler, GError **error)
{
    sampler->ring_bytes = MOST_RING_BYTES;
    while (sampler->ring_bytes > USUAL_RING_BYTES && sampler->ring_bytes * sampler->rings->len > ALL_RINGS_BYTES)
        sampler->ring_bytes /= 2;
    for (; sampler->ring_bytes >= sampler->page_bytes; sampler->ring_bytes /= 2)
        if (map_rings(sampler))
            return true;
    return fail_step(error, "--sample: no locked memory is left for the samples; raise kernel.perf_event_mlock_kb");
}

static const char *obstacle(const SampledEvent *event, int code)
{
    if (code == EACCES && !event->attr.exclude_kernel)
        return "this event sees the kernel too; run `sudo sysctl kernel.perf_event_paranoid=1`";
    return code == EMFILE ? "it takes a descriptor for each CPU; raise `ulimit -n`"
                          : counter_obstacle(code, counters_have_pmu());
}

Sampler *sampler_open(const SampledEvent *event, const char *name, GError **error)
{
    g_autoptr(Sampler) sampler = g_new0(Sampler, 1);
    sampler->rings = g_array_new(false, false, sizeof(Ring));
    sampler->page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    sampler->period = event->attr.freq ? 0 : event->attr.sample_period;
    /* A CPU that is offline, or a core of another kind, refuses. */
    int refusal = 0;
    for (int cpu = 0, cpus = (int)sysconf(_SC_NPROCESSORS_CONF); cpu < cpus && refusal != EMFILE; cpu++) {
        const int code = add_ring(sampler, event, cpu);
        refusal = !refusal || code == EMFILE ? code : refusal;
    }
    if (!sampler->rings->len || refusal == EMFILE) {
        fail_step(error, "--sample: cannot sample %s: %s", name, obstacle(event, refusal));
        return NULL;
    }
    return map_largest_rings(sampler, error) ? g_steal_pointer(&sampler) : NULL;
}

void sampler_close(Sampler *sampler)
{
    if (!sampler)
        return;
    unmap_rings(sampler);
    for (unsigned i = 0; i < sampler->rings->len; i++) {
        const Ring *ring = &g_array_index(sampler->rings, Ring, i);
        close(ring->descriptor);
        if (ring->leader >= 0)
            close(ring->leader);
    }
    g_array_unref(sampler->rings);
    g_free(sampler);
}

void sampler_wait(Sampler *sampler, int milliseconds)
{
    g_autofree struct pollfd *waits = g_new(struct pollfd, sampler->rings->len);
    for (unsigned i = 0; i < sampler->rings->len; i++)
        waits[i] = (struct pollfd){.fd = g_array_index(sampler->rings, Ring, i).descriptor, .events = POLLIN};
    poll(waits, sampler->rings->len, milliseconds);
}

bool sampler_decode(const guint64 *words, guint64 period, Sample *sample)
{
    *sample = (Sample){.instruction = words[0],
                       .process = (guint32)words[1],
                       .thread = (guint32)(words[1] >> 32),
                       .nanoseconds = words[2],
                       .address = words[3]};
    words += 4;
    sample->events = period ? period : *words++;
    if (*words++ != PERF_SAMPLE_REGS_ABI_NONE) {
        sample->frame_pointer = *words++;
#ifdef __aarch64__
        sample->return_address = *words++;
#endif
        sample->stack_pointer = *words++;
    }
    if (*words++) { /* the top of the stack, and how much of it could be read */
        if (!sample->return_address && words[1])
            sample->return_address = words[0];
        words += 2;
    }
    sample->latency_cycles = (guint32)*words;
    return (gint64)sample->address > 0 && (gint64)sample->instruction > 0;
}

/* A record may wrap round the end of the ring. */
static void copy_out(const Sampler *sampler, const Ring *ring, guint64 position, void *to, size_t bytes)
{
    const char *data = (const char *)ring->page + sampler->page_bytes;
    const size_t start = position % sampler->ring_bytes, first = MIN(bytes, sampler->ring_bytes - start);
    memcpy(to, data + start, first);
    memcpy((char *)to + first, data, bytes - first);
}

static void drain_ring(Sampler *sampler, const Ring *ring, GArray *samples)
{
    const guint64 head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    struct perf_event_header header;
    for (guint64 tail = ring->page->data_tail; tail < head; tail += header.size) {
        guint64 words[RECORD_WORDS] = {0};
        copy_out(sampler, ring, tail, &header, sizeof header);
        copy_out(sampler, ring, tail + sizeof header, words, MIN(header.size - sizeof header, sizeof words));
        Sample sample;
        if (header.type == PERF_RECORD_SAMPLE && sampler_decode(words, sampler->period, &sample))
            g_array_append_val(samples, sample);
        else if (header.type == PERF_RECORD_LOST)
            sampler->lost += words[1];
    }
    __atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
}

void sampler_drain(Sampler *sampler, GArray *samples)
{
    for (unsigned i = 0; i < sampler->rings->len; i++)
        drain_ring(sampler, &g_array_index(sampler->rings, Ring, i), samples);
}

guint64 sampler_lost(const Sampler *sampler)
{
    return sampler->lost;
}
