#include "study/layout/study.h"

#include "base/files.h"
#include "study/layout/misses.h"
#include "table/csv.h"
#include "workload/cachegrind.h"

#include <math.h>

/* Roughly where each step ends: compiling as a share of the study's time, the others of one program's. */
static const double COMPILED = 0.12, SEARCHED = 0.6, SIMULATED = 0.78, COUNTED = 0.8;

typedef struct {
    Cases *cases;
    Caches host;
    GPtrArray *workloads; /* that have work left */
    Code **codes;         /* of each of those, or else */
    GError **errors;
} Agenda;

static void agenda_clear(Agenda *agenda)
{
    for (guint i = 0; agenda->codes && i < agenda->workloads->len; i++) {
        code_free(agenda->codes[i]);
        g_clear_error(&agenda->errors[i]);
    }
    g_free((void *)agenda->codes);
    g_free((void *)agenda->errors);
    g_ptr_array_unref(agenda->workloads);
    cases_free(agenda->cases);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Agenda, agenda_clear)

static void contest_clear(Contest *contest)
{
    for (LayoutMethod method = 0; method < LAYOUT_METHODS; method++)
        executable_free(contest->executables[method]);
    trials_free(contest->request.trials);
    table_log_close(contest->request.journal);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contest, contest_clear)

static double setting(const StudyRun *run, const char *key)
{
    return key_number(g_hash_table_lookup(run->suite->keys, key));
}

static GaSettings ga_settings(const StudyRun *run)
{
    return (GaSettings){
        .population = (unsigned)setting(run, "population"),
        .generations = (unsigned)setting(run, "generations"),
        .children = (unsigned)setting(run, "children"),
        .newcomers = (unsigned)setting(run, "newcomers"),
        .most_genes = (unsigned)setting(run, "genes"),
        .most_padding_bytes = (unsigned)setting(run, "padding"),
        .sigma = setting(run, "sigma"),
    };
}

static bool create_parent(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return folder_create(folder, error);
}

/* `generations` may be NULL. */
static bool write_generations(const Contest *contest, const GArray *generations, GError **error)
{
    g_autoptr(Table) table = table_new(GENERATION_COLUMNS);
    for (guint i = 0; generations && i < generations->len; i++) {
        table_add_row(table);
        table_set_integer(table, "generation", i);
        table_set_number(table, "mean_seconds", g_array_index(generations, GaGeneration, i).mean_seconds);
        table_set_number(table, "best_seconds", g_array_index(generations, GaGeneration, i).best_seconds);
    }
    g_autofree char *path =
        results_raw_path(contest->cases->results, contest->cases->suite, contest->visit->workload->name);
    return create_parent(path, error) && table_write(table, path, error);
}

/* The level and the flags that shape code are the first source's. */
static void describe_sources(const Program *program, Table *table)
{
    static const char *const names[] = {[LANGUAGE_C] = "C", [LANGUAGE_CXX] = "C++", [LANGUAGE_FORTRAN] = "Fortran"};
    const char *level = "O0";
    g_autoptr(GString) languages = g_string_new(NULL), flags = g_string_new(NULL);
    bool is_named[G_N_ELEMENTS(names)] = {0};
    for (const ProgramUnit *unit = program->units; unit < program->units + program->unit_count; unit++) {
        if (!program_unit_is_compiled(unit) || is_named[unit->language])
            continue;
        for (GStrv flag = unit->flags; languages->len == 0 && *flag; flag++) {
            if (g_str_has_prefix(*flag, "-O"))
                level = *flag + 1;
            if (g_regex_match_simple("^-[Ofm]", *flag, G_REGEX_RAW, 0))
                g_string_append_printf(flags, "%s%s", flags->len > 0 ? " " : "", *flag);
        }
        is_named[unit->language] = true;
        g_string_append_printf(languages, "%s%s", languages->len > 0 ? ", " : "", names[unit->language]);
    }
    table_set_text(table, "level", level);
    table_set_text(table, "flags", flags->str);
    table_set_text(table, "languages", languages->str);
}

/* The raw file binds the run to the workload as it stands, so a program first has to show that its output repeats:
 * until then, the user can still mend its line. */
