/* The genetic search on real code, with one run as fitness. What it draws depends only on the seed and the times, so it
 * resumes by reading its times from the journal until they run out. */
#include "base/units.h"
#include "layout/genome.h"
#include "layout/methods.h"
#include "stats/summary.h"
#include "toolchain/digest.h"

#include <math.h>

#define JOURNAL_COLUMNS "workload,generation,individual,genes,padding_bytes,seconds,fingerprint"

/* The original runs a few times at first and once in each generation. Individuals are built so many at a time. */
enum { FIRST_ORIGINAL_RUNS = 3, BATCH = 10 };

TableLog *ga_journal_open(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "individuals.csv", NULL);
    return table_log_open(path, JOURNAL_COLUMNS, error);
}

typedef struct {
    const LayoutRequest *request;
    Spending spending;
    Genome genome;
    Population population;
    unsigned generation, failures;
    char *fingerprint;
    GArray *past; /* double: the times in the journal, of which `runs` have been used */
    unsigned runs;
    GArray *original_seconds;
} Evolution;

static void evolution_clear(Evolution *evolution)
{
    genome_clear(&evolution->genome);
    population_clear(&evolution->population);
    g_free(evolution->fingerprint);
    g_array_unref(evolution->past);
    g_array_unref(evolution->original_seconds);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Evolution, evolution_clear)

/* The number of generations is left out, so that asking for more extends a search. */
static bool read_journal(Evolution *evolution, GError **error)
{
    const LayoutRequest *request = evolution->request;
    g_autofree char *trials = request->journal ? trials_fingerprint(request->trials, error) : NULL;
    if (!trials)
        return !request->journal;
    const GaSettings *ga = &request->ga;
    g_autofree char *facts =
        g_strdup_printf("%s %s %u %u %u %u %u %u %a", trials, request->code->digest, request->seed, ga->population,
                        ga->children, ga->newcomers, ga->most_genes, ga->most_padding_bytes, ga->sigma);
    g_autoptr(GChecksum) digest = digest_new();
    digest_text(digest, facts);
    evolution->fingerprint = digest_finish(digest);
    const Table *rows = table_log_rows(request->journal);
    for (size_t row = 0; row < table_row_count(rows); row++) {
        const double seconds = table_number(rows, row, "seconds");
        if (g_str_equal(table_text(rows, row, "workload"), request->workload) &&
            g_str_equal(table_text(rows, row, "fingerprint"), evolution->fingerprint))
            g_array_append_vals(evolution->past, &(double){seconds > 0 ? seconds : INFINITY}, 1);
    }
    return true;
}

static double padding_of(const GArray *genes)
{
    double bytes = 0;
    for (unsigned i = 0; i < genes->len; i++)
        bytes += g_array_index(genes, Gene, i).bytes;
    return bytes;
}

static bool write_journal(const Evolution *evolution, const GArray *genes, double seconds, GError **error)
{
    const LayoutRequest *request = evolution->request;
    g_autoptr(Table) row = table_new(JOURNAL_COLUMNS);
    table_add_row(row);
    table_set_text(row, "workload", request->workload);
    table_set_integer(row, "generation", evolution->generation);
    if (genes) {
        table_set_integer(row, "individual", evolution->spending.executions);
        table_set_integer(row, "genes", genes->len);
        table_set_number(row, "padding_bytes", padding_of(genes));
    } else {
        table_set_text(row, "individual", "original");
    }
    table_set_number(row, "seconds", isfinite(seconds) ? seconds : NAN);
    table_set_text(row, "fingerprint", evolution->fingerprint);
    return table_log_append(request->journal, row, error);
}

static bool is_replaying(const Evolution *evolution)
{
    return evolution->runs < evolution->past->len;
}

/* The next time of the journal, or else of a run. Without genes and executable it is the original's. */
static bool take_time(Evolution *evolution, const GArray *genes, const Executable *executable, double *seconds,
                      GError **error)
{
    const LayoutRequest *request = evolution->request;
    if (is_replaying(evolution)) {
        *seconds = g_array_index(evolution->past, double, evolution->runs++);
        return true;
    }
    const Variant variant =
        executable ? executable_variant(executable, "individual") : trials_original(request->trials);
    Probe probe;
    if (!trials_probe(request->trials, &variant, 0, &probe, error))
        return false;
    if (verdict_is_failure(probe.verdict) && evolution->failures++ == 0)
        progress_note(request->progress, "%s failed (%s): %s", genes ? "an individual" : "the original",
                      verdict_name(probe.verdict), probe.detail);
    *seconds = probe.seconds;
    return !request->journal || write_journal(evolution, genes, probe.seconds, error);
}

static bool time_original(Evolution *evolution, GError **error)
{
    double seconds = 0;
    if (!take_time(evolution, NULL, NULL, &seconds, error))
        return false;
    g_array_append_val(evolution->original_seconds, seconds);
    return true;
}

