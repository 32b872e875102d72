#include "study/layout/misses.h"

#include "study/workloads.h"
#include "workload/cachegrind.h"

#include <math.h>

/* Counts vary far less than times. */
enum { COUNTED_ROUNDS = 5 };

typedef struct {
    const char *strategy, *cache;
    Caches caches;
    const char *path;      /* NULL once there is an error */
    Executable *recolored; /* that the path is of, or NULL */
    FetchCounts counts;
    GError *error;
} Simulation;

static void simulation_clear(void *self)
{
    executable_free(((Simulation *)self)->recolored);
    g_clear_error(&((Simulation *)self)->error);
}

char *geometry_text(const CacheLevel *level)
{
    return caches_format(&(Caches){.data = {*level}, .levels = level->bytes > 0});
}

bool misses_are_due(const Cases *cases, const char *workload)
{
    return cases_await_simulation(cases, workload) && cachegrind_is_installed();
}

/* Colours belong to a cache, so another cache gets a colouring of its own. */
static bool recolor(const Contest *contest, Simulation *simulation, GError **error)
{
    LayoutRequest request = contest->request;
    request.cache = simulation->caches.instruction;
    request.progress = NULL;
    g_auto(LayoutResult) result = {0};
    if (!layout_find(LAYOUT_COLORING, &request, &result, error))
        return false;
    simulation->recolored = g_steal_pointer(&result.executable);
    simulation->path = (simulation->recolored ? simulation->recolored : code_original(request.code))->path;
    return true;
}

/* The control is left out: it has the original's colours by construction. */
static bool plan_cache(const Contest *contest, const char *cache, GArray *simulations, GError **error)
{
    const bool is_host = g_str_equal(cache, HOST_CACHE);
    Caches wanted = contest->host;
    Simulation original = {.strategy = ORIGINAL, .cache = cache};
    if ((is_host || caches_parse(cache, &wanted, &original.error)) &&
        cachegrind_caches(&wanted, &original.caches, &original.error))
        original.path = code_original(contest->request.code)->path;
    g_array_append_val(simulations, original);
    for (LayoutMethod method = 0; original.path && method < LAYOUT_METHODS; method++) {
        if (!contest->cases->has_method[method] || method == LAYOUT_PADDED)
            continue;
        Simulation simulation = original;
        simulation.strategy = layout_method_name(method);
        if (contest->executables[method])
            simulation.path = contest->executables[method]->path;
        if (method == LAYOUT_COLORING && !is_host && !recolor(contest, &simulation, error))
            return false;
        g_array_append_val(simulations, simulation);
    }
    return true;
}

typedef struct {
    const Program *program;
    bool is_bundled;
    GArray *simulations;
} Batch;

static void simulate_one(size_t index, void *data)
{
    const Batch *batch = data;
    Simulation *self = &g_array_index(batch->simulations, Simulation, index);
    if (self->path)
        cachegrind_fetches(batch->program, self->path, &self->caches, batch->is_bundled, &self->counts, &self->error);
}

static void add_simulation(const Contest *contest, const Simulation *simulation)
{
    Table *table = cases_add_row(contest->cases, SHEET_MISSES, contest->visit->workload->name, simulation->strategy);
    table_set_text(table, "cache", simulation->cache);
    table_set_text(table, "source", "simulator");
    if (simulation->error) {
        table_set_text(table, "detail", simulation->error->message);
        return;
    }
    g_autofree char *first = geometry_text(&simulation->caches.instruction),
                    *second = geometry_text(&simulation->caches.data[1]);
    table_set_text(table, "l1i", first);
    table_set_text(table, "l2", second);
    table_set_integer(table, "instructions", (gint64)simulation->counts.instructions);
    table_set_integer(table, "l1i_misses", (gint64)simulation->counts.l1_misses);
    table_set_integer(table, "l2i_misses", (gint64)simulation->counts.l2_misses);
}

bool misses_simulate(const Contest *contest, Progress *progress, GError **error)
{
    const Workload *workload = contest->visit->workload;
    if (!misses_are_due(contest->cases, workload->name))
        return true;
    g_autoptr(GArray) simulations = g_array_new(false, false, sizeof(Simulation));
    g_array_set_clear_func(simulations, simulation_clear);
    g_auto(GStrv) caches = suite_words(contest->cases->results, contest->cases->suite_row, "caches");
    for (GStrv cache = caches; *cache; cache++)
        if (!plan_cache(contest, *cache, simulations, error))
            return false;

    Batch batch = {workload->program, g_str_has_prefix(workload->file, BUNDLED), simulations};
    const bool may_overlap = !*workload->program->outputs;
    if (may_overlap)
        process_parallel(simulations->len, simulate_one, &batch, progress, "simulating");
    for (guint i = 0; i < simulations->len; i++) {
        if (!may_overlap) {
            progress_update(progress, "simulating", (double)i / simulations->len);
            simulate_one(i, &batch);
        }
        add_simulation(contest, &g_array_index(simulations, Simulation, i));
    }
    return cases_write(contest->cases, SHEET_MISSES, error);
}

/* The suite's events that count on this machine, with commas; NULL if there is none. */
static char *countable_events(const Contest *contest)
{
    g_auto(GStrv) names = suite_words(contest->cases->results, contest->cases->suite_row, "counters");
    g_autoptr(GString) events = g_string_new(NULL);
    for (GStrv name = names; *name; name++) {
        g_autoptr(Counters) counter = counters_new(*name, contest->visit->run->settings.cpu, NULL, NULL);
        if (counter && !counter->events[0].obstacle)
            g_string_append_printf(events, "%s%s", events->len > 0 ? "," : "", *name);
    }
    return events->len > 0 ? g_strdup(events->str) : NULL;
}

/* These runs are apart from the timed ones, whose events the whole run shares. */
bool misses_count(const Contest *contest, Progress *progress, GError **error)
{
    const Workload *workload = contest->visit->workload;
    g_autofree char *events = countable_events(contest);
    if (!events || cases_find(contest->cases, SHEET_COUNTERS, workload->name, NULL, NULL) >= 0)
        return true;
    TrialSettings settings = contest->visit->run->settings;
    settings.events = events;
    settings.repeats = COUNTED_ROUNDS;
    g_autoptr(Trials) trials = trials_open_program(workload->program, code_original(contest->request.code)->path, NULL,
                                                   &settings, NULL, error);
    const Comparison comparison = {workload->name, contest->variants, contest->variant_count, NULL, progress};
    g_autoptr(GArray) judgements = trials ? trials_compare(trials, &comparison, error) : NULL;
    if (!judgements)
        return false;
    g_auto(GStrv) names = g_strsplit(events, ",", -1);
    for (size_t event = 0; names[event]; event++) {
        for (size_t i = 0; i < contest->variant_count; i++) {
            Table *table = cases_add_row(contest->cases, SHEET_COUNTERS, workload->name, contest->variants[i].name);
            table_set_text(table, "event", names[event]);
            table_set_text(table, "source", "counter");
            table_set_number(table, "count", g_array_index(judgements, Judgement, i).counts[event]);
        }
    }
    return cases_write(contest->cases, SHEET_COUNTERS, error);
}
