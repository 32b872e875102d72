/* Array padding as `profile` would advise it for the first level of cache. The accesses come from the kernel's main
 * band, not from a run, so it costs milliseconds. Where the arrays start is up to the caller, so only rows are padded.
 */
#include "advice/padding.h"
#include "advice/worth.h"
#include "cache/blank.h"
#include "model/walk.h"
#include "nest/emit/padding.h"
#include "strategy/members.h"
#include "strategy/rewrite.h"

#include <math.h>

enum { SAMPLE_ACCESSES = 1 << 17 };

typedef struct {
    const Kernel *kernel;
    const Region *region;
    const AddressMap *map;
    const CacheLevel *cache;
    GArray *accesses; /* RecordedAccess, whose variable is its array's place in the region */
    GArray *paddings; /* Padding */
    GString *done;
    char *obstacle;
} Padder;

static void record_row(Cursor *cursors, unsigned count, long trips, void *data)
{
    const Padder *padder = data;
    g_autofree guint *variables = g_new0(guint, count);
    for (unsigned c = 0; c < count; c++)
        g_ptr_array_find(padder->region->arrays, cursors[c].reference->array, &variables[c]);
    for (long trip = 0; trip < trips; trip++)
        for (unsigned c = 0; c < count; c++) {
            const long address = cursors[c].address + trip * cursors[c].stride;
            const RecordedAccess access = {(guint64)address, (guint32)(address - cursors[c].reference->array_start),
                                           .variable = variables[c]};
            g_array_append_val(padder->accesses, access);
        }
}

/* From the middle, where a triangle's rows are neither its shortest nor its longest. */
static void record_sample(Padder *padder)
{
    const Transform identity = transform_identity();
    g_auto(Walk) walk = walk_new(padder->map, &identity);
    Span span;
    for (bool runs = span_root(&walk, &span); runs;) {
        const long trips = span_trips(&walk, &span);
        const double each = span_volume(&walk, &span) * padder->map->count / (double)trips;
        if (each > (double)SAMPLE_ACCESSES && span.level + 1 < walk.count) {
            const Span outer = span;
            runs = span_enter(&walk, &outer, trips / 2, &span);
            continue;
        }
        const long taken = (long)fmin((double)trips, ceil((double)SAMPLE_ACCESSES / fmax(each, 1))),
                   first = (trips - taken) / 2;
        span = span_part(&walk, &span, first, first + taken);
        span_visit(&walk, &span, record_row, padder);
        return;
    }
}

/* The bytes from one row to the next, for each subscript but the last, the innermost first. Returns how many. */
static size_t row_pitches(const Padder *padder, const Array *array, guint64 pitches[MAX_RANK])
{
    const unsigned rank = array->variable->rank;
    const guint64 element_bytes = value_type_bytes(array->variable->type);
    for (guint a = 0; rank > 1 && a < padder->kernel->arguments->len; a++) {
        const Argument *argument = &g_array_index(padder->kernel->arguments, Argument, a);
        if (!g_str_equal(argument->name, array->variable->name))
            continue;
        for (unsigned p = 0; p + 1 < rank; p++)
            pitches[p] = (p ? pitches[p - 1] : element_bytes) * (guint64)argument->lengths[rank - 1 - p];
        return rank - 1;
    }
    /* A flat or local array's rows are the least leap that a loop makes in it. */
    pitches[0] = G_MAXUINT64;
    for (const Reference *reference = padder->map->references; reference < padder->map->references + padder->map->count;
         reference++)
        for (unsigned c = 0; reference->array == array && c < padder->map->counters; c++)
            if ((guint64)labs(reference->strides[c]) > padder->cache->line_bytes)
                pitches[0] = MIN(pitches[0], (guint64)labs(reference->strides[c]));
    return array->rank > 1 && pitches[0] != G_MAXUINT64;
}

