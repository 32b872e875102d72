#include "cli/verdicts.h"

#include "base/files.h"
#include "cli/output.h"
#include "stats/speedup.h"
#include "study/speedups.h"
#include "table/csv.h"
#include "trial/manifest.h"

#include <math.h>

#define SHOWN_COLUMNS "variant,median_seconds,speedup,speedup_low,speedup_high,verdict"

TrialSettings verdicts_settings(const Options *options)
{
    return (TrialSettings){options->repeats, options->seed, options->cpu, options->timeout_seconds,
                           .events = options->events};
}

TrialLog *verdicts_open_log(const Options *options, const Toolchain *toolchain, const char *const (*facts)[2],
                            GError **error)
{
    if (!options->out)
        return trial_log_open(NULL, options->events, error);
    const TrialSettings settings = verdicts_settings(options);
    g_autoptr(Manifest) manifest = manifest_new(toolchain, &settings, error);
    for (; manifest && facts && (*facts)[0]; facts++)
        manifest_add(manifest, (*facts)[0], (*facts)[1], true);
    if (!manifest || !folder_create(options->out, error) || !manifest_save(manifest, options->out, error))
        return NULL;
    g_autofree char *path = g_build_filename(options->out, "trials.csv", NULL);
    return trial_log_open(path, options->events, error);
}

bool verdicts_check_repeats(const Options *options, GError **error)
{
    const size_t least = stats_least_count(SPEEDUP_CONFIDENCE);
    return options->repeats >= least ||
           fail_input(error, "%u rounds can confirm no winner; give --repeats %zu or more", options->repeats, least);
}

TrialLog *verdicts_open_search(const Options *options, const Toolchain *toolchain, Trials *trials, const char *strategy,
                               const char *const (*facts)[2], GError **error)
{
    g_autofree char *source = trials_fingerprint(trials, error);
    const char *const own[][2] = {{"source", source}, {"strategy", strategy}};
    g_autoptr(GArray) all = g_array_new(true, true, sizeof *own);
    g_array_append_vals(all, own, G_N_ELEMENTS(own));
    for (; (*facts)[0]; facts++)
        g_array_append_vals(all, facts, 1);
    return source ? verdicts_open_log(options, toolchain, (void *)all->data, error) : NULL;
}

unsigned verdicts_choose_rounds(const Options *options, RoundsRequest request)
{
    if (options->given & OPTION_REPEATS)
        return options->repeats;
    const double affordable = request.seconds / (TRIALS_IN_ROUND * request.trial_seconds);
    return (unsigned)fmax(fmin(request.wanted, affordable), request.least);
}

static void print_table(const GArray *judgements, const char *const *events, bool as_csv)
{
    g_autoptr(Table) all = judgements_table(judgements, events);
    g_autoptr(Table) shown =
        table_new(as_csv ? SHOWN_COLUMNS ",rounds,repeats_needed,noise,source,detail" : SHOWN_COLUMNS);
    for (; *events; events++)
        table_add_column(shown, *events);
    for (unsigned i = 0; i < judgements->len; i++)
        if (g_array_index(judgements, Judgement, i).role != ROLE_CONTROL)
            table_copy_row(shown, all, i);
    output_table(shown, as_csv);
}

/* NULL if the row says it all. */
static char *remark_on(const Judgement *judgement)
{
    if (verdict_is_failure(judgement->verdict))
        return g_strdup_printf("%s: %s: %s", judgement->variant, verdict_name(judgement->verdict), judgement->detail);
    if (judgement->role == ROLE_CONTROL && isnan(judgement->noise))
        return g_strdup("Too few rounds to bound a speedup or the noise floor; raise --repeats.");
    if (judgement->role == ROLE_CONTROL)
        return g_strdup_printf("Noise floor %s: the baseline against itself came out at %s in %u rounds, by the clock.",
                               phrase_noise(judgement->noise).text, phrase_speedup(judgement).text, judgement->rounds);
    if (judgement->verdict != VERDICT_INCONCLUSIVE)
        return NULL;
    if (judgement->repeats_needed == 0)
        return g_strdup_printf("%s: too close to the baseline for more repeats to tell them apart.",
                               judgement->variant);
    return g_strdup_printf("%s: a difference of this size would need about --repeats %u.", judgement->variant,
                           judgement->repeats_needed);
}

void verdicts_print(const GArray *judgements, const TrialLog *log, bool as_csv)
{
    print_table(judgements, trial_log_events(log), as_csv);
    if (!as_csv)
        output_print("\n");
    for (unsigned i = 0; i < judgements->len; i++) {
        const Judgement *judgement = &g_array_index(judgements, Judgement, i);
        g_autofree char *remark = remark_on(judgement);
        if (remark && (as_csv || verdict_is_failure(judgement->verdict)))
            progress_note(output_progress(), "%s", remark);
        else if (remark)
            output_print("%s\n", remark);
    }
}

bool verdicts_save(const GArray *judgements, const TrialLog *log, const char *title, const char *folder, GError **error)
{
    g_autoptr(Table) summary = judgements_table(judgements, trial_log_events(log));
    g_autofree char *path = g_build_filename(folder, "summary.csv", NULL);
    return table_write(summary, path, error) && speedups_draw(judgements, title, folder, output_progress(), error);
}
