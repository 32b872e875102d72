#include "study/layout/cases.h"

#include "table/csv.h"

#include <math.h>

static const struct {
    const char *name, *texts, *numbers;
    const char *which; /* the column that, with the workload and the strategy, picks a row */
} SHEETS[SHEET_COUNT] = {
    [SHEET_PROGRAMS] = {"programs", "workload,level,languages,flags,coloring_l1i",
                        "functions,function_bytes,sites,text_bytes", ""},
    [SHEET_LAYOUTS] = {"layouts", "workload,strategy,detail",
                       "text_bytes,original_seconds,believed_speedup,search_seconds", ""},
    [SHEET_MISSES] = {"misses", "workload,strategy,cache,l1i,l2,source,detail", "instructions,l1i_misses,l2i_misses",
                      "cache"},
    [SHEET_COUNTERS] = {"counters", "workload,strategy,event,source", "count", "event"},
};

static char *sheet_file(const Cases *cases, Sheet sheet)
{
    return g_strdup_printf("%s-%s.csv", cases->suite, SHEETS[sheet].name);
}

static void case_clear(void *self)
{
    g_array_unref(((Case *)self)->judgements);
    table_free(((Case *)self)->generations);
}

void cases_free(Cases *cases)
{
    if (!cases)
        return;
    for (Sheet sheet = 0; sheet < SHEET_COUNT; sheet++)
        table_free(cases->sheets[sheet]);
    g_array_unref(cases->finished);
    g_free(cases);
}

const Case *cases_at(const Cases *cases, size_t index)
{
    return &g_array_index(cases->finished, Case, index);
}

bool case_is_at(const Case *self, const char *level)
{
    return g_str_equal(level, ALL_LEVELS) || g_str_equal(level, self->level);
}

gssize cases_find(const Cases *cases, Sheet sheet, const char *workload, const char *strategy, const char *which)
{
    const Table *table = cases->sheets[sheet];
    for (size_t row = 0; row < table_row_count(table); row++)
        if (g_str_equal(table_text(table, row, "workload"), workload) &&
            (!strategy || g_str_equal(table_text(table, row, "strategy"), strategy)) &&
            (!which || g_str_equal(table_text(table, row, SHEETS[sheet].which), which)))
            return (gssize)row;
    return -1;
}

Table *cases_add_row(Cases *cases, Sheet sheet, const char *workload, const char *strategy)
{
    Table *table = cases->sheets[sheet];
    table_add_row(table);
    table_set_text(table, "workload", workload);
    if (strategy)
        table_set_text(table, "strategy", strategy);
    return table;
}

bool cases_write(const Cases *cases, Sheet sheet, GError **error)
{
    g_autofree char *file = sheet_file(cases, sheet);
    return results_write(cases->results, file, cases->sheets[sheet], error);
}

double cases_cut(const Cases *cases, Sheet sheet, const Case *self, const char *strategy, const char *which,
                 const char *column)
{
    const gssize before = cases_find(cases, sheet, self->name, ORIGINAL, which),
                 after = cases_find(cases, sheet, self->name, strategy, which);
    if (before < 0 || after < 0)
        return NAN;
    const double cut = 1 - table_number(cases->sheets[sheet], (size_t)after, column) /
                               table_number(cases->sheets[sheet], (size_t)before, column);
    return isfinite(cut) ? cut : NAN;
}

bool cases_await_simulation(const Cases *cases, const char *workload)
{
    g_auto(GStrv) levels = suite_words(cases->results, cases->suite_row, "simulate");
    g_auto(GStrv) caches = suite_words(cases->results, cases->suite_row, "caches");
    const gssize row = cases_find(cases, SHEET_PROGRAMS, workload, NULL, NULL);
    return row >= 0 && *caches && cases_find(cases, SHEET_MISSES, workload, NULL, NULL) < 0 &&
           (g_strv_contains(words_of(levels), ALL_LEVELS) ||
            g_strv_contains(words_of(levels), table_text(cases->sheets[SHEET_PROGRAMS], (size_t)row, "level")));
}

double cases_believed(const Cases *cases, const Case *self)
{
    const gssize row = self->scores[LAYOUT_GA].row;
    return row < 0 ? NAN : 1 - 1 / table_number(cases->sheets[SHEET_LAYOUTS], (size_t)row, "believed_speedup");
}

