/* Static reuse analysis: for each store in a function's loops, what touches the same element next, and how many bytes
 * of other data are touched before that. It follows sequences of nests, the loops and conditions round them, and calls
 * within the file, both to the function's callees and from its callers. docs/reuse.md has the model and its limits.
 *
 * The answers are estimates for choosing between equivalent codes, never proofs: pointer parameters are taken not to
 * overlap. Where the analysis cannot tell, it errs towards a nearer reuse and says why.
 */
#pragma once

#include "nest/nest.h"

/* A number of bytes as a function of the sizes. Tables of sizes are as in Valuation: the name of an integer parameter
 * of the analysed function -> long *. They may lack any name, or be NULL. */
typedef struct Amount Amount;

/* For people, without the unit: "8*n*m + 16*m", or "4096". */
const char *amount_text(const Amount *amount);

/* A C expression of type double, which needs no parentheses or header, cannot overflow, and is valid where the store's
 * region starts. Sizes that cannot be named there count as 1. It may be negative where the loops are empty. */
const char *amount_code(const Amount *amount);
bool amount_is_constant(const Amount *amount); /* that expression is a number */
bool amount_is_partial(const Amount *amount);  /* some size in it had to count as 1 */

/* False if a size that matters is unknown. Such a size counts as 1, so that `bytes` is about the least it can be. */
bool amount_evaluate(const Amount *amount, GHashTable *sizes, double *bytes);

typedef enum {
    NEXT_READ,
    NEXT_WRITE,   /* which does not read the element first */
    NEXT_UNKNOWN, /* code that the analysis cannot see into may touch it; see StoreReuse.caveat */
} NextAccess;

typedef struct {
    unsigned line;
    NextAccess kind;
} Follower;

/* One assignment to an array's element. `next` and `distance` are those of an iteration in the middle of its loops. If
 * its function is called from several places, they are those of the place with the nearest reuse. */
typedef struct {
    const Function *function; /* the analysed one or a callee; all have the same text, and each its own isl_ctx */
    const Region *region;
    const Statement *statement;

    GArray *followers; /* Follower, by line: the accesses to the same array that can run after it in the same call */
    Follower next;     /* reading the value back in the same iteration is register reuse, and does not count */
    /* Nothing in the file touches the element again. Then `next` is in the next call from outside, which is the
     * nearest that a reuse can be expected, and `distance` is the rest of this call with the start of that one. */
    bool is_last_use;
    const Amount *distance;             /* the distinct data that is touched until `next`, in whole lines */
    const char *caveat;                 /* why the true distance may be longer, as a clause; or NULL */
    const Amount *iteration[MAX_DEPTH]; /* the one in the middle: how many come before it in each of its loops */

    bool is_innermost;   /* its loop holds no other loop */
    bool is_line_loaded; /* its loop reads the same line just before, as in y[i] += x[i] */
    bool is_read_back;   /* a later statement of the same iteration reads the element */
    bool is_contiguous;  /* each iteration of its loop moves it by one element, up or down */
    bool fills_lines;    /* contiguous, under no condition that leaves gaps, and `run` is not fixed below a line */
    const Amount *run;   /* the bytes that one run of its loop stores */
} StoreReuse;

typedef struct {
    GPtrArray *functions;    /* const Function: the analysed one, then those that it calls, directly or not */
    GPtrArray *stores;       /* StoreReuse: those in the regions of all these, in the order of the file */
    struct Program *program; /* the analysis's own */
} ReuseAnalysis;

/* The function must outlive the result. Distances are symbolic with or without `sizes`, which only settle questions
 * such as whether n or m is the larger. */
ReuseAnalysis *reuse_analyse(const Function *function, GHashTable *sizes, unsigned line_bytes);
void reuse_analysis_free(ReuseAnalysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReuseAnalysis, reuse_analysis_free)

/* NULL for an assignment to a scalar. */
const StoreReuse *reuse_of(const ReuseAnalysis *analysis, const Statement *statement);

/* Liu and Fan's rule: a store of an innermost loop streams if its distance exceeds the whole cache hierarchy. */
bool reuse_paper_streams(const StoreReuse *store, GHashTable *sizes, double hierarchy_bytes);
