/* All simulations come first, on every core, and the clock runs only after them. */
#include "base/files.h"
#include "study/matrix/study.h"
#include "study/preload/study.h"
#include "study/workloads.h"
#include "table/csv.h"
#include "vliw/compile.h"

enum { DEFAULT_TIMEOUT_SECONDS = 600 };

static const double SIMULATION_SHARE = 0.8; /* roughly, of the study's time */

typedef struct {
    const Workload *workload;
    char *checksum; /* of what the suite's row does not show: the machine, and the generator's source */
    GString *input; /* or NULL */
    GError *error;
} Job;

static void job_clear(void *data)
{
    Job *job = data;
    g_free(job->checksum);
    if (job->input)
        g_string_free(job->input, true);
    g_clear_error(&job->error);
}

typedef struct {
    const StudyRun *run;
    VliwMachine machine;
    GArray *queues;
    GArray *jobs;
    GMutex saving;
} Simulations;

static bool read_machine(const Suite *suite, VliwMachine *machine, GError **error)
{
    const char *name = g_hash_table_lookup(suite->keys, "machine");
    g_autofree char *folder = g_path_get_dirname(suite->path);
    g_autofree char *path = !name || g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    return vliw_machine_read(path, machine, error);
}

/* From "FILE.c ARGUMENT...". Its floating point is kept as written, so that every machine makes the same input. */
static Program *load_generator(const Suite *suite, const char *line, GError **error)
{
    g_auto(GStrv) words = g_strsplit(line, " ", 2);
    g_autofree char *path = source_path(suite->path, words[0], error);
    const ProgramRequest request = {
        .sources = (const char *[]){path, NULL}, .cflags = "-O1 -ffp-contract=off", .arguments = words[1]};
    return path ? program_load(&request, error) : NULL;
}

static GString *generate(const Program *generator, GError **error)
{
    g_autofree char *executable = program_build(generator, NULL, NULL, error);
    g_auto(ProcessResult) result = {0};
    const ProgramRun run = {.executable = executable, .timeout_seconds = DEFAULT_TIMEOUT_SECONDS};
    return executable && program_run(generator, &run, &result, error)
               ? g_string_new_len(result.out->str, (gssize)result.out->len)
               : NULL;
}

/* Adds a job unless the workload is simulated already. */
static bool plan_job(Simulations *simulations, const Workload *workload, GError **error)
{
    const StudyRun *run = simulations->run;
    const char *line = g_hash_table_lookup(workload->flags, "generator");
    g_autoptr(Program) generator = line ? load_generator(run->suite, line, error) : NULL;
    g_autofree char *source = generator ? program_checksum(generator, error) : NULL;
    if (line && !source)
        return false;
    const guchar *numbers = (const guchar *)&simulations->machine + sizeof simulations->machine.name;
    g_autofree char *machine = g_base64_encode(numbers, offsetof(VliwMachine, pending_loads) + sizeof(unsigned) -
                                                            sizeof simulations->machine.name);
    g_autofree char *both = g_strconcat(machine, source, NULL), *checksum = text_checksum(both);
    g_autoptr(Table) receipt = preload_read_receipt(run->results, run->suite->name, workload->name);
    if (receipt)
        return g_str_equal(table_text(receipt, 0, "checksum"), checksum) ||
               fail_input(error, "the machine or the generator has changed since this run simulated %s; " WAY_OUT,
                          workload->name);
    g_autofree char *no_clang = vliw_lack_of_clang();
    if (no_clang)
        return skips_add_simulation(run->results, run->suite->name, workload->name, no_clang, error);
    progress_update(run->progress, "generating inputs", 0);
    const Job job = {workload, g_steal_pointer(&checksum), generator ? generate(generator, error) : NULL, NULL};
    g_array_append_val(simulations->jobs, job);
    return !generator || job.input;
}

static bool write_tables(const StudyRun *run, const ModelTables *tables, GError **error)
{
    for (ModelTable t = 0; t < MODEL_TABLE_COUNT; t++) {
        g_autofree char *name = g_strdup_printf("%s-%s.csv", run->suite->name, MODEL_TABLE_FORMS[t].name);
        if (!results_write(run->results, name, tables->of[t], error))
            return false;
    }
    return true;
}

static bool save(Simulations *simulations, const Job *job, const Subject *subject, const Sweep *sweep, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&simulations->saving);
    (void)locker;
    const StudyRun *run = simulations->run;
    g_auto(ModelTables) tables = {0};
    if (!preload_read_tables(run->results, run->suite->name, &tables, error))
        return false;
    model_tables_add(&tables, job->workload->name, sweep);
    g_autofree char *machine = vliw_machine_describe(&simulations->machine);
    g_autoptr(Table) receipt = table_new(RECEIPT_COLUMNS);
    table_add_row(receipt);
    table_set_text(receipt, "machine", machine);
    table_set_integer(receipt, "native_pointer_bits", subject->native.has_model_sizes ? 32 : 64);
    table_set_text(receipt, "checksum", job->checksum);
    g_autofree char *path = results_raw_path(run->results, run->suite->name, job->workload->name);
    g_autofree char *folder = g_path_get_dirname(path);
    return write_tables(run, &tables, error) && folder_create(folder, error) && table_write(receipt, path, error);
}

