/* Loops with non-temporal stores. Values are computed into a local line, which the compiler keeps in registers, and
 * runtime/stream_stores.h writes it out. That copes with any address, so alignment only ever affects the speed. */
#pragma once

#include "nest/emit/writer.h"

/* Requires that some store of the region streams, where the request makes all of them conditional. */
void require_streams(Writer *writer);

/* After that: whether the sizes choose between the new loops and the original ones. */
bool streams_are_chosen(const Writer *writer);

/* The innermost loop of a band that streams, or its statements if it has no loop. The others are already open. */
void write_streamed(Writer *writer, const Part *part, const Transform *transform);

/* The fence, if the region has streamed anything. */
void write_stream_fence(Writer *writer);
