/* What is said of a variant, and of a single trial. */
#pragma once

#include "base/error.h"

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

/* The errors of an original that crashes, hangs or gives nothing to verify against: they end its workload's trials, and
 * say nothing against the machine. The code is the Verdict. */
#define ORIGINAL_ERROR (original_error_quark())
GQuark original_error_quark(void);

/* Sets such an error and returns false. */
bool fail_original(GError **error, Verdict verdict, const char *format, ...) G_GNUC_PRINTF(3, 4);
