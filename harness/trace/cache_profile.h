/* Which data missed, where and why: the result of profiling a program, or of simulating a trace. Everything refers to
 * everything else by its index. Each `levels` has an entry for each of the caches' levels, summed over the cores. */
#pragma once

#include "base/process.h"
#include "cache/access.h"
#include "cache/misses.h"
#include "platform/topology.h"
#include "trace/recording.h"
#include "trace/variable.h"

typedef struct {
    DataVariable data; /* its address is canonical, as in the recording */
    const char *label; /* the name, with its place if another variable has that name too */
    MissCounts *levels;
    guint64 true_sharing, false_sharing; /* misses */
} ProfileVariable;

/* An instruction's access, or one side of a call such as memcpy. */
typedef struct {
    SourcePlace place;
    guint64 pc;     /* in the traced executable's file; sites in order of it are in the order of the code */
    unsigned bytes; /* 0 if that varies */
    AccessType type;
    MissCounts *levels;
} ProfileSite;

/* What one site did to one variable. */
typedef struct {
    unsigned site, variable;
    MissCounts *levels;
} ProfileUse;

/* The sites of a function, whose place has the least of their lines, or of a line. Columns are 0. */
typedef struct {
    SourcePlace place;
    MissCounts *levels;
} ProfileCode;

/* The misses of `victim` on lines that an access to `evictor` had put out of a level. Level 0 is the first. */
typedef struct {
    unsigned level, evictor, victim;
    guint64 misses;
    guint64 conflicts; /* among them */
} ProfileEviction;

/* The coherence misses of one site on one variable, after writes by one other site. A miss is true sharing if, before
 * it loses the line again, the core uses a byte that another core wrote. */
typedef struct {
    unsigned variable, site;
    unsigned writer_variable, writer_site; /* of the last write to the line before the miss */
    guint64 true_misses, false_misses;
    guint64 threads; /* a bit for each core that missed */
    guint64 lines;   /* distinct cache lines */
    /* An example, of false sharing if there was any: the two accesses, from the starts of their variables' blocks. */
    guint64 offset, writer_offset;
    unsigned thread, writer_thread;
} ProfileSharing;

typedef struct {
    Caches caches;
    unsigned private_levels; /* each thread has its own of the first so many */
    CoherenceProtocol protocol;
    unsigned thread_count; /* simulated cores */
    bool tells_kinds;

    MissCounts totals[MAX_CACHE_LEVELS];
    CoherenceTraffic traffic;

    /* Only what was accessed is here, and with counts_only nothing. What was only accessed outside the function in
     * scope has no counts, and one site stands for all the code there. Sites are in order of pc and uses in order of
     * site; the others have the most misses (at the first level) first. */
    ProfileVariable *variables;
    ProfileSite *sites;
    ProfileUse *uses;
    ProfileCode *functions, *lines;
    ProfileEviction *evictions;
    ProfileSharing *sharings;
    unsigned variable_count, site_count, use_count, function_count, line_count, eviction_count, sharing_count;
    Recording recording;

    ProcessResult run; /* the program's output and how it ended; its streams are NULL for a trace */
    GPtrArray *memory; /* what the rest points into */
    struct Symbols *symbols;
} CacheProfile;

/* With no counts yet. */
CacheProfile *cache_profile_new(const Caches *caches);
void cache_profile_free(CacheProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CacheProfile, cache_profile_free)

/* Makes the profile the owner of memory from g_malloc, and returns that. */
void *cache_profile_keep(CacheProfile *profile, void *memory);
