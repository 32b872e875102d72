#include "trial/record.h"

#include "table/log.h"

#include <math.h>
#include <string.h>

/* A column for each event follows these. */
#define COLUMNS "workload,variant,role,position,round,outcome,seconds,calls,fingerprint,detail"

static const double MAX_NUMBER = 1e7;

struct TrialLog {
    TableLog *file; /* or NULL */
    char *columns;
    GStrv events;
    GArray *records;
    GStringChunk *strings;
};

const char *role_name(Role role)
{
    static const char *const names[] = {
        [ROLE_BASELINE] = "baseline", [ROLE_CONTROL] = "control", [ROLE_VARIANT] = "variant"};
    return names[role];
}

static TrialLog *log_new(GStrvBuilder *events)
{
    TrialLog *log = g_new0(TrialLog, 1);
    log->events = g_strv_builder_end(events);
    g_autofree char *joined = g_strjoinv(",", log->events);
    log->columns = g_strconcat(COLUMNS, *joined ? "," : "", joined, NULL);
    log->records = g_array_new(FALSE, FALSE, sizeof(TrialRecord));
    log->strings = g_string_chunk_new(4096);
    return log;
}

static void remember(TrialLog *log, TrialRecord record)
{
    record.workload = g_string_chunk_insert_const(log->strings, record.workload);
    record.variant = g_string_chunk_insert_const(log->strings, record.variant);
    record.fingerprint = g_string_chunk_insert_const(log->strings, record.fingerprint ? record.fingerprint : "");
    record.detail = g_string_chunk_insert_const(log->strings, record.detail ? record.detail : "");
    g_array_append_val(log->records, record);
}

static bool read_whole(const Table *table, size_t row, const char *column, unsigned *value)
{
    double number = table_number(table, row, column);
    if (!(number >= 0 && number <= MAX_NUMBER && number == floor(number)))
        return false;
    *value = (unsigned)number;
    return true;
}

static bool read_role(const char *name, Role *role)
{
    for (*role = ROLE_BASELINE; *role <= ROLE_VARIANT; ++*role)
        if (strcmp(name, role_name(*role)) == 0)
            return true;
    return false;
}

/* The column that is not as a trial would have left it, or NULL. */
static const char *read_record(const TrialLog *log, const Table *table, size_t row, TrialRecord *record)
{
    *record = (TrialRecord){
        .workload = table_text(table, row, "workload"),
        .variant = table_text(table, row, "variant"),
        .outcome = VERDICT_INCONCLUSIVE,
        .seconds = table_number(table, row, "seconds"),
        .fingerprint = table_text(table, row, "fingerprint"),
        .detail = table_text(table, row, "detail"),
    };
    size_t events = g_strv_length(log->events);
    for (size_t i = 0; i < MAX_TRIAL_EVENTS; i++)
        record->counts[i] = i < events ? table_number(table, row, log->events[i]) : NAN;

    const char *outcome = table_text(table, row, "outcome");
    bool is_ok = strcmp(outcome, "ok") == 0;
    if (!is_ok && !(verdict_parse(outcome, &record->outcome) && verdict_is_failure(record->outcome)))
        return "outcome";
    if (is_ok && !(record->seconds > 0 && isfinite(record->seconds)))
        return "seconds";
    if (!read_role(table_text(table, row, "role"), &record->role))
        return "role";
    if (!read_whole(table, row, "position", &record->position))
        return "position";
    if (!read_whole(table, row, "round", &record->round))
        return "round";
    return read_whole(table, row, "calls", &record->calls) ? NULL : "calls";
}

static bool load(TrialLog *log, const Table *table, const char *path, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t row = 0; row < table_row_count(table); row++) {
        TrialRecord record;
        const char *column = read_record(log, table, row, &record);
        if (column)
            return fail_at(error, path, table_line(table, row),
                           "'%s' is not valid in the column %s; delete the row, and that trial is run again",
                           table_text(table, row, column), column);
        if (!g_hash_table_add(seen, g_strdup_printf("%u %u %s", record.position, record.round, record.workload)))
            return fail_at(error, path, table_line(table, row), "round %u of %s is there twice; delete one of the rows",
                           record.round, record.variant);
        remember(log, record);
    }
    return true;
}

TrialLog *trial_log_open(const char *path, const char *events, GError **error)
{
    /* The counters' own reading of the list keeps the columns in step with the counts. */
    g_autoptr(Counters) counters = counters_new(events, -1, NULL, error);
    if (!counters)
        return NULL;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (size_t i = 0; i < counters->count; i++)
        g_strv_builder_add(names, counters->events[i].name);
    g_autoptr(TrialLog) log = log_new(names);
    if (path) {
        log->file = table_log_open(path, log->columns, error);
        if (!log->file || !load(log, table_log_rows(log->file), path, error))
            return NULL;
    }
    return g_steal_pointer(&log);
}

TrialLog *trial_log_read(const char *path, GError **error)
{
    g_autoptr(Table) table = table_log_read(path, COLUMNS, error);
    if (!table)
        return NULL;

    g_autoptr(Table) fixed = table_new(COLUMNS);
    g_autoptr(GStrvBuilder) events = g_strv_builder_new();
    for (size_t i = 0, count = 0; i < table_column_count(table); i++)
        if (!table_has_column(fixed, table_column_name(table, i)) && count++ < MAX_TRIAL_EVENTS)
            g_strv_builder_add(events, table_column_name(table, i));
    g_autoptr(TrialLog) log = log_new(events);
    return load(log, table, path, error) ? g_steal_pointer(&log) : NULL;
}

void trial_log_free(TrialLog *log)
{
    if (!log)
        return;
    if (log->file)
        table_log_close(log->file);
    g_free(log->columns);
    g_strfreev(log->events);
    g_array_unref(log->records);
    g_string_chunk_free(log->strings);
    g_free(log);
}

static bool write_record(TrialLog *log, const TrialRecord *record, GError **error)
{
    g_autoptr(Table) row = table_new(log->columns);
    table_add_row(row);
    table_set_text(row, "workload", record->workload);
    table_set_text(row, "variant", record->variant);
    table_set_text(row, "role", role_name(record->role));
    table_set_integer(row, "position", record->position);
    table_set_integer(row, "round", record->round);
    table_set_text(row, "outcome", verdict_is_failure(record->outcome) ? verdict_name(record->outcome) : "ok");
    table_set_number(row, "seconds", record->seconds);
    table_set_integer(row, "calls", record->calls);
    table_set_text(row, "fingerprint", record->fingerprint);
    table_set_text(row, "detail", record->detail);
    for (size_t i = 0; log->events[i]; i++)
        table_set_number(row, log->events[i], record->counts[i]);
    return table_log_append(log->file, row, error);
}

bool trial_log_append(TrialLog *log, const TrialRecord *record, GError **error)
{
    if (log->file && !write_record(log, record, error))
        return false;
    remember(log, *record);
    return true;
}

const GArray *trial_log_records(const TrialLog *log)
{
    return log->records;
}

const char *const *trial_log_events(const TrialLog *log)
{
    return (const char *const *)log->events;
}
