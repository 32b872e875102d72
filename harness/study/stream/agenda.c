#include "study/stream/agenda.h"

#include "study/stream/stores.h"
#include "study/stream/versions.h"
#include "table/csv.h"

#include <math.h>

#define ITEM_NUMBERS "bytes,cores,working_set_bytes"
#define ITEM_COLUMNS "workload,experiment,label,settings," ITEM_NUMBERS

enum { RECHECK_FACTOR = 3 }; /* times the suite's rounds */

const char *experiment_name(Experiment experiment)
{
    static const char *const names[] = {"versions", "sweep", "pollution", "cores", "recheck"};
    return names[experiment];
}

static void item_free(void *data)
{
    Item *item = data;
    char *const texts[] = {item->workload, item->label, item->settings, item->versions, item->obstacle, item->key};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_clear_pointer(&item->judgements, g_array_unref);
    g_free(item);
}

Item *agenda_add(Agenda *agenda, const Item *draft)
{
    g_autofree char *key = results_key(agenda->suite, draft->workload);
    Item *item = g_memdup2(draft, sizeof *draft);
    char **const texts[] = {&item->workload, &item->label, &item->settings, &item->versions, &item->obstacle};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_strdup(*texts[i]);
    item->key = item->experiment == EXPERIMENT_VERSIONS
                    ? g_steal_pointer(&key)
                    : g_strdup_printf("%s/%s-%s", key, experiment_name(item->experiment), item->label);
    item->repeats = agenda->repeats * (item->experiment == EXPERIMENT_RECHECK ? RECHECK_FACTOR : 1);
    item->judgements = NULL;
    g_ptr_array_add(agenda->items, item);
    return item;
}

static char *file_of(const Agenda *agenda, const char *kind)
{
    return g_strdup_printf("%s/%s-%s.csv", agenda->results->folder, agenda->suite, kind);
}

static bool read_item(Agenda *agenda, const Table *table, size_t row, GError **error)
{
    g_autofree char *path = file_of(agenda, "comparisons");
    const double cores = table_number(table, row, "cores");
    Item draft = {.bytes = table_number(table, row, "bytes"),
                  .cores = cores >= 1 && cores <= (double)KEY_MOST_COUNT ? (unsigned)cores : 0,
                  .working_set_bytes = fmax(table_number(table, row, "working_set_bytes"), 0)};
    while (draft.experiment < EXPERIMENT_RECHECK &&
           !g_str_equal(experiment_name(draft.experiment), table_text(table, row, "experiment")))
        draft.experiment++;
    if (draft.experiment == EXPERIMENT_RECHECK || !(draft.bytes >= 1 && isfinite(draft.bytes)) || draft.cores == 0)
        return fail_at(error, path, table_line(table, row),
                       "the experiment, bytes or cores are not as `cachetrial run` writes them; restore the file");
    g_autofree char *workload = draft.workload = g_strdup(table_text(table, row, "workload"));
    g_autofree char *label = draft.label = g_strdup(table_text(table, row, "label"));
    Item *item = agenda_add(agenda, &draft);
    item->settings = g_strdup(table_text(table, row, "settings"));
    item->versions = g_strdup(table_text(table, row, "versions"));
    item->obstacle = *table_text(table, row, "obstacle") ? g_strdup(table_text(table, row, "obstacle")) : NULL;
    return true;
}

