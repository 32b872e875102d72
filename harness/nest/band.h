/* A band: loops nested perfectly round one or more statements. It is what a transformation applies to.
 * Its loops are numbered from 0, outermost first; the loops round it stay as they are. */
#pragma once

#include "nest/depend.h"

/* Where a private scalar lives once loops have been distributed. */
typedef struct {
    const Array *array;
    GPtrArray *statements; /* that use it */
    unsigned depth;        /* of the loops round its declaration */
    unsigned rank; /* further loops, now split among its statements, so that it needs an element for each iteration */
    /* NULL, or the statement that ends each value's life by storing to an element of its own, which nothing else uses.
     * That element then holds the value all along, and no scratch memory is needed. */
    const Statement *lodging;
} Temporary;

/* All the accesses of a band to one array with the same subscripts. */
typedef struct {
    unsigned number; /* among its band's operands */
    const Access *access;
    const Temporary *temporary; /* or NULL */
    unsigned bytes;             /* of an element */
    bool is_read, is_written;
    bool is_per_iteration; /* a scalar that lives for one iteration of the innermost loop */
    unsigned rank;
    long steps[MAX_DEPTH][MAX_DEPTH]; /* [subscript][loop]: how far an iteration moves the subscript */
    bool moves[MAX_DEPTH];            /* with the loop */
    bool is_contiguous[MAX_DEPTH];    /* the loop's next iteration takes the next element */
    bool is_reversed[MAX_DEPTH];      /* or the one before */
} Operand;

/* The differences of counters, sink less source, of a dependence inside a band, for any sizes. */
typedef struct {
    const Statement *source, *sink;
    const Operand *source_operand, *sink_operand;
    isl_set *vectors;
} Distance;

typedef struct {
    const Region *region;
    unsigned number; /* among its function's bands */
    unsigned depth;  /* of the loops round it */
    unsigned loops;
    const GPtrArray *statements;
    GPtrArray *operands; /* Operand */
    GArray *distances;   /* Distance */
    /* By loop: an iteration needs a result of an earlier one, other than a running sum, even with the other loops
     * fixed. */
    bool recurs[MAX_DEPTH];
    const struct Reshaping *reshaping; /* in whose blocks it lies, or NULL */
} Band;

/* `temporaries` maps Array to Temporary. The statements must outlive the band. */
Band *band_new(const Region *region, const GPtrArray *statements, unsigned depth, const GArray *dependences,
               GHashTable *temporaries);
void band_free(Band *band);

const Statement *band_statement(const Band *band, unsigned i);
const Operand *band_operand_at(const Band *band, unsigned o);
const Loop *band_loop(const Band *band, unsigned loop);
const Operand *band_operand(const Band *band, const Access *access);

/* How many of the band's statements assign to the operand. */
unsigned band_count_stores(const Band *band, const Operand *operand);

/* The counters' values for which any of its statements runs. */
isl_set *band_domain(const Band *band);

/* The widest range of each counter at the given sizes, by depth, so the loops round the band come first; `unknown`
 * where the sizes do not fix it. */
void band_extents(const Band *band, isl_set *sizes, double unknown, double extents[MAX_DEPTH]);
