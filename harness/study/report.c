#include "study/report.h"

#include "base/files.h"
#include "base/words.h"
#include "plot/figure.h"
#include "study/claims.h"
#include "study/merge.h"

/* The way to one existing folder from another. */
static char *relative_path(const char *from, const char *to)
{
    g_autofree char *real_from = realpath(from, NULL);
    g_autofree char *real_to = realpath(to, NULL);
    g_auto(GStrv) here = g_strsplit(real_from ? real_from : from, "/", -1);
    g_auto(GStrv) there = g_strsplit(real_to ? real_to : to, "/", -1);
    size_t shared = 0;
    while (here[shared] && g_strcmp0(here[shared], there[shared]) == 0)
        shared++;
    GString *path = g_string_new(NULL);
    for (size_t i = shared; here[i]; i++)
        g_string_append(path, "../");
    g_autofree char *descent = g_strjoinv("/", there + shared);
    return g_string_free(g_string_append(path, *descent ? descent : "."), false);
}

static char *run_name(const char *results)
{
    g_autofree char *whole = g_canonicalize_filename(results, NULL);
    return g_path_get_basename(whole);
}

char *report_folder(const char *results, const char *out)
{
    g_autofree char *whole = g_canonicalize_filename(results, NULL);
    g_auto(GStrv) parts = g_regex_split_simple("^(.*)/results/((?:" REFERENCE_FOLDER "/)?[^/]+)$", whole,
                                               G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_DOLLAR_ENDONLY, 0);
    const bool is_in_results = g_strv_length(parts) > 2;
    g_autofree char *name = is_in_results ? g_strdup(parts[2]) : run_name(results);
    if (!out)
        out = !is_in_results ? "." : *parts[1] ? parts[1] : "/";
    return g_build_filename(out, "plots", name, NULL);
}

/* The default flags are the kernels'. A program's line in its suite gives its own. */
static const char *shown_fact(const Results *results, const char *key)
{
    const char *value = results_fact(results, key);
    if (!g_str_equal(key, "cflags") || !g_str_equal(value, DEFAULT_CFLAGS))
        return value;
    for (size_t row = 0; row < table_row_count(results->suites); row++) {
        const Study *study = study_find(table_text(results->suites, row, "study"), NULL);
        if (!study || !study->has_programs || study->has_kernels_too)
            return value;
    }
    return "each program's own flags";
}

static Page *open_page(const Results *results)
{
    g_autofree char *name = run_name(results->folder);
    g_autoptr(GString) subtitle = g_string_new(NULL);
    static const char *const keys[] = {"machine", "compiler", "cflags"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (*results_fact(results, keys[i]))
            g_string_append_printf(subtitle, "%s · ", shown_fact(results, keys[i]));
    if (*results_fact(results, "profile"))
        g_string_append_printf(subtitle, "%s profile · ", results_fact(results, "profile"));
    g_string_append_printf(subtitle, "run %s", name);
    bool has_one_suite = table_row_count(results->suites) == 1;
    return page_new(has_one_suite ? table_text(results->suites, 0, "title") : "Cache optimisations on trial",
                    subtitle->str);
}

static void add_platform(Page *page, const Results *results)
{
    const Table *manifest = results->manifest;
    g_autoptr(Table) table = table_new("Fact,Value");
    for (size_t row = 0; row < table_row_count(manifest); row++) {
        if (!*table_text(manifest, row, "value"))
            continue;
        g_autofree char *fact = g_strdelimit(g_strdup(table_text(manifest, row, "key")), "_", ' ');
        table_add_row(table);
        table_set_text(table, "Fact", fact);
        table_set_text(table, "Value", shown_fact(results, table_text(manifest, row, "key")));
    }
    page_section(page, "Platform");
    page_table(page, table);
}

static void add_files(Page *page, const Results *results, const char *link)
{
    static const char *const contents[][2] = {
        {"manifest.csv", "The machine, the tools and the flags"},
        {"suites.csv", "Each suite's strategies, repeats and search budget"},
        {"workloads.csv", "Each kernel's sizes, data and counted operations"},
        {"rules.csv", "Each claim as its suite states it"},
        {"claims.csv", "Each claim's figure, interval and verdict"},
        {"checksums.csv", "What each table held when the run wrote it"},
        {"proposals.csv", "What each strategy proposed, or why it did not"},
        {"failures.csv", "Each kernel whose original crashed, hung or could not be verified"},
        {"skipped.csv", "What was not measured because a tool or a package was missing"},
        {"shards.csv", "Which shard measured each workload"},
        {"executions.csv", "Each execution of a live search"},
        {"trials.csv", "Every timed run, in the order in which they ran"},
        {"summary.csv", "Each variant's speedup, interval and verdict, with any counters"},
        {"variation.csv", "How far each speedup and claim moved between a reference's repeated runs"},
    };
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) folder = g_dir_open(results->folder, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));)
        if (g_str_has_suffix(name, ".csv") || g_str_has_suffix(name, ".csv" PACKED_SUFFIX))
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, words_order);

    g_autoptr(Table) table = table_new("File,File link,Holds");
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        table_add_row(table);
        table_set_text(table, "File", name);
        table_set_format(table, "File link", "%s/%s", link, name);
        table_set_text(table, "Holds", "A study's own table");
        for (size_t known = 0; known < G_N_ELEMENTS(contents); known++)
            if (g_str_has_prefix(name, contents[known][0]))
                table_set_text(table, "Holds", contents[known][1]);
    }
    page_table(page, table);
}

