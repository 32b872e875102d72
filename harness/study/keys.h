/* Settings that only one study has: keys of [suite] and the profiles' sections, or flags of a workload. Each becomes a
 * column of suites.csv or workloads.csv, where the study reads it, and binds a run once something is measured. */
#pragma once

#include "base/error.h"

/* A list of them is ended by one without a name. A value is stored as its words with single spaces between them. */
typedef struct {
    const char *name;                                 /* in lower case */
    const char *fallback;                             /* NULL for an empty cell */
    bool (*check)(const char *value, GError **error); /* says only what to give instead; NULL takes anything */
} StudyKey;

/* `keys` may be NULL. */
const StudyKey *key_find(const StudyKey *keys, const char *name);

/* A table of name -> value that holds each key's fallback. */
GHashTable *keys_fallbacks(const StudyKey *keys);

/* Checks the text and stores it. Commas separate words as spaces do. */
bool key_set(GHashTable *values, const StudyKey *key, const char *text, GError **error);

enum { KEY_MOST_COUNT = 100000 };

bool key_is_count(const char *value, GError **error);  /* from 1 to KEY_MOST_COUNT */
bool key_is_share(const char *value, GError **error);  /* from 0 to 1, or from 0% to 100% */
bool key_is_counts(const char *value, GError **error); /* rising counts and ranges with steps: "1-8 12 16-96/8" */

/* The counts of such a list, as unsigned; NULL if it is not one. */
GArray *key_counts(const char *value);

/* A finite number, divided by 100 if it ends in %. It may also end in × or x. NAN for anything else. */
double key_number(const char *value);