static Layout *individual_layout(size_t index, const void *data)
{
    const Evolution *evolution = data;
    const GArray *individuals = evolution->population.individuals;
    return genome_layout(&evolution->genome, g_array_index(individuals, Individual, index).genes);
}

typedef struct {
    const Evolution *evolution;
    unsigned first;
    Executable *executables[BATCH];
    GError *errors[BATCH];
} Batch;

static void build_individual(size_t index, void *data)
{
    Batch *batch = data;
    g_autoptr(Layout) layout = individual_layout(batch->first + index, batch->evolution);
    batch->executables[index] = patcher_build(batch->evolution->genome.patcher, layout, &batch->errors[index]);
}

static void batch_clear(Batch *batch)
{
    for (unsigned i = 0; i < BATCH; i++) {
        executable_free(batch->executables[i]);
        g_clear_error(&batch->errors[i]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_clear)

static void show_progress(const Evolution *evolution)
{
    const GaSettings *ga = &evolution->request->ga;
    const double planned = ga->population + (double)ga->generations * (ga->children + ga->newcomers);
    progress_update(evolution->request->progress, "evolving",
                    MIN(MAX(evolution->spending.executions / planned, spending_share(&evolution->spending)), 1));
}

/* At least one individual is timed, so that there is an answer. */
static bool may_go_on(const Evolution *evolution)
{
    return evolution->spending.executions == 0 || spending_share(&evolution->spending) < 1;
}

/* Times the individuals from `*next` on, as far as one batch and the budget go. Nothing is built while they run. */
static bool time_batch(Evolution *evolution, unsigned *next, GError **error)
{
    GArray *individuals = evolution->population.individuals;
    const unsigned count = is_replaying(evolution) ? 1 : MIN(BATCH, individuals->len - *next);
    g_auto(Batch) batch = {.evolution = evolution, .first = *next};
    if (!is_replaying(evolution))
        process_parallel(count, build_individual, &batch, NULL, NULL);
    for (unsigned i = 0; i < count && may_go_on(evolution); i++) {
        if (batch.errors[i]) {
            g_propagate_error(error, g_steal_pointer(&batch.errors[i]));
            return false;
        }
        Individual *individual = &g_array_index(individuals, Individual, (*next)++);
        evolution->spending.executions++;
        if (!take_time(evolution, individual->genes, batch.executables[i], &individual->seconds, error))
            return false;
        show_progress(evolution);
    }
    return true;
}

static bool evolve(Evolution *evolution, GArray *generations, GError **error)
{
    Population *population = &evolution->population;
    for (; evolution->generation <= evolution->request->ga.generations && may_go_on(evolution);
         evolution->generation++) {
        for (unsigned run = 0; run < (evolution->generation == 0 ? FIRST_ORIGINAL_RUNS : 1); run++)
            if (!time_original(evolution, error))
                return false;
        for (unsigned next = evolution->generation == 0 ? 0 : population_breed(population);
             next < population->individuals->len && may_go_on(evolution);)
            if (!time_batch(evolution, &next, error))
                return false;
        population_rank(population);
        const GaGeneration summary = population_summary(population);
        g_array_append_val(generations, summary);
    }
    return true;
}

bool ga_settings_check(const GaSettings *settings, GError **error)
{
    return settings->children + settings->newcomers < settings->population ||
           fail_input(error, "%u children and %u newcomers leave no survivor in a population of %u; make it larger",
                      settings->children, settings->newcomers, settings->population);
}

bool find_by_ga(const LayoutRequest *request, LayoutResult *result, GError **error)
{
    if (!ga_settings_check(&request->ga, error))
        return false;
    result->generations = g_array_new(false, false, sizeof(GaGeneration));
    g_auto(Evolution) evolution = {.request = request,
                                   .spending = spending_start(request),
                                   .past = g_array_new(false, false, sizeof(double)),
                                   .original_seconds = g_array_new(false, false, sizeof(double))};
    evolution.genome = genome_new(request->code);
    if (evolution.genome.sites->len == 0)
        return result_describe(result, "it has no jump or return that padding can follow");
    evolution.population = population_new(&request->ga, evolution.genome.sites->len, request->seed);
    if (!read_journal(&evolution, error) || !evolve(&evolution, result->generations, error))
        return false;

    const Individual *best = &g_array_index(evolution.population.individuals, Individual, 0);
    if (!isfinite(best->seconds))
        return fail_step(error, "no individual gave the original's output; if the program depends on its own "
                                "name or addresses, --ignore the lines that do");
    result->original_seconds =
        stats_median((double *)evolution.original_seconds->data, evolution.original_seconds->len);
    result->believed_speedup = result->original_seconds / best->seconds;
    g_autofree char *padding = units_bytes(padding_of(best->genes));
    result_describe(result, "%u %s with %s of padding, the best of %u individuals in %u of %u generations",
                    best->genes->len, best->genes->len == 1 ? "gene" : "genes", padding, evolution.spending.executions,
                    evolution.generation - 1, request->ga.generations);
    return result_adopt(result, individual_layout(0, &evolution), request->code, error);
}
