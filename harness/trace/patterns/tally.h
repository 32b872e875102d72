/* The commonest value of a series, in constant memory. A value that is more than one in TALLY_SLOTS + 1 of them is
 * never lost, and with no more different values than slots the answer is exact. */
#pragma once

#include <glib.h>

enum { TALLY_SLOTS = 8 };

/* All zeroes is an empty one. */
typedef struct {
    gint64 values[TALLY_SLOTS];
    guint64 weights[TALLY_SLOTS];
} Tally;

void tally_add(Tally *tally, gint64 value, guint64 weight);

/* 0 if it is empty. `weight`, which may be NULL, is told no more than the value's true weight. */
gint64 tally_commonest(const Tally *tally, guint64 *weight);
