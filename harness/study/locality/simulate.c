#include "study/locality/simulate.h"

#include "advice/advice.h"
#include "base/files.h"
#include "study/locality/study.h"
#include "table/csv.h"
#include "trace/patterns/outcomes.h"
#include "trace/profiler.h"

typedef struct {
    Ledger *ledger;
    const Visit *visit;
    const Caches *host;
    const char *version, *size, *cache; /* `size` is NULL outside the sweep */
} Point;

static const char *flag_of(const Visit *visit, const char *flag)
{
    const char *value = g_hash_table_lookup(visit->workload->flags, flag);
    return value ? value : "";
}

GStrv version_arguments(const Program *program, const char *version, const char *size)
{
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    for (GStrv word = program->arguments; word && *word; word++)
        g_strv_builder_add(arguments, size && word == program->arguments ? size : *word);
    g_strv_builder_add(arguments, version);
    return g_strv_builder_end(arguments);
}

static CacheProfile *profile_at(const Point *point, GError **error)
{
    const Visit *visit = point->visit;
    g_auto(GStrv) arguments = version_arguments(visit->workload->program, point->version, point->size);
    Program program = *visit->workload->program;
    program.arguments = arguments;
    ProfileRequest request = {.program = &program,
                              .function = g_hash_table_lookup(visit->workload->flags, "function"),
                              .caches = *point->host,
                              .timeout_seconds = visit->run->settings.timeout_seconds};
    if (!point->size)
        request.recording = RECORDING_USUAL;
    g_autofree char *levels = g_strdelimit(g_strdup(point->cache), " ", ',');
    if (!g_str_equal(levels, HOST_CACHES) && !caches_parse(levels, &request.caches, error))
        return NULL;
    g_autoptr(CacheProfile) profile = profiler_run(&request, error);
    if (!profile || process_succeeded(&profile->run))
        return g_steal_pointer(&profile);
    g_autofree char *words = words_quote(words_of(arguments)), *how = process_describe(&profile->run);
    fail_original(error, profile->run.end == PROCESS_TIMED_OUT ? VERDICT_TIMEOUT : VERDICT_CRASHED,
                  "with the arguments %s it %s", words, how);
    return NULL;
}

static Table *add_row(const Point *point, LedgerTable which, const char *variable)
{
    Table *table = point->ledger->tables[which];
    table_add_row(table);
    table_set_text(table, "workload", point->visit->workload->name);
    table_set_text(table, "version", point->version);
    table_set_text(table, "variable", variable);
    return table;
}

static void add_counts(const Point *point, const char *variable, unsigned level, const MissCounts *counts,
                       guint64 false_sharing)
{
    Table *table = add_row(point, point->size ? LEDGER_SWEEP : LEDGER_MISSES, variable);
    if (point->size)
        table_set_text(table, "size", point->size);
    table_set_text(table, "cache", point->cache);
    table_set_format(table, "level", "L%u", level + 1);
    table_set_text(table, "source", "simulator");
    table_set_integer(table, "accesses", (gint64)counts->accesses);
    table_set_integer(table, "misses", (gint64)counts->misses);
    table_set_integer(table, "cold", (gint64)counts->cold);
    table_set_integer(table, "capacity", (gint64)counts->capacity);
    table_set_integer(table, "conflict", (gint64)counts->conflict);
    table_set_integer(table, "coherence", (gint64)counts->coherence);
    if (level == 0)
        table_set_integer(table, "false_sharing", (gint64)false_sharing);
}

static void add_misses(const Point *point, const CacheProfile *profile)
{
    const ProfileVariable *end = profile->variables + profile->variable_count;
    guint64 false_sharing = 0;
    for (const ProfileVariable *variable = profile->variables; variable < end; variable++)
        false_sharing += variable->false_sharing;
    for (unsigned level = 0; level < profile->caches.levels; level++) {
        add_counts(point, TOTAL_VARIABLE, level, &profile->totals[level], false_sharing);
        for (const ProfileVariable *variable = profile->variables; variable < end; variable++)
            add_counts(point, variable->label, level, &variable->levels[level], variable->false_sharing);
    }
}

