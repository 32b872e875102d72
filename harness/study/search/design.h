/* What a suite asks of the search study, as suites.csv records it. */
#pragma once

#include "search/search.h"
#include "study/study.h"

typedef struct {
    const char *suite;
    GArray *tiles, *unrolls; /* unsigned */
    size_t points;           /* every tile with the first unroll factor, then with the next */
    unsigned leaders;        /* how many of the fastest points are timed again */
    unsigned retimes;        /* and how often */
    double tie;              /* a point within this share of the best one's time counts as the best */

    const Search *searches[SEARCH_COUNT];
    size_t search_count;
    SearchSettings settings; /* but for the seed */
    unsigned budget, seeds;
    unsigned confirm_after; /* executions, after which a strategy's pick is timed afresh */
} Design;

extern const StudyKey DESIGN_KEYS[];

bool design_check(const Suite *suite, GError **error);

/* Fills a zeroed design from a row of Results.suites, which must outlive it. */
bool design_read(Design *design, const Results *results, size_t row, GError **error);
void design_clear(Design *design);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Design, design_clear)

unsigned design_tile(const Design *design, size_t point);
unsigned design_unroll(const Design *design, size_t point);

/* Design.points if there is no such point. */
size_t design_point(const Design *design, double tile, double unroll);

/* In executions: the budget, unless the space is smaller. */
size_t design_longest_search(const Design *design);

bool is_of_paper(const Search *search);

/* A place in Design.searches, or -1. */
int design_search(const Design *design, const char *name);
