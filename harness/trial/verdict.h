/* What is said of a variant, and of a single trial. */
#pragma once

#include <stdbool.h>

typedef enum {
    VERDICT_BASELINE,
    VERDICT_FASTER,
    VERDICT_SLOWER,
    VERDICT_INCONCLUSIVE, /* of a single trial: it ran and was right */
    VERDICT_WRONG,
    VERDICT_CRASHED,
    VERDICT_TIMEOUT,
} Verdict;

const char *verdict_name(Verdict verdict);
bool verdict_parse(const char *name, Verdict *verdict);

/* Wrong, crashed or timeout. */
bool verdict_is_failure(Verdict verdict);
