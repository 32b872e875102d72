#include "base/units.h"

#include <math.h>

char *units_bytes(double bytes)
{
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < G_N_ELEMENTS(names); unit++)
        bytes /= 1024;
    int decimals = bytes < 100 && fmod(round(bytes * 10), 10) != 0;
    return g_strdup_printf("%.*f %s", decimals, bytes, names[unit]);
}

char *units_count(guint64 count)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" G_GUINT64_FORMAT, count);
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(text, FALSE);
}

char *units_seconds(double seconds)
{
    static const char *const names[] = {"s", "ms", "us", "ns"};
    if (isnan(seconds))
        return g_strdup("");
    size_t unit = 0;
    for (; seconds != 0 && fabs(seconds) < 0.9995 && unit + 1 < G_N_ELEMENTS(names); unit++)
        seconds *= 1000;
    int decimals = (fabs(seconds) < 9.995) + (fabs(seconds) < 99.95);
    return g_strdup_printf("%.*f %s", decimals, seconds, names[unit]);
}

char *units_duration(double seconds)
{
    long whole = lround(seconds);
    if (whole < 60)
        return g_strdup_printf("%ld s", whole);
    if (whole < 3600)
        return g_strdup_printf("%ld min %02ld s", whole / 60, whole % 60);
    return g_strdup_printf("%ld h %02ld min", whole / 3600, whole / 60 % 60);
}
