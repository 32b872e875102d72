/* The legal reshapings that may be worth measuring. None looks for a known kernel: they follow from the dependences. */
#pragma once

#include "nest/plan.h"

/* Of a plan that has none yet. Reshaping, in an array that frees them; their block sizes are still to be set. */
GPtrArray *reshaping_options(const NestPlan *plan);

/* What the kinds share, for this folder only. */
typedef struct {
    const Region *region;
    const GArray *dependences;
    GPtrArray *options;
} Offers;

/* Adds the reshaping, which it takes, if that is legal. One without pieces gets the whole block as its only one. */
bool offer(const Offers *offers, Reshaping *reshaping);

/* For a child of a part at `depth`, and for runs of a part's children. */
void offer_blocks(const Offers *offers, const Part *child, unsigned depth);
void offer_split(const Offers *offers, const Band *band);
void offer_fusions(const Offers *offers, const Part *part);
