/* What only the tracer and the sampler ask of a program's Symbols. */
#pragma once

#include "trace/symbols.h"

enum { RED_ZONE_BYTES = 128 };

typedef struct {
    const DataVariable *variable;
    gint64 offset; /* from the stack pointer, or else */
    bool is_by_frame_pointer;
} FrameVariable;

/* FrameVariable: the arrays and structures of the function whose frame is complete at `pc`, and main's scalars too,
 * which threads may share. Later ones are to cover earlier ones. The symbols own it. */
const GArray *symbols_frame(Symbols *symbols, guint64 pc);

/* Whether `pc` is in that function, or in a copy of it that was inlined, or in what was inlined into either. The name
 * may leave out namespaces, classes and template arguments. */
bool symbols_is_within(Symbols *symbols, guint64 pc, const char *function);
bool symbols_has_function(Symbols *symbols, const char *function);

/* An array that a function is passed, without its shape. */
DataVariable symbols_parameter(Symbols *symbols, const char *function, const char *name);
