/* From a profile to what to change. The whole run's counts say which data is worth looking at. A stretch of the
 * recording then shows how it is walked, and is simulated again as it would be under each cure. docs/advice.md has the
 * rules.
 *
 * It takes milliseconds, whatever the length of the run. */
#pragma once

#include "table/table.h"
#include "trace/cache_profile.h"

typedef enum {
    CURE_PAD_ROWS,
    CURE_PAD_ARRAYS,
    CURE_INTERCHANGE,
    CURE_TILE,
    CURE_SPLIT,
    CURE_GROUP,
    CURE_PREFETCH,
    CURE_SEPARATE,
    CURE_PRIVATISE,
    CURE_COUNT,
} Cure;

const char *cure_name(Cure cure);  /* "pad-rows" */
const char *cure_cause(Cure cure); /* "conflict", "capacity", "loop order", "array of structures", "false sharing"... */

typedef struct {
    Cure cure;
    unsigned variable, site; /* in the profile: the data, and the access to it that misses most */
    SourcePlace place;       /* to edit: the data's for a change of layout, and otherwise the site's */
    char *finding;           /* what happens, as a clause that names the variable */
    char *remedy;            /* what to do, as a clause */
    char *evidence;          /* the counts behind it */
    guint64 amount;          /* bytes of padding or of a new element, or iterations in a tile or to prefetch ahead */

    unsigned level;      /* that the counts are of; 0 is the first */
    guint64 saved;       /* of all that level's misses in the whole run */
    bool is_predicted;   /* `saved` comes from simulating the cure; otherwise it is the most that the cure could save */
    bool is_alternative; /* another cure for the fault of the advice before it */
} Advice;

/* Advice: the faults by the misses that their cures would save, each with the cure that fits it best and then any
 * that do about as well. Empty for a program with nothing to cure, and for a profile without kinds. The array frees the
 * strings.
 */
GArray *advice_give(const CacheProfile *profile);

/* The access that misses most, if it is worth advice but fell between the recording's windows; otherwise NULL. */
const ProfileUse *advice_unseen(const CacheProfile *profile);

/* "conflict: FINDING; REMEDY" */
char *advice_summary(const Advice *advice);

/* "simulated again with that, L1 misses fall from 1,048,576 to about 131,000 (-88%)" */
char *advice_prediction(const Advice *advice, const CacheProfile *profile);

/* As advice.csv. */
Table *advice_table(const GArray *advice, const CacheProfile *profile);
