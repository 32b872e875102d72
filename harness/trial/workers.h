/* The workers built for one kernel's variants. They are held in memory, so a trial asks nothing of the build cache. */
#pragma once

#include "base/progress.h"
#include "workload/kernel.h"
#include "workload/variant.h"

typedef struct Workers Workers;

typedef struct {
    GBytes *executable;
    char *key; /* changes with the source, its headers and the toolchain */
} Worker;

Workers *workers_new(const Kernel *kernel);
void workers_free(Workers *workers);

/* Notes that a build will be needed. The variant must stay valid until workers_build. */
void workers_want(Workers *workers, const Variant *variant, bool is_strict);

/* Builds, on all cores, those that are wanted. A failure waits for workers_get. */
void workers_build(Workers *workers, Progress *progress);

/* Builds it if need be. */
const Worker *workers_get(Workers *workers, const Variant *variant, bool is_strict, GError **error);
