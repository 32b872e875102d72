/* One cache of a Cores at work, and the books of its level. Private to cores.c and coherence.c. */
#pragma once

#include "cache/cores.h"
#include "cache/line_map.h"
#include "cache/ordered_sets.h"
#include "cache/shadow.h"

typedef enum { CAUSE_COLD, CAUSE_CAPACITY, CAUSE_CONFLICT, CAUSE_COHERENCE, CAUSES } Cause;

typedef struct {
    guint64 misses[CAUSES]; /* all are CAUSE_COLD if kinds are not told */
    guint32 owner;
    guint32 evictor;    /* the owner that last put out a line that this account then missed */
    guint64 settled[2]; /* how many of misses[CAUSE_CAPACITY] and [CAUSE_CONFLICT] are in `evictions` already */

} Account;

/* Shared by the banks of one level. */
typedef struct {
    Account *accounts;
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

/* Serves the touches, and writes those that miss to `missed`, which may be the same array. Returns how many. */
size_t bank_run(Bank *bank, const Touch *touches, size_t count, Touch *missed);

typedef enum { SERVICE_HIT, SERVICE_MISSED, SERVICE_STALE } Service;

/* Serves one. If `is_stale`, finding the line is a miss too, of coherence. */
Service bank_serve(Bank *bank, Touch touch, bool is_stale);

/* The line in a way of a set, or CACHE_NO_LINE. */
guint64 bank_line(const Bank *bank, guint32 set, guint32 way);
bool bank_holds(const Bank *bank, guint64 line);

/* Enters in `evictions` what the account has missed since its evictor last changed. */
void books_settle(Books *books, Account *account);
