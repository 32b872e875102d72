/* The part of tune/auto that chooses reshapings and their block sizes. Those that share statements are rivals at one
 * *site*, and each site gets at most one. */
#pragma once

#include "strategy/live.h"
#include "strategy/rewrite.h"

typedef struct Forms Forms;

/* For the sites that have a fair share of the work. `base` must outlive the result, and that the rewrites made of it.
 */
Forms *forms_new(const Rewrite *base);
void forms_free(Forms *forms);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forms, forms_free)

unsigned forms_site_count(const Forms *forms);
bool forms_tile_time(const Forms *forms); /* some rival does */

/* Measures each site's rivals with the model's favourites for their bands. `whole` is as for bands_search. */
bool forms_search(Live *whole, Forms *forms, GError **error);

/* Reshaping: the winners. */
const GPtrArray *forms_chosen(const Forms *forms);

/* Searches the winners' block sizes again, now with the rewrite's own transformations. */
bool forms_resize(Live *whole, const Forms *forms, Rewrite *rewrite, GError **error);
