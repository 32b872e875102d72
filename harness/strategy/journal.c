#include "strategy/journal.h"

#include <math.h>

#define COLUMNS "workload,strategy,band,point,candidate,outcome,seconds,elapsed_seconds,fingerprint"

static const char *const OUTCOMES[] = {[OUTCOME_RAN] = "ran", [OUTCOME_CUT] = "cut", [OUTCOME_FAILED] = "failed"};

TableLog *journal_open(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, JOURNAL_FILE, NULL);
    return table_log_open(path, COLUMNS, error);
}

bool journal_add(TableLog *journal, JournalKey key, const JournalEntry *entry, GError **error)
{
    const Execution *execution = &entry->execution;
    g_autoptr(Table) row = table_new(COLUMNS);
    table_add_row(row);
    table_set_text(row, "workload", key.workload);
    table_set_text(row, "strategy", key.strategy);
    table_set_integer(row, "band", key.band);
    table_set_integer(row, "point", (gint64)execution->point);
    table_set_text(row, "candidate", entry->candidate);
    table_set_text(row, "outcome", OUTCOMES[execution->outcome]);
    table_set_number(row, "seconds", execution->outcome == OUTCOME_FAILED ? NAN : execution->seconds);
    table_set_number(row, "elapsed_seconds", entry->elapsed_seconds);
    table_set_text(row, "fingerprint", key.fingerprint);
    return table_log_append(journal, row, error);
}

static JournalEntry entry_of(const Table *rows, size_t row)
{
    JournalEntry entry = {.execution = {.point = NO_POINT},
                          .candidate = table_text(rows, row, "candidate"),
                          .elapsed_seconds = table_number(rows, row, "elapsed_seconds")};
    const double point = table_number(rows, row, "point");
    for (Outcome outcome = OUTCOME_RAN; outcome <= OUTCOME_FAILED; outcome++) {
        const double seconds = outcome == OUTCOME_FAILED ? INFINITY : table_number(rows, row, "seconds");
        if (g_str_equal(table_text(rows, row, "outcome"), OUTCOMES[outcome]) && point >= 0 && point < G_MAXUINT &&
            seconds > 0 && entry.elapsed_seconds >= 0)
            entry.execution = (Execution){(size_t)point, outcome, seconds};
    }
    return entry;
}

GArray *journal_entries(const TableLog *journal, JournalKey key)
{
    GArray *entries = g_array_new(false, false, sizeof(JournalEntry));
    const Table *rows = journal ? table_log_rows(journal) : NULL;
    for (size_t row = 0; rows && row < table_row_count(rows); row++)
        if (g_str_equal(table_text(rows, row, "workload"), key.workload) &&
            g_str_equal(table_text(rows, row, "strategy"), key.strategy) &&
            g_str_equal(table_text(rows, row, "fingerprint"), key.fingerprint) &&
            table_number(rows, row, "band") == key.band) {
            const JournalEntry entry = entry_of(rows, row);
            g_array_append_val(entries, entry);
        }
    return entries;
}
