/* The scheduler: paired rounds in seeded order, each trial logged as it ends and skipped if it already is. */
#include "trial/runner.h"

#include "base/interrupt.h"
#include "stats/speedup.h"
#include "stats/summary.h"
#include "toolchain/digest.h"

#include <string.h>

/* A place in the comparison: a variant, or the control. */
typedef struct {
    const Variant *variant;
    const char *name;
    Role role;
    bool has_failed;
    unsigned finished; /* rounds, of those asked for */
    bool *is_done;     /* by round */
} Entrant;

typedef struct {
    Trials *trials;
    const Comparison *comparison;
    TrialLog *log;
    char *fingerprint;
    Entrant *entrants;
    unsigned count;
} Contest;

static void contest_clear(Contest *contest)
{
    contest->trials->progress = NULL;
    for (unsigned i = 0; i < contest->count; i++)
        g_free(contest->entrants[i].is_done);
    g_free(contest->entrants);
    g_free(contest->fingerprint);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contest, contest_clear)

static void enter_all(Contest *contest)
{
    const Comparison *comparison = contest->comparison;
    contest->count = (unsigned)comparison->count + 1;
    contest->entrants = g_new(Entrant, contest->count);
    for (unsigned i = 0; i < contest->count; i++) {
        Role role = i == 0 ? ROLE_BASELINE : i == comparison->count ? ROLE_CONTROL : ROLE_VARIANT;
        const Variant *variant = &comparison->variants[role == ROLE_CONTROL ? 0 : i];
        contest->entrants[i] = (Entrant){
            .variant = variant,
            .name = role == ROLE_CONTROL ? CONTROL_NAME : variant->name,
            .role = role,
            .is_done = g_new0(bool, (size_t)contest->trials->settings.repeats + 1),
        };
    }
}

/* The number of repeats is left out, so that asking for more extends a comparison. */
static bool take_fingerprint(Contest *contest, GError **error)
{
    Trials *trials = contest->trials;
    const TrialSettings *settings = &trials->settings;
    g_autoptr(GChecksum) digest = digest_new();
    digest_text(digest, trials->platform);
    digest_bytes(digest, &settings->seed, sizeof settings->seed);
    digest_bytes(digest, &settings->cpu, sizeof settings->cpu);
    digest_bytes(digest, &settings->timeout_seconds, sizeof settings->timeout_seconds);
    for (size_t i = 0; i < contest->comparison->count; i++) {
        digest_text(digest, contest->entrants[i].name);
        if (!trials->runner->identify(trials, contest->entrants[i].variant, digest, error))
            return false;
    }
    contest->fingerprint = digest_finish(digest);
    return true;
}

static void mark(Contest *contest, const TrialRecord *record)
{
    Entrant *entrant = &contest->entrants[record->position];
    if (verdict_is_failure(record->outcome)) {
        entrant->has_failed = true;
    } else if (record->round <= contest->trials->settings.repeats) {
        entrant->is_done[record->round] = true;
        entrant->finished++;
    }
}

static bool resume(Contest *contest, GError **error)
{
    const GArray *records = trial_log_records(contest->log);
    for (unsigned i = 0; i < records->len; i++) {
        const TrialRecord *record = &g_array_index(records, TrialRecord, i);
        if (strcmp(record->workload, contest->comparison->workload) != 0)
            continue;
        if (strcmp(record->fingerprint, contest->fingerprint) != 0 || record->position >= contest->count)
            return fail_input(error,
                              "trials.csv already holds trials of %s from other sources, settings or another machine, "
                              "and trials are never mixed; write to another folder, or delete this one to start afresh",
                              record->workload);
        mark(contest, record);
    }
    return true;
}

