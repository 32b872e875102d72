/* Finds the block of memory that each sample fell in when it was taken, by merging the samples with the program's heap
 * log in order of time. It is quick enough to keep up, because names are only looked up at the end. For sampling.c. */
#pragma once

#include "platform/sampler.h"
#include "runtime/heap_log.h"
#include "trace/sampling.h"

typedef struct SampleOwners SampleOwners;

/* Borrows both. */
SampleOwners *sample_owners_new(HeapLog *log, SampleProfile *profile);
void sample_owners_free(SampleOwners *owners);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SampleOwners, sample_owners_free)

/* Empties the log, and counts and removes those of `samples` from before `nanoseconds`, of which no more may come. */
void sample_owners_take(SampleOwners *owners, GArray *samples, guint64 nanoseconds);

/* Adds the variables to the profile, without counts or labels, and a use for each instruction and owner, in no order.
 */
void sample_owners_finish(SampleOwners *owners);
