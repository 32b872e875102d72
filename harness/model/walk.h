/* A band's iterations in the order in which a transformation's generated code runs them, remainders included. */
#pragma once

#include "model/address_map.h"
#include "nest/transform.h"

#include <stdint.h>

/* A reference in one run of the innermost loop. */
typedef struct {
    long address, stride;
    const Reference *reference;
} Cursor;

/* The innermost loop's iterations, up to `end`, that are alike in being in a domain or not. */
typedef struct {
    long end;
    bool is_inside;
} Stretch;

typedef struct {
    const AddressMap *map;
    Level levels[MAX_LEVELS]; /* from the outermost loop round the band, so `loop` is a depth; none is unrolled */
    long periods[MAX_LEVELS]; /* in iterations, after which short strides are back at the same place in a line */
    unsigned count;
    unsigned jam_depth;
    Cursor *cursors;    /* of the row being visited */
    Stretch *stretches; /* likewise, for each copy of the body and each domain */
} Walk;

/* The transformation has no vectors, and the band has a loop. */
Walk walk_new(const AddressMap *map, const Transform *transform);
void walk_clear(Walk *walk);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Walk, walk_clear)

/* After how many strides an address is back at the same place in a line. */
static inline long stride_period(long stride, unsigned line_shift)
{
    return (1L << line_shift) >> __builtin_ctzl((unsigned long)stride | 1UL << line_shift);
}

/* Consecutive iterations of one level's loop, with all that is nested in them. */
typedef struct {
    Box box;
    unsigned level;
    bool is_solid; /* every reference is made at every point of the box */
} Span;

/* All of the outermost loop. False if no iteration runs. */
bool span_root(const Walk *walk, Span *root);

/* The iterations that take a whole step come first; after them comes a short tile, or a strip's remainder singly. */
long span_whole_trips(const Walk *walk, const Span *span);
long span_trips(const Walk *walk, const Span *span);

/* The iterations from `begin` up to `end`, counting from 0. */
Span span_part(const Walk *walk, const Span *span, long begin, long end);

/* All of the next level's loop within one iteration. False if it is empty. */
bool span_enter(const Walk *walk, const Span *span, long iteration, Span *inner);

/* The points of its box. */
double span_volume(const Walk *walk, const Span *span);

/* Each of `trips` iterations touches every cursor's address in turn, and moves it on by its stride. The visitor may
 * change the cursors. */
typedef void RowVisitor(Cursor *cursors, unsigned count, long trips, void *data);

/* Returns about how long it took to find the rows, in touches of a line. */
uint64_t span_visit(const Walk *walk, const Span *span, RowVisitor *visitor, void *data);
