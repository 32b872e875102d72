#include "search/searcher.h"

#include <math.h>
#include <string.h>

static const double MAX_CACHE_SHARE = 10;

const Search SEARCHES[SEARCH_COUNT] = {
    {"eo", "every candidate, in random order", 0, search_eo},
    {"exec-cs", "random candidates whose hit rate is near the incumbent's", NEEDS_HIT_RATE, search_exec_cs},
    {"exec-cm", "random candidates whose working set suits the cache", NEEDS_WORKING_SET, search_exec_cm},
    {"mod-cs1", "candidates by falling hit rate", NEEDS_HIT_RATE, search_mod_cs1},
    {"mod-cs2", "each unroll factor in turn, by falling hit rate", NEEDS_HIT_RATE | NEEDS_UNROLL, search_mod_cs2},
    {"mod-cm", "each unroll factor in turn, from the largest tile that fits",
     NEEDS_WORKING_SET | NEEDS_TILE | NEEDS_UNROLL, search_mod_cm},
    {"auto", "what a surrogate, learnt from the models and every execution, expects most of", 0, search_auto},
};

static bool read_share(const char *name, const char *text, double most, double *share, GError **error)
{
    if (!text)
        return true;
    g_autofree char *number = g_strstrip(g_strdup(text));
    char *end;
    *share = g_ascii_strtod(number, &end);
    const bool is_percentage = strcmp(end + strspn(end, " "), "%") == 0;
    *share /= is_percentage ? 100 : 1;
    return (end != number && (is_percentage || !*end) && *share >= 0 && *share <= most) ||
           fail_input(error, "%s is '%s'; give a share from 0 to %g, such as 0.5 or 50%%", name, text, most);
}

bool search_settings_read(SearchSettings *settings, const char *alpha, const char *beta, const char *gamma,
                          GError **error)
{
    if (!read_share("alpha", alpha, 1, &settings->alpha, error) ||
        !read_share("beta", beta, MAX_CACHE_SHARE, &settings->beta, error) ||
        !read_share("gamma", gamma, MAX_CACHE_SHARE, &settings->gamma, error))
        return false;
    /* A gamma alone may lie below the default beta, which mod-cm does not use. */
    return !beta || settings->beta <= settings->gamma ||
           fail_input(error, "beta is %g and gamma %g, so no working set lies between them; lower beta or raise gamma",
                      settings->beta, settings->gamma);
}

const Search *search_find(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const Search *search = SEARCHES; search < SEARCHES + SEARCH_COUNT; search++) {
        if (g_ascii_strcasecmp(search->name, name) == 0)
            return search;
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", search->name);
    }
    fail_input(error, "no search '%s'; choose one of %s", name, names->str);
    return NULL;
}

bool search_check(const Search *search, const Space *space, GError **error)
{
    const struct {
        SearchNeeds need;
        bool is_met;
        const char *what;
    } needs[] = {
        {NEEDS_HIT_RATE, space->models && space->models->hit_rate, "each point's hit_rate"},
        {NEEDS_WORKING_SET, space->models && space->models->working_set_share, "each point's working_set_share"},
        {NEEDS_TILE, space_parameter(space, PARAMETER_TILE) >= 0, "a parameter called " PARAMETER_TILE},
        {NEEDS_UNROLL, space_parameter(space, PARAMETER_UNROLL) >= 0, "a parameter called " PARAMETER_UNROLL},
    };
    g_autoptr(GString) lacks = g_string_new(NULL);
    for (size_t n = 0; n < G_N_ELEMENTS(needs); n++)
        if (search->needs & needs[n].need && !needs[n].is_met)
            g_string_append_printf(lacks, "%s%s", lacks->len > 0 ? " and " : "", needs[n].what);
    return lacks->len == 0 || fail_input(error, "%s needs %s, which the space lacks; supply that, or use auto or eo",
                                         search->name, lacks->str);
}

static bool execute_starts(Searcher *searcher, const SearchRequest *request, GError **error)
{
    g_autofree size_t *pending = g_new(size_t, request->start_count);
    size_t count = 0;
    for (size_t s = 0; s < request->start_count; s++)
        if (!searcher_result(searcher, request->starts[s]))
            pending[count++] = request->starts[s];
    searcher_prepare(searcher, pending, count);
    for (size_t s = 0; s < count; s++)
        if (!searcher_result(searcher, pending[s]) &&
            !searcher_execute(searcher, pending[s], CUTOFF_SLACK * searcher->tally.incumbent_seconds, error))
            return false;
    for (size_t s = 0; s < request->start_count; s++)
        searcher->start_count = MAX(searcher->start_count, searcher->numbers[request->starts[s]]);
    return true;
}

GArray *search_run(const Search *search, const SearchRequest *request, GError **error)
{
    if (!search_check(search, request->space, error))
        return NULL;
    g_auto(Searcher) searcher = {0};
    searcher_init(&searcher, request);
    if (!execute_starts(&searcher, request, error) || !search->run(&searcher, error))
        return NULL;
    return g_steal_pointer(&searcher.history);
}

size_t search_pick(const GArray *history)
{
    return history->len > 0 ? g_array_index(history, SearchStep, history->len - 1).incumbent : NO_POINT;
}
