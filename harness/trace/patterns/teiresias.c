/* A pattern grows to the right, a symbol at a time, and carries the list of its occurrences. Up to L symbols that is
 * the scanning phase. After that, each step is the convolution with the elementary pattern that shares its last L - 1.
 */
#include "trace/patterns/teiresias.h"

#include <stdbool.h>
#include <stdlib.h>

typedef struct {
    const guint64 *sequence;
    size_t count;
    MotifRules rules;
    guint64 spent;
    GArray *found;
} Search;

typedef struct {
    guint64 symbol;
    size_t start;
} Occurrence;

/* Occurrences that have the same symbol. */
typedef struct {
    const Occurrence *first;
    size_t count;
} Bunch;

static int by_symbol(const void *left, const void *right)
{
    const Occurrence *one = left, *other = right;
    if (one->symbol != other->symbol)
        return one->symbol < other->symbol ? -1 : 1;
    return (one->start > other->start) - (one->start < other->start);
}

static int by_falling_count(const void *left, const void *right)
{
    const Bunch *one = left, *other = right;
    return (one->count < other->count) - (one->count > other->count);
}

/* Bunch: those with enough support, the largest first. Sorts the occurrences. */
static GArray *bunches_of(Search *search, Occurrence *occurrences, size_t count)
{
    GArray *bunches = g_array_new(false, false, sizeof(Bunch));
    qsort(occurrences, count, sizeof *occurrences, by_symbol);
    search->spent += count;
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && occurrences[end].symbol == occurrences[begin].symbol)
            end++;
        const Bunch bunch = {occurrences + begin, end - begin};
        if (bunch.count >= search->rules.support)
            g_array_append_val(bunches, bunch);
    }
    g_array_sort(bunches, by_falling_count);
    return bunches;
}

/* Whether every occurrence has the same symbol at a place, which may be negative. */
static bool agree_at(const Search *search, Bunch bunch, long place)
{
    const long first = (long)bunch.first[0].start + place;
    if (first < 0 || (long)bunch.first[bunch.count - 1].start + place >= (long)search->count)
        return false;
    for (size_t i = 1; i < bunch.count; i++)
        if (search->sequence[(long)bunch.first[i].start + place] != search->sequence[first])
            return false;
    return true;
}

/* Whether a wildcard could be filled, or a symbol put in front. If so, nothing that grows from it is maximal either. */
static bool is_subsumed(const Search *search, const Motif *motif, Bunch bunch)
{
    for (unsigned i = 1; i < motif->length; i++)
        for (unsigned place = motif->places[i - 1] + 1; place < motif->places[i]; place++)
            if (agree_at(search, bunch, place))
                return true;
    const MotifRules *rules = &search->rules;
    for (long place = -1;
         motif->length + 1 >= rules->symbols && motif->places[rules->symbols - 2] - place < rules->span; place--)
        if (agree_at(search, bunch, place))
            return true;
    return false;
}

static unsigned furthest_place(const MotifRules *rules, const Motif *motif)
{
    if (motif->length + 1 < rules->symbols)
        return rules->span - (rules->symbols - motif->length);
    return motif->places[motif->length + 1 - rules->symbols] + rules->span - 1;
}

static void grow(Search *search, Motif motif, Bunch bunch);

static void grow_at(Search *search, Motif motif, Bunch bunch, unsigned place)
{
    g_autofree Occurrence *next = g_new(Occurrence, bunch.count);
    size_t count = 0;
    for (; count < bunch.count && bunch.first[count].start + place < search->count; count++)
        next[count] = (Occurrence){search->sequence[bunch.first[count].start + place], bunch.first[count].start};
    motif.places[motif.length++] = place;
    g_autoptr(GArray) bunches = bunches_of(search, next, count);
    for (guint i = 0; i < bunches->len; i++)
        grow(search, motif, g_array_index(bunches, Bunch, i));
}

static void grow(Search *search, Motif motif, Bunch bunch)
{
    if ((search->rules.effort && search->spent > search->rules.effort) || is_subsumed(search, &motif, bunch))
        return;
    bool is_maximal = motif.length >= search->rules.symbols;
    const unsigned furthest = motif.length < MOTIF_MOST_SYMBOLS ? furthest_place(&search->rules, &motif) : 0;
    for (unsigned place = motif.places[motif.length - 1] + 1; place <= furthest; place++) {
        grow_at(search, motif, bunch, place);
        /* A wildcard here could be filled, so there is nothing to find further on. */
        if (agree_at(search, bunch, place)) {
            is_maximal = false;
            break;
        }
    }
    motif.first = bunch.first->start;
    motif.occurrences = bunch.count;
    if (is_maximal)
        g_array_append_val(search->found, motif);
}

GArray *motifs_find(const guint64 *sequence, size_t count, const MotifRules *rules)
{
    Search search = {sequence, count, *rules, .found = g_array_new(false, false, sizeof(Motif))};
    g_autofree Occurrence *all = g_new(Occurrence, count + 1);
    for (size_t i = 0; i < count; i++)
        all[i] = (Occurrence){sequence[i], i};
    g_autoptr(GArray) bunches = bunches_of(&search, all, count);
    for (guint i = 0; i < bunches->len; i++)
        grow(&search, (Motif){.length = 1}, g_array_index(bunches, Bunch, i));
    return search.found;
}