static bool enter(const Contest *contest, GError **error)
{
    const Workload *workload = contest->visit->workload;
    if (cases_find(contest->cases, SHEET_PROGRAMS, workload->name, NULL, NULL) >= 0)
        return true;
    Probe probe;
    if (!trials_probe(contest->request.trials, NULL, 0, &probe, error))
        return false;
    if (verdict_is_failure(probe.verdict))
        return fail_original(error, probe.verdict, "on its second run it %s", probe.detail);
    const CodeSize size = code_size(contest->request.code);
    g_autofree char *geometry = geometry_text(&contest->request.cache);
    Table *table = cases_add_row(contest->cases, SHEET_PROGRAMS, workload->name, NULL);
    describe_sources(workload->program, table);
    table_set_text(table, "coloring_l1i", geometry);
    table_set_integer(table, "functions", size.functions);
    table_set_integer(table, "function_bytes", (gint64)size.function_bytes);
    table_set_integer(table, "sites", size.sites);
    table_set_integer(table, "text_bytes", (gint64)code_original(contest->request.code)->text_bytes);
    return write_generations(contest, NULL, error) && cases_write(contest->cases, SHEET_PROGRAMS, error);
}

/* The row is written last, and stands for the rest. */
static bool search(Contest *contest, LayoutMethod method, const char *path, Progress *progress, GError **error)
{
    LayoutRequest request = contest->request;
    request.progress = progress;
    request.seconds = method == LAYOUT_AUTO ? setting(contest->visit->run, "auto_seconds") : 0;
    const double start = clock_seconds();
    g_auto(LayoutResult) result = {0};
    if (!layout_find(method, &request, &result, error) ||
        (result.executable && !(create_parent(path, error) && layout_save(result.layout, path, error))) ||
        (method == LAYOUT_GA && !write_generations(contest, result.generations, error)))
        return false;
    Table *table =
        cases_add_row(contest->cases, SHEET_LAYOUTS, contest->visit->workload->name, layout_method_name(method));
    table_set_text(table, "detail", result.detail);
    table_set_number(table, "text_bytes", result.executable ? (double)result.executable->text_bytes : NAN);
    table_set_number(table, "original_seconds", result.original_seconds);
    table_set_number(table, "believed_speedup", result.believed_speedup);
    table_set_number(table, "search_seconds", clock_seconds() - start);
    contest->executables[method] = g_steal_pointer(&result.executable);
    return cases_write(contest->cases, SHEET_LAYOUTS, error);
}

static bool obtain(Contest *contest, LayoutMethod method, Progress *progress, GError **error)
{
    const Cases *cases = contest->cases;
    const char *workload = contest->visit->workload->name, *name = layout_method_name(method);
    g_autofree char *path = g_strdup_printf(LAYOUT_FILE, cases->results->folder, cases->suite, workload, name);
    const gssize row = cases_find(cases, SHEET_LAYOUTS, workload, name, NULL);
    if (row < 0)
        return search(contest, method, path, progress, error);
    if (isnan(table_number(cases->sheets[SHEET_LAYOUTS], (size_t)row, "text_bytes")))
        return true;
    g_autoptr(Layout) layout = layout_load(path, error);
    contest->executables[method] = layout ? layout_apply(layout, contest->request.code, progress, error) : NULL;
    return contest->executables[method] != NULL;
}

static bool obtain_all(Contest *contest, GError **error)
{
    static const double weights[LAYOUT_METHODS] = {
        [LAYOUT_GA] = 20, [LAYOUT_COLORING] = 1, [LAYOUT_PADDED] = 1, [LAYOUT_AUTO] = 20};
    double total = 0, done = 0;
    for (LayoutMethod method = 0; method < LAYOUT_METHODS; method++)
        total += contest->cases->has_method[method] ? weights[method] : 0;
    contest->variants[contest->variant_count++] = executable_variant(code_original(contest->request.code), ORIGINAL);
    for (LayoutMethod method = 0; method < LAYOUT_METHODS; method++) {
        if (!contest->cases->has_method[method])
            continue;
        const char *name = layout_method_name(method);
        ProgressPart part = progress_part(contest->visit->progress, name, SEARCHED * done / total,
                                          SEARCHED * (done + weights[method]) / total);
        done += weights[method];
        if (!obtain(contest, method, &part.progress, error))
            return false;
        if (contest->executables[method])
            contest->variants[contest->variant_count++] = executable_variant(contest->executables[method], name);
    }
    return true;
}

