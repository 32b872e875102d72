#include "advice/padding.h"

#include "advice/inquiry.h"
#include "cache/blank.h"
#include "cache/line_map.h"
#include "toolchain/language.h"
#include "trace/patterns/tally.h"

enum { MOST_ROW_LINES = 3, MOST_ROWS = SHAPE_MOST_RANK + 2 };

/* A later choice has to be this much better than an earlier one, in the share of the misses before. */
static const double MARGIN = 0.05;

/* A moved block goes this many ways further on too, which keeps its sets and clears the blocks that it would overlap.
 */
static const guint64 FAR_WAYS = 1 << 24;

static guint64 way_bytes(const CacheLevel *cache)
{
    return cache->bytes / cache->ways;
}

static bool is_better(guint64 misses, guint64 best, guint64 before)
{
    return (double)misses + MARGIN * (double)before < (double)best;
}

static RowPadding try_rows(const RecordedWindow *window, const CacheLevel *cache, unsigned variable, RowPadding padding)
{
    g_autofree guint64 *addresses = g_new(guint64, window->count);
    for (size_t i = 0; i < window->count; i++) {
        const RecordedAccess *access = &window->accesses[i];
        addresses[i] = access->address;
        if (access->variable == variable && padding.padding_bytes)
            addresses[i] += FAR_WAYS * way_bytes(cache) + access->offset / padding.row_bytes * padding.padding_bytes;
    }
    padding.misses = replay_misses(cache, addresses, window->count);
    return padding;
}

guint64 padding_baseline(const RecordedWindow *window, const CacheLevel *cache)
{
    return try_rows(window, cache, 0, (RowPadding){0}).misses;
}

RowPadding padding_of_rows(const RecordedWindow *window, const CacheLevel *cache, guint64 before, unsigned variable,
                           const guint64 *row_bytes, size_t row_count)
{
    RowPadding best = {.misses = before};
    for (guint64 lines = 1; lines <= MOST_ROW_LINES && is_better(0, best.misses, before); lines++)
        for (size_t r = 0; r < row_count; r++) {
            /* More padding is only for the rows that the least helped, or for the first if it helped none. */
            if (row_bytes[r] < 2 * (guint64)cache->line_bytes ||
                (lines > 1 && row_bytes[r] != (best.row_bytes ? best.row_bytes : row_bytes[0])))
                continue;
            const RowPadding padding =
                try_rows(window, cache, variable, (RowPadding){row_bytes[r], lines * cache->line_bytes, 0});
            if (is_better(padding.misses, best.misses, before))
                best = padding;
        }
    return best;
}

static size_t add_row(guint64 *rows, size_t count, guint64 bytes, const Inquiry *inquiry)
{
    for (size_t r = 0; r < count; r++)
        if (rows[r] == bytes)
            return count;
    rows[count] = bytes;
    return count + (bytes >= 2 * (guint64)inquiry->cache->line_bytes &&
                    (!inquiry->data->bytes || bytes < inquiry->data->bytes));
}

/* Those of its type, and then how far it most often leaps. A stencil leaps a row and an element or two. */
static size_t likely_rows(const Inquiry *inquiry, guint64 rows[MOST_ROWS])
{
    const DataShape *shape = &inquiry->data->shape;
    const guint64 line_bytes = inquiry->cache->line_bytes;
    size_t count = 0;
    guint64 pitch = shape->element_bytes;
    for (unsigned d = shape->rank; d-- > 0; pitch *= shape->lengths[d])
        count = add_row(rows, count, pitch, inquiry);
    Tally leaps = {0};
    const RecordedAccess *last = NULL;
    for (size_t i = 0; i < inquiry->sample.count; i++) {
        const RecordedAccess *access = &inquiry->sample.accesses[i];
        if (access->variable != inquiry->use->variable)
            continue;
        const gint64 leap = last ? ABS((gint64)access->offset - last->offset) : 0;
        if ((guint64)leap >= 2 * line_bytes)
            tally_add(&leaps, leap, 1);
        last = access;
    }
    const guint64 leap = (guint64)tally_commonest(&leaps, NULL);
    const bool is_stride = leap == (guint64)ABS(inquiry->sample.step);
    return add_row(rows, count, is_stride ? leap : (leap + line_bytes / 2) / line_bytes * line_bytes, inquiry);
}

