#include "platform/counters.h"

#include "platform/sysfs.h"

#include <errno.h>
#include <math.h>
#include <perfmon/pfmlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* libpfm's header for this brings its own copy of <linux/perf_event.h>, which may be older than the system's. */
#define __PERFMON_PERF_EVENT_H__ /* NOLINT(bugprone-reserved-identifier) */
#include <perfmon/pfmlib_perf_event.h>

static int open_event(const struct perf_event_attr *attr, int cpu)
{
    return (int)syscall(SYS_perf_event_open, attr, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static bool list_has_cpu(const char *list, int cpu)
{
    g_auto(GStrv) ranges = g_strsplit(list, ",", -1);
    for (GStrv range = ranges; *range; range++) {
        char *end;
        gint64 first = g_ascii_strtoll(*range, &end, 10);
        if (first <= cpu && cpu <= (*end == '-' ? g_ascii_strtoll(end + 1, NULL, 10) : first))
            return true;
    }
    return false;
}

/* On a hybrid CPU a generic event counts on the performance cores only, unless config names the other PMU. */
static void aim_at_core_kind(struct perf_event_attr *attr, int cpu)
{
    static const char folder[] = "/sys/bus/event_source/devices/cpu_atom";
    enum { PMU_TYPE_SHIFT = 32 };
    g_autofree char *cpus = sysfs_read(folder, "cpus");
    g_autofree char *type = sysfs_read(folder, "type");
    if ((attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE) && list_has_cpu(cpus, cpu))
        attr->config |= g_ascii_strtoull(type, NULL, 10) << PMU_TYPE_SHIFT;
}

const char *counter_encode(const char *name, int cpu, struct perf_event_attr *attr)
{
    /* Generic names come first: libpfm does not know recent CPUs, and its own "cycles" may be another event. */
    g_autofree char *generic = g_strconcat("perf::", name, NULL);
    pfm_perf_encode_arg_t encoding = {.attr = attr, .size = sizeof encoding};
    *attr = (struct perf_event_attr){.size = sizeof *attr};
    int status = pfm_initialize();
    if (status == PFM_SUCCESS && pfm_get_os_event_encoding(generic, PFM_PLM3, PFM_OS_PERF_EVENT, &encoding))
        status = pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);
    if (status != PFM_SUCCESS)
        return pfm_strerror(status);
    attr->disabled = true;
    attr->exclude_hv = true;
    attr->exclude_guest = false; /* some PMUs refuse to exclude it */
    attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    aim_at_core_kind(attr, cpu);
    return NULL;
}

/* 0 if the event opens, or else the errno. */
static int try_event(const struct perf_event_attr *attr, int cpu)
{
    int descriptor = open_event(attr, cpu);
    if (descriptor < 0)
        return errno;
    close(descriptor);
    return 0;
}

const char *counter_obstacle(int code, bool has_pmu)
{
    switch (code) {
    case 0:
        return NULL;
    case EACCES:
        return "the kernel keeps counters from this user; run `sudo sysctl kernel.perf_event_paranoid=2`";
    case EPERM:
    case ENOSYS:
        return "perf_event_open is blocked, as in most containers; start the container with --cap-add PERFMON";
    default:
        return has_pmu ? "this CPU does not have the event; choose another"
                       : "this machine has no performance counters (PMU), like most virtual machines; use a physical "
                         "machine or turn on the virtual PMU";
    }
}

bool counters_have_pmu(void)
{
    struct perf_event_attr cycles = {.type = PERF_TYPE_HARDWARE,
                                     .config = PERF_COUNT_HW_CPU_CYCLES,
                                     .size = sizeof cycles,
                                     .disabled = true,
                                     .exclude_kernel = true,
                                     .exclude_hv = true};
    return try_event(&cycles, -1) == 0;
}

static const char *find_obstacle(const struct perf_event_attr *attr, int cpu)
{
    if (attr->type == PERF_TYPE_SOFTWARE && attr->exclude_kernel &&
        (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES || attr->config == PERF_COUNT_SW_CPU_MIGRATIONS))
        return "it happens in the kernel and would read 0; add :k to its name";
    return counter_obstacle(try_event(attr, cpu), counters_have_pmu());
}

char *counters_sharing_obstacle(const Counters *counters, size_t first)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < counters->count; i++) {
        if (g_strcmp0(counters->events[i].obstacle, counters->events[first].obstacle) != 0)
            continue;
        if (i < first)
            return NULL;
        g_string_append_printf(names, "%s%s", i > first ? ", " : "", counters->events[i].name);
    }
    return g_strdup(names->str);
}

