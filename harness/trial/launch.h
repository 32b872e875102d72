/* The harness's side of runtime/protocol.h: planning a worker's job, running it, and reading what it left. */
#pragma once

#include "runtime/protocol.h"
#include "trial/runner.h"

/* The kernel's slots, and the counters that can count here. The caller sets the rest and frees it with g_free. */
Plan *plan_new(const Kernel *kernel, const Counters *counters, GError **error);

/* Makes the random inputs positive, and the integers among them small enough to be subscripts. */
void plan_tame_inputs(Plan *plan, const Kernel *kernel);

/* Makes all that may be matrices diagonally dominant, as those with pivots are anyway. False if nothing changes. */
bool plan_weigh_diagonals(Plan *plan, const Kernel *kernel);

/* Starts each array at a different line of its page, so that they do not all fall in the same cache sets. */
void plan_scatter(Plan *plan, guint32 luck);

/* "C[12]", "total" or "the return value". `element` counts from the start of the slot's data. */
char *slot_describe(const Kernel *kernel, unsigned slot, gint64 element);

/* The file of a worker that has ended. It lives in memory and has no name, so it cannot outlast this process. */
typedef struct {
    int descriptor;
    size_t bytes;
    Exchange *exchange;
} Launch;

/* A file with the plan in it and room for the slots, which takes memory only where it is written. */
Launch *launch_new(const Plan *plan, GError **error);
void launch_free(Launch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launch, launch_free)

/* What the worker copied out of a slot. */
const void *launch_data(const Launch *launch, const Slot *slot);

typedef struct {
    const Kernel *kernel;
    GBytes *executable;
    const Plan *plan;
    const Launch *inputs;  /* NULL when the task is to make them */
    const Launch *pages;   /* that every trial's arrays lie in, if the plan keeps them; otherwise NULL */
    const Launch *meeting; /* of its team, or NULL */
} LaunchRequest;

/* Runs a new copy of the executable. `measurement` gets its time and counts, or how it crashed, hung or strayed from
 * its arrays; the output is for the caller to verify. NULL only if the machine failed. */
Launch *launch_worker(const Trials *trials, const LaunchRequest *request, Measurement *measurement, GError **error);
