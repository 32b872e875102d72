/* What is done to a band, and the proof that it changes no result. */
#pragma once

#include "base/error.h"
#include "nest/band.h"

/* The band's loops run in `order`. The first `outside` of them stand outside the loops over tiles. */
typedef struct {
    unsigned order[MAX_DEPTH];
    unsigned outside;
    unsigned tiles[MAX_DEPTH]; /* by loop: iterations in a tile, or 0 */

    unsigned jam; /* copies of the body that unroll-and-jam makes; 1 for none */
    unsigned jam_loop;
    /* Each copy runs this many iterations of the innermost loop behind the one before, as a wavefront. Only for scalar
     * code without tiles, whose jam_loop is the last but one. */
    unsigned skew;

    /* A register tile is `jam` rows of `vectors` vectors, and lives through the loops that follow vector_loop in the
     * order. jam_loop must come just before vector_loop. */
    unsigned vectors; /* 0 for scalar code */
    unsigned lanes;
    unsigned vector_loop;
    bool pack;         /* copy the vector operands that every row reads into panels, once a tile */
    bool prefetch;     /* ask for the next register tile's operands while computing this one; see also below */
    bool reassociates; /* sums along the vectors may change their order, and so their rounding */

    unsigned threads; /* above 1, they share parallel_loop, just inside the loops that stand outside */
    unsigned parallel_loop;

    /* Non-temporal stores; see streaming.h. They go with any order and tiles, but not with rows or panels, and any
     * vectors span one line along the innermost loop. `prefetch` then asks for the inputs past the caches too. */
    guint64 streamed;    /* a streaming_bit for each operand that has them */
    bool by_lines;       /* whole lines at a time, or else single elements */
    unsigned interleave; /* above 1: the innermost loop is cut into this many parts, which take turns by lines */

    unsigned ahead; /* iterations by which software prefetches lead plain loops, or 0; see ahead.h */
} Transform;

Transform transform_identity(void);
bool transform_is_identity(const Transform *transform, const Band *band);

/* Where a loop stands in the order. */
unsigned transform_position(const Transform *transform, unsigned loop);

/* The iterations of a loop that one pass of it takes: a strip of vectors, a strip of rows, or one. */
unsigned transform_step(const Transform *transform, unsigned loop);

/* Proves the transformation legal for every size and every tile size. Otherwise the error names the line, and the
 * dependence or the construct in the way. */
bool transform_check(const Transform *transform, const Band *band, const char *path, GError **error);

/* Whether no dependence joins two iterations of the loop, for fixed loops outside. */
bool transform_is_parallel(const Transform *transform, const Band *band, unsigned loop);

/* One loop of the transformed band. */
typedef struct {
    unsigned loop;
    unsigned step; /* in iterations of the source's loop */
    bool is_tile;
    bool is_unrolled;
} Level;

enum { MAX_LEVELS = 2 * MAX_DEPTH + 2 };

/* Outermost first. The lanes of a vector come after the last, and are no level. */
unsigned transform_levels(const Transform *transform, const Band *band, Level levels[MAX_LEVELS]);

/* For people: "order i j k; register tile of 6 i by 32 j; ...". */
#define REASSOCIATED "sums reassociated" /* is part of it if they are */
char *transform_describe(const Transform *transform, const Band *band);
