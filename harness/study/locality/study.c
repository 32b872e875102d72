#include "study/locality/study.h"

#include "study/locality/measures.h"

enum { MOST_HISTORY = 40, MOST_SWEPT = 40 };

static bool are_versions(const char *value, GError **error)
{
    g_auto(GStrv) names = g_strsplit(value, " ", -1);
    for (GStrv name = names; *name; name++) {
        g_autofree char *plain = name_for_file(*name);
        if (!g_str_equal(plain, *name) || g_str_equal(*name, CONTROL_NAME) ||
            g_strv_contains(words_of(name + 1), *name))
            return fail_input(error, "'%s' cannot name a version; give different plain words, other than " CONTROL_NAME,
                              *name);
    }
    return *names || fail_input(error, "give the words that the program takes as its last argument");
}

static bool is_cache(const char *value, GError **error)
{
    g_autofree char *levels = g_strdelimit(g_strdup(value), " ", ',');
    return g_str_equal(value, HOST_CACHES) || caches_parse(levels, &(Caches){0}, error);
}

static bool are_caches(const char *value, GError **error)
{
    g_auto(GStrv) caches = g_strsplit(value, " ", -1);
    for (GStrv cache = caches; *cache; cache++)
        if (!is_cache(*cache, error))
            return false;
    return g_strv_length(caches) <= MOST_SWEPT || fail_input(error, "give at most %d caches", MOST_SWEPT);
}

static bool are_sizes(const char *value, GError **error)
{
    g_autoptr(GArray) sizes = key_counts(value);
    return key_is_counts(value, error) &&
           (sizes->len <= MOST_SWEPT || fail_input(error, "give at most %d sizes", MOST_SWEPT));
}

static bool is_history(const char *value, GError **error)
{
    return g_ascii_string_to_unsigned(value, 10, 0, MOST_HISTORY, NULL, NULL) ||
           fail_input(error, "give a whole number from 0 to %d", MOST_HISTORY);
}

static const StudyKey flags[] = {
    {"versions", NULL, are_versions}, {.name = "function"},
    {"cache", HOST_CACHES, is_cache}, {"cores", "1", key_is_count},
    {"history", "0", is_history},     {"sizes", NULL, are_sizes},
    {"caches", NULL, are_caches},     {0},
};

static bool check(const Suite *suite, GError **error)
{
    for (guint i = 0; i < suite->workloads->len; i++) {
        const Workload *workload = &g_array_index(suite->workloads, Workload, i);
        const bool has_sizes = g_hash_table_lookup(workload->flags, "sizes");
        if (!g_hash_table_lookup(workload->flags, "versions"))
            return fail_input(error, "%s has no --versions; give the words that it takes as its last argument",
                              workload->name);
        if (has_sizes != (g_hash_table_lookup(workload->flags, "caches") != NULL))
            return fail_input(error, "%s has half a sweep; give both --sizes and --caches, or neither", workload->name);
        if (has_sizes && !g_hash_table_lookup(workload->given, "run"))
            return fail_input(error, "%s has no first argument for --sizes to replace; give --run", workload->name);
    }
    return true;
}

static bool check_argument(const char *parameter, const char *argument, GError **error)
{
    g_auto(GStrv) kinds = g_strsplit(KIND_COLUMNS, ",", -1);
    return !g_str_equal(parameter, "kind") || g_strv_contains(words_of(kinds), argument) ||
           fail_input(error, "there is no kind of miss '%s'; choose from " KIND_COLUMNS, argument);
}

#define MISS_SUM "misses,cold,capacity,conflict,coherence"
#define COUNTS "accesses,false_sharing," MISS_SUM

static const StudyTable tables[] = {
    {.file = "SUITE-misses.csv",
     .keys = "workload,version,cache,level,variable",
     .simulated = COUNTS,
     .basis = BASIS_CODE,
     .has_geometry_in_key = true,
     .sum = MISS_SUM},
    {.file = "SUITE-sweep.csv",
     .keys = "workload,version,size,cache,level,variable",
     .simulated = COUNTS,
     .basis = BASIS_CODE,
     .sum = MISS_SUM},
    {.file = "SUITE-set.csv",
     .keys = "workload,version,step",
     .simulated = "operation,variable,set,way,offset_bytes,bytes",
     .basis = BASIS_CODE "," BASIS_CACHES},
    {0},
};

const Study locality_study = {
    .name = "locality",
    .has_programs = true,
    .flags = flags,
    .measures = LOCALITY_MEASURES,
    .check_argument = check_argument,
    .check = check,
    .tables = tables,
    .run = locality_study_run,
    .report = locality_study_report,
};
