/* Looking into the misses of one use at one level: what the rules share, and the rules. Private to this folder. */
#pragma once

#include "advice/advice.h"
#include "advice/sample.h"

void advice_clear(void *advice);

/* What lasts for a whole profile. */
typedef struct {
    const CacheProfile *profile;
    guint64 accesses; /* of the run, less scalars and spills, of which unoptimised code is mostly made */
    GArray *advice;   /* Advice */
    bool *is_advised; /* by variable */
    GPtrArray *texts;
} Counsel;

/* advice_is_worthwhile, for saving so many of the profile's misses. */
bool counsel_matters(const Counsel *counsel, unsigned level, double misses);

/* Texts that last as long as the counsel. */
const char *say(Counsel *counsel, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *say_count(Counsel *counsel, guint64 count); /* "1,048,576" */
const char *say_bytes(Counsel *counsel, guint64 bytes); /* "4096 bytes" */
const char *say_size(Counsel *counsel, guint64 bytes);  /* "4 KiB" */
const char *say_name(Counsel *counsel, unsigned variable);
const char *say_line(Counsel *counsel, unsigned site);          /* "main.c:12" */
const char *say_list(Counsel *counsel, const GPtrArray *texts); /* "a, b and c", cut short if it is long */

static inline void add_text(GPtrArray *texts, const char *text)
{
    g_ptr_array_add(texts, GSIZE_TO_POINTER(text));
}

/* The variable's misses, their share of the level's, and their commonest kind. */
const char *say_counts(Counsel *counsel, unsigned variable, unsigned level);

typedef struct {
    Counsel *counsel;
    const CacheProfile *profile;
    unsigned level;
    const CacheLevel *cache;
    const ProfileUse *use;
    const DataVariable *data;
    Sample sample;

    MissCounts counts;  /* in the whole run, of the sample's sites on the variable */
    guint64 misses;     /* in the sample as it is */
    guint64 own_misses; /* those of them on the variable */
    guint64 *addresses; /* room for one for each access of the sample */
    GArray *cures;      /* Advice */
} Inquiry;

/* The sample's misses with `addresses` in place of its own. */
guint64 inquiry_replay(const Inquiry *inquiry);

/* Whether a cure that leaves the sample with so many misses is worth giving. */
bool inquiry_gains(const Inquiry *inquiry, guint64 misses_after);

/* Adds a cure, which either leaves the sample with `misses_after`, or could save `most_saved` of the run's misses. */
Advice *inquiry_predict(Inquiry *inquiry, Cure cure, guint64 misses_after, const char *finding, const char *remedy);
Advice *inquiry_suggest(Inquiry *inquiry, Cure cure, guint64 most_saved, const char *finding, const char *remedy);

/* The bytes of one of the variable's elements, or else of one of the use's accesses. */
size_t inquiry_element_bytes(const Inquiry *inquiry);

/* How many lines of the level a variable's accesses cover. */
guint64 inquiry_lines(const Inquiry *inquiry, unsigned variable);

/* Each adds what cures it finds, and marks the other variables that they cover. */
void inquire_padding(Inquiry *inquiry);
void inquire_loop_order(Inquiry *inquiry);
void inquire_splitting(Inquiry *inquiry);
void inquire_grouping(Inquiry *inquiry);
void inquire_capacity(Inquiry *inquiry); /* only if those found nothing, since it cannot tell waste from want */
void inquire_prefetching(Inquiry *inquiry);

/* From the whole run's counts alone. */
void counsel_on_sharing(Counsel *counsel);
