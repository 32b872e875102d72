#include "strategy/live.h"

#include "base/interrupt.h"
#include "base/process.h"
#include "nest/reshape/reshape.h"
#include "strategy/journal.h"
#include "toolchain/digest.h"

#include <math.h>
#include <string.h>

/* A usual budget lasts at least as long as this many calls of the original, if that is not too long. */
static const double LEAST_CALLS = 20, LONG_SECONDS = 20;

/* These leave room for reading the kernel, for the original's own runs, and for a last build that overruns. */
static const double MOST_SECONDS = 45, FURTHER_CALLS = 3;

Budget live_budget(const StrategyRequest *request, Budget usual)
{
    if (request->budget > 0 || request->seconds > 0)
        return (Budget){request->budget > 0 ? request->budget : (double)INFINITY,
                        request->seconds > 0 ? request->seconds : (double)INFINITY};
    const double call_seconds = trials_first_seconds(request->trials);
    const double seconds = fmax(usual.seconds, fmin(LEAST_CALLS * call_seconds, LONG_SECONDS));
    return (Budget){usual.executions, fmin(seconds, MOST_SECONDS) + FURTHER_CALLS * call_seconds};
}

bool live_is_over(const Live *whole)
{
    return interrupt_is_pending() || (whole->deadline_seconds > 0 && clock_seconds() > whole->deadline_seconds);
}

Live live_part(const Live *whole, unsigned number, double share, Progress *progress)
{
    return (Live){.strategy = whole->strategy,
                  .request = whole->request,
                  .band = number,
                  .reshapings = whole->reshapings,
                  .deadline_seconds = whole->deadline_seconds,
                  .budget = {ceil(share * whole->budget.executions), share * whole->budget.seconds},
                  .progress = progress};
}

static void prepare(Evaluator *self, const size_t *points, size_t count)
{
    Live *live = (Live *)self;
    const size_t batch = live->deadline_seconds > 0 ? g_get_num_processors() : count;
    g_autofree Variant *variants = g_new(Variant, count);
    size_t built = 0;
    while (built < count && !interrupt_is_pending() && (built == 0 || !live_is_over(live))) {
        const size_t first = built;
        for (; built < MIN(first + batch, count); built++)
            variants[built] = live->variant_at(live, points[built]);
        trials_prepare(live->request->trials, variants + first, built - first);
    }
    for (; built < count; built++)
        g_hash_table_add(live->too_late, GSIZE_TO_POINTER(points[built]));
}

static double elapsed_seconds(const Live *live)
{
    return clock_seconds() - live->started_seconds;
}

static double spent(Evaluator *self)
{
    const Live *live = (Live *)self;
    if (live_is_over(live))
        return 1;
    return fmax((double)live->executions / live->budget.executions, elapsed_seconds(live) / live->budget.seconds);
}

static JournalKey key_of(const Live *live)
{
    return (JournalKey){live->request->workload, live->strategy->name, live->band, live->fingerprint};
}

static bool execute(Evaluator *self, Execution *execution, double cutoff_seconds, GError **error)
{
    Live *live = (Live *)self;
    if (interrupt_is_pending() || g_hash_table_contains(live->too_late, GSIZE_TO_POINTER(execution->point))) {
        *execution = (Execution){execution->point, OUTCOME_FAILED, INFINITY};
        return true;
    }
    const Variant variant = live->variant_at(live, execution->point);
    Probe probe;
    if (!trials_probe_generated(live->request->trials, &variant, isfinite(cutoff_seconds) ? cutoff_seconds : 0, &probe,
                                error))
        return false;
    const bool is_cut = probe.verdict == VERDICT_TIMEOUT && isfinite(cutoff_seconds);
    execution->seconds = is_cut ? cutoff_seconds : probe.seconds;
    execution->outcome = is_cut ? OUTCOME_CUT : OUTCOME_FAILED;
    if (probe.verdict == VERDICT_INCONCLUSIVE)
        execution->outcome = OUTCOME_RAN;

    live->executions++;
    live->failures += execution->outcome == OUTCOME_FAILED;

    g_autofree char *candidate = live->describe(live, execution->point);
    g_debug("%.0f%%: %.4g s: %s", 100 * spent(self), probe.seconds, candidate);
    if (execution->outcome == OUTCOME_FAILED)
        progress_note(live->progress, "left out a candidate (%s): %s: %s", candidate, verdict_name(probe.verdict),
                      probe.detail);
    progress_update(live->progress, "searching", fmin(1, spent(self)));
    const JournalEntry entry = {*execution, candidate, elapsed_seconds(live)};
    return !live->request->journal || journal_add(live->request->journal, key_of(live), &entry, error);
}

/* Points go by number, so the candidates must still be what they were. */
static GArray *past_executions(Live *live, const Space *space, GError **error)
{
    g_autoptr(GArray) past = g_array_new(false, false, sizeof(Execution));
    g_autoptr(GArray) entries = journal_entries(live->request->journal, key_of(live));
    for (unsigned e = 0; e < entries->len; e++) {
        const JournalEntry *entry = &g_array_index(entries, JournalEntry, e);
        const size_t point = entry->execution.point;
        g_autofree char *candidate = point < space->points ? live->describe(live, point) : NULL;
        if (g_strcmp0(candidate, entry->candidate) != 0) {
            fail_input(error,
                       JOURNAL_FILE " has a row for %s that does not fit this search (%s): it was edited, or another "
                                    "version wrote it; write to another folder, or delete that file to search afresh",
                       live->strategy->name, entry->candidate);
            return NULL;
        }
        g_array_append_val(past, entry->execution);
        live->started_seconds = clock_seconds() - entry->elapsed_seconds;
    }
    if (past->len > 0)
        progress_note(live->progress, "resuming the search of %s from " JOURNAL_FILE, live->strategy->name);
    return g_steal_pointer(&past);
}

static char *fingerprint_of(const Live *live, GError **error)
{
    g_autofree char *plain = trials_fingerprint(live->request->trials, error);
    if (!plain || !live->reshapings || live->reshapings->len == 0)
        return g_steal_pointer(&plain);
    g_autoptr(GChecksum) digest = digest_new();
    digest_text(digest, plain);
    for (unsigned r = 0; r < live->reshapings->len; r++) {
        g_autofree char *description = reshaping_describe(live->reshapings->pdata[r]);
        digest_text(digest, description);
    }
    return digest_finish(digest);
}

bool live_search(Live *live, SearchRequest search, size_t *pick, GError **error)
{
    live->evaluator = (Evaluator){prepare, execute, spent, .is_noisy = true};
    live->started_seconds = clock_seconds();
    g_autoptr(GHashTable) too_late = live->too_late = g_hash_table_new(NULL, NULL);
    g_autofree char *fingerprint = fingerprint_of(live, error);
    live->fingerprint = fingerprint;
    g_autoptr(GArray) past = fingerprint ? past_executions(live, search.space, error) : NULL;
    if (!past)
        return false;
    live->executions = past->len;
    search.evaluator = &live->evaluator;
    search.settings = live->request->filters ? *live->request->filters : SEARCH_DEFAULTS;
    search.settings.seed = live->request->seed;
    search.past = (const Execution *)(void *)past->data;
    search.past_count = past->len;
    g_autoptr(GArray) history = search_run(search_find(strchr(live->strategy->name, '/') + 1, NULL), &search, error);
    if (history)
        *pick = search_pick(history);
    return history != NULL;
}
