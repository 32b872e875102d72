#include "advice/worth.h"
#include "base/files.h"
#include "cache/hierarchy.h"
#include "cache/trace.h"
#include "cli/commands.h"
#include "cli/insight.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/page.h"
#include "table/csv.h"
#include "trace/profile_tables.h"
#include "trace/sketch.h"

#include <string.h>
#include <unistd.h>

/* Where the caches have no L1I. Fixed, so that the same --cache gives the same counts on every machine. */
static const CacheLevel USUAL_INSTRUCTION_CACHE = {.bytes = 32 << 10, .ways = 8, .line_bytes = 64};

typedef struct {
    Options options;
    char *policies;
    gboolean is_data_only, omits_kinds, skips_bad_lines, shows_patterns;
    HierarchySettings settings;
    Hierarchy *hierarchy;
    TraceSketch sketch;
} Simulate;

static void simulate_clear(Simulate *simulate)
{
    options_clear(&simulate->options);
    g_free(simulate->policies);
    hierarchy_free(simulate->hierarchy);
    trace_sketch_clear(&simulate->sketch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Simulate, simulate_clear)

static bool parse(Simulate *simulate, int argc, char **argv, GError **error)
{
    const GOptionEntry own[] = {
        {"write", 0, 0, G_OPTION_ARG_FILENAME, &simulate->policies,
         "Each level's write policy: as-read (default), back, through, back-no-allocate, through-no-allocate", "P,..."},
        {"data-only", 0, 0, G_OPTION_ARG_NONE, &simulate->is_data_only,
         "Ignore instruction fetches, which otherwise share the levels after L1", NULL},
        {"no-kinds", 0, 0, G_OPTION_ARG_NONE, &simulate->omits_kinds,
         "Do not tell cold, capacity and conflict misses apart, or give advice, which is faster", NULL},
        {"patterns", 0, 0, G_OPTION_ARG_NONE, &simulate->shows_patterns, PATTERNS_HELP, NULL},
        {"skip-bad-lines", 0, 0, G_OPTION_ARG_NONE, &simulate->skips_bad_lines,
         "Skip lines that are no record, instead of stopping", NULL},
        {0},
    };
    const Usage usage = {
        .operands = "TRACE",
        .summary = "Counts the cache misses of a lackey, din or extended din trace, by level and kind. - reads a pipe.",
        .examples = "Examples:\n"
                    "  valgrind --tool=lackey --trace-mem=yes --log-file=trace ./program\n"
                    "  cachetrial simulate trace --cache I=32K:8:64,48K:12:64,1M:16:64\n"
                    "  xz -dc trace.din.xz | cachetrial simulate - --cache pentium3 --write back",
        .shared = OPTION_CACHE | OPTION_OUT | OPTION_CSV,
        .own = own,
    };
    const Options *options = &simulate->options;
    if (!options_parse(&usage, argc, argv, &simulate->options, error))
        return false;
    if (options->operand_count != 1)
        return fail_input(error, "give one trace, or - for a pipe, as in `cachetrial simulate TRACE`");
    if (simulate->omits_kinds && simulate->shows_patterns)
        return fail_input(error, "--no-kinds records nothing for --patterns to look at; give one of them");
    if (strcmp(options->operands[0], "-") == 0 && isatty(STDIN_FILENO))
        return fail_input(error,
                          "- reads a trace from a pipe, but the input is a terminal; pipe one in or name a file");
    return true;
}

static bool set_up(Simulate *simulate, GError **error)
{
    const Options *options = &simulate->options;
    HierarchySettings *settings = &simulate->settings;
    Core core;
    if (options->cache ? !caches_parse(options->cache, &core.caches, error) : !topology_host_core(-1, &core, error))
        return false;
    settings->caches = core.caches;
    settings->tells_kinds = !simulate->omits_kinds;
    if (simulate->is_data_only)
        settings->caches.instruction = (CacheLevel){0};
    else if (!core.caches.instruction.bytes)
        settings->caches.instruction = USUAL_INSTRUCTION_CACHE;
    return (!simulate->policies || hierarchy_parse_policies(simulate->policies, settings, error)) &&
           (simulate->hierarchy = hierarchy_new(settings, error)) &&
           (!options->out || folder_create(options->out, error));
}

static unsigned least_line_bytes(const Caches *caches)
{
    unsigned least = caches->instruction.bytes ? caches->instruction.line_bytes : G_MAXUINT;
    for (unsigned i = 0; i < caches->levels; i++)
        least = MIN(least, caches->data[i].line_bytes);
    return least;
}

static void take_accesses(void *data, const MemoryAccess *accesses, size_t count)
{
    Simulate *simulate = data;
    hierarchy_run(simulate->hierarchy, accesses, count);
    if (!simulate->omits_kinds)
        trace_sketch_add(&simulate->sketch, accesses, count);
}

/* A trace is one core's, so no miss is of coherence. */
static MissCounts misses_of(LevelCounts counts)
{
    return (MissCounts){counts.accesses, counts.misses, counts.cold, counts.capacity, counts.conflict, 0};
}

static CacheProfile *totals_of(const Simulate *simulate)
{
    CacheProfile *profile = cache_profile_new(&simulate->settings.caches);
    profile->tells_kinds = simulate->settings.tells_kinds;
    for (unsigned level = 0; level < profile->caches.levels; level++)
        profile->totals[level] = misses_of(hierarchy_data_counts(simulate->hierarchy, level));
    return profile;
}

static Table *results_table(const Simulate *simulate)
{
    const HierarchySettings *settings = &simulate->settings;
    g_autoptr(CacheProfile) profile = totals_of(simulate);
    Table *table = table_new("level,variable," MISS_COLUMNS ",writes,write_misses,writes_out,cache");
    for (unsigned level = 0; level < settings->caches.levels; level++) {
        const LevelCounts counts = hierarchy_data_counts(simulate->hierarchy, level);
        profile_table_add_total(table, profile, level, NULL);
        table_set_integer(table, "writes", (gint64)counts.writes);
        table_set_integer(table, "write_misses", (gint64)counts.write_misses);
        if (settings->policies[level] != WRITE_AS_READ)
            table_set_integer(table, "writes_out", (gint64)counts.writes_out);
    }
    for (unsigned level = 0; level < settings->caches.levels; level++) {
        const MissCounts fetches = misses_of(hierarchy_fetch_counts(simulate->hierarchy, level));
        if (fetches.accesses)
            profile_table_add_total(table, profile, level, &fetches);
    }
    return table;
}

/* Finding a trace's variables takes a second simulation of what was recorded, which few misses would not repay. */
static bool advise(Simulate *simulate, GError **error)
{
    const Caches *caches = &simulate->settings.caches;
    const guint64 accesses = hierarchy_data_counts(simulate->hierarchy, 0).accesses;
    bool is_wanted = simulate->shows_patterns || simulate->options.out;
    for (unsigned level = 0; level < caches->levels; level++) {
        const LevelCounts counts = hierarchy_data_counts(simulate->hierarchy, level);
        is_wanted |=
            advice_is_worthwhile(level, (double)(counts.misses - counts.cold), (double)counts.misses, (double)accesses);
    }
    is_wanted &= !simulate->omits_kinds;
    const Options *options = &simulate->options;
    g_autoptr(CacheProfile) profile =
        is_wanted ? trace_sketch_profile(&simulate->sketch, simulate->hierarchy, caches, error) : totals_of(simulate);
    g_auto(Insight) insight = {0};
    if (!profile || (is_wanted && !insight_report(profile, options, simulate->shows_patterns, &insight, error)))
        return false;
    const ProfileView view = {.profile = profile, .patterns = insight.patterns, .advice = insight.advice};
    return page_target_write(&(PageTarget){.folder = options->out}, options, view, error);
}

static bool run(Simulate *simulate, GError **error)
{
    const Options *options = &simulate->options;
    const Caches *caches = &simulate->settings.caches;
    const TraceRequest request = {.path = options->operands[0],
                                  .skips_bad_lines = simulate->skips_bad_lines,
                                  .lackey_limit_bytes = least_line_bytes(caches),
                                  .progress = output_progress()};
    simulate->sketch = trace_sketch_new();
    if (!trace_read(&request, take_accesses, simulate, error))
        return false;

    g_autoptr(Table) table = results_table(simulate);
    output_table(table, options->csv);
    g_autofree char *path = options->out ? g_build_filename(options->out, "misses.csv", NULL) : NULL;
    return (!path || table_write(table, path, error)) && advise(simulate, error);
}

int command_simulate(int argc, char **argv)
{
    g_auto(Simulate) simulate = {0};
    g_autoptr(GError) error = NULL;
    if (!parse(&simulate, argc, argv, &error) || !set_up(&simulate, &error) || !run(&simulate, &error))
        return output_error(error);
    return STATUS_DONE;
}
