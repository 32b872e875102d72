/* One cache of a Cores at work, and the books of its level. Private to cores.c and coherence.c. */
#pragma once

#include "cache/cores.h"
#include "cache/line_map.h"
#include "cache/ordered_sets.h"
#include "cache/shadow.h"

typedef enum { CAUSE_COLD, CAUSE_CAPACITY, CAUSE_CONFLICT, CAUSE_COHERENCE, CAUSES } Cause;

/* An account's latest misses on lines that one owner had put out. Cold misses may be in any. */
typedef struct {
    guint64 misses[CAUSE_COHERENCE];
    guint32 evictor;
} Tally;

enum { ACCOUNT_TALLIES = 4 };

typedef struct {
    guint64 misses[CAUSES]; /* besides those in the tallies; all are CAUSE_COLD if kinds are not told */
    guint32 owner;
    Tally tallies[ACCOUNT_TALLIES]; /* by the low bits of their evictors */
} Account;

/* Shared by the banks of one level. */
typedef struct {
    Account *accounts;
    bool has_one_account; /* so misses need no sorting */
    LineMap evictions[2]; /* of capacity and of conflict: evictor << 32 | victim -> misses */
} Books;

typedef struct {
    OrderedSets ordered; /* if it has tags, or else */
    Cache cache;
    guint32 set_count, ways;
    unsigned line_bits;
    Books *books;
    bool tells_kinds;
    Shadow shadow;
} Bank;

void bank_open(Bank *bank, const CacheLevel *shape, bool tells_kinds, Books *books);
void bank_close(Bank *bank);

/* Serves the touches, and writes those that miss to `missed`, which may be the same array, and has room for all.
 * Returns how many. */
size_t bank_run(Bank *bank, const Touch *touches, size_t count, Touch *missed);

typedef enum { SERVICE_HIT, SERVICE_MISSED, SERVICE_STALE } Service;

/* Serves one. If `is_stale`, finding the line is a miss too, of coherence. */
Service bank_serve(Bank *bank, Touch touch, bool is_stale);

/* The line in a way of a set, or CACHE_NO_LINE. */
guint64 bank_line(const Bank *bank, guint32 set, guint32 way);
bool bank_holds(const Bank *bank, guint64 line);

/* Moves its tallies into the account's `misses` and the books' `evictions`. */
void books_settle(Books *books, Account *account);