static void simulate_job(size_t index, void *data)
{
    Simulations *simulations = data;
    Job *job = &g_array_index(simulations->jobs, Job, index);
    const TrialSettings *settings = &simulations->run->settings;
    g_autoptr(Subject) subject = job->workload->kernel
                                     ? subject_of_kernel(job->workload->kernel, settings->seed, &job->error)
                                     : subject_of_program(job->workload->program, job->input, &job->error);
    if (!subject)
        return;
    const SweepRequest request = {.subject = subject,
                                  .machine = &simulations->machine,
                                  .queues = simulations->queues,
                                  .strategies = (const PreloadStrategy[]){PRELOAD_PAPER, PRELOAD_AUTO},
                                  .strategy_count = 2,
                                  .timeout_seconds = settings->timeout_seconds > 0 ? settings->timeout_seconds
                                                                                   : (double)DEFAULT_TIMEOUT_SECONDS};
    g_autoptr(GError) cause = NULL;
    g_autoptr(Sweep) sweep = sweep_run(&request, &cause);
    if (sweep)
        save(simulations, job, subject, sweep, &job->error);
    else
        g_set_error_literal(&job->error, ORIGINAL_ERROR, VERDICT_WRONG, cause->message);
}

static bool simulate(Simulations *simulations, GError **error)
{
    const StudyRun *run = simulations->run;
    const Suite *suite = run->suite;
    for (guint w = 0; w < suite->workloads->len; w++) {
        const Workload *workload = &g_array_index(suite->workloads, Workload, w);
        if (study_takes(run, workload) && !plan_job(simulations, workload, error)) {
            g_prefix_error(error, "%s:%u: ", suite->path, workload->line);
            return false;
        }
    }
    ProgressPart part = progress_part(run->progress, NULL, 0, SIMULATION_SHARE);
    process_parallel(simulations->jobs->len, simulate_job, simulations, &part.progress, "simulating");
    for (guint j = 0; j < simulations->jobs->len; j++) {
        Job *job = &g_array_index(simulations->jobs, Job, j);
        if (job->error && job->error->domain != ORIGINAL_ERROR) {
            g_propagate_prefixed_error(error, g_steal_pointer(&job->error), "%s:%u: ", suite->path,
                                       job->workload->line);
            return false;
        }
    }
    g_auto(ModelTables) sorted = {0};
    return preload_read_tables(run->results, suite->name, &sorted, error) && write_tables(run, &sorted, error);
}

static const GError *failure_of(const Simulations *simulations, const Workload *workload)
{
    for (guint j = 0; j < simulations->jobs->len; j++)
        if (g_array_index(simulations->jobs, Job, j).workload == workload)
            return g_array_index(simulations->jobs, Job, j).error;
    return NULL;
}

/* A workload that failed on the model is visited to have that recorded. */
static bool time_on_host(const Visit *visit, const void *simulations, GError **error)
{
    const GError *failure = failure_of(simulations, visit->workload);
    if (failure) {
        g_propagate_error(error, g_error_copy(failure));
        return false;
    }
    const StudyRun *run = visit->run;
    g_autoptr(Matrix) matrix = matrix_new(run->results, run->suite->name, HOST_STRATEGY);
    return study_propose(visit, strategy_find(NULL, HOST_STRATEGY, NULL), error) &&
           matrix_compare(run, matrix, visit->workload, visit->trials, visit->progress, error);
}

bool preload_study_run(const StudyRun *run, GError **error)
{
    const Suite *suite = run->suite;
    g_autoptr(GArray) queues = queues_parse(g_hash_table_lookup(suite->keys, "queues"), NULL);
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(Job));
    g_array_set_clear_func(jobs, job_clear);
    Simulations simulations = {.run = run, .queues = queues, .jobs = jobs};
    if (!read_machine(suite, &simulations.machine, error))
        return false;
    g_mutex_init(&simulations.saving);
    const bool is_simulated = simulate(&simulations, error);
    g_mutex_clear(&simulations.saving);
    if (!is_simulated)
        return false;

    g_autoptr(Matrix) timed = matrix_new(run->results, suite->name, HOST_STRATEGY);
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    for (guint w = 0; w < suite->workloads->len; w++) {
        Workload *workload = &g_array_index(suite->workloads, Workload, w);
        if (failure_of(&simulations, workload) || (workload->kernel && !timed->rows[w].is_finished))
            g_ptr_array_add(left, workload);
    }
    ProgressPart part = progress_part(run->progress, NULL, SIMULATION_SHARE, 1);
    StudyRun timing = *run;
    timing.progress = &part.progress;
    return study_visit(&timing, left, time_on_host, &simulations, error);
}
