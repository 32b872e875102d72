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

GQuark original_error_quark(void)
{
    return g_quark_from_static_string("cachetrial-original");
}

bool fail_original(GError **error, Verdict verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(ORIGINAL_ERROR, (int)verdict, format, arguments));
    va_end(arguments);
    return false;
}
