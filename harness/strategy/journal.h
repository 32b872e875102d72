/* executions.csv: each execution of each live search, written as it ends, from which an interrupted search goes on.
 * The folder's manifest sees to it that the kernel and the settings are still the same. */
#pragma once

#include "strategy/strategy.h"

#define JOURNAL_FILE "executions.csv"

TableLog *journal_open(const char *folder, GError **error);

typedef struct {
    const char *workload, *strategy;
    unsigned band;
} JournalKey;

typedef struct {
    Execution execution; /* its point is NO_POINT in a row that makes no sense */
    const char *candidate;
    double elapsed_seconds; /* since the search began, over all its sittings */
} JournalEntry;

bool journal_add(TableLog *journal, JournalKey key, const JournalEntry *entry, GError **error);

/* JournalEntry, in order, valid until the next addition. A NULL journal has none. */
GArray *journal_entries(const TableLog *journal, JournalKey key);
