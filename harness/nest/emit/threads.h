/* Sharing a band among OpenMP's threads. Without -fopenmp the same code runs the shares in turn. */
#pragma once

#include "nest/emit/writer.h"

/* Opens the loops over threads and their shares, and narrows the parallel loop's window to one share. False if the
 * band cannot run here. */
bool open_threads(Writer *writer, const Band *band, const Transform *transform);

/* Scratch memory for a band: `elements` (as in Buffer) for each of its threads. Returns the current thread's. */
const char *thread_buffer(Writer *writer, const Transform *transform, const char *stem, const char *type,
                          const char *elements);
