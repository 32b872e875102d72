#include "trial/launch.h"

#include "base/files.h"
#include "base/units.h"
#include "workload/driver.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

G_STATIC_ASSERT((int)WORKER_KNOBS == (int)MAX_KNOBS && (int)WORKER_EVENTS == (int)MAX_COUNTERS);
G_STATIC_ASSERT(sizeof(struct perf_event_attr) <= WORKER_ATTR_BYTES);

enum { LINE_BYTES = 64, PAGE_LINES = 64 };

static const size_t KEPT_PAGES_BYTES = 32 << 20;

static void set_value(Slot *slot, const Argument *argument)
{
    slot->fill = FILL_VALUE;
    if (argument->type == VALUE_F32) {
        float value = (float)g_ascii_strtod(argument->value, NULL);
        memcpy(slot->value, &value, sizeof value);
    } else if (argument->type == VALUE_F64) {
        double value = g_ascii_strtod(argument->value, NULL);
        memcpy(slot->value, &value, sizeof value);
    } else {
        guint64 value = GUINT64_TO_LE(g_ascii_strtoull(argument->value, NULL, 0));
        memcpy(slot->value, &value, sizeof value);
    }
}

/* 0 if it cannot be a matrix of reals. A flat one is taken to be square. */
static size_t matrix_columns(const Argument *argument)
{
    const size_t side = (size_t)round(sqrt((double)argument->elements));
    const size_t columns = argument->lengths[1] > 0 ? (size_t)argument->lengths[1] : side;
    const bool is_matrix = columns > 1 && argument->lengths[2] == 0 && argument->elements % columns == 0;
    return is_matrix && value_type_is_floating(argument->type) ? columns : 0;
}

static Slot slot_of(const Kernel *kernel, const Argument *argument)
{
    const size_t element_bytes = value_type_bytes(argument->type);
    if (!driver_passes(argument))
        return (Slot){.element_bytes = (uint32_t)element_bytes};
    const bool is_output = (argument->is_array || argument->is_global) && !argument->is_const;
    Slot slot = {
        .bytes = (argument->is_array ? argument->elements : 1) * element_bytes,
        .origin_bytes = argument->origin * element_bytes,
        .matrix_columns = argument->has_pivots ? matrix_columns(argument) : 0,
        .element_bytes = (uint32_t)element_bytes,
        .integer_limit = driver_integer_limit(kernel, argument->type, kernel->may_index_by_data),
        .has_signs = value_type_is_floating(argument->type) ||
                     (!value_type_is_unsigned(argument->type) && !kernel->may_index_by_data),
        .is_floating = value_type_is_floating(argument->type),
        .is_global = argument->is_global && !argument->is_global_pointer,
        .is_array = argument->is_array,
        .is_output = is_output,
        .is_written = is_output && argument->is_written,
    };
    if (argument->is_array)
        slot.fill = slot.is_global ? FILL_IF_ZERO : FILL_RANDOM;
    else if (argument->value)
        set_value(&slot, argument);
    return slot;
}

