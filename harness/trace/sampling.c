#include "trace/sampling.h"

#include "base/files.h"
#include "trace/labels.h"
#include "trace/probe/traced.h"
#include "trace/sample_owners.h"
#include "trace/symbols.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

/* A sample taken inside calloc or realloc comes before the record of its block, so samples wait this long for those. */
enum { WAIT_MILLISECONDS = 2, MERGE_DELAY_NANOSECONDS = 100 * 1000 * 1000 };

typedef struct {
    char *log_path;
    HeapLog *log;
    Sampler *sampler;
    SampleOwners *owners;
    atomic_bool has_ended;
} Sampling;

static void sampling_clear(Sampling *sampling)
{
    sample_owners_free(sampling->owners);
    sampler_close(sampling->sampler);
    if (sampling->log)
        munmap(sampling->log, sizeof *sampling->log);
    g_free(sampling->log_path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sampling, sampling_clear)

void sample_profile_free(SampleProfile *profile)
{
    if (!profile)
        return;
    for (unsigned i = 0; i < profile->variables->len; i++)
        g_free(g_array_index(profile->variables, SampledVariable, i).label);
    g_array_unref(profile->variables);
    g_array_unref(profile->uses);
    process_result_clear(&profile->run);
    symbols_free(profile->symbols);
    g_free(profile->event);
    g_free(profile);
}

static bool create_log(Sampling *sampling, GError **error)
{
    if (!(sampling->log_path = scratch_path("heap.log", error)))
        return false;
    const int file = open(sampling->log_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return fail_file(error, sampling->log_path, "create", errno);
    /* With its room taken now, a full disk is an error and not a SIGBUS. */
    const int code = posix_fallocate(file, 0, sizeof(HeapLog));
    void *memory = code ? MAP_FAILED : mmap(NULL, sizeof(HeapLog), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED)
        fail_file(error, sampling->log_path, "create", code ? code : errno);
    else
        sampling->log = memory;
    close(file);
    return sampling->log != NULL;
}

static void *collect(void *data)
{
    Sampling *sampling = data;
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(Sample));
    for (bool is_last = false; !is_last;) {
        sampler_wait(sampling->sampler, WAIT_MILLISECONDS);
        is_last = sampling->has_ended;
        const guint64 now = (guint64)(1e9 * clock_seconds());
        sampler_drain(sampling->sampler, samples);
        sample_owners_take(sampling->owners, samples, is_last ? G_MAXUINT64 : now - MERGE_DELAY_NANOSECONDS);
    }
    return NULL;
}

static bool run_sampled(Sampling *sampling, const SampleRequest *request, const char *executable, ProcessResult *result,
                        GError **error)
{
    g_autofree char *setting = g_strconcat(HEAP_LOG_VARIABLE "=", sampling->log_path, NULL);
    const ProgramRun run = {.executable = executable,
                            .environment = (const char *[]){setting, NULL},
                            .timeout_seconds = request->timeout_seconds};
    progress_update(request->progress, "sampling", 0);
    GThread *collector = g_thread_new("collect", collect, sampling);
    g_autoptr(GError) failure = NULL;
    program_run(request->program, &run, result, &failure);
    sampling->has_ended = true;
    g_thread_join(collector);
    if (!result->out)
        g_propagate_error(error, g_steal_pointer(&failure));
    return result->out != NULL;
}

static int compare_counts(guint64 a, guint64 b)
{
    return (a > b) - (a < b);
}

static int by_place(const SourcePlace *a, const SourcePlace *b)
{
    const int order = g_strcmp0(a->file, b->file);
    return order ? order : a->line != b->line ? compare_counts(a->line, b->line) : g_strcmp0(a->function, b->function);
}

static int uses_by_place(const void *left, const void *right)
{
    const SampledUse *a = left, *b = right;
    const int order = by_place(&a->place, &b->place);
    return order ? order : compare_counts(a->variable, b->variable);
}

static int uses_by_events(const void *left, const void *right)
{
    return compare_counts(((const SampledUse *)right)->counts.events, ((const SampledUse *)left)->counts.events);
}

static int indices_by_events(const void *left, const void *right, void *variables)
{
    const SampledVariable *a = (SampledVariable *)variables + *(const unsigned *)left;
    const SampledVariable *b = (SampledVariable *)variables + *(const unsigned *)right;
    const int order = compare_counts(b->counts.events, a->counts.events);
    return order ? order : g_strcmp0(a->label, b->label);
}

static void sort_variables(SampleProfile *profile)
{
    const unsigned count = profile->variables->len;
    g_autofree unsigned *order = g_new(unsigned, count), *place = g_new(unsigned, count);
    g_autoptr(GArray) unsorted = g_array_copy(profile->variables);
    for (unsigned i = 0; i < count; i++)
        order[i] = i;
    if (count)
        qsort_r(order, count, sizeof *order, indices_by_events, unsorted->data);
    for (unsigned i = 0; i < count; i++) {
        g_array_index(profile->variables, SampledVariable, i) = g_array_index(unsorted, SampledVariable, order[i]);
        place[order[i]] = i;
    }
    for (unsigned i = 0; i < profile->uses->len; i++)
        g_array_index(profile->uses, SampledUse, i).variable =
            place[g_array_index(profile->uses, SampledUse, i).variable];
}

/* Joins the uses of one line and variable. */
static void join_uses(GArray *uses)
{
    g_array_sort(uses, uses_by_place);
    SampledUse *all = (SampledUse *)uses->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < uses->len; i++) {
        if (kept && uses_by_place(&all[kept - 1], &all[i]) == 0)
            sample_counts_add(&all[kept - 1].counts, &all[i].counts);
        else
            all[kept++] = all[i];
    }
    g_array_set_size(uses, kept);
    g_array_sort(uses, uses_by_events);
}

