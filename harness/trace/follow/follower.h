/* Follows a traced run: turns records into accesses of variables by sites, and takes those through the caches.
 * follower.c deals with accesses, events.c with the rest of the records, and results.c makes the profile. */
#pragma once

#include "cache/cores.h"
#include "trace/debug/frames.h"
#include "trace/follow/canon.h"
#include "trace/follow/recorder.h"
#include "trace/follow/weave.h"
#include "trace/probe/traced.h"
#include "trace/profiler.h"

enum { VARIABLE_OTHER, VARIABLE_STACK };
enum { SITE_OUTSIDE = 0 }; /* stands for every site while it is out of scope */
enum { FOLLOWER_QUEUE_LENGTH = 512, FILTER_LINES = 1024, SLOT_IS_SLOW = 1 << 30 };

/* The account that a site used last. The inner loop goes no further if that is of the right variable. */
typedef struct {
    guint32 variable; /* with SLOT_IS_SLOW, unless the site is a plain access and has an account */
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
    GArray *locals; /* guint64: the starts of its stack's blocks, from the top down */
} Thread;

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
    Recorder recorder;

    /* Without names: the real line that was last used in each class of the first level's sets. */
    guint64 newest[FILTER_LINES];
    guint64 filter_mask;
    size_t queued;
    Touch queue[FOLLOWER_QUEUE_LENGTH];
} Follower;

Follower *follower_new(const ProfileRequest *request, const Traced *traced, Symbols *symbols, Cores *cores);
void follower_free(Follower *follower);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Follower, follower_free)

WeaveSink follower_sink(Follower *follower);

/* Fills in the counts, once the run is over. */
void follower_finish(Follower *follower, CacheProfile *profile);

/* The rest is shared by those three files. */

static inline Site *follower_site(const Follower *follower, guint32 site)
{
    return &g_array_index(follower->sites, Site, site);
}

void follower_access(Follower *follower, Thread *thread, guint32 site, guint64 address, unsigned bytes);
bool follower_is_in_scope(Follower *follower, const Thread *thread, guint32 site);
void follower_settle(Follower *follower);

/* A record whose site is not SITE_ACCESS. */
void follower_event(Follower *follower, Thread *thread, guint32 site, guint64 value);
void follower_end_stack(Follower *follower, Thread *thread);
