/* One cache of a Cores at work, and the books of its level. Private to cores.c and coherence.c. */
#pragma once

#include "cache/cores.h"
#include "cache/line_map.h"
#include "cache/line_table.h"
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
    Cache cache;
    unsigned line_bits;
    Books *books;
    /* The rest is there if kinds are told. */
    Shadow shadow;
    LineTable histories;
    LineHistory **residents; /* by slot; NULL if empty */
} Bank;

void bank_open(Bank *bank, const CacheLevel *shape, bool tells_kinds, Books *books);
void bank_close(Bank *bank);

/* Serves the touches, and writes those that miss to `missed`, which may be the same array. Returns how many. */
size_t bank_run(Bank *bank, const Touch *touches, size_t count, Touch *missed);

/* Serves one, and returns why it missed, or CAUSES. If `is_stale`, finding the line is a miss too. */
Cause bank_serve(Bank *bank, Touch touch, bool is_stale);

/* Enters in `evictions` what the account has missed since its evictor last changed. */
void books_settle(Books *books, Account *account);
