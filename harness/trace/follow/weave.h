/* Puts the records of a running program's threads in one order, whatever order they really ran in: threads take short
 * turns, and wait for each other where they are created, joined or meet at a barrier. Locks order nothing.
 *
 * The one exception keeps memory bounded. If the thread whose turn it is sleeps while another has filled its ring, the
 * others go on without it. */
#pragma once

#include "base/error.h"
#include "runtime/trace_protocol.h"

/* Threads are numbered below MOST_RINGS, and a number is used again after its thread has ended. */
typedef struct {
    /* A thread starts, or joins a team. The parent is itself if that is not known. */
    void (*begin)(void *data, unsigned thread, unsigned parent);
    void (*take)(void *data, unsigned thread, const TraceRecord *records, size_t count);
    void (*end)(void *data, unsigned thread);
    void *data;
} WeaveSink;

/* Returns when `has_ended`, which another thread sets after the program's end, is set and all is read. */
void weave_run(TraceFile *file, const WeaveSink *sink, const int *has_ended);
