#include "study/compare/verify.h"

#include "study/compare/likeness.h"
#include "study/compare/pairs.h"
#include "study/compare/simulated.h"
#include "study/compare/variation.h"

#include <math.h>

/* Single speedups stray on any rerun, so it takes most of a group, and at least so many, to fail. */
enum { LEAST_STRAYS = 3, MOST_NAMED_STRAYS = 5 };

typedef struct {
    const Run *run, *reference;
    const Table *figures, *variation;
    const GArray *pairs; /* of those two tables */
    bool is_same_platform;
    Table *checks;
} Verification;

static void note_suites(const Check *check, const Run *one, const Run *other, const char *what)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t row = 0; row < table_row_count(one->results->suites); row++)
        if (run_find_suite(other, table_text(one->results->suites, row, "suite")) < 0)
            g_string_append_printf(names, " %s", table_text(one->results->suites, row, "suite"));
    if (names->len > 0)
        check_skip(check, "%s:%s", what, names->str);
}

static bool name_platform(const Run *run, const Run *reference, Table *checks)
{
    const Check check = {checks, "platform", 0};
    g_autofree char *difference = facts_differ(run->results, reference->results, PLATFORM_FACTS),
                    *program = facts_differ(run->results, reference->results, "profile,commit");
    if (difference)
        check_note(&check, "a different platform from the reference's: %s", difference);
    else
        check_note(&check, "the same as the reference's: %s, %s", results_fact(run->results, "machine"),
                   results_fact(run->results, "compiler"));
    if (program)
        check_note(&check, "%s", program);
    note_suites(&check, reference, run, "suites that were not run");
    note_suites(&check, run, reference, "suites that the reference lacks");
    return !difference;
}

typedef struct {
    char *name;
    unsigned held, strays;
} Group;

static void count_in(GArray *groups, const char *name, bool is_stray)
{
    guint i = 0;
    while (i < groups->len && !g_str_equal(g_array_index(groups, Group, i).name, name))
        i++;
    if (i == groups->len)
        g_array_append_val(groups, ((Group){.name = g_strdup(name)}));
    g_array_index(groups, Group, i).held++;
    g_array_index(groups, Group, i).strays += is_stray;
}

static void group_clear(void *group)
{
    g_free(((Group *)group)->name);
}

static bool is_kind(const Verification *self, Pair pair, const char *kind)
{
    return pair.found >= 0 && pair.expected >= 0 &&
           g_str_equal(table_text(self->figures, (size_t)pair.found, "kind"), kind);
}

static void hold_speedups(const Verification *self)
{
    Check check = {self->checks, "timed", 0};
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(Group));
    g_array_set_clear_func(groups, group_clear);
    unsigned held = 0, strays = 0;
    for (guint i = 0; i < self->pairs->len; i++) {
        const Pair pair = g_array_index(self->pairs, Pair, i);
        const size_t own = (size_t)pair.found, row = (size_t)pair.expected;
        if (!is_kind(self, pair, "speedup") || !*table_text(self->variation, row, "factor"))
            continue;
        g_autofree char *difference = speedup_differs(self->figures, own, self->run, self->reference);
        if (difference) {
            check_skip(&check, "%s", difference);
            continue;
        }
        const char *suite = table_text(self->figures, own, "suite"),
                   *variant = table_text(self->figures, own, "variant");
        g_autofree char *column = g_strdup_printf("%s in %s", variant, suite);
        const bool is_stray = !variation_allows(self->variation, row, self->figures, own);
        count_in(groups, suite, is_stray);
        count_in(groups, column, is_stray);
        held++;
        if (is_stray && ++strays <= MOST_NAMED_STRAYS)
            check_note(&check, "%s under %s is at %.3g×, outside the allowed %.3g–%.3g",
                       table_text(self->figures, own, "name"), variant, table_number(self->figures, own, "value"),
                       table_number(self->variation, row, "allowed_low"),
                       table_number(self->variation, row, "allowed_high"));
    }
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = &g_array_index(groups, Group, i);
        if (group->strays >= LEAST_STRAYS && 2 * group->strays > group->held)
            check_fault(&check, "%u of the %u speedups of %s are outside the variation of the reference's runs",
                        group->strays, group->held, group->name);
    }
    if (held > 0)
        check_end(&check, "%u of %u speedups are within the variation of the reference's runs", held - strays, held);
    else
        check_skip(&check, "the reference has no variation from repeated runs for any speedup of this run");
}

