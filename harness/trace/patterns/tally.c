#include "trace/patterns/tally.h"

/* Misra and Gries, "Finding Repeated Elements": a newcomer without a slot wears all the others down. */
void tally_add(Tally *tally, gint64 value, guint64 weight)
{
    unsigned lightest = 0;
    for (unsigned slot = 0; slot < TALLY_SLOTS; slot++) {
        if (tally->values[slot] == value) {
            tally->weights[slot] += weight;
            return;
        }
        if (tally->weights[slot] < tally->weights[lightest])
            lightest = slot;
    }
    const guint64 worn = MIN(weight, tally->weights[lightest]);
    for (unsigned slot = 0; slot < TALLY_SLOTS; slot++)
        tally->weights[slot] -= worn;
    if (weight > worn) {
        tally->values[lightest] = value;
        tally->weights[lightest] = weight - worn;
    }
}

gint64 tally_commonest(const Tally *tally, guint64 *weight)
{
    unsigned heaviest = 0;
    for (unsigned slot = 1; slot < TALLY_SLOTS; slot++)
        if (tally->weights[slot] > tally->weights[heaviest])
            heaviest = slot;
    if (weight)
        *weight = tally->weights[heaviest];
    return tally->weights[heaviest] ? tally->values[heaviest] : 0;
}
