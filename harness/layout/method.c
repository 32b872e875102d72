#include "layout/methods.h"

#include <math.h>

static const struct {
    const char *name;
    bool (*find)(const LayoutRequest *request, LayoutResult *result, GError **error);
} METHODS[LAYOUT_METHODS] = {
    [LAYOUT_GA] = {"ga", find_by_ga},
    [LAYOUT_COLORING] = {"coloring", find_by_coloring},
    [LAYOUT_PADDED] = {"padded", find_by_padding},
    [LAYOUT_AUTO] = {"auto", find_by_auto},
};

const char *layout_method_name(LayoutMethod method)
{
    return METHODS[method].name;
}

bool layout_find(LayoutMethod method, const LayoutRequest *request, LayoutResult *result, GError **error)
{
    *result = (LayoutResult){.layout = layout_new(request->code), .original_seconds = NAN, .believed_speedup = NAN};
    return METHODS[method].find(request, result, error);
}

void layout_result_clear(LayoutResult *result)
{
    g_clear_pointer(&result->layout, layout_free);
    g_clear_pointer(&result->executable, executable_free);
    g_clear_pointer(&result->detail, g_free);
    g_clear_pointer(&result->generations, g_array_unref);
}

bool result_adopt(LayoutResult *result, Layout *layout, const Code *code, GError **error)
{
    layout_free(result->layout);
    result->layout = layout;
    result->executable = layout_finish(layout, code, error);
    return result->executable != NULL;
}

bool result_describe(LayoutResult *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    result->detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return true;
}

Spending spending_start(const LayoutRequest *request)
{
    return (Spending){request, clock_seconds(), 0};
}

double spending_share(const Spending *spending)
{
    const LayoutRequest *request = spending->request;
    return MAX(request->seconds > 0 ? (clock_seconds() - spending->start_seconds) / request->seconds : 0,
               request->executions > 0 ? (double)spending->executions / request->executions : 0);
}

double spending_seconds_left(const Spending *spending)
{
    const double seconds = spending->request->seconds;
    return seconds > 0 ? spending->start_seconds + seconds - clock_seconds() : INFINITY;
}
