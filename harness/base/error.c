#include "base/error.h"

GQuark error_quark(void)
{
    return g_quark_from_static_string("cachetrial");
}

bool fail_input(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(CT_ERROR, ERROR_INPUT, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_step(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(CT_ERROR, ERROR_FAILED, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_at(GError **error, const char *path, unsigned line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail_input(error, "%s:%u: %s", path, line, what);
}
