/* Follows a traced run: turns records into accesses of variables by sites, and takes those through the caches.
 * follower.c deals with accesses, hurry.c with the easy ones and loops, events.c with the rest of the records, and
 * results.c makes the profile. */
#pragma once

#include "cache/cores.h"
#include "trace/debug/frames.h"
#include "trace/follow/canon.h"
#include "trace/follow/recorder.h"
#include "trace/follow/sieve.h"
#include "trace/follow/weave.h"
#include "trace/probe/traced.h"
#include "trace/profiler.h"

enum { VARIABLE_OTHER, VARIABLE_STACK };
enum { SITE_OUTSIDE = 0 }; /* stands for every site while it is out of scope */

/* What a slot's variable is marked with, unless its site is a plain access. A slot that is all SLOT_IS_IDLE is of a
 * site that has turned out to mean nothing. */
enum { SLOT_IS_CALL = 1 << 28, SLOT_IS_OTHER = 1 << 29, SLOT_IS_IDLE = 1 << 30 };

/* The account that a site used last. The inner loop goes no further if that is of the right variable. */
typedef struct {
    guint32 variable;
    guint32 account;
    guint64 accesses; /* not yet added to the account's Use */
} SiteSlot;

typedef struct {
    guint32 site, variable;
    guint64 accesses;
} Use;

typedef enum { SCOPE_UNKNOWN, SCOPE_OUTSIDE, SCOPE_INSIDE } Scope;

/* A probe's site, or one that stands for what a library function did when called from there. */
typedef struct {
    ProbeSite probe;
    Scope scope;
    guint32 sides[ACCESS_TYPES]; /* the sites that stand for it, or 0 */
    const GArray *frame;         /* SITE_FRAME: of FrameVariable, once it is known */
    SiteSlot slot;               /* of a side */
} Site;

typedef struct {
    guint64 slot; /* of its return address */
    guint32 site;
    bool is_in_scope;
} Call;

typedef struct {
    bool is_alive;
    unsigned core;
    guint64 arguments[2]; /* the last is the newest */
    guint64 stack;        /* its lowest address */
    Call *calls;          /* the first is no call, and lies above all */
    size_t depth, call_room;
    GArray *locals;       /* guint64: the starts of its stack's blocks, from the top down */
    guint64 lowest_local; /* or all ones */
} Thread;

static inline void thread_drop_calls_below(Thread *thread, guint64 address)
{
    size_t depth = thread->depth;
    while (thread->calls[depth].slot < address)
        depth--;
    thread->depth = depth;
}

/* Fails if there is no room for the call, or there are variables that it shows to be gone. */
static inline bool thread_try_call(Thread *thread, Call call)
{
    thread_drop_calls_below(thread, call.slot + 1);
    if (thread->depth + 1 == thread->call_room || thread->lowest_local < call.slot)
        return false;
    thread->calls[++thread->depth] = call;
    return true;
}

typedef struct {
    const ProfileRequest *request;
    const Traced *traced;
    Symbols *symbols; /* NULL if nothing is named */
    Cores *cores;
    Canon *canon;
    guint64 bias; /* of the executable */

    GArray *sites;     /* Site; the probes' come first */
    SiteSlot *slots;   /* by the number in a tag */
    guint32 site_mask; /* keeps a record that the program has overwritten within them */
    GArray *uses;      /* Use, by account */
    LineMap accounts;  /* site << 32 | variable -> account plus one */

    GArray *variables;            /* DataVariable */
    GHashTable *variable_numbers; /* by what the symbols gave */
    LineMap allocations;          /* a hash of the calls on the stack -> variable */

    Thread threads[MOST_RINGS];
    unsigned core_users[MOST_CORES], core_count;
    bool is_early; /* before a kernel's call */
    guint64 total, unknown;
    bool is_outside; /* the last access was not in scope */
    Recorder recorder;
    guint64 next_look, look_spacing; /* for a loop, in accesses of the total */
    Sieve sieve;
} Follower;

Follower *follower_new(const ProfileRequest *request, const Traced *traced, Symbols *symbols, Cores *cores);
void follower_free(Follower *follower);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Follower, follower_free)

WeaveSink follower_sink(Follower *follower);

/* Fills in the counts, once the run is over. */
void follower_finish(Follower *follower, CacheProfile *profile);

/* The rest is shared by those files. */

static inline Site *follower_site(const Follower *follower, guint32 site)
{
    return &g_array_index(follower->sites, Site, site);
}

/* A site means something else when it is called from the function in scope, so it has a second slot. */
static inline SiteSlot *follower_slots(const Follower *follower, const Thread *thread)
{
    return follower->slots + (thread->calls[thread->depth].is_in_scope ? follower->site_mask + 1 : 0);
}

static inline guint64 offset_in(const MemoryBlock *block, guint64 address)
{
    return block->variable > VARIABLE_STACK ? address - block->start : 0;
}

void follower_access(Follower *follower, Thread *thread, guint32 site, guint64 address, unsigned bytes);
bool follower_is_in_scope(Follower *follower, const Thread *thread, guint32 site);
void follower_settle(Follower *follower);

/* Takes the records that are plain accesses in scope, and returns the first that it leaves. */
const TraceRecord *follower_hurry(Follower *follower, Thread *thread, const TraceRecord *record,
                                  const TraceRecord *end);
bool follower_can_hurry(const Follower *follower);

/* A record whose site is not SITE_ACCESS. */
void follower_event(Follower *follower, Thread *thread, guint32 site, guint64 value);
void follower_end_stack(Follower *follower, Thread *thread);