static const char *say_row_remedy(const Inquiry *inquiry, RowPadding padding)
{
    Counsel *counsel = inquiry->counsel;
    const DataShape *shape = &inquiry->data->shape;
    const char *name = say_name(counsel, inquiry->use->variable), *bytes = say_bytes(counsel, padding.padding_bytes);
    if (shape->member_count > 0)
        return padding.row_bytes == shape->element_bytes
                   ? say(counsel, "pad each element of %s by %s", name, bytes)
                   : say(counsel, "pad %s by %s after each %s", name, bytes, say_bytes(counsel, padding.row_bytes));
    Language language = LANGUAGE_C;
    const char *file = inquiry->profile->sites[inquiry->use->site].place.file;
    const bool is_fortran = file && language_of_path(file, &language) && language == LANGUAGE_FORTRAN;
    const char *remedy = say(counsel, "pad each %s of %s by %s", is_fortran ? "column" : "row", name, bytes);
    const size_t element = shape->element_bytes;
    if (!element || padding.row_bytes % element || padding.padding_bytes % element)
        return remedy;
    return say(counsel, "%s, from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT " elements", remedy,
               padding.row_bytes / element, (padding.row_bytes + padding.padding_bytes) / element);
}

static void inquire_rows(Inquiry *inquiry)
{
    Counsel *counsel = inquiry->counsel;
    guint64 rows[MOST_ROWS];
    const size_t count = likely_rows(inquiry, rows);
    const RecordedWindow window = {0, inquiry->sample.count, inquiry->sample.accesses};
    const RowPadding padding =
        count ? padding_of_rows(&window, inquiry->cache, inquiry->misses, inquiry->use->variable, rows, count)
              : (RowPadding){0};
    if (!padding.padding_bytes || !inquiry_gains(inquiry, padding.misses))
        return;
    const char *finding =
        say(counsel, "parts of %s that are %s apart fall in the same sets, and evict each other at %s",
            say_name(counsel, inquiry->use->variable), say_bytes(counsel, padding.row_bytes),
            say_line(counsel, inquiry->use->site));
    inquiry_predict(inquiry, CURE_PAD_ROWS, padding.misses, finding, say_row_remedy(inquiry, padding))->amount =
        padding.padding_bytes;
}

static bool conflicts_often(const MissCounts *counts)
{
    return counts->conflict > 0 && 4 * counts->conflict >= counts->misses;
}

/* By variable: the suspect, what evicts it or is evicted by it, and what else suffers from conflicts. */
static bool *find_rivals(const Inquiry *inquiry)
{
    const CacheProfile *profile = inquiry->profile;
    const unsigned own = inquiry->use->variable;
    const guint64 least = profile->variables[own].levels[inquiry->level].conflict / 10;
    bool *is_rival = g_new(bool, profile->variable_count);
    for (unsigned v = 0; v < profile->variable_count; v++) {
        const MissCounts *counts = &profile->variables[v].levels[inquiry->level];
        is_rival[v] = v == own || (conflicts_often(counts) && counts->conflict > least);
    }
    for (const ProfileEviction *pair = profile->evictions; pair < profile->evictions + profile->eviction_count; pair++)
        if (pair->level == inquiry->level && pair->victim == own && pair->conflicts > least)
            is_rival[pair->evictor] = true;
    for (unsigned v = 0; v < profile->variable_count; v++)
        is_rival[v] &= profile->variables[v].data.storage != STORAGE_OTHER;
    return is_rival;
}

typedef struct {
    guint64 start;
    unsigned variable;
    guint64 place; /* the line and column of its declaration */
} Block;

static int in_source_order(const void *left, const void *right)
{
    const Block *one = left, *other = right;
    if (one->place != other->place)
        return one->place < other->place ? -1 : 1;
    return (one->start > other->start) - (one->start < other->start);
}

