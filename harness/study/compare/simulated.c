#include "study/compare/simulated.h"

#include "study/compare/likeness.h"
#include "study/compare/pairs.h"

/* Only a spreadsheet's 15 digits, so that counts below 10^14 must be equal. */
static const double ROUNDING = 1e-14;

typedef struct {
    Check check;
    const Results *run, *reference;
    const char *suite;
    GHashTable *alike; /* the names of the suite's workloads that both runs have in the same form */
    bool has_same_caches;
    size_t figures;
} Hold;

static bool is_held(const Hold *hold, const StudyTable *form, const Holding *holding, Pair pair, const char *workload)
{
    const Table *table = pair.found >= 0 ? holding->found : holding->expected;
    const size_t row = (size_t)(pair.found >= 0 ? pair.found : pair.expected);
    const bool is_alone = pair.found < 0 || pair.expected < 0;
    return g_hash_table_contains(hold->alike, workload ? workload : table_text(table, row, "workload")) &&
           !(is_alone && form->has_geometry_in_key && !hold->has_same_caches) &&
           (!form->is_repeatable || form->is_repeatable(hold->run, hold->suite, table, row));
}

static void hold_file(Hold *hold, const StudyTable *form, const char *workload)
{
    g_autofree char *file = study_table_file(form, hold->suite, workload);
    g_autoptr(GError) error = NULL;
    g_autoptr(Table) found = stored_table(hold->run, file, &error);
    g_autoptr(Table) expected = found ? stored_table(hold->reference, file, &error) : NULL;
    if (!expected) {
        check_fault(&hold->check, "%s", error->message);
        return;
    }
    g_auto(GStrv) keys = g_strsplit(form->keys, ",", -1), values = g_strsplit(form->simulated, ",", -1);
    const Holding holding = {file, found, expected, keys, values, ROUNDING, "the reference"};
    g_autoptr(GArray) pairs = pairs_of(found, expected, form->keys, form->simulated);
    for (guint i = 0; i < pairs->len; i++) {
        if (!is_held(hold, form, &holding, g_array_index(pairs, Pair, i), workload))
            continue;
        pair_check(&hold->check, &holding, g_array_index(pairs, Pair, i));
        hold->figures += g_strv_length(values);
    }
}

static void hold_table(Hold *hold, const StudyTable *form)
{
    g_autofree char *difference = facts_differ(hold->run, hold->reference, form->basis);
    if (difference) {
        g_autofree char *file = study_table_file(form, hold->suite, "*");
        check_skip(&hold->check, "%s: %s", file, difference);
        return;
    }
    g_autoptr(GPtrArray) workloads = study_table_workloads(form, hold->run, hold->suite);
    for (guint i = 0; i < workloads->len; i++)
        hold_file(hold, form, workloads->pdata[i]);
}

static void find_alike(Hold *hold)
{
    const Table *workloads = hold->run->workloads;
    g_hash_table_remove_all(hold->alike);
    for (size_t row = 0; row < table_row_count(workloads); row++) {
        if (!g_str_equal(table_text(workloads, row, "suite"), hold->suite))
            continue;
        const char *name = table_text(workloads, row, "workload");
        g_autofree char *difference = workload_differs(hold->run, hold->reference, hold->suite, name, false);
        if (difference)
            check_skip(&hold->check, "%s", difference);
        else
            g_hash_table_add(hold->alike, g_strdup(name));
    }
}

void simulated_hold(const Run *run, const Run *reference, Table *checks)
{
    g_autoptr(GHashTable) alike = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *caches = facts_differ(run->results, reference->results, BASIS_CACHES);
    Hold hold = {{checks, "simulated", 0}, run->results, reference->results, NULL, alike, !caches, 0};
    for (size_t suite = 0; suite < table_row_count(run->results->suites); suite++) {
        hold.suite = table_text(run->results->suites, suite, "suite");
        if (run_find_suite(reference, hold.suite) < 0)
            continue;
        find_alike(&hold);
        for (const StudyTable *form = run_study(run, suite)->tables; form && form->file; form++)
            if (form->simulated)
                hold_table(&hold, form);
    }
    g_autofree char *commit = facts_differ(run->results, reference->results, "commit");
    if (hold.figures > 0 || hold.check.faults > 0)
        check_end(&hold.check, "%zu figures equal the reference's", hold.figures);
    else
        check_skip(&hold.check, "no simulated figure can be held to the reference");
    if (hold.check.faults > 0 && commit)
        check_note(&hold.check, "the %s; a change to a simulator needs a new reference", commit);
}
