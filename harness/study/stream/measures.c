#include "study/stream/measures.h"

#include "study/stream/stores.h"
#include "study/stream/study.h"
#include "study/stream/versions.h"

#include <math.h>

const char *times_figure(const Agenda *agenda, const char *workload)
{
    const char *title = agenda_fact(agenda, workload, "figure");
    g_autofree char *start = *title ? g_ascii_strdown(title, (gssize)strcspn(title, ":")) : g_strdup(workload);
    g_autofree char *name = name_for_file(start);
    return g_intern_string(name);
}

static const char *as_timed(const Agenda *agenda, const Item *item, const char *version)
{
    return agenda_proposes(agenda, item->workload, version, PROPOSAL_UNCHANGED) ? ORIGINAL : version;
}

Speedup measure_speedup(const Agenda *agenda, const Item *item, const char *version, const char *baseline,
                        double confidence)
{
    if (!item || !item->judgements)
        return (Speedup){NAN, NAN, NAN};
    return results_speedup(agenda->results, item->key, as_timed(agenda, item, baseline),
                           as_timed(agenda, item, version), item->repeats, confidence);
}

Losses measure_losses(const Agenda *agenda, const char *workload)
{
    g_autoptr(GPtrArray) sweep = agenda_select(agenda, workload, EXPERIMENT_SWEEP);
    Losses losses = {.sizes = sweep->len};
    if (agenda_proposes(agenda, workload, STREAM_AUTO, PROPOSAL_UNCHANGED))
        return losses;
    for (guint i = 0; i < sweep->len; i++) {
        const Item *first = sweep->pdata[i];
        const Item *again = agenda_find(agenda, workload, EXPERIMENT_RECHECK, first->label);
        const Item *item = again ? again : first;
        const Judgement *judgement = item_judgement(item, STREAM_AUTO);
        losses.suspected += again != NULL;
        if (!judgement || isnan(again ? judgement->speedup_high : judgement->speedup)) {
            losses.unknown++;
            continue;
        }
        losses.confirmed += again && judgement->speedup_high * (1 + agenda->tolerance) < 1;
        if (!losses.worst || judgement->speedup < item_judgement(losses.worst, STREAM_AUTO)->speedup)
            losses.worst = item;
    }
    return losses;
}

double measure_crossover(const Agenda *agenda, const char *workload)
{
    g_autoptr(GPtrArray) sweep = agenda_select(agenda, workload, EXPERIMENT_SWEEP);
    double bytes_above = NAN, gain_above = NAN;
    for (guint i = sweep->len; i-- > 0;) {
        const Item *item = sweep->pdata[i];
        const Judgement *judgement = item_judgement(item, ALWAYS_STREAMED);
        const double gain = judgement ? log(judgement->speedup) : NAN;
        if (gain <= 0)
            return isnan(gain_above) ? INFINITY
                                     : item->bytes * pow(bytes_above / item->bytes, gain / (gain - gain_above));
        if (gain > 0) {
            bytes_above = item->bytes;
            gain_above = gain;
        }
    }
    return isnan(gain_above) ? NAN : 0;
}

bool measure_gains_from(const Agenda *agenda, const char *workload, double bytes)
{
    g_autoptr(GPtrArray) sweep = agenda_select(agenda, workload, EXPERIMENT_SWEEP);
    for (guint i = 0; i < sweep->len; i++) {
        const Item *item = sweep->pdata[i];
        const Judgement *judgement = item_judgement(item, ALWAYS_STREAMED);
        if (item->bytes >= bytes && judgement && judgement->verdict == VERDICT_FASTER)
            return true;
    }
    return false;
}

static bool check_version(const char *name, GError **error)
{
    return words_contain(VERSIONS, name) || fail_input(error, "there is no version '%s'; choose from: " VERSIONS, name);
}

static bool check_one(G_GNUC_UNUSED const Suite *suite, const char *const *arguments, GError **error)
{
    return check_version(arguments[1], error);
}

static bool check_two(G_GNUC_UNUSED const Suite *suite, const char *const *arguments, GError **error)
{
    return check_version(arguments[1], error) && check_version(arguments[2], error);
}

static bool check_level(const Suite *suite, const char *const *arguments, GError **error)
{
    return check_one(suite, arguments, error) &&
           (g_regex_match_simple("^(L[1-9]|last)$", arguments[2], G_REGEX_CASELESS, 0) ||
            fail_input(error, "there is no level '%s'; give one such as L2, or last", arguments[2]));
}

