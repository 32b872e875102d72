/* Address traces in lackey's, din or extended din format, plain or gzipped, streamed in constant memory. The first
 * record decides the format. docs/simulate.md describes them. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "cache/access.h"

typedef struct {
    const char *path;     /* "-" is the standard input */
    bool skips_bad_lines; /* with a note, instead of failing at the first */
    /* A lackey record of more bytes than this, and than any register, is cut to this many; 0 for no limit. Valgrind
     * records a whole FXSAVE as one access, of which Cachegrind simulates only the smallest line's worth. */
    unsigned lackey_limit_bytes;
    Progress *progress; /* may be NULL */
} TraceRequest;

typedef void (*TraceSink)(void *data, const MemoryAccess *accesses, size_t count);

/* Gives the accesses to `sink`, in order and in batches. A trace without any is an input error. */
bool trace_read(const TraceRequest *request, TraceSink sink, void *data, GError **error);