/* A spreadsheet may have sorted the rows. */
static int in_order(const void *a, const void *b, void *data)
{
    const Agenda *agenda = data;
    const Item *one = *(Item *const *)a, *other = *(Item *const *)b;
    const double differences[] = {
        (double)(results_find_workload(agenda->results, agenda->suite, one->workload) -
                 results_find_workload(agenda->results, agenda->suite, other->workload)),
        (int)one->experiment - (int)other->experiment,
        one->bytes * one->cores + one->working_set_bytes - other->bytes * other->cores - other->working_set_bytes,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(differences); i++)
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

Agenda *agenda_read(const Results *results, size_t row, GError **error)
{
    g_autoptr(Agenda) agenda = g_new(Agenda, 1);
    *agenda = (Agenda){
        .results = results,
        .row = row,
        .suite = table_text(results->suites, row, "suite"),
        .repeats = (unsigned)fmin(fmax(table_number(results->suites, row, "repeats"), 1), G_MAXINT / RECHECK_FACTOR),
        .tolerance = fmax(key_number(table_text(results->suites, row, "tolerance")), 0),
        .items = g_ptr_array_new_with_free_func(item_free),
    };
    g_autofree char *items_name = g_strconcat(agenda->suite, "-comparisons.csv", NULL);
    g_autofree char *stores_name = g_strconcat(agenda->suite, "-stores.csv", NULL);
    g_autoptr(Table) items = results_table(results, items_name, ITEM_COLUMNS ",versions,obstacle", ITEM_NUMBERS, error);
    agenda->stores = items ? results_table(results, stores_name, STORE_COLUMNS, STORE_NUMBERS, error) : NULL;
    if (!agenda->stores)
        return NULL;
    /* Until a workload is measured it is free to change, and is settled anew. */
    for (size_t i = 0; i < table_row_count(items); i++)
        if (results_has_measured(results, agenda->suite, table_text(items, i, "workload")) &&
            !read_item(agenda, items, i, error))
            return NULL;
    agenda_update(agenda);
    return g_steal_pointer(&agenda);
}

static void add_item_row(Table *table, const Item *item)
{
    table_add_row(table);
    table_set_text(table, "workload", item->workload);
    table_set_text(table, "experiment", experiment_name(item->experiment));
    table_set_text(table, "label", item->label);
    table_set_text(table, "settings", item->settings);
    table_set_number(table, "bytes", item->bytes);
    table_set_integer(table, "cores", item->cores);
    table_set_number(table, "working_set_bytes", item->working_set_bytes > 0 ? item->working_set_bytes : NAN);
}

bool agenda_write(const Agenda *agenda, GError **error)
{
    g_autoptr(Table) table = table_new(ITEM_COLUMNS ",versions,obstacle");
    for (guint i = 0; i < agenda->items->len; i++) {
        const Item *item = agenda->items->pdata[i];
        if (item->experiment == EXPERIMENT_RECHECK)
            continue;
        add_item_row(table, item);
        table_set_text(table, "versions", item->versions);
        table_set_text(table, "obstacle", item->obstacle);
    }
    g_autofree char *stores_path = file_of(agenda, "stores");
    g_autofree char *items_path = file_of(agenda, "comparisons");
    return table_write(agenda->stores, stores_path, error) && table_write(table, items_path, error);
}

void agenda_free(Agenda *agenda)
{
    if (!agenda)
        return;
    g_ptr_array_unref(agenda->items);
    table_free(agenda->stores);
    g_free(agenda);
}

static bool has_all_rounds(const Agenda *agenda, const Item *item)
{
    g_auto(GStrv) entrants = item_entrants(item);
    for (GStrv name = entrants; *name; name++) {
        const Judgement *judgement = item_judgement(item, *name);
        if (judgement ? judgement->rounds < item->repeats && !verdict_is_failure(judgement->verdict)
                      : !agenda_proposes(agenda, item->workload, *name, PROPOSAL_UNCHANGED) &&
                            !agenda_proposes(agenda, item->workload, *name, PROPOSAL_NOT_APPLICABLE))
            return false;
    }
    return true;
}

void agenda_update(Agenda *agenda)
{
    for (guint i = 0; i < agenda->items->len; i++) {
        Item *item = agenda->items->pdata[i];
        if (!item_is_pending(item))
            continue;
        item->judgements = trials_judge(agenda->results->log, item->key);
        if (!has_all_rounds(agenda, item))
            g_clear_pointer(&item->judgements, g_array_unref);
        const Judgement *automatic = item->experiment == EXPERIMENT_SWEEP ? item_judgement(item, STREAM_AUTO) : NULL;
        if (automatic && automatic->speedup * (1 + agenda->tolerance) < 1) {
            Item draft = *item;
            draft.experiment = EXPERIMENT_RECHECK;
            g_autofree char *versions = draft.versions = g_strdup(STREAM_AUTO);
            agenda_add(agenda, &draft);
        }
    }
    g_ptr_array_sort_with_data(agenda->items, in_order, agenda);
}

GPtrArray *agenda_select(const Agenda *agenda, const char *workload, Experiment experiment)
{
    GPtrArray *items = g_ptr_array_new();
    for (guint i = 0; i < agenda->items->len; i++) {
        Item *item = agenda->items->pdata[i];
        if (item->experiment == experiment && (!workload || g_str_equal(item->workload, workload)))
            g_ptr_array_add(items, item);
    }
    return items;
}

const Item *agenda_find(const Agenda *agenda, const char *workload, Experiment experiment, const char *label)
{
    g_autoptr(GPtrArray) items = agenda_select(agenda, workload, experiment);
    for (guint i = items->len; i-- > 0;) {
        const Item *item = items->pdata[i];
        if (!label || g_ascii_strcasecmp(item->label, label) == 0)
            return item;
    }
    return NULL;
}

bool item_is_pending(const Item *item)
{
    return !item->judgements && !item->obstacle;
}

bool agenda_is_pending(const Agenda *agenda, const char *workload)
{
    for (guint i = 0; i < agenda->items->len; i++) {
        const Item *item = agenda->items->pdata[i];
        if (g_str_equal(item->workload, workload) && item_is_pending(item))
            return true;
    }
    return !agenda_find(agenda, workload, EXPERIMENT_VERSIONS, NULL);
}

const char *agenda_fact(const Agenda *agenda, const char *workload, const char *column)
{
    const gssize row = results_find_workload(agenda->results, agenda->suite, workload);
    return row < 0 ? "" : table_text(agenda->results->workloads, (size_t)row, column);
}

gssize agenda_proposal(const Agenda *agenda, const char *workload, const char *version)
{
    return results_find_proposal(agenda->results, agenda->suite, workload, version);
}

bool agenda_proposes(const Agenda *agenda, const char *workload, const char *version, ProposalKind kind)
{
    const gssize row = agenda_proposal(agenda, workload, version);
    return row >= 0 && results_proposal_kind(agenda->results, (size_t)row) == kind;
}

const Judgement *item_judgement(const Item *item, const char *version)
{
    return judgements_find(item ? item->judgements : NULL, version);
}

const char *item_outcome(const Agenda *agenda, const Item *item, const char *version)
{
    const Judgement *judgement = item_judgement(item, version);
    if (judgement)
        return verdict_name(judgement->verdict);
    if (!item->judgements)
        return item->obstacle ? "left-out" : "pending";
    return agenda_proposes(agenda, item->workload, version, PROPOSAL_UNCHANGED) ? "unchanged" : "not-applicable";
}

GStrv item_entrants(const Item *item)
{
    g_autofree char *names = g_strjoin(" ", ORIGINAL, item->versions, CONTROL_NAME, NULL);
    return g_regex_split_simple(" +", names, 0, 0);
}

MedianInterval item_seconds(const Agenda *agenda, const Item *item, const char *version)
{
    const Judgement *judgement = item_judgement(item, version);
    if (!judgement || verdict_is_failure(judgement->verdict))
        return (MedianInterval){NAN, NAN, NAN};
    g_autoptr(GArray) seconds = g_array_new(false, false, sizeof(double));
    const GArray *records = trial_log_records(agenda->results->log);
    for (guint i = 0; i < records->len; i++) {
        const TrialRecord *trial = &g_array_index(records, TrialRecord, i);
        if (g_str_equal(trial->workload, item->key) && g_str_equal(trial->variant, version))
            g_array_append_vals(seconds, &trial->seconds, 1);
    }
    return stats_median_interval((const double *)(void *)seconds->data, seconds->len, SPEEDUP_CONFIDENCE);
}

double item_gigabytes_per_second(const Item *item, double seconds)
{
    return item->experiment == EXPERIMENT_POLLUTION ? NAN : item->bytes * item->cores / seconds / 1e9;
}

Table *agenda_times(const Agenda *agenda)
{
    Table *table = table_new(ITEM_COLUMNS ",version,verdict,median_seconds,gigabytes_per_second,speedup,speedup_low,"
                                          "speedup_high,rounds,source");
    for (guint i = 0; i < agenda->items->len; i++) {
        const Item *item = agenda->items->pdata[i];
        g_auto(GStrv) entrants = item_entrants(item);
        for (GStrv name = entrants; *name; name++) {
            add_item_row(table, item);
            table_set_text(table, "version", *name);
            table_set_text(table, "verdict", item_outcome(agenda, item, *name));
            const Judgement *judgement = item_judgement(item, *name);
            if (!judgement || verdict_is_failure(judgement->verdict))
                continue;
            table_set_number(table, "median_seconds", judgement->median_seconds);
            table_set_number(table, "gigabytes_per_second", item_gigabytes_per_second(item, judgement->median_seconds));
            table_set_number(table, "speedup", judgement->speedup);
            table_set_number(table, "speedup_low", judgement->speedup_low);
            table_set_number(table, "speedup_high", judgement->speedup_high);
            table_set_integer(table, "rounds", judgement->rounds);
            table_set_text(table, "source", "clock");
        }
    }
    return table;
}
