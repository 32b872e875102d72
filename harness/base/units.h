/* Quantities as people read and type them. The caller frees each string. */
#pragma once

#include <glib.h>

/* "512 B", "48 KiB", "1.5 GiB". */
char *units_bytes(double bytes);

/* "1,048,576", in any locale. */
char *units_count(guint64 count);

/* A measured time to three digits: "812 ns", "4.20 ms", "12.0 s". Empty for NaN. */
char *units_seconds(double seconds);

/* A wait, roughly: "8 s", "3 min 20 s", "1 h 05 min". */
char *units_duration(double seconds);