/* Block: the rivals' blocks in the sample. Gives each access the place of its block among them, or 0. */
static GArray *rank_blocks(const Inquiry *inquiry, guint32 *ranks)
{
    g_autofree bool *is_rival = find_rivals(inquiry);
    const Sample *sample = &inquiry->sample;
    GArray *blocks = g_array_new(false, false, sizeof(Block));
    LineMap places = {0};
    for (const RecordedAccess *access = sample->accesses; access < sample->accesses + sample->count; access++) {
        const SourcePlace *place = &inquiry->profile->variables[access->variable].data.place;
        const Block block = {access->address - access->offset, access->variable,
                             (guint64)place->line << 32 | place->column};
        if (is_rival[access->variable] && (*line_map_at(&places, block.start))++ == 0)
            g_array_append_val(blocks, block);
    }
    g_array_sort(blocks, in_source_order);
    for (guint b = 0; b < blocks->len; b++)
        *line_map_at(&places, g_array_index(blocks, Block, b).start) = b;
    for (size_t i = 0; i < sample->count; i++) {
        const RecordedAccess *access = &sample->accesses[i];
        ranks[i] = is_rival[access->variable] ? (guint32)*line_map_at(&places, access->address - access->offset) : 0;
    }
    line_map_clear(&places);
    return blocks;
}

static void advise_arrays(Inquiry *inquiry, const GArray *blocks, guint64 shift_bytes, guint64 misses)
{
    Counsel *counsel = inquiry->counsel;
    g_autoptr(GPtrArray) names = g_ptr_array_new(), shifts = g_ptr_array_new();
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    add_text(names, say_name(counsel, inquiry->use->variable));
    g_hash_table_add(named, GUINT_TO_POINTER(inquiry->use->variable));
    for (guint b = 0; b < blocks->len; b++) {
        const unsigned variable = g_array_index(blocks, Block, b).variable;
        if (g_hash_table_add(named, GUINT_TO_POINTER(variable)))
            add_text(names, say_name(counsel, variable));
        if (b > 0 && b <= g_hash_table_size(named))
            add_text(shifts, say(counsel, "%s by %" G_GUINT64_FORMAT "%s", say_name(counsel, variable), b * shift_bytes,
                                 b == 1 ? " bytes" : ""));
        counsel->is_advised[variable] = true;
    }
    const bool are_named = names->len == blocks->len;
    const char *finding = say(counsel, "%s%s start in the same sets, and evict each other at %s",
                              are_named ? "" : say(counsel, "%u blocks of ", blocks->len), say_list(counsel, names),
                              say_line(counsel, inquiry->use->site));
    const char *remedy =
        say(counsel, "put %s of padding between each and the next, or move their starts on: %s",
            say_bytes(counsel, shift_bytes),
            are_named ? say_list(counsel, shifts) : say(counsel, "block k by k * %s", say_bytes(counsel, shift_bytes)));
    inquiry_predict(inquiry, CURE_PAD_ARRAYS, misses, finding, remedy)->amount = shift_bytes;
}

static void inquire_arrays(Inquiry *inquiry)
{
    g_autofree guint32 *ranks = g_new(guint32, inquiry->sample.count);
    g_autoptr(GArray) blocks = rank_blocks(inquiry, ranks);
    if (blocks->len < 2)
        return;
    /* A line, two for neighbours that are used together, and as far as they can be spread. */
    const guint64 tried[] = {1, 2, cache_level_sets(inquiry->cache) / blocks->len};
    guint64 best = inquiry->misses, best_bytes = 0;
    for (size_t t = 0; t < G_N_ELEMENTS(tried) && (t == 0 || tried[t] > tried[t - 1]); t++) {
        const guint64 bytes = tried[t] * inquiry->cache->line_bytes;
        for (size_t i = 0; i < inquiry->sample.count; i++)
            inquiry->addresses[i] = inquiry->sample.accesses[i].address + ranks[i] * bytes +
                                    ranks[i] % 1024 * FAR_WAYS * way_bytes(inquiry->cache);
        const guint64 misses = inquiry_replay(inquiry);
        if (is_better(misses, best, inquiry->misses)) {
            best = misses;
            best_bytes = bytes;
        }
    }
    if (best_bytes && inquiry_gains(inquiry, best))
        advise_arrays(inquiry, blocks, best_bytes, best);
}

void inquire_padding(Inquiry *inquiry)
{
    if (!conflicts_often(&inquiry->counts))
        return;
    inquire_rows(inquiry);
    inquire_arrays(inquiry);
}