static bool measure(const Visit *visit, const void *data, GError **error)
{
    const Agenda *agenda = data;
    const StudyRun *run = visit->run;
    guint index = 0;
    g_ptr_array_find(agenda->workloads, visit->workload, &index);
    g_autofree char *key = results_key(run->suite->name, visit->workload->name);
    g_auto(Contest) contest = {
        .visit = visit,
        .cases = agenda->cases,
        .host = agenda->host,
        .request = {.code = agenda->codes[index],
                    .seed = run->settings.seed,
                    .cache = agenda->host.instruction,
                    .ga = ga_settings(run),
                    .executions = run->suite->budget,
                    .workload = key},
    };
    ProgressPart opening = progress_part(visit->progress, NULL, 0, 0);
    ProgressPart simulating = progress_part(visit->progress, NULL, SEARCHED, SIMULATED);
    ProgressPart counting = progress_part(visit->progress, "counting", SIMULATED, COUNTED);
    ProgressPart confirming = progress_part(visit->progress, "confirming", COUNTED, 1);
    contest.request.trials = trials_open_program(visit->workload->program, code_original(contest.request.code)->path,
                                                 NULL, &run->settings, &opening.progress, error);
    if (!contest.request.trials || !enter(&contest, error) ||
        !(contest.request.journal = ga_journal_open(run->results->folder, error)) || !obtain_all(&contest, error) ||
        !misses_simulate(&contest, &simulating.progress, error) || !misses_count(&contest, &counting.progress, error))
        return false;
    trials_set_repeats(contest.request.trials, run->settings.repeats);
    const Comparison comparison = {key, contest.variants, contest.variant_count, run->results->log,
                                   &confirming.progress};
    g_autoptr(GArray) judgements = trials_compare(contest.request.trials, &comparison, error);
    return judgements != NULL;
}

static bool is_finished(const Cases *cases, const char *workload)
{
    for (guint i = 0; i < cases->finished->len; i++)
        if (g_str_equal(cases_at(cases, i)->name, workload))
            return !misses_are_due(cases, workload);
    return false;
}

static void compile_one(size_t index, void *data)
{
    Agenda *agenda = data;
    const Workload *workload = agenda->workloads->pdata[index];
    agenda->codes[index] = code_from_program(workload->program, NULL, &agenda->errors[index]);
}

/* All at once and ahead, because a program of one source would leave the other cores idle. */
static bool compile_all(const StudyRun *run, Agenda *agenda, GError **error)
{
    const guint count = agenda->workloads->len;
    agenda->codes = g_new0(Code *, count);
    agenda->errors = g_new0(GError *, count);
    ProgressPart part = progress_part(run->progress, NULL, 0, COMPILED);
    process_parallel(count, compile_one, agenda, &part.progress, "compiling");
    for (guint i = 0; i < count; i++) {
        if (agenda->errors[i]) {
            g_propagate_prefixed_error(error, g_steal_pointer(&agenda->errors[i]), "%s:%u: ", run->suite->path,
                                       ((const Workload *)agenda->workloads->pdata[i])->line);
            return false;
        }
    }
    return true;
}

static bool note_unsimulated(const StudyRun *run, const Cases *cases, GError **error)
{
    for (guint i = 0; i < run->suite->workloads->len && !cachegrind_is_installed(); i++) {
        const char *name = g_array_index(run->suite->workloads, Workload, i).name;
        if (cases_await_simulation(cases, name) &&
            !skips_add_simulation(run->results, cases->suite, name, "there is no valgrind; install it", error))
            return false;
    }
    return true;
}

bool layout_study_run(const StudyRun *run, GError **error)
{
    g_auto(Agenda) agenda = {.workloads = g_ptr_array_new()};
    Core core;
    if (!topology_host_core(run->settings.cpu, &core, error) ||
        !(agenda.cases = cases_read(run->results, run->row, error)))
        return false;
    agenda.host = run->suite->caches ? *run->suite->caches : core.caches;
    if (agenda.host.instruction.bytes == 0)
        agenda.host.instruction = core.caches.instruction;
    for (guint i = 0; i < run->suite->workloads->len; i++) {
        Workload *workload = &g_array_index(run->suite->workloads, Workload, i);
        if (study_takes(run, workload) && !is_finished(agenda.cases, workload->name))
            g_ptr_array_add(agenda.workloads, workload);
    }
    ProgressPart rest = progress_part(run->progress, NULL, COMPILED, 1);
    StudyRun visiting = *run;
    visiting.progress = &rest.progress;
    return compile_all(run, &agenda, error) && study_visit(&visiting, agenda.workloads, measure, &agenda, error) &&
           note_unsimulated(run, agenda.cases, error);
}
