/* The part of tune/auto that searches each band's register tiles, cache tiles, packing and loop order. */
#pragma once

#include "strategy/live.h"
#include "strategy/rewrite.h"

/* Lists each band's candidates, and gives the bands that matter the model's favourite, so that a slow one does not
 * drown the differences in another. The result is for the functions below. */
GArray *bands_survey(Rewrite *rewrite);

unsigned bands_worth_searching(const GArray *survey);

/* Searches them one at a time within `whole`'s budget, and leaves the best in the rewrite. `whole` lends its strategy,
 * request and progress, and counts the failures. */
bool bands_search(Live *whole, Rewrite *rewrite, const GArray *survey, GError **error);