/* Of the set in which the variable that misses most is first used, from then on. */
static void add_history(const Point *point, const CacheProfile *profile, size_t most)
{
    if (most == 0 || profile->recording.window_count == 0)
        return;
    const RecordedWindow *whole = &profile->recording.windows[0];
    g_autofree RecordedAccess *named = g_new(RecordedAccess, whole->count);
    RecordedWindow window = {0, 0, named};
    const RecordedAccess *first = NULL;
    for (const RecordedAccess *access = whole->accesses; access < whole->accesses + whole->count; access++) {
        if (!first && access->variable == 0)
            first = access;
        if (profile->variables[access->variable].data.storage != STORAGE_OTHER)
            named[window.count++] = *access;
    }
    if (!first)
        return;
    const unsigned set = set_of_address(&profile->caches.data[0], first->address);
    g_autoptr(GArray) events = set_history(&window, &profile->caches.data[0], first->thread, set, most);
    for (guint step = 0; step < events->len; step++) {
        const SetEvent *event = &g_array_index(events, SetEvent, step);
        const RecordedAccess *access = &named[event->index];
        Table *table = add_row(point, LEDGER_SET, profile->variables[access->variable].label);
        table_set_text(table, "operation", set_operation_name(event->operation));
        table_set_integer(table, "set", set);
        table_set_integer(table, "step", step);
        table_set_integer(table, "way", event->way);
        table_set_integer(table, "offset_bytes", access->offset);
        table_set_integer(table, "bytes", access->bytes);
    }
}

static bool simulate_version(Point point, Table *versions, GError **error)
{
    g_autoptr(CacheProfile) profile = profile_at(&point, error);
    if (!profile)
        return false;
    g_autofree char *caches = caches_format(&profile->caches);
    point.cache = caches;
    add_misses(&point, profile);
    add_history(&point, profile, (size_t)key_number(flag_of(point.visit, "history")));
    g_autoptr(GArray) advice = advice_give(profile);
    g_autofree char *summary = advice->len ? advice_summary(&g_array_index(advice, Advice, 0)) : NULL;
    table_add_row(versions);
    table_set_text(versions, "version", point.version);
    table_set_text(versions, "cache", caches);
    table_set_text(versions, "advice", summary);
    return true;
}

static bool simulate_sweep(Point point, Progress *progress, GError **error)
{
    g_auto(GStrv) sizes = sweep_sizes(flag_of(point.visit, "sizes")),
                  caches = g_strsplit(flag_of(point.visit, "caches"), " ", -1);
    const unsigned columns = g_strv_length(sizes), points = columns * g_strv_length(caches);
    for (unsigned p = 0; p < points; p++) {
        progress_update(progress, "sweep", (double)p / points);
        point.size = sizes[p % columns];
        point.cache = caches[p / columns];
        g_autoptr(CacheProfile) profile = profile_at(&point, error);
        if (!profile)
            return false;
        add_misses(&point, profile);
    }
    return true;
}

bool simulate_versions(Ledger *ledger, const Visit *visit, const Caches *host, unsigned timed_cores, GError **error)
{
    ledger_forget(ledger, visit->workload->name);
    g_autoptr(Table) versions = table_new(VERSION_COLUMNS);
    g_auto(GStrv) names = g_strsplit(flag_of(visit, "versions"), " ", -1);
    const double count = g_strv_length(names);
    for (unsigned v = 0; names[v]; v++) {
        ProgressPart part = progress_part(visit->progress, names[v], v / count, (v + 1) / count);
        progress_update(&part.progress, "simulating", 0);
        const Point point = {ledger, visit, host, names[v], NULL, flag_of(visit, "cache")};
        if (!simulate_version(point, versions, error) || !simulate_sweep(point, &part.progress, error)) {
            ledger_forget(ledger, visit->workload->name);
            return false;
        }
        table_set_integer(versions, "timed_cores", timed_cores);
    }
    g_autofree char *path = results_raw_path(ledger->results, ledger->suite, visit->workload->name);
    g_autofree char *folder = g_path_get_dirname(path);
    return ledger_write(ledger, error) && folder_create(folder, error) && table_write(versions, path, error);
}
