#include "platform/sampled_event.h"

#include "platform/counters.h"
#include "platform/sysfs.h"

#include <string.h>

enum { SAMPLES_PER_SECOND = 4000, IBS_PERIOD_STEP = 16 };

/* Puts `value` where the PMU's format file for `term` says, such as "config1:0-15" or "config:0-7,32-35". */
static bool set_term(struct perf_event_attr *attr, const char *pmu, const char *term, guint64 value)
{
    g_autofree char *file = g_build_filename("format", term, NULL);
    g_autofree char *format = sysfs_read(pmu, file);
    __u64 *field = g_str_has_prefix(format, "config:")    ? &attr->config
                   : g_str_has_prefix(format, "config1:") ? &attr->config1
                   : g_str_has_prefix(format, "config2:") ? &attr->config2
                                                          : NULL;
    if (!field)
        return false;
    for (char *cursor = strchr(format, ':'); *cursor;) {
        guint64 bit = g_ascii_strtoull(cursor + 1, &cursor, 10);
        const guint64 last = *cursor == '-' ? g_ascii_strtoull(cursor + 1, &cursor, 10) : bit;
        for (; bit <= last && bit < 64; bit++, value >>= 1)
            *field |= (value & 1) << bit;
    }
    return true;
}

static bool set_type(struct perf_event_attr *attr, const char *pmu)
{
    g_autofree char *type = sysfs_read(pmu, "type");
    *attr = (struct perf_event_attr){.size = sizeof *attr, .type = (__u32)g_ascii_strtoull(type, NULL, 10)};
    return *type;
}

/* An event as the kernel describes it, "event=0xcd,umask=0x1,ldlat=3". libpfm does not know recent CPUs; this does. */
static bool read_described(struct perf_event_attr *attr, const char *pmu, const char *file)
{
    g_autofree char *description = sysfs_read(pmu, file);
    g_auto(GStrv) terms = g_strsplit(description, ",", -1);
    bool is_known = *terms && set_type(attr, pmu);
    for (GStrv term = terms; is_known && *term; term++) {
        g_auto(GStrv) parts = g_strsplit(*term, "=", 2);
        is_known = parts[0] && set_term(attr, pmu, parts[0], parts[1] ? g_ascii_strtoull(parts[1], NULL, 0) : 1);
    }
    attr->exclude_kernel = attr->exclude_hv = true;
    return is_known;
}

static bool find_intel_loads(const char *pmu_folder, const char *name, SampledEvent *event)
{
    g_autofree char *pmu = g_build_filename(pmu_folder, name, NULL);
    if (!read_described(&event->attr, pmu, "events/mem-loads"))
        return false;
    event->attr.precise_ip = 2;
    event->has_leader = read_described(&event->leader, pmu, "events/mem-loads-aux");
    return true;
}

/* IBS cannot leave the kernel out itself. Where the kernel will not filter for it, it takes privilege. */
static bool find_amd_loads(const char *pmu_folder, guint64 *period, SampledEvent *event)
{
    g_autofree char *pmu = g_build_filename(pmu_folder, "ibs_op", NULL);
    if (!set_type(&event->attr, pmu))
        return false;
    set_term(&event->attr, pmu, "cnt_ctl", 1); /* count operations, not cycles */
    event->attr.exclude_kernel = set_term(&event->attr, pmu, "swfilt", 1);
    *period = (*period + IBS_PERIOD_STEP - 1) / IBS_PERIOD_STEP * IBS_PERIOD_STEP;
    return true;
}

static bool is_fault(const struct perf_event_attr *attr)
{
    return attr->config == PERF_COUNT_SW_PAGE_FAULTS || attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
           attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ;
}

static bool find_named(const char *name, SampledEvent *event, GError **error)
{
    const char *unknown = counter_encode(name, -1, &event->attr);
    const bool is_software = event->attr.type == PERF_TYPE_SOFTWARE;
    if (unknown || (is_software && !is_fault(&event->attr)))
        return fail_input(error,
                          "--sample: cannot sample '%s' (%s); use page-faults, loads, or libpfm4's name for a precise "
                          "memory event, such as MEM_LOAD_RETIRED:L1_MISS",
                          name, unknown ? unknown : "it has no data address");
    if (!is_software && !event->attr.precise_ip)
        event->attr.precise_ip = 2; /* only a precise sample has its address */
    event->attr.read_format = 0;
    return true;
}

bool sampled_event_find(const char *name, guint64 period, const char *pmu_folder, SampledEvent *event, GError **error)
{
    *event = (SampledEvent){0};
    if (!g_str_equal(name, "loads")) {
        if (!find_named(name, event, error))
            return false;
    } else if (!find_intel_loads(pmu_folder, "cpu", event) && !find_intel_loads(pmu_folder, "cpu_core", event) &&
               !find_amd_loads(pmu_folder, &period, event)) {
        return fail_step(error, "--sample loads: this machine has neither Intel's mem-loads nor AMD's IBS, like most "
                                "virtual machines; use --sample page-faults, or leave it out to simulate the caches");
    }
    event->attr.freq = !period && event->attr.type != PERF_TYPE_SOFTWARE;
    event->attr.sample_period = event->attr.freq ? SAMPLES_PER_SECOND : MAX(period, 1);
    return true;
}
