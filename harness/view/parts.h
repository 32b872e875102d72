/* The members of a page's data that come from a simulated profile. For this folder only. */
#pragma once

#include "trace/patterns/patterns.h"
#include "view/catalog.h"

typedef struct {
    GString *json;
    Catalog *catalog;
    const CacheProfile *profile;
} PageData;

/* The members `variable` and `line`, or with other keys. */
void page_data_use(const PageData *data, const char *variable_key, unsigned variable, const char *line_key,
                   unsigned site);

/* levels, threads, evictions, sharings and advice, which may be NULL; and tells the catalog of everything. */
void page_data_misses(const PageData *data, const GArray *advice);

/* reuse, strides, groups and pushBacks. */
void page_data_patterns(const PageData *data, const Patterns *patterns);

/* sets: the first level's, in the window of the recording that best shows its misses. */
void page_data_sets(const PageData *data);
