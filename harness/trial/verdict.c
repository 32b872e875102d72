#include "trial/verdict.h"

#include <string.h>

static const char *const names[] = {
    [VERDICT_BASELINE] = "baseline",         [VERDICT_FASTER] = "faster", [VERDICT_SLOWER] = "slower",
    [VERDICT_INCONCLUSIVE] = "inconclusive", [VERDICT_WRONG] = "wrong",   [VERDICT_CRASHED] = "crashed",
    [VERDICT_TIMEOUT] = "timeout",
};

const char *verdict_name(Verdict verdict)
{
    return names[verdict];
}

bool verdict_parse(const char *name, Verdict *verdict)
{
    for (Verdict each = VERDICT_BASELINE; each <= VERDICT_TIMEOUT; each++) {
        if (strcmp(name, names[each]) == 0) {
            *verdict = each;
            return true;
        }
    }
    return false;
}

bool verdict_is_failure(Verdict verdict)
{
    return verdict == VERDICT_WRONG || verdict == VERDICT_CRASHED || verdict == VERDICT_TIMEOUT;
}
