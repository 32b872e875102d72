/* The functions that one file defines, and which of them call which. Taking a function's address counts as a call. */
#pragma once

#include "nest/read/source.h"

typedef struct {
    CXCursor cursor;
    GPtrArray *callees, *callers; /* Routine */
    bool leads_to_centre;         /* or is it */
    Source *source;               /* NULL until calls_source is asked for it */
    Function *function;           /* likewise, for calls_function */
} Routine;

typedef struct Calls Calls;

/* The graph round one function, which must outlive it. */
Calls *calls_new(const Function *centre);
void calls_free(Calls *calls);

Routine *calls_centre(const Calls *calls);
Routine *calls_find(const Calls *calls, const char *name); /* NULL unless the file defines it */

/* The centre, then the Routines that it leads to, or that lead to it, the nearest first. */
GPtrArray *calls_below(const Calls *calls);
GPtrArray *calls_above(const Calls *calls);

/* Each is read when it is first asked for. NULL if the function nests too deeply, or too many have been read. */
const Source *calls_source(Calls *calls, Routine *routine);
const Function *calls_function(Calls *calls, Routine *routine);