static void add_provenance(Page *page, const Results *results, const char *link)
{
    g_autofree char *times = g_strdup_printf(
        "Times come from the clock: %u trials, each in a new process with new memory, pinned to one core. A time is "
        "the median for one call. A variant is timed only after its whole output has been checked against the "
        "original's, and the trials of a search are never reported.",
        trial_log_records(results->log)->len);
    page_section(page, "Where the numbers came from");
    page_paragraph(page, times);
    page_paragraph(page, "A round runs every variant once, in random order. A speedup is the median, over the rounds, "
                         "of the original's time divided by the variant's. Intervals assume no distribution, and hold "
                         "at 95% confidence for all of one kernel's variants together. A variant is faster or slower "
                         "only if its interval excludes 1.");
    page_paragraph(page, "The control is the original, timed again as if it were a variant. The noise floor is how far "
                         "its interval reaches from 1. GFLOP/s divides the floating-point operations counted in the "
                         "original's source by the measured time.");
    add_files(page, results, link);
}

static void find_failed_originals(const StudyReport *report)
{
    const Table *failures = report->results->failures;
    for (size_t row = 0; row < table_row_count(failures); row++) {
        if (!g_str_equal(table_text(failures, row, "suite"),
                         table_text(report->results->suites, report->suite, "suite")))
            continue;
        report->findings->failures++;
        study_finding(report, "Failed", "%s is left out, because its original failed (%s): %s.",
                      table_text(failures, row, "workload"), table_text(failures, row, "verdict"),
                      table_text(failures, row, "detail"));
    }
}

static void find_skipped(const StudyReport *report)
{
    g_autofree char *text =
        skips_text(report->results, table_text(report->results->suites, report->suite, "suite"), NULL, NULL);
    if (text)
        study_finding(report, "Skipped", "%s. After that, the run's command fills the gap.", text);
}

/* For every verdict of the suite, whether or not it has claims. */
static void find_scale(const StudyReport *report)
{
    const Table *suites = report->results->suites;
    const char *note = table_text(suites, report->suite, "note");
    if (g_str_equal(table_text(suites, report->suite, "scale"), "reduced"))
        study_finding(report, "Reduced scale", "These findings may not hold at the suite's full scale.%s%s",
                      *note ? " " : "", note);
}

/* Once the shards are deleted the run goes on unsplit, and its studies say what it lacks. */
static void find_absent_shards(const StudyReport *report)
{
    g_autoptr(GArray) shards = shards_list(report->results->folder, NULL);
    if (!shards || shards->len == 0)
        return;
    static const char *const kinds[][2] = {{FACT_MISSING, "missing"}, {FACT_UNFINISHED, "unfinished"}};
    const char *count = results_fact(report->results, FACT_SHARDS);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const char *list = results_fact(report->results, kinds[i][0]);
        const bool is_one = !strchr(list, ',');
        if (!*list)
            continue;
        report->findings->failures++;
        study_warning(report,
                      "Shard%s %s of %s %s %s. Finish %s with `cachetrial run ... --shard %s/%s`, and report again.",
                      is_one ? "" : "s", list, count, is_one ? "is" : "are", kinds[i][1], is_one ? "it" : "each",
                      is_one ? list : "I", count);
    }
}

static bool add_studies(StudyReport *report, GError **error)
{
    const Table *suites = report->results->suites;
    for (report->suite = 0; report->suite < table_row_count(suites); report->suite++) {
        const Study *study = study_find(table_text(suites, report->suite, "study"), error);
        if (!study)
            g_prefix_error(error, "%s/suites.csv:%u: ", report->results->folder, table_line(suites, report->suite));
        find_scale(report);
        find_failed_originals(report);
        find_skipped(report);
        if (!study || !study->report(report, error))
            return false;
    }
    return true;
}

static bool check_readable(const Results *results, GError **error)
{
    const char *format = results_fact(results, "format");
    if (g_ascii_strtod(format, NULL) != (double)RESULTS_FORMAT)
        return fail_input(error,
                          "%s/manifest.csv: the format version is '%s', and this program reads %d; use the "
                          "version of cachetrial that wrote it",
                          results->folder, format, RESULTS_FORMAT);
    if (table_row_count(results->suites) == 0)
        return fail_input(error,
                          "%s: no suite has started here; give a folder that `cachetrial run` wrote, or repeat "
                          "that command",
                          results->folder);
    return true;
}

static void begin_findings(const StudyReport *report)
{
    report->findings->text = g_string_new(NULL);
    report->findings->claims = table_new(CLAIM_COLUMNS);
    find_absent_shards(report);
}

bool report_judge(const Results *results, Findings *findings, GError **error)
{
    g_autoptr(Page) unseen = page_new("", "");
    StudyReport report = {.results = results, .page = unseen, .findings = findings, .results_link = ""};
    begin_findings(&report);
    return check_readable(results, error) && add_studies(&report, error);
}

bool report_write(const char *results_folder, const char *plots, Progress *progress, Findings *findings, GError **error)
{
    g_autoptr(Results) results = results_read(results_folder, error);
    if (!results || !check_readable(results, error) || !folder_create(plots, error))
        return false;

    g_autoptr(Page) page = open_page(results);
    g_autofree char *link = relative_path(plots, results_folder);
    StudyReport report = {.results = results, .page = page, .findings = findings, .results_link = link};
    begin_findings(&report);
    if (figure_can_draw(progress))
        report.plots = plots;
    else
        study_warning(&report, "There are no figures because gnuplot was not installed. Install it and run "
                               "`cachetrial report` to add them.");
    if (!add_studies(&report, error))
        return false;
    add_platform(page, results);
    add_provenance(page, results, link);
    g_autofree char *path = g_build_filename(plots, REPORT_PAGE, NULL);
    return page_write(page, path, error);
}
