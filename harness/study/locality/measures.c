#include "study/locality/measures.h"

#include <math.h>

static Estimate exactly(double value, const char *figure, const char *workload)
{
    return isfinite(value) ? (Estimate){value, value, value, figure, workload, NULL}
                           : estimate_missing("as no such misses were simulated");
}

double scene_hit_ratio(const Scene *scene, const char *workload, const char *version)
{
    return 1 - scene_count(scene, workload, version, TOTAL_VARIABLE, "misses") /
                   scene_count(scene, workload, version, TOTAL_VARIABLE, "accesses");
}

/* The estimate outlives the rule's arguments. */
static const char *workload_of(const char *const *arguments)
{
    return g_intern_string(arguments[0]);
}

/* A variable that only ties with another does not come before it. */
static Estimate estimate_rank(const void *scene, const char *const *arguments, G_GNUC_UNUSED double confidence)
{
    const double own = scene_count(scene, arguments[0], arguments[1], arguments[2], "misses");
    g_autoptr(GArray) rows = scene_rows(scene, arguments[0], arguments[1]);
    unsigned rank = 0;
    for (guint i = 0; i < rows->len; i++) {
        const size_t row = g_array_index(rows, size_t, i);
        rank += !g_str_equal(table_text(scene_table(scene), row, "variable"), TOTAL_VARIABLE) &&
                table_number(scene_table(scene), row, "misses") >= own;
    }
    return exactly(own > 0 ? (double)rank : NAN, "variables", workload_of(arguments));
}

static Estimate estimate_kind(const void *scene, const char *const *arguments, G_GNUC_UNUSED double confidence)
{
    return exactly(scene_count(scene, arguments[0], arguments[1], arguments[2], arguments[3]) /
                       scene_count(scene, arguments[0], arguments[1], arguments[2], "misses"),
                   "variables", workload_of(arguments));
}

static Estimate estimate_hits(const void *scene, const char *const *arguments, G_GNUC_UNUSED double confidence)
{
    return exactly(scene_hit_ratio(scene, arguments[0], arguments[1]), "overview", workload_of(arguments));
}

static Estimate estimate_hit_gain(const void *scene, const char *const *arguments, G_GNUC_UNUSED double confidence)
{
    return exactly(scene_hit_ratio(scene, arguments[0], arguments[1]) -
                       scene_hit_ratio(scene, arguments[0], arguments[2]),
                   "overview", workload_of(arguments));
}

static Estimate estimate_cut(const void *scene, const char *const *arguments, G_GNUC_UNUSED double confidence)
{
    return exactly(1 - scene_count(scene, arguments[0], arguments[1], TOTAL_VARIABLE, "misses") /
                           scene_count(scene, arguments[0], arguments[2], TOTAL_VARIABLE, "misses"),
                   "overview", workload_of(arguments));
}

static Estimate estimate_speedup(const void *study, const char *const *arguments, double confidence)
{
    const Scene *scene = study;
    const Subject *subject = ledger_subject(scene->ledger, arguments[0]);
    if (scene->size || !subject || !subject_is_timed(subject))
        return estimate_missing("as only a workload on this machine's caches, with enough cores, is timed");
    const Speedup speedup = results_speedup(scene->ledger->results, subject->key, arguments[2], arguments[1],
                                            scene->ledger->repeats, confidence);
    return (Estimate){speedup.median, speedup.low, speedup.high, "overview", subject->name, NULL};
}

static bool check_version(const Suite *suite, const char *workload, const char *version, GError **error)
{
    for (guint i = 0; i < suite->workloads->len; i++) {
        const Workload *listed = &g_array_index(suite->workloads, Workload, i);
        const char *versions = g_hash_table_lookup(listed->flags, "versions");
        g_auto(GStrv) names = g_strsplit(versions ? versions : version, " ", -1);
        if (g_str_equal(listed->name, workload) && !g_strv_contains(words_of(names), version))
            return fail_input(error, "%s has no version '%s'; choose from: %s", workload, version, versions);
    }
    return true;
}

static bool check_one(const Suite *suite, const char *const *arguments, GError **error)
{
    return check_version(suite, arguments[0], arguments[1], error);
}

static bool check_two(const Suite *suite, const char *const *arguments, GError **error)
{
    return check_one(suite, arguments, error) && check_version(suite, arguments[0], arguments[2], error);
}

const Measure LOCALITY_MEASURES[] = {
    {"rank", "workload, version, variable", UNIT_NUMBER, check_one, estimate_rank},
    {"kind", "workload, version, variable, kind", UNIT_SHARE, check_one, estimate_kind},
    {"hits", "workload, version", UNIT_SHARE, check_one, estimate_hits},
    {"hit_gain", "workload, version, baseline", UNIT_SHARE, check_two, estimate_hit_gain},
    {"cut", "workload, version, baseline", UNIT_SHARE, check_two, estimate_cut},
    {"speedup", "workload, version, baseline", UNIT_RATIO, check_two, estimate_speedup},
    {0},
};