static uint64_t round_up(uint64_t bytes, uint64_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

/* A stretch has room for any offset into its first page, and for the canaries after the data. */
static void lay_out(Plan *plan)
{
    plan_scatter(plan, 0);
    plan->file_bytes = sizeof(Exchange);
    for (unsigned i = 0; i < plan->slot_count; i++) {
        Slot *slot = &plan->slots[i];
        const bool has_stretch = plan->keeps_pages && slot->is_array;
        slot->position = has_stretch ? round_up(plan->file_bytes, GUARD_BYTES) + slot->page_offset
                                     : round_up(plan->file_bytes, LINE_BYTES);
        plan->file_bytes = slot->position + slot->bytes + (has_stretch ? GUARD_BYTES : 0);
    }
}

Plan *plan_new(const Kernel *kernel, const Counters *counters, GError **error)
{
    if (kernel->arguments->len >= WORKER_SLOTS) {
        fail_at(error, kernel->function->path, kernel->function->line,
                "%s has %u parameters and globals, and at most %d can be timed; split the function",
                kernel->function->name, kernel->arguments->len, WORKER_SLOTS - 1);
        return NULL;
    }
    Plan *plan = g_new0(Plan, 1);
    plan->has_init = kernel->needs_init;
    for (unsigned i = 0; i < kernel->arguments->len; i++)
        plan->slots[plan->slot_count++] = slot_of(kernel, &g_array_index(kernel->arguments, Argument, i));
    if (kernel->returns_value)
        plan->slots[plan->slot_count++] = (Slot){
            .bytes = value_type_bytes(kernel->return_type),
            .element_bytes = value_type_bytes(kernel->return_type),
            .is_floating = value_type_is_floating(kernel->return_type),
            .is_output = true,
        };
    plan->keeps_pages = kernel->bytes >= KEPT_PAGES_BYTES;
    lay_out(plan);

    plan->event_count = (uint32_t)counters->count;
    for (size_t i = 0; i < counters->count; i++) {
        struct perf_event_attr attr = counters->events[i].attr;
        attr.disabled = 0;
        if (!counters->events[i].obstacle)
            memcpy(plan->events[i], &attr, sizeof attr);
    }
    return plan;
}

void plan_tame_inputs(Plan *plan, const Kernel *kernel)
{
    for (unsigned i = 0; i < kernel->arguments->len; i++) {
        plan->slots[i].has_signs = false;
        plan->slots[i].integer_limit =
            driver_integer_limit(kernel, g_array_index(kernel->arguments, Argument, i).type, true);
    }
}

bool plan_weigh_diagonals(Plan *plan, const Kernel *kernel)
{
    bool is_changed = false;
    for (unsigned i = 0; i < kernel->arguments->len; i++) {
        const size_t columns = matrix_columns(&g_array_index(kernel->arguments, Argument, i));
        is_changed |= columns != plan->slots[i].matrix_columns;
        plan->slots[i].matrix_columns = columns;
    }
    return is_changed;
}

void plan_scatter(Plan *plan, guint32 luck)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(luck);
    /* An odd stride visits every line before it repeats one. */
    unsigned line = g_rand_int(random) % PAGE_LINES, stride = g_rand_int(random) % PAGE_LINES | 1;
    for (unsigned i = 0; i < plan->slot_count; i++) {
        Slot *slot = &plan->slots[i];
        line = (line + stride) % PAGE_LINES;
        slot->page_offset = line * LINE_BYTES + (uint32_t)(-slot->origin_bytes % LINE_BYTES);
    }
}

char *slot_describe(const Kernel *kernel, unsigned slot, gint64 element)
{
    if (slot >= kernel->arguments->len)
        return g_strdup("the return value");
    const Argument *argument = &g_array_index(kernel->arguments, Argument, slot);
    if (!argument->is_array)
        return g_strdup(argument->name);
    return g_strdup_printf("%s[%" G_GINT64_FORMAT "]", argument->name, element - (gint64)argument->origin);
}

void launch_free(Launch *launch)
{
    if (!launch)
        return;
    if (launch->exchange != MAP_FAILED)
        munmap(launch->exchange, launch->bytes);
    if (launch->descriptor >= 0)
        close(launch->descriptor);
    g_free(launch);
}

const void *launch_data(const Launch *launch, const Slot *slot)
{
    return (const char *)launch->exchange + slot->position;
}

static void fail_memory_file(GError **error)
{
    fail_step(error, "cannot make a trial's files in memory: %s; check the limits that `ulimit -a` shows",
              g_strerror(errno));
}

Launch *launch_new(const Plan *plan, GError **error)
{
    g_autoptr(Launch) launch = g_new(Launch, 1);
    *launch = (Launch){memfd_create("cachetrial-exchange", MFD_CLOEXEC), plan->file_bytes, MAP_FAILED};
    if (launch->descriptor >= 0 && ftruncate(launch->descriptor, (off_t)launch->bytes) == 0)
        launch->exchange = mmap(NULL, launch->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, launch->descriptor, 0);
    if (launch->exchange == MAP_FAILED) {
        fail_memory_file(error);
        return NULL;
    }
    launch->exchange->plan = *plan;
    return g_steal_pointer(&launch);
}