static void read_gain(const Cases *cases, const Case *self, Score *score)
{
    g_autofree char *key = results_key(cases->suite, self->name);
    g_autoptr(GArray) before = results_rounds(cases->results, key, ORIGINAL, cases->repeats);
    g_autoptr(GArray) after = results_rounds(cases->results, key, score->judgement->variant, cases->repeats);
    if (!before || !after)
        return;
    score->gain = 1 - 1 / score->judgement->speedup;
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(self->name));
    g_autofree double *speedups = g_new(double, before->len);
    for (size_t redraw = 0; redraw < REDRAWS; redraw++) {
        for (guint i = 0; i < before->len; i++) {
            const gint32 round = g_rand_int_range(random, 0, (gint32)before->len);
            speedups[i] = g_array_index(before, double, round) / g_array_index(after, double, round);
        }
        score->redrawn[redraw] = 1 - 1 / stats_median(speedups, before->len);
    }
}

/* Whether the case is finished. */
static bool read_scores(const Cases *cases, Case *self)
{
    bool is_finished = judgement_is_complete(judgements_find(self->judgements, CONTROL_NAME), cases->repeats);
    for (LayoutMethod method = 0; method < LAYOUT_METHODS; method++) {
        const char *name = layout_method_name(method);
        Score *score = &self->scores[method];
        *score = (Score){.row = cases_find(cases, SHEET_LAYOUTS, self->name, name, NULL), .gain = NAN};
        if (score->row < 0) {
            is_finished &= !cases->has_method[method];
        } else if (isnan(table_number(cases->sheets[SHEET_LAYOUTS], (size_t)score->row, "text_bytes"))) {
            score->gain = 0;
        } else {
            score->judgement = judgements_find(self->judgements, name);
            is_finished &= judgement_is_complete(score->judgement, cases->repeats);
            if (score->judgement && !verdict_is_failure(score->judgement->verdict))
                read_gain(cases, self, score);
        }
    }
    return is_finished;
}

static bool read_case(Cases *cases, size_t workload_row, GError **error)
{
    const Results *results = cases->results;
    const char *name = table_text(results->workloads, workload_row, "workload");
    if (*table_text(results->workloads, workload_row, "skipped") ||
        results_find_failure(results, cases->suite, name) >= 0)
        return true;
    cases->listed++;
    const gssize row = cases_find(cases, SHEET_PROGRAMS, name, NULL, NULL);
    if (row < 0)
        return true;
    g_autofree char *key = results_key(cases->suite, name);
    g_autofree char *path = results_raw_path(results, cases->suite, name);
    Case self = {
        .name = name,
        .sources = table_text(results->workloads, workload_row, "file"),
        .level = table_text(cases->sheets[SHEET_PROGRAMS], (size_t)row, "level"),
        .row = (size_t)row,
        .judgements = trials_judge(results->log, key),
        .generations =
            results_table(results, path + strlen(results->folder), GENERATION_COLUMNS, GENERATION_COLUMNS, error),
    };
    const bool ok = self.generations != NULL;
    if (ok && read_scores(cases, &self))
        g_array_append_val(cases->finished, self);
    else
        case_clear(&self);
    return ok;
}

Cases *cases_read(const Results *results, size_t suite_row, GError **error)
{
    g_autoptr(Cases) cases = g_new0(Cases, 1);
    cases->results = results;
    cases->suite_row = suite_row;
    cases->suite = table_text(results->suites, suite_row, "suite");
    cases->repeats = table_number(results->suites, suite_row, "repeats");
    cases->finished = g_array_new(false, false, sizeof(Case));
    g_array_set_clear_func(cases->finished, case_clear);
    g_auto(GStrv) names = suite_words(results, suite_row, "strategies");
    for (GStrv name = names; *name; name++)
        if (method_named(*name) < LAYOUT_METHODS)
            cases->has_method[method_named(*name)] = true;
    for (Sheet sheet = 0; sheet < SHEET_COUNT; sheet++) {
        g_autofree char *file = sheet_file(cases, sheet),
                        *columns = g_strjoin(",", SHEETS[sheet].texts, SHEETS[sheet].numbers, NULL);
        if (!(cases->sheets[sheet] = results_table(results, file, columns, SHEETS[sheet].numbers, error)))
            return NULL;
    }
    for (size_t row = 0; row < table_row_count(results->workloads); row++)
        if (g_str_equal(table_text(results->workloads, row, "suite"), cases->suite) && !read_case(cases, row, error))
            return NULL;
    return g_steal_pointer(&cases);
}
