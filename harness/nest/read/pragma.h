/* The `#pragma` lines of a function, and which of them new loops may take the place of. */
#pragma once

#include "nest/read/source.h"

/* Moves the pragmas from Source.tokens to Source.pragmas, each with any conditional that holds nothing else. */
void pragmas_extract(Source *source);

/* What the pragmas in some bytes come to. */
typedef struct {
    unsigned begin;       /* of the first, or else where the bytes end */
    unsigned openmp_line; /* of one that starts threads or speaks to them, or 0 */
    unsigned fixed_line;  /* of one that forbids any change, or 0 */
    const char *reason;   /* for that */
    bool binds_inner;     /* one needs the loops inside the next to stay, as `collapse` does */
} Pragmas;

Pragmas pragmas_within(const Source *source, unsigned begin, unsigned end);

/* Those that apply to a statement. */
Pragmas pragmas_before(const Source *source, const Node *statement);
