/* Putting a run's shards together, as the files that the run would have written unsplit. */
#pragma once

#include "study/shard.h"

/* Facts of the merged manifest: the number of shards, and lists such as "2, 5" that are empty once all is done. */
#define FACT_SHARDS "shards"
#define FACT_MISSING "missing_shards"
#define FACT_UNFINISHED "unfinished_shards"

/* Of a shard's manifest: the keys, with spaces between them, whose values all shards must share. */
#define FACT_BINDING "binding"

/* Writes the run's folder from `shards`, as shards_list gives them, which it only reads and which may still be running.
 * Shards of different platforms or inputs are an input error, which changes nothing.
 *
 * It knows no study. From each table with a column `workload` it takes a workload's rows from the shard that has that
 * workload, and it copies the files of subfolders. Tables that sum over workloads are left for the caller to write. */
bool shards_merge(const char *run_folder, const GArray *shards, GError **error);
