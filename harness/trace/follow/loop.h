/* Loops whose accesses move by constant strides. They are recognised in a lone thread's records, named once, and turned
 * straight into the touches that can change a count.
 *
 * As in sieve.h, only the first and last of a series of accesses to one line are needed, if it spans so few other lines
 * that the line would stay without those between. Here the strides prove that, and which accesses remain repeats with a
 * short period. */
#pragma once

#include "runtime/trace_protocol.h"
#include "trace/follow/sieve.h"

enum { LOOP_MOST_STREAMS = 16, LOOP_LEAST_ITERATIONS = 24 };

typedef struct {
    size_t stream_count, iterations;
    Stream streams[LOOP_MOST_STREAMS];
} StridedLoop;

/* Whether the records start with a loop. Its addresses are real ones, and its accounts 0. */
bool loop_find(const TraceRecord *records, size_t count, StridedLoop *loop);

/* Takes a loop through the sieve's caches, whose lines must be of 64 bytes, and in at least 8 classes. Does nothing and
 * fails if its streams may crowd a set, or it is too short to gain by this. */
bool loop_run(const StridedLoop *loop, Sieve *sieve, bool has_shadow);
