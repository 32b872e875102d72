/* Events whose samples carry a data address: page faults anywhere, and loads on CPUs that can tag them. */
#pragma once

#include "base/error.h"

#include <linux/perf_event.h>

#define PMU_FOLDER "/sys/bus/event_source/devices"

typedef struct {
    struct perf_event_attr attr;
    bool has_leader; /* some Intel CPUs tag loads only in a group with this event */
    struct perf_event_attr leader;
} SampledEvent;

/* `name` is libpfm4's, or "loads" for whatever the PMUs described in `pmu_folder` offer: IBS on AMD and mem-loads on
 * Intel. One event in `period` is sampled; for 0, every page fault, or other events at a steady rate. An event that is
 * unknown or has no address is an input error. Whether the kernel will allow it is for sampler_open to find. */
bool sampled_event_find(const char *name, guint64 period, const char *pmu_folder, SampledEvent *event, GError **error);
