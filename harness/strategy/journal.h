/* executions.csv: each execution of each live search, written as it ends, from which an interrupted search goes on. */
#pragma once

#include "strategy/strategy.h"

#define JOURNAL_FILE "executions.csv"

TableLog *journal_open(const char *folder, GError **error);

typedef struct {
    const char *workload, *strategy;
    unsigned band;
    const char *fingerprint; /* trials_fingerprint's, so that rows of other inputs are never taken */
} JournalKey;

typedef struct {
    Execution execution; /* its point is NO_POINT in a row that makes no sense */
    const char *candidate;
    double elapsed_seconds; /* since the search began, over all its sittings */
} JournalEntry;

bool journal_add(TableLog *journal, JournalKey key, const JournalEntry *entry, GError **error);

/* JournalEntry, in order, valid until the next addition. A NULL journal has none. */
GArray *journal_entries(const TableLog *journal, JournalKey key);