static void label_variables(GArray *variables)
{
    g_autofree const DataVariable **data = g_new(const DataVariable *, variables->len);
    for (unsigned i = 0; i < variables->len; i++)
        data[i] = &g_array_index(variables, SampledVariable, i).data;
    g_autofree GStrv labels = variable_labels(data, variables->len);
    for (unsigned i = 0; i < variables->len; i++)
        g_array_index(variables, SampledVariable, i).label = labels[i];
}

static void summarise(SampleProfile *profile)
{
    for (unsigned i = 0; i < profile->uses->len; i++) {
        const SampledUse *use = &g_array_index(profile->uses, SampledUse, i);
        sample_counts_add(&g_array_index(profile->variables, SampledVariable, use->variable).counts, &use->counts);
        sample_counts_add(&profile->total, &use->counts);
    }
    label_variables(profile->variables);
    sort_variables(profile);
    join_uses(profile->uses);
}

SampleProfile *sampling_run(const SampleRequest *request, GError **error)
{
    /* A refusal should come before the build, and the compilers must not be sampled. */
    SampledEvent event;
    Sampler *trial = sampled_event_find(request->event, request->period, PMU_FOLDER, &event, error)
                         ? sampler_open(&event, request->event, error)
                         : NULL;
    if (!trial)
        return NULL;
    sampler_close(trial);

    g_autoptr(SampleProfile) profile = g_new(SampleProfile, 1);
    *profile = (SampleProfile){.event = g_strdup(request->event),
                               .variables = g_array_new(false, false, sizeof(SampledVariable)),
                               .uses = g_array_new(false, false, sizeof(SampledUse))};
    g_auto(Sampling) sampling = {0};
    g_autofree char *executable = traced_heap_only(request->program, request->progress, error);
    if (!executable || !(profile->symbols = symbols_open(executable, error)) || !create_log(&sampling, error) ||
        !(sampling.sampler = sampler_open(&event, request->event, error)))
        return NULL;
    sampling.owners = sample_owners_new(sampling.log, profile);
    if (!run_sampled(&sampling, request, executable, &profile->run, error))
        return NULL;
    profile->lost = sampler_lost(sampling.sampler);
    sample_owners_finish(sampling.owners);
    summarise(profile);
    return g_steal_pointer(&profile);
}