static char *descriptor_path(int descriptor)
{
    return g_strdup_printf("/proc/%d/fd/%d", getpid(), descriptor);
}

/* Empty, which no worker can open, for none. */
static char *launch_path(const Launch *launch)
{
    return launch ? descriptor_path(launch->descriptor) : g_strdup("");
}

static bool run_copy(const Trials *trials, const LaunchRequest *request, const Launch *launch, ProcessResult *result,
                     GError **error)
{
    int copy = memfd_create("cachetrial-worker", MFD_CLOEXEC);
    bool ok = copy >= 0 &&
              file_write_all(copy, g_bytes_get_data(request->executable, NULL), g_bytes_get_size(request->executable));
    if (ok) {
        g_autofree char *program = descriptor_path(copy);
        g_autofree char *exchange = launch_path(launch);
        g_autofree char *inputs = launch_path(request->inputs);
        g_autofree char *pages = launch_path(request->pages);
        g_autofree char *meeting = launch_path(request->meeting);
        ok = trials_spawn(trials, (const char *[]){program, exchange, inputs, pages, meeting, NULL}, NULL, result,
                          error);
    } else {
        fail_memory_file(error);
    }
    if (copy >= 0)
        close(copy);
    return ok;
}

static void report_stray(const LaunchRequest *request, const Report *report, const ProcessResult *result,
                         Measurement *measurement)
{
    const Slot *slot = &request->plan->slots[report->stray_slot];
    const gint64 element = (gint64)floor((double)report->stray_byte / slot->element_bytes);
    g_autofree char *place = slot_describe(request->kernel, report->stray_slot, element);
    if (report->stray_byte >= 0 && (guint64)report->stray_byte < slot->bytes)
        measurement_fail(measurement, VERDICT_WRONG, "writes to %s, which is const", place);
    else
        measurement_fail(measurement, result->end == PROCESS_SIGNALLED ? VERDICT_CRASHED : VERDICT_WRONG,
                         "reaches %s, outside the array's %" G_GUINT64_FORMAT " elements", place,
                         slot->bytes / slot->element_bytes);
}

static void read_report(const LaunchRequest *request, const Report *report, const ProcessResult *result,
                        Measurement *measurement)
{
    if (report->has_strayed && report->stray_slot < request->plan->slot_count) {
        report_stray(request, report, result, measurement);
    } else if (result->end == PROCESS_SIGNALLED && result->status == SIGALRM && request->plan->cutoff_seconds > 0) {
        g_autofree char *cutoff = units_seconds(request->plan->cutoff_seconds);
        measurement_fail(measurement, VERDICT_TIMEOUT, "was cut off after %s", cutoff);
    } else if (report->stage != STAGE_DONE) {
        measurement_fail_process(measurement, result->end == PROCESS_TIMED_OUT ? VERDICT_TIMEOUT : VERDICT_CRASHED,
                                 result);
    } else {
        *measurement = measurement_empty();
        measurement->seconds = fmax(report->seconds, 1e-10); /* a call may fit between two ticks */
        measurement->calls = report->calls;
        for (unsigned i = 0; i < request->plan->event_count; i++) {
            const EventReading *event = &report->events[i];
            const CounterReading reading = {event->value, event->time_enabled, event->time_running};
            measurement->counts[i] = counter_scale(NULL, &reading) / report->calls;
        }
    }
}

Launch *launch_worker(const Trials *trials, const LaunchRequest *request, Measurement *measurement, GError **error)
{
    g_autoptr(Launch) launch = launch_new(request->plan, error);
    g_auto(ProcessResult) result = {0};
    if (!launch || !run_copy(trials, request, launch, &result, error))
        return NULL;
    if (launch->exchange->report.stage == STAGE_NO_MEMORY) {
        fail_step(error, "a trial could not get memory for the arrays of %s; choose smaller sizes with --set",
                  request->kernel->function->name);
        return NULL;
    }
    read_report(request, &launch->exchange->report, &result, measurement);
    return g_steal_pointer(&launch);
}