static bool check_rule(G_GNUC_UNUSED const Suite *suite, const char *const *arguments, GError **error)
{
    return words_contain(STREAM_PAPER " " STREAM_AUTO, arguments[1]) ||
           fail_input(error, "there is no rule '%s'; give " STREAM_PAPER " or " STREAM_AUTO, arguments[1]);
}

static Estimate estimate_in(const Agenda *agenda, const Item *item, const char *version, const char *baseline,
                            double confidence)
{
    if (!item)
        return estimate_missing("as that experiment was not run");
    const Speedup speedup = measure_speedup(agenda, item, version, baseline, confidence);
    const bool is_main = item->experiment == EXPERIMENT_VERSIONS;
    return (Estimate){speedup.median,
                      speedup.low,
                      speedup.high,
                      .figure = is_main ? "times" : experiment_name(item->experiment),
                      .figure_detail = is_main ? times_figure(agenda, item->workload) : item->workload,
                      .remark = item->obstacle ? "as that was left out" : NULL};
}

static Estimate estimate_speedup(const void *agenda, const char *const *arguments, double confidence)
{
    return estimate_in(agenda, agenda_find(agenda, arguments[0], EXPERIMENT_VERSIONS, NULL), arguments[1], arguments[2],
                       confidence);
}

static Estimate estimate_largest(const void *agenda, const char *const *arguments, double confidence)
{
    return estimate_in(agenda, agenda_find(agenda, arguments[0], EXPERIMENT_SWEEP, NULL), arguments[1], ORIGINAL,
                       confidence);
}

static Estimate estimate_all_cores(const void *agenda, const char *const *arguments, double confidence)
{
    return estimate_in(agenda, agenda_find(agenda, arguments[0], EXPERIMENT_CORES, NULL), arguments[1], ORIGINAL,
                       confidence);
}

static Estimate estimate_spared(const void *agenda, const char *const *arguments, double confidence)
{
    const char *level = g_ascii_strcasecmp(arguments[2], "last") == 0 ? NULL : arguments[2];
    return estimate_in(agenda, agenda_find(agenda, arguments[0], EXPERIMENT_POLLUTION, level), arguments[1], ORIGINAL,
                       confidence);
}

static Estimate estimate_losses(const void *agenda, const char *const *arguments, G_GNUC_UNUSED double confidence)
{
    const Losses losses = measure_losses(agenda, arguments[0]);
    if (losses.unknown == losses.sizes)
        return estimate_missing("as no sweep timed " STREAM_AUTO);
    const bool is_unchanged = agenda_proposes(agenda, arguments[0], STREAM_AUTO, PROPOSAL_UNCHANGED);
    return (Estimate){losses.confirmed,
                      losses.confirmed,
                      losses.confirmed + losses.unknown,
                      "sweep",
                      agenda_find(agenda, arguments[0], EXPERIMENT_SWEEP, NULL)->workload,
                      is_unchanged ? "as it leaves the file unchanged" : NULL};
}

static unsigned count_missing(GStrv some, GStrv from)
{
    unsigned count = 0;
    for (; *some; some++)
        count += !g_strv_contains((const char *const *)from, *some);
    return count;
}

static Estimate estimate_misplaced(const void *study, const char *const *arguments, G_GNUC_UNUSED double confidence)
{
    const Agenda *agenda = study;
    const char *workload = arguments[0], *streams = agenda_fact(agenda, workload, "streams");
    const double bytes = stores_largest_bytes(agenda->stores, workload);
    if (!*streams || isnan(bytes))
        return estimate_missing(*streams ? "as no store was analysed" : "as the workload has no --streams");
    if (bytes <= stores_threshold_bytes(agenda->stores, arguments[1]))
        return estimate_missing("as the caches hold all its arrays");
    g_auto(GStrv) expected = expert_arrays(streams);
    g_auto(GStrv) found = stores_streamed(agenda->stores, workload, arguments[1], bytes);
    const double count = count_missing(expected, found) + count_missing(found, expected);
    return (Estimate){count, count, .high = count};
}

const Measure STREAM_MEASURES[] = {
    {"speedup", "workload, version, baseline", UNIT_RATIO, check_two, estimate_speedup},
    {"largest", "workload, version", UNIT_RATIO, check_one, estimate_largest},
    {"all_cores", "workload, version", UNIT_RATIO, check_one, estimate_all_cores},
    {"spared", "workload, version, level", UNIT_RATIO, check_level, estimate_spared},
    {"losses", "workload", UNIT_NUMBER, NULL, estimate_losses},
    {"misplaced", "workload, strategy", UNIT_NUMBER, check_rule, estimate_misplaced},
    {0},
};
