#include "study/compare/runs.h"

#include "study/report.h"

/* Of all headings together, so that a table fits a terminal. */
enum { MOST_HEADING_LETTERS = 48, LETTERS = 26 };

Run *run_open(const char *folder, GError **error)
{
    g_autoptr(Run) run = g_new0(Run, 1);
    run->results = results_read(folder, error);
    return run->results && report_judge(run->results, &run->findings, error) ? g_steal_pointer(&run) : NULL;
}

void run_free(Run *run)
{
    if (!run)
        return;
    findings_clear(&run->findings);
    results_free(run->results);
    g_free(run->name);
    g_free(run->heading);
    g_free(run);
}

static void free_run(void *run)
{
    run_free(run);
}

/* The last `depth` parts of a path, less any `results` that lies above the run. */
static char *path_end(const char *path, unsigned depth)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    const unsigned count = g_strv_length(parts);
    GString *end = g_string_new(parts[count - 1]);
    for (unsigned up = 2; up <= MIN(depth, count); up++)
        if (depth > count || !g_str_equal(parts[count - up], "results"))
            g_string_prepend(g_string_prepend_c(end, '/'), parts[count - up]);
    return g_string_free(end, false);
}

/* No two of the paths are the same. */
static char *distinct_name(const GPtrArray *paths, guint own)
{
    for (unsigned depth = 1;; depth++) {
        g_autofree char *name = path_end(paths->pdata[own], depth);
        bool is_distinct = true;
        for (guint i = 0; i < paths->len; i++) {
            g_autofree char *other = path_end(paths->pdata[i], depth);
            is_distinct &= i == own || !g_str_equal(name, other);
        }
        if (is_distinct)
            return g_utf8_make_valid(name, -1);
    }
}

/* A to Z, then AA. */
static char *letters(guint index)
{
    GString *text = g_string_new(NULL);
    for (guint left = index + 1; left > 0; left = (left - 1) / LETTERS)
        g_string_prepend_c(text, (char)('A' + (left - 1) % LETTERS));
    return g_string_free(text, false);
}

static void name_runs(const GPtrArray *runs, const GPtrArray *paths)
{
    size_t width = 0;
    bool are_plain = true;
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        run->name = distinct_name(paths, i);
        width += strlen(run->name);
        /* Such a name cannot be taken for one of our own headings, which have a capital, nor for a column's suffix. */
        are_plain &= g_regex_match_simple("^[a-z0-9][-a-z0-9.+/]*$", run->name, G_REGEX_DOLLAR_ENDONLY, 0);
    }
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        run->heading = are_plain && width <= MOST_HEADING_LETTERS ? g_strdup(run->name) : letters(i);
    }
}

GPtrArray *runs_open(GStrv folders, Progress *progress, GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(free_run);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free), places = g_ptr_array_new_with_free_func(free);
    const double count = g_strv_length(folders);
    for (; *folders; folders++) {
        progress_update(progress, "reading", runs->len / count);
        Run *run = run_open(*folders, error);
        if (!run)
            return NULL;
        g_ptr_array_add(runs, run);
        g_ptr_array_add(paths, g_canonicalize_filename(*folders, NULL));
        char *place = realpath(*folders, NULL);
        g_ptr_array_add(places, place ? place : strdup(*folders));
        guint first = 0;
        g_ptr_array_find_with_equal_func(places, places->pdata[places->len - 1], g_str_equal, &first);
        if (first + 1 < places->len) {
            fail_input(error, "%s and %s are the same run; give each once",
                       ((const Run *)runs->pdata[first])->results->folder, *folders);
            return NULL;
        }
    }
    name_runs(runs, paths);
    return g_steal_pointer(&runs);
}

gssize row_where(const Table *table, const char *suite, const char *column, const char *text)
{
    for (size_t row = 0; row < table_row_count(table); row++)
        if (g_str_equal(table_text(table, row, column), text) &&
            (!suite || g_str_equal(table_text(table, row, "suite"), suite)))
            return (gssize)row;
    return -1;
}

gssize run_find_suite(const Run *run, const char *suite)
{
    return row_where(run->results->suites, NULL, "suite", suite);
}

const Study *run_study(const Run *run, size_t suite)
{
    return study_find(table_text(run->results->suites, suite, "study"), NULL);
}

size_t run_decided(const Run *run)
{
    size_t decided = 0;
    for (size_t row = 0; row < table_row_count(run->findings.claims); row++)
        decided +=
            !g_str_equal(table_text(run->findings.claims, row, "verdict"), claim_verdict_name(CLAIM_INCONCLUSIVE));
    return decided;
}

bool verdicts_contradict(const char *one, const char *other)
{
    const char *yes = claim_verdict_name(CLAIM_REPRODUCED), *no = claim_verdict_name(CLAIM_NOT_REPRODUCED);
    return (g_str_equal(one, yes) && g_str_equal(other, no)) || (g_str_equal(one, no) && g_str_equal(other, yes));
}