static void consider(Padder *padder, unsigned variable, const RecordedWindow *window, guint64 misses)
{
    const Array *array = g_ptr_array_index(padder->region->arrays, variable);
    guint64 pitches[MAX_RANK];
    const size_t count = row_pitches(padder, array, pitches);
    if (count == 0)
        return;
    const RowPadding found = padding_of_rows(window, padder->cache, misses, variable, pitches, count);
    if (!advice_is_worthwhile(0, (double)(misses - found.misses), (double)misses, (double)window->count))
        return;
    const char *obstacle = padding_obstacle(padder->region, array);
    if (obstacle) {
        g_free(padder->obstacle);
        padder->obstacle = g_strdup_printf("%s:%u: padding is advised for %s, but %s", padder->kernel->function->path,
                                           padder->region->line, array->variable->name, obstacle);
        return;
    }
    unsigned p = 0;
    while (p + 1 < count && pitches[p] != found.row_bytes)
        p++;
    const unsigned element_bytes = value_type_bytes(array->variable->type);
    const Padding padding = {padder->region, array, array->rank - 2 - p,
                             ((unsigned)found.padding_bytes + element_bytes - 1) / element_bytes};
    g_array_append_val(padder->paddings, padding);
    g_string_append_printf(padder->done,
                           "%sa copy of %s with %" G_GUINT64_FORMAT " bytes after each %" G_GUINT64_FORMAT
                           ", for %.0f%% fewer simulated L1 misses",
                           padder->done->len ? "; " : "", array->variable->name, found.padding_bytes, found.row_bytes,
                           100 * (1 - (double)found.misses / (double)misses));
}

static char *emit_padded(const Padder *padder)
{
    g_autoptr(NestPlan) plan = nest_plan_as_written(padder->kernel->function);
    g_autofree Transform *transforms = g_new(Transform, plan->bands->len);
    for (guint b = 0; b < plan->bands->len; b++)
        transforms[b] = transform_identity();
    return nest_plan_emit(plan, &(EmitRequest){.transforms = transforms,
                                               .paddings = &g_array_index(padder->paddings, Padding, 0),
                                               .padding_count = padder->paddings->len});
}

static bool propose_padding(G_GNUC_UNUSED const Strategy *self, const StrategyRequest *request, Proposal *proposal,
                            GError **error)
{
    g_auto(Rewrite) rewrite = {0};
    if (!rewrite_init(&rewrite, request, error))
        return false;
    const Band *band = rewrite_main_band(&rewrite);
    if (!band)
        return rewrite_decline(&rewrite, proposal);
    const CacheLevel *cache = &rewrite.settings[band->number].caches.data[0];
    if (!cache->ways || !cache->line_bytes)
        return propose(proposal, PROPOSAL_NOT_APPLICABLE, NULL,
                       g_strdup("the first level's geometry is unknown; give --cache"));
    g_autoptr(GError) refusal = NULL;
    g_autoptr(AddressMap) map =
        address_map_new(request->kernel, band, cache_level_sets(cache), cache->line_bytes, &refusal);
    if (!map)
        return propose(proposal, PROPOSAL_NOT_APPLICABLE, NULL, g_strdup(refusal->message));

    g_autoptr(GArray) accesses = g_array_new(false, false, sizeof(RecordedAccess)),
                      paddings = g_array_new(false, false, sizeof(Padding));
    g_autoptr(GString) done = g_string_new(NULL);
    Padder padder = {request->kernel, band->region, map, cache, accesses, paddings, done, NULL};
    record_sample(&padder);
    const RecordedWindow window = {0, accesses->len, (RecordedAccess *)(void *)accesses->data};
    const guint64 misses = padding_baseline(&window, cache);
    for (guint a = 0; a < band->region->arrays->len; a++)
        consider(&padder, a, &window, misses);
    g_autofree char *obstacle = padder.obstacle;
    if (paddings->len > 0)
        return propose(proposal, PROPOSAL_VARIANT, emit_padded(&padder), g_strdup(done->str));
    return obstacle ? propose(proposal, PROPOSAL_NOT_APPLICABLE, NULL, g_steal_pointer(&obstacle))
                    : propose(proposal, PROPOSAL_UNCHANGED, NULL,
                              g_strdup("no padding is advised: no array's rows conflict in L1"));
}

const Strategy pad_strategy = {"pad/advised", "rows padded where they conflict in L1, in a copy of the array",
                               propose_padding};