/* A failure of the baseline is not logged: nothing can be judged without it, and a later attempt may get through. */
static bool keep(Contest *contest, unsigned position, unsigned round, const Measurement *measurement, GError **error)
{
    const Entrant *entrant = &contest->entrants[position];
    if (entrant->role != ROLE_VARIANT && verdict_is_failure(measurement->outcome))
        return fail_original(error, measurement->outcome, "the baseline, %s, failed (%s): %s; %s",
                             entrant->variant->name, verdict_name(measurement->outcome), measurement->detail,
                             measurement->outcome == VERDICT_TIMEOUT ? "raise --timeout"
                                                                     : "it must give the same result every time");
    TrialRecord record = {
        .workload = contest->comparison->workload,
        .variant = entrant->name,
        .role = entrant->role,
        .position = position,
        .round = round,
        .outcome = measurement->outcome,
        .seconds = measurement->seconds,
        .calls = measurement->calls,
        .fingerprint = contest->fingerprint,
        .detail = measurement->detail,
    };
    memcpy(record.counts, measurement->counts, sizeof record.counts);
    mark(contest, &record);
    return trial_log_append(contest->log, &record, error);
}

static bool vet_newcomers(Contest *contest, Progress *progress, GError **error)
{
    for (unsigned i = 0; i < contest->comparison->count; i++) {
        const Entrant *entrant = &contest->entrants[i];
        if (entrant->has_failed || entrant->finished > 0)
            continue;
        progress_update(progress, "verifying", (double)i / (double)contest->comparison->count);
        Measurement measurement = measurement_empty();
        if (!contest->trials->runner->vet(contest->trials, entrant->variant, &measurement, error) ||
            (verdict_is_failure(measurement.outcome) && !keep(contest, i, 0, &measurement, error)))
            return false;
    }
    return true;
}

/* Each round has a generator of its own, so a resumed run draws what the first attempt would have. */
static bool run_round(Contest *contest, unsigned round, Progress *progress, GError **error)
{
    Trials *trials = contest->trials;
    const guint32 seeds[] = {trials->settings.seed, round, g_str_hash(contest->comparison->workload)};
    g_autoptr(GRand) random = g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds));
    const Occasion occasion = {.luck = g_rand_int(random)};
    g_autofree unsigned *order = g_new0(unsigned, contest->count);
    for (unsigned i = 0; i < contest->count; i++) {
        unsigned other = (unsigned)g_rand_int_range(random, 0, (gint32)i + 1);
        order[i] = order[other];
        order[other] = i;
    }

    for (unsigned i = 0; i < contest->count; i++) {
        const Entrant *entrant = &contest->entrants[order[i]];
        if (entrant->has_failed || entrant->is_done[round])
            continue;
        progress_update(progress, "timing", (round - 1 + (double)i / contest->count) / trials->settings.repeats);
        Measurement measurement = measurement_empty();
        if (!trials->runner->measure(trials, entrant->variant, occasion, &measurement, error) ||
            !keep(contest, order[i], round, &measurement, error))
            return false;
    }
    return true;
}

GArray *trials_compare(Trials *trials, const Comparison *comparison, GError **error)
{
    g_assert(comparison->count > 0 && trials->settings.repeats > 0);
    g_autoptr(TrialLog) passing = comparison->log ? NULL : trial_log_open(NULL, trials->settings.events, error);
    g_auto(Contest) contest = {.trials = trials, .comparison = comparison, .log = passing ? passing : comparison->log};
    if (!contest.log)
        return NULL;
    trials->progress = comparison->progress;
    enter_all(&contest);

    ProgressPart preparing = progress_part(comparison->progress, NULL, 0, 0.1);
    ProgressPart vetting = progress_part(comparison->progress, NULL, 0.1, 0.15);
    ProgressPart timing = progress_part(comparison->progress, NULL, 0.15, 1);
    trials->runner->prepare(trials, comparison->variants, comparison->count, false, &preparing.progress);
    if (!take_fingerprint(&contest, error) || !resume(&contest, error) ||
        !vet_newcomers(&contest, &vetting.progress, error))
        return NULL;
    const size_t least = stats_least_count(SPEEDUP_CONFIDENCE);
    for (unsigned round = 1; round <= trials->settings.repeats && (round <= least || !interrupt_is_pending()); round++)
        if (!run_round(&contest, round, &timing.progress, error))
            return NULL;
    progress_update(comparison->progress, "timing", 1);
    return trials_judge(contest.log, comparison->workload);
}
