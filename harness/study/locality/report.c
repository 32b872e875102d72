#include "study/locality/study.h"

#include "base/units.h"
#include "study/claims.h"
#include "study/locality/figures.h"
#include "study/locality/measures.h"
#include "study/locality/sweep.h"
#include "study/speedups.h"

static void add_findings(const Ledger *ledger, const Subject *subject, const StudyReport *report)
{
    g_autoptr(GString) text = g_string_new("L1 hit ratio by the simulator");
    for (size_t v = 0; v < table_row_count(subject->versions); v++) {
        const char *version = table_text(subject->versions, v, "version");
        g_string_append_printf(text, "%s %s %.1f%%", v ? ";" : ":", version,
                               100 * scene_hit_ratio(&(Scene){.ledger = ledger}, subject->name, version));
        const Judgement *judgement = v ? subject_judgement(subject, version) : NULL;
        if (judgement && verdict_is_failure(judgement->verdict)) {
            report->findings->failures++;
            g_string_append_printf(text, ", %s: %s", verdict_name(judgement->verdict), judgement->detail);
        } else if (judgement) {
            g_string_append_printf(text, ", timed at %s, %s", phrase_speedup(judgement).text,
                                   verdict_name(judgement->verdict));
        }
    }
    study_finding(report, subject->name, "%s.", text->str);
}

static void add_versions(const Ledger *ledger, const Subject *subject, const StudyReport *report)
{
    g_autoptr(Table) table = table_new("Version,Hit ratio,L1 misses,Time,Speedup,95% interval,Verdict,First advice");
    const Scene scene = {.ledger = ledger};
    for (size_t v = 0; v < table_row_count(subject->versions); v++) {
        const char *version = table_text(subject->versions, v, "version"),
                   *advice = table_text(subject->versions, v, "advice");
        table_add_row(table);
        table_set_text(table, "Version", version);
        table_set_format(table, "Hit ratio", "%.1f%%", 100 * scene_hit_ratio(&scene, subject->name, version));
        table_set_format(table, "L1 misses", "%.0f",
                         scene_count(&scene, subject->name, version, TOTAL_VARIABLE, "misses"));
        table_set_text(table, "First advice", *advice ? advice : "none");
        const Judgement *judgement = subject_judgement(subject, version);
        if (!judgement)
            continue;
        g_autofree char *time = units_seconds(judgement->median_seconds);
        table_set_text(table, "Time", time);
        table_set_text(table, "Speedup", phrase_ratio(judgement->speedup).text);
        table_set_text(table, "95% interval", phrase_interval(judgement).text);
        table_set_text(table, "Verdict", verdict_name(judgement->verdict));
    }
    page_table(report->page, table);
}

static bool add_subject(const Ledger *ledger, const Subject *subject, const StudyReport *report, GError **error)
{
    g_autofree char *text =
        g_strdup_printf("%s with %s, on the caches %s.%s", subject_flag(ledger, subject, "file"),
                        subject_flag(ledger, subject, "settings"), table_text(subject->versions, 0, "cache"),
                        subject_is_timed(subject)
                            ? ""
                            : " It is not timed: that takes this machine's caches, and as many cores as it asks for.");
    page_heading(report->page, subject->name);
    page_paragraph(report->page, text);
    add_findings(ledger, subject, report);
    add_versions(ledger, subject, report);
    return (!report->plots ||
            (draw_variables(ledger, subject, report, error) && draw_overview(ledger, subject, report, error) &&
             draw_set(ledger, subject, report, error))) &&
           sweep_report(ledger, subject, report, error);
}

bool locality_study_report(const StudyReport *report, GError **error)
{
    g_autoptr(Ledger) ledger = ledger_read(report->results, report->suite, error);
    if (!ledger)
        return false;
    unsigned pending = 0;
    for (guint i = 0; i < ledger->subjects->len; i++)
        pending += !subject_is_finished(ledger, &g_array_index(ledger->subjects, Subject, i));
    g_autofree char *left =
        g_strdup_printf("%u of its %u workloads lack simulations or trials", pending, ledger->subjects->len);
    if (pending > 0)
        study_unfinished(report, left);
    study_section(report);
    page_paragraph(
        report->page,
        "Each version of each program was traced and simulated as by `cachetrial profile`, whose first advice is shown "
        "with it. On "
        "this machine's caches the versions were also verified and timed against the first, in interleaved rounds.");
    if (!claims_decide(report, pending ? NULL : &(Scene){.ledger = ledger}, error))
        return false;
    for (guint i = 0; i < ledger->subjects->len; i++) {
        const Subject *subject = &g_array_index(ledger->subjects, Subject, i);
        if (subject_is_finished(ledger, subject) && !add_subject(ledger, subject, report, error))
            return false;
    }
    return true;
}
