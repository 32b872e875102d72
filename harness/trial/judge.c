#include "trial/judge.h"

#include "stats/speedup.h"

#include <math.h>
#include <string.h>

/* One variant's trials, by rising round. */
typedef struct {
    const TrialRecord *const *trials;
    size_t count;
} Series;

static void judgement_clear(void *data)
{
    Judgement *judgement = data;
    g_free(judgement->workload);
    g_free(judgement->variant);
    g_free(judgement->detail);
}

static int by_position_and_round(const void *left, const void *right)
{
    const TrialRecord *a = *(const TrialRecord *const *)left, *b = *(const TrialRecord *const *)right;
    if (a->position != b->position)
        return a->position < b->position ? -1 : 1;
    return (a->round > b->round) - (a->round < b->round);
}

static GArray *split_by_variant(GPtrArray *records)
{
    g_ptr_array_sort(records, by_position_and_round);
    const TrialRecord *const *trials = (const TrialRecord *const *)records->pdata;
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Series));
    for (size_t begin = 0, end = 0; begin < records->len; begin = end) {
        while (end < records->len && trials[end]->position == trials[begin]->position)
            end++;
        Series series = {trials + begin, end - begin};
        g_array_append_val(all, series);
    }
    return all;
}

static void take_medians(Judgement *judgement, Series series, size_t events)
{
    g_autofree double *values = g_new(double, series.count);
    for (size_t i = 0; i < series.count; i++)
        values[i] = series.trials[i]->seconds;
    judgement->median_seconds = stats_median(values, series.count);
    for (size_t event = 0; event < events; event++) {
        for (size_t i = 0; i < series.count; i++)
            values[i] = series.trials[i]->counts[event];
        judgement->counts[event] = stats_median(values, series.count);
    }
}

static void hold_against(Judgement *judgement, Series series, Series baseline, double confidence)
{
    g_autofree double *theirs = g_new(double, series.count);
    g_autofree double *ours = g_new(double, series.count);
    unsigned rounds = 0;
    for (size_t i = 0, j = 0; i < series.count; i++) {
        while (j < baseline.count && baseline.trials[j]->round < series.trials[i]->round)
            j++;
        if (j < baseline.count && baseline.trials[j]->round == series.trials[i]->round) {
            theirs[rounds] = baseline.trials[j]->seconds;
            ours[rounds++] = series.trials[i]->seconds;
        }
    }
    Speedup speedup = speedup_estimate(theirs, ours, rounds, confidence);
    judgement->rounds = rounds;
    judgement->speedup = speedup.median;
    judgement->speedup_low = speedup.low;
    judgement->speedup_high = speedup.high;
    judgement->verdict = speedup.low > 1 ? VERDICT_FASTER : speedup.high < 1 ? VERDICT_SLOWER : VERDICT_INCONCLUSIVE;
    if (judgement->verdict == VERDICT_INCONCLUSIVE && judgement->role == ROLE_VARIANT && rounds > 0)
        judgement->repeats_needed = (unsigned)speedup_rounds_needed(theirs, ours, rounds, confidence);
}

static Judgement judge_variant(Series series, Series baseline, double confidence, size_t events)
{
    const TrialRecord *telling = series.trials[0];
    for (size_t i = 1; i < series.count && !verdict_is_failure(telling->outcome); i++)
        telling = series.trials[i];
    Judgement judgement = {
        .workload = g_strdup(telling->workload),
        .variant = g_strdup(telling->variant),
        .role = telling->role,
        .verdict = telling->outcome,
        .median_seconds = NAN,
        .speedup = NAN,
        .speedup_low = NAN,
        .speedup_high = NAN,
        .detail = g_strdup(telling->detail),
    };
    for (size_t event = 0; event < MAX_TRIAL_EVENTS; event++)
        judgement.counts[event] = NAN;
    if (verdict_is_failure(judgement.verdict))
        return judgement;

    take_medians(&judgement, series, events);
    if (judgement.role == ROLE_BASELINE) {
        judgement.verdict = VERDICT_BASELINE;
        judgement.rounds = (unsigned)series.count;
        judgement.speedup = judgement.speedup_low = judgement.speedup_high = 1;
    } else {
        hold_against(&judgement, series, baseline, confidence);
    }
    return judgement;
}

