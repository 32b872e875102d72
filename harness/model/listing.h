/* A band's candidates as they are listed, family by family and build by build. For the files behind candidates.h. */
#pragma once

#include "model/candidates.h"

enum { MAX_UNROLLED_STATEMENTS = 64 }; /* more take the compiler longer than they can repay */

typedef struct {
    const Setting *setting;
    const Band *band;
    GArray *candidates;
    unsigned families, builds;
    GPtrArray *family;    /* GArray of Candidate: the builds of the family being made */
    GHashTable *parallel; /* a set of outside loops and one more -> whether threads can share that one */
} Listing;

bool listing_allows(const Listing *listing, const Transform *transform);
void listing_start_build(Listing *listing);

/* Shares the band among the setting's threads where that is legal and may pay. Leaves out what then changes nothing. */
void listing_add(Listing *listing, const Transform *transform, const Lanes *lanes);

void listing_end_family(Listing *listing);

void list_register_tiles(Listing *listing);
void list_scalar_loops(Listing *listing);
