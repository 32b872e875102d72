/* The library functions that the runtime (runtime/tracer.c) wraps. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* For each that some object calls without defining it, appends the line that makes its wrapper to `runtime`, and the
 * linker's flag to `flags`. `is_heap_only` leaves out all but those that allocate and free. */
void wrappers_choose(const char *const *objects, bool is_heap_only, GString *runtime, GStrvBuilder *flags);