static void judge_workload(GPtrArray *records, size_t events, GArray *judgements)
{
    g_autoptr(GArray) all = split_by_variant(records);
    Series baseline = {0};
    size_t variants = 0;
    for (unsigned i = 0; i < all->len; i++) {
        Series series = g_array_index(all, Series, i);
        variants += series.trials[0]->role == ROLE_VARIANT;
        if (series.trials[0]->role == ROLE_BASELINE)
            baseline = series;
    }

    const double confidence = speedup_corrected_confidence(SPEEDUP_CONFIDENCE, MAX(variants, 1));
    const unsigned first = judgements->len;
    double noise = NAN;
    for (unsigned i = 0; i < all->len; i++) {
        Judgement judgement = judge_variant(g_array_index(all, Series, i), baseline, confidence, events);
        if (judgement.role == ROLE_CONTROL)
            noise = fmax(judgement.speedup_high - 1, 1 - judgement.speedup_low);
        g_array_append_val(judgements, judgement);
    }
    for (unsigned i = first; i < judgements->len; i++)
        g_array_index(judgements, Judgement, i).noise = noise;
}

GArray *trials_judge(const TrialLog *log, const char *workload)
{
    const GArray *records = trial_log_records(log);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < records->len; i++) {
        TrialRecord *record = &g_array_index(records, TrialRecord, i);
        if (workload && strcmp(record->workload, workload) != 0)
            continue;
        GPtrArray *group = g_hash_table_lookup(by_name, record->workload);
        if (!group) {
            group = g_ptr_array_new();
            g_ptr_array_add(groups, group);
            g_hash_table_insert(by_name, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(record->workload)), group);
        }
        g_ptr_array_add(group, record);
    }

    size_t events = 0;
    while (trial_log_events(log)[events])
        events++;
    GArray *judgements = g_array_new(FALSE, FALSE, sizeof(Judgement));
    g_array_set_clear_func(judgements, judgement_clear);
    for (unsigned i = 0; i < groups->len; i++)
        judge_workload(g_ptr_array_index(groups, i), events, judgements);
    return judgements;
}

const Judgement *judgements_find(const GArray *judgements, const char *variant)
{
    for (guint i = 0; judgements && i < judgements->len; i++)
        if (g_str_equal(g_array_index(judgements, Judgement, i).variant, variant))
            return &g_array_index(judgements, Judgement, i);
    return NULL;
}

bool judgement_is_complete(const Judgement *judgement, double repeats)
{
    return judgement && (verdict_is_failure(judgement->verdict) || judgement->rounds >= repeats);
}

Table *judgements_table(const GArray *judgements, const char *const *events)
{
    Table *table = table_new("workload,variant,role,median_seconds,speedup,speedup_low,speedup_high,verdict,rounds,"
                             "repeats_needed,noise,source,detail");
    for (size_t event = 0; events && events[event]; event++)
        table_add_column(table, events[event]);
    for (unsigned i = 0; i < judgements->len; i++) {
        const Judgement *judgement = &g_array_index(judgements, Judgement, i);
        table_add_row(table);
        table_set_text(table, "workload", judgement->workload);
        table_set_text(table, "variant", judgement->variant);
        table_set_text(table, "role", role_name(judgement->role));
        table_set_number(table, "median_seconds", judgement->median_seconds);
        table_set_number(table, "speedup", judgement->speedup);
        table_set_number(table, "speedup_low", judgement->speedup_low);
        table_set_number(table, "speedup_high", judgement->speedup_high);
        table_set_text(table, "verdict", verdict_name(judgement->verdict));
        table_set_integer(table, "rounds", judgement->rounds);
        if (judgement->repeats_needed > 0)
            table_set_integer(table, "repeats_needed", judgement->repeats_needed);
        table_set_number(table, "noise", judgement->noise);
        table_set_text(table, "source", isnan(judgement->median_seconds) ? NULL : "clock");
        table_set_text(table, "detail", judgement->detail);
        for (size_t event = 0; events && events[event]; event++)
            table_set_number(table, events[event], judgement->counts[event]);
    }
    return table;
}
