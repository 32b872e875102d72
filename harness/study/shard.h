/* A run split among the nodes of a cluster. Each shard registers every workload and measures its own, whole, in
 * results/RUN/shards/I-of-N, which no other shard writes. See docs/clusters.md. */
#pragma once

#include "study/results.h"
#include "trial/manifest.h"

#define SHARDS_FOLDER "shards"

/* A shard writes this last, and removes it when it starts again. */
#define SHARD_LAST_FILE "summary.csv"

typedef struct {
    unsigned index; /* from 1 */
    unsigned count; /* both are 0 for a run that is not split */
} Shard;

/* "2/8". */
bool shard_parse(const char *text, Shard *shard, GError **error);

/* Where the shard's results go; for a run that is not split, the run's folder itself. */
char *shard_folder(const char *run_folder, Shard shard);

/* The Shards that have a folder, in order. Fails if they split the run in different ways. */
GArray *shards_list(const char *run_folder, GError **error);

/* Fails, and changes nothing, if the run's folder is split otherwise than `shard` says, or has measurements by another
 * shard on another platform. */
bool shard_check_run(const char *run_folder, Shard shard, const Manifest *manifest, GError **error);

/* Sets Workload.shard throughout `suites`, whose kernels are loaded. The outcome depends on the suites alone, not on
 * their order, the node or its tools. */
void shards_deal(GPtrArray *suites, unsigned count);
