#include "study/layout/study.h"

#include "study/layout/measures.h"
#include "study/workloads.h"

LayoutMethod method_named(const char *name)
{
    if (g_str_has_prefix(name, "layout/"))
        name += strlen("layout/");
    LayoutMethod method = 0;
    while (method < LAYOUT_METHODS && g_ascii_strcasecmp(layout_method_name(method), name) != 0)
        method++;
    return method;
}

GStrv suite_words(const Results *results, size_t suite, const char *key)
{
    const char *text = table_text(results->suites, suite, key);
    return g_strsplit(g_str_equal(text, "none") ? "" : text, " ", -1);
}

static bool are_methods(const char *value, GError **error)
{
    g_auto(GStrv) names = g_strsplit(value, " ", -1);
    bool is_known = *names != NULL;
    for (GStrv name = names; *name; name++)
        is_known &= method_named(*name) < LAYOUT_METHODS;
    return is_known || fail_input(error, "choose from ga, coloring, padded and auto");
}

bool is_cache_name(const char *name, GError **error)
{
    Caches caches;
    return g_str_equal(name, HOST_CACHE) || (!strchr(name, ':') && caches_parse(name, &caches, NULL)) ||
           fail_input(error, "name " HOST_CACHE
                             " or a preset such as athlon64; `run --cache` can give the host another geometry");
}

static bool are_caches(const char *value, GError **error)
{
    g_auto(GStrv) names = g_strsplit(g_str_equal(value, "none") ? "" : value, " ", -1);
    for (GStrv name = names; *name; name++) {
        if (!is_cache_name(*name, error))
            return false;
        if (g_strv_contains(words_of(name + 1), *name))
            return fail_input(error, "list %s once", *name);
    }
    return true;
}

static bool are_levels(const char *value, GError **error)
{
    return g_regex_match_simple("^(" ALL_LEVELS "|O\\w*( O\\w*)*)$", value, 0, 0) ||
           fail_input(error, "give " ALL_LEVELS ", or levels such as O2 O3");
}

static bool are_events(const char *value, GError **error)
{
    g_autofree char *names = g_strdelimit(g_strdup(value), " ", ',');
    g_autoptr(Counters) counters =
        g_str_equal(value, "none") ? counters_new(NULL, -1, NULL, NULL) : counters_new(names, -1, NULL, NULL);
    return counters || fail_input(error, "give none, or libpfm4's names, such as L1-icache-load-misses");
}

static bool is_count_or_zero(const char *value, GError **error)
{
    return g_str_equal(value, "0") || key_is_count(value, NULL) ||
           fail_input(error, "give a whole number from 0 to %d", KEY_MOST_COUNT);
}

static bool is_positive(const char *value, GError **error)
{
    return key_number(value) > 0 || fail_input(error, "give a number above 0, with a decimal point");
}

/* The genetic algorithm's are GA_DEFAULTS, spelled out so that suites.csv records them. */
static const StudyKey keys[] = {
    {"strategies", "ga coloring padded", are_methods},
    {"population", "30", key_is_count},
    {"generations", "40", key_is_count},
    {"children", "6", is_count_or_zero},
    {"newcomers", "3", is_count_or_zero},
    {"genes", "60", key_is_count},
    {"padding", "4096", key_is_count},
    {"sigma", "0.38", is_positive},
    {"auto_seconds", "60", is_positive},
    {"caches", HOST_CACHE " athlon64", are_caches},
    {"simulate", ALL_LEVELS, are_levels},
    {"counters", "L1-icache-load-misses", are_events},
    {0},
};

static double number_of(const Suite *suite, const char *key)
{
    return key_number(g_hash_table_lookup(suite->keys, key));
}

static bool check(const Suite *suite, GError **error)
{
    const double replaced = number_of(suite, "children") + number_of(suite, "newcomers");
    return (replaced > 0 && replaced < number_of(suite, "population")) ||
           fail_input(error,
                      "children and newcomers replace %g of a population of %g; replace at least one, and not all",
                      replaced, number_of(suite, "population"));
}

/* The clock steers the searches, and the environment reaches a user's program. */
static bool is_repeatable(const Results *results, const char *suite, const Table *misses, size_t row)
{
    const LayoutMethod method = method_named(table_text(misses, row, "strategy"));
    const gssize workload = results_find_workload(results, suite, table_text(misses, row, "workload"));
    return method != LAYOUT_GA && method != LAYOUT_AUTO && workload >= 0 &&
           g_str_has_prefix(table_text(results->workloads, (size_t)workload, "file"), BUNDLED);
}

static const StudyTable tables[] = {
    {.file = "SUITE-programs.csv",
     .keys = "workload",
     .simulated = "functions,function_bytes,sites,text_bytes",
     .basis = BASIS_CODE},
    /* The counts include the loader's, whose work depends on what the processor and the kernel offer. */
    {.file = "SUITE-misses.csv",
     .keys = "workload,strategy,cache",
     .simulated = "instructions,l1i_misses,l2i_misses",
     .basis = BASIS_CODE "," BASIS_CACHES ",valgrind,library_path,machine,kernel",
     .is_repeatable = is_repeatable},
    {.file = "individuals.csv", .keeping = KEPT_NOT},
    {0},
};

const Study layout_study = {
    .name = "layout",
    .has_programs = true,
    .keys = keys,
    .measures = LAYOUT_MEASURES,
    .check_argument = layout_check_argument,
    .rests_on = layout_rests_on,
    .check = check,
    .tables = tables,
    .run = layout_study_run,
    .report = layout_study_report,
};