static bool has_same_inputs(const Verification *self, const char *suite, const char *claim)
{
    const Results *run = self->run->results, *reference = self->reference->results;
    bool is_same =
        g_str_equal(table_text(run->rules, (size_t)row_where(run->rules, suite, "claim", claim), "rule"),
                    table_text(reference->rules, (size_t)row_where(reference->rules, suite, "claim", claim), "rule"));
    for (int side = 0; side < 2; side++) {
        const Table *workloads = (side ? reference : run)->workloads;
        for (size_t row = 0; is_same && row < table_row_count(workloads); row++) {
            if (!g_str_equal(table_text(workloads, row, "suite"), suite))
                continue;
            g_autofree char *difference =
                workload_differs(run, reference, suite, table_text(workloads, row, "workload"), true);
            is_same = !difference;
        }
    }
    return is_same;
}

/* Why a contradiction is no fault, or NULL if it is one. */
static const char *excuse(const Verification *self, size_t own, size_t row)
{
    const Table *figures = self->figures, *variation = self->variation;
    g_auto(GStrv) seen = g_strsplit(table_text(variation, row, "verdicts"), " ", -1);
    if (!self->is_same_platform)
        return "on another platform that is a finding";
    if (!has_same_inputs(self, table_text(figures, own, "suite"), table_text(figures, own, "name")))
        return "the rule or the suite differs";
    if (g_strv_contains((const char *const *)seen, table_text(figures, own, "verdict")))
        return "one of the reference's runs agreed";
    if (table_number(figures, own, "low") == table_number(figures, own, "high"))
        return "it has no interval, so it rests on simulated figures, held above, or on one search's luck";
    if (table_number(variation, row, "runs") < 2)
        return "the reference was not repeated";
    if (!g_str_equal(table_text(figures, own, "measure"), table_text(variation, row, "measure")))
        return "it turned on another condition, for which the reference has no variation";
    if (variation_allows(variation, row, figures, own))
        return "its figure is within the variation of the reference's runs";
    return NULL;
}

static void hold_claims(const Verification *self)
{
    Check check = {self->checks, "claims", 0};
    const Table *claims = self->reference->findings.claims;
    unsigned shared = 0, contradictions = 0;
    verify_note_decided(self->run, "the run", self->checks);
    verify_note_decided(self->reference, "the reference", self->checks);
    for (guint i = 0; i < self->pairs->len; i++) {
        const Pair pair = g_array_index(self->pairs, Pair, i);
        if (!is_kind(self, pair, "claim"))
            continue;
        const size_t own = (size_t)pair.found;
        const char *suite = table_text(self->figures, own, "suite"), *name = table_text(self->figures, own, "name");
        const gssize theirs = row_where(claims, suite, "claim", name);
        const char *verdict = table_text(self->figures, own, "verdict"),
                   *expected = theirs < 0 ? "" : table_text(claims, (size_t)theirs, "verdict");
        shared++;
        if (!verdicts_contradict(verdict, expected))
            continue;
        contradictions++;
        const char *reason = excuse(self, own, (size_t)pair.expected);
        if (reason)
            check_note(&check, "%s/%s is %s here and %s in the reference; %s", suite, name, verdict, expected, reason);
        else
            check_fault(&check, "%s/%s is %s here and %s in the reference, by more than its runs varied", suite, name,
                        verdict, expected);
    }
    if (shared > 0)
        check_end(&check, "of %u claims in both, they contradict each other on %u", shared, contradictions);
}

void verify_note_decided(const Run *run, const char *who, Table *checks)
{
    const Table *claims = run->findings.claims;
    const size_t count = table_row_count(claims), decided = run_decided(run);
    if (count > 0)
        check_note(&(Check){checks, "claims", 0}, "%s decided %zu of %zu claims (%zu%%)%s", who, decided, count,
                   100 * decided / count, row_where(claims, NULL, "scale", "reduced") >= 0 ? ", at reduced scale" : "");
}

bool verify_against(const Run *run, const Run *reference, Table *checks, GError **error)
{
    g_autoptr(Table) stored =
        results_table(reference->results, VARIATION_FILE, VARIATION_COLUMNS, VARIATION_NUMBERS, error);
    if (!stored)
        return false;
    /* Any run can stand for a reference, only without a variation. */
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (void *)(uintptr_t)reference);
    g_autoptr(Table) variation = table_row_count(stored) > 0 ? g_steal_pointer(&stored) : variation_table(alone, NULL);
    g_autoptr(Table) figures = variation_figures(run);
    g_autoptr(GArray) pairs = pairs_of(figures, variation, FIGURE_KEYS, "");
    const Verification self = {run,   reference, figures, variation, pairs, name_platform(run, reference, checks),
                               checks};
    simulated_hold(run, reference, checks);
    if (self.is_same_platform)
        hold_speedups(&self);
    else
        check_skip(&(Check){checks, "timed", 0}, "times belong to their platform; `cachetrial compare` shows both");
    hold_claims(&self);
    return true;
}
