/* A span's effect on the cache at the cost of its lines, not of its references.
 *
 * Under LRU, whether a line's first touch in a span hits depends only on the first touches before it, and what the span
 * leaves in the cache only on its last touches. A sketch makes just those. For a run of the innermost loop it keeps
 * their exact order. Any larger span it cuts into slices, and within a slice takes one reference after another; where
 * the span is not solid, it touches a box round each slice. */
#pragma once

#include "model/probe.h"

/* Counts a reference for each line. The probe must have stamps. */
void sketch_first_touches(Probe *probe, const Walk *walk, const Span *span);

/* Counts nothing. */
void sketch_last_touches(Probe *probe, const Walk *walk, const Span *span);

/* About how many references the span makes; exact if it is solid. */
double sketch_references(const Walk *walk, const Span *span);

/* About how many lines a sketch of the box touches. */
double sketch_lines(const AddressMap *map, const Box *box);