static void note_obstacles(const Counters *counters, Progress *progress)
{
    for (size_t i = 0; i < counters->count; i++) {
        g_autofree char *names = counters_sharing_obstacle(counters, i);
        if (names && counters->events[i].obstacle)
            progress_note(progress, "leaving %s empty: %s", names, counters->events[i].obstacle);
    }
}

static bool add_counter(Counters *counters, const char *name, int cpu, GError **error)
{
    for (size_t i = 0; i < counters->count; i++)
        if (strcmp(counters->events[i].name, name) == 0)
            return true;
    if (counters->count == MAX_COUNTERS)
        return fail_input(error, "--events: more than %d events; count them in several runs", MAX_COUNTERS);
    Counter *counter = &counters->events[counters->count++];
    counter->name = g_strdup(name);
    const char *unknown = counter_encode(name, cpu, &counter->attr);
    if (unknown)
        return fail_input(error,
                          "--events: cannot count '%s' (%s); use libpfm4's names, such as cycles, instructions, "
                          "cache-misses, L1-dcache-load-misses or page-faults",
                          name, unknown);
    counter->obstacle = find_obstacle(&counter->attr, cpu);
    return true;
}

Counters *counters_new(const char *names, int cpu, Progress *progress, GError **error)
{
    g_autoptr(Counters) counters = g_new0(Counters, 1);
    g_auto(GStrv) list = g_strsplit_set(names ? names : "", ", \t", -1);
    for (GStrv name = list; *name; name++)
        if (**name && !add_counter(counters, *name, cpu, error))
            return NULL;
    note_obstacles(counters, progress);
    return g_steal_pointer(&counters);
}

void counters_free(Counters *counters)
{
    for (size_t i = 0; counters && i < counters->count; i++)
        g_free(counters->events[i].name);
    g_free(counters);
}

double counter_scale(const CounterReading *before, const CounterReading *after)
{
    const CounterReading start = before ? *before : (CounterReading){0};
    if (after->time_running == start.time_running)
        return NAN;
    double share =
        (double)(after->time_running - start.time_running) / (double)(after->time_enabled - start.time_enabled);
    return (double)(after->value - start.value) / share;
}

/* Our own copy of each counter stays off. A child inherits one, its exec turns that on, and its end adds it to ours. */
ChildCounters counters_watch_children(const Counters *counters)
{
    ChildCounters watch = {.count = counters->count};
    for (size_t i = 0; i < counters->count; i++) {
        struct perf_event_attr attr = counters->events[i].attr;
        attr.inherit = true;
        attr.enable_on_exec = true;
        watch.descriptors[i] = counters->events[i].obstacle ? -1 : open_event(&attr, -1);
    }
    return watch;
}

void counters_finish(ChildCounters *watch, double *counts)
{
    for (size_t i = 0; i < watch->count; i++) {
        counts[i] = NAN;
        if (watch->descriptors[i] < 0)
            continue;
        CounterReading reading;
        if (read(watch->descriptors[i], &reading, sizeof reading) == sizeof reading)
            counts[i] = counter_scale(NULL, &reading);
        close(watch->descriptors[i]);
    }
    watch->count = 0;
}
