/* A profile as tables; docs/profile.md has their columns. */
#pragma once

#include "table/table.h"
#include "trace/cache_profile.h"

#define MISS_COLUMNS "accesses,misses,cold,capacity,conflict,coherence,miss_percent"

/* With this for `most`, a table is whole, and its files have their folders. Otherwise it is for people: each level has
 * at most so many rows, and none for what hardly misses. */
#define ALL_ROWS G_MAXUINT

/* Adds the row for all of a level's data, or with `fetches` for its instructions, to a table with the columns level,
 * variable, cache and MISS_COLUMNS. */
void profile_table_add_total(Table *table, const CacheProfile *profile, unsigned level, const MissCounts *fetches);

Table *profile_variables_table(const CacheProfile *profile, unsigned most);
Table *profile_functions_table(const CacheProfile *profile, unsigned most);
Table *profile_lines_table(const CacheProfile *profile, unsigned most);
Table *profile_evictions_table(const CacheProfile *profile, unsigned most);
Table *profile_sharing_table(const CacheProfile *profile, unsigned most);
Table *profile_traffic_table(const CacheProfile *profile);

/* All of them, as misses.csv, functions.csv and so on. */
bool profile_tables_write(const CacheProfile *profile, const char *folder, GError **error);

/* "mesi"; NULL past the last. */
const char *protocol_name(CoherenceProtocol protocol);
