/* A search asks for points of a space and is told their cost. It does not know what the points are, nor whether a clock
 * or a table answers.
 *
 *     const Search *search = search_find("auto", error);
 *     const SearchRequest request = {.space = &space, .evaluator = &live.evaluator, .settings = SEARCH_DEFAULTS};
 *     g_autoptr(GArray) history = search ? search_run(search, &request, error) : NULL;
 *
 * Six searches are those of Knijnenburg, Kisuki and Gallivan, "Cache Models for Iterative Compilation". They execute a
 * point at most once and never cut it short. `auto` is ours. It takes any parameters, and does best when it gets every
 * number that sets points apart. For a band's candidates those are each loop's tile size (0 if it is not tiled), the
 * rows and the vectors of the register tile, with estimates, families and builds. Estimates stand for the
 * caches too; only without them does it ask the models, and then about every point. */
#pragma once

#include "search/space.h"

#define NO_POINT G_MAXSIZE

typedef enum {
    OUTCOME_RAN,
    OUTCOME_CUT,    /* stopped for taking longer than the cutoff */
    OUTCOME_FAILED, /* did not build, crashed, hung or was wrong */
} Outcome;

typedef struct {
    size_t point;
    Outcome outcome;
    double seconds; /* what it took; the cutoff if it was cut; infinite if it failed */
} Execution;

typedef struct Evaluator Evaluator;
struct Evaluator {
    /* Announces points that will be executed next, so that they can be built side by side. May be NULL. */
    void (*prepare)(Evaluator *self, const size_t *points, size_t count);
    /* Sets the outcome of execution->point and, if it ran, its seconds. It may stop a run that takes over
     * `cutoff_seconds`, which can be infinite. An error ends the search. */
    bool (*execute)(Evaluator *self, Execution *execution, double cutoff_seconds, GError **error);
    /* The share of the budget that is spent, which may pass 1. It includes what an interrupted run spent. */
    double (*spent)(Evaluator *self);
    bool is_noisy; /* executing a point again tells something new */
};

typedef struct {
    guint32 seed;
    double alpha;       /* exec-cs admits a hit rate of at least this share of the incumbent's */
    double beta, gamma; /* the least (exec-cm) and the largest (exec-cm, mod-cm) working set, as shares of the cache */
} SearchSettings;

#define SEARCH_DEFAULTS ((SearchSettings){.seed = 1, .alpha = 0.999, .beta = 0.4, .gamma = 0.5})

/* Sets the three from what a user typed, "0.4" or "40%". NULL keeps a value. Every error is an input error. */
bool search_settings_read(SearchSettings *settings, const char *alpha, const char *beta, const char *gamma,
                          GError **error);

typedef enum {
    NEEDS_HIT_RATE = 1 << 0,
    NEEDS_WORKING_SET = 1 << 1,
    NEEDS_TILE = 1 << 2,
    NEEDS_UNROLL = 1 << 3,
} SearchNeeds;

typedef struct Searcher Searcher;
typedef struct {
    const char *name, *summary;
    unsigned needs; /* SearchNeeds */
    bool (*run)(Searcher *searcher, GError **error);
} Search;

/* The paper's six in the order of its figure, then `auto`. */
enum { PAPER_SEARCH_COUNT = 6, SEARCH_COUNT = 7 };
extern const Search SEARCHES[SEARCH_COUNT];

/* In any letter case. An input error lists the names. */
const Search *search_find(const char *name, GError **error);

/* An input error names what the search needs and the space lacks. */
bool search_check(const Search *search, const Space *space, GError **error);

typedef struct {
    const Space *space;
    Evaluator *evaluator;
    SearchSettings settings;
    const size_t *starts; /* executed first, whatever the budget, and cut short if hopeless; may be NULL */
    size_t start_count;
    const Execution *past; /* of an interrupted run of the same request, in order; may be NULL */
    size_t past_count;
} SearchRequest;

typedef struct {
    Execution execution;
    size_t incumbent;         /* the search's pick, had it ended here; NO_POINT while nothing has run */
    double incumbent_seconds; /* infinite likewise */
    /* So far: how many points each model was asked about, and the time spent outside the evaluator and the models. */
    size_t hit_rates, working_sets;
    double thinking_seconds;
} SearchStep;

/* Returns the history: a SearchStep for each execution, the past ones included. A search may end before its budget
 * does, and a filter may admit nothing, which leaves the history empty. Fails as search_check or the evaluator does. */
GArray *search_run(const Search *search, const SearchRequest *request, GError **error);

/* The last incumbent of a history, or NO_POINT. */
size_t search_pick(const GArray *history);
