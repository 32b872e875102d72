#include "plot/json.h"
#include "trace/patterns/outcomes.h"
#include "view/parts.h"

enum { MOST_HISTORIES = 16, MOST_STEPS = 96, MOST_CHARTED_SETS = 1024, MOST_DRAWN_WAYS = 64 };

/* In the order of the page's counts. */
typedef enum { KIND_HIT, KIND_FIRST_USE, KIND_CAPACITY, KIND_CONFLICT } Kind;

typedef struct {
    guint64 misses[KIND_CONFLICT + 1];
    unsigned set;
} SetMisses;

typedef struct {
    const PageData *data;
    const CacheLevel *cache;
    const RecordedWindow *window;
    const AccessOutcome *outcomes;
    unsigned thread;
} Replay;

/* The window and the thread whose accesses come most from sites that miss again and again. */
static void choose_window(Replay *replay)
{
    const CacheProfile *profile = replay->data->profile;
    g_autofree double *rates = g_new(double, profile->site_count);
    for (unsigned i = 0; i < profile->site_count; i++) {
        const MissCounts *counts = &profile->sites[i].levels[0];
        rates[i] = (double)(counts->misses - counts->cold) / (double)MAX(counts->accesses, 1);
    }
    double best = -1;
    for (unsigned w = 0; w < profile->recording.window_count; w++) {
        const RecordedWindow *window = &profile->recording.windows[w];
        double misses[G_MAXUINT8 + 1] = {0};
        for (const RecordedAccess *access = window->accesses; access < window->accesses + window->count; access++) {
            misses[access->thread] += rates[access->site];
            if (misses[access->thread] > best) {
                best = misses[access->thread];
                replay->window = window;
                replay->thread = access->thread;
            }
        }
    }
}

static Kind kind_at(const Replay *replay, size_t index)
{
    const AccessOutcome *outcome = &replay->outcomes[index];
    if (!outcome->is_miss)
        return KIND_HIT;
    if (outcome->reuse == OUTCOME_FIRST_USE)
        return KIND_FIRST_USE;
    return outcome->reuse < replay->cache->bytes / replay->cache->line_bytes ? KIND_CONFLICT : KIND_CAPACITY;
}

static void write_step(const Replay *replay, const SetEvent *event, unsigned repeats)
{
    const PageData *data = replay->data;
    const RecordedAccess *access = &replay->window->accesses[event->index];
    /* Data without a name goes by its address, of which the page's numbers hold 53 bits. */
    const bool has_name = data->profile->variables[access->variable].data.storage != STORAGE_OTHER;
    json_open(data->json, NULL, '[');
    json_count(data->json, NULL, event->way);
    json_count(data->json, NULL, kind_at(replay, event->index));
    page_data_use(data, NULL, access->variable, NULL, access->site);
    json_count(data->json, NULL, has_name ? access->offset : access->address % (1ULL << 53));
    json_count(data->json, NULL, event->index);
    json_count(data->json, NULL, repeats);
    json_close(data->json, ']');
}

/* A little before the middle one of the set's usual misses, first uses aside. */
static unsigned first_step(const Replay *replay, const GArray *events, const SetMisses *set)
{
    enum { LEAD = 4 };
    const Kind usual = set->misses[KIND_CONFLICT] >= set->misses[KIND_CAPACITY] ? KIND_CONFLICT : KIND_CAPACITY;
    guint64 seen = 0;
    for (unsigned i = 0; i < events->len && events->len > MOST_STEPS; i++)
        if (kind_at(replay, g_array_index(events, SetEvent, i).index) == usual && seen++ == set->misses[usual] / 2)
            return MIN(i - MIN(i, LEAD), events->len - MOST_STEPS);
    return 0;
}

static void write_history(const Replay *replay, const SetMisses *set)
{
    GString *json = replay->data->json;
    g_autoptr(GArray) history =
        set_history(replay->window, replay->cache, replay->thread, set->set, replay->window->count);
    const SetEvent *events = (const SetEvent *)history->data, *held[MOST_DRAWN_WAYS] = {0};
    unsigned at = first_step(replay, history, set);
    for (unsigned i = 0; i < at; i++)
        held[events[i].way] = &events[i];
    json_open(json, NULL, '{');
    json_count(json, "set", set->set);
    json_open(json, "before", '[');
    for (unsigned way = 0; way < replay->cache->ways; way++)
        if (held[way])
            write_step(replay, held[way], 0);
    json_close(json, ']');
    json_open(json, "steps", '[');
    for (unsigned step = 0; step < MOST_STEPS && at < history->len; step++) {
        const SetEvent *event = &events[at++];
        unsigned repeats = 0;
        for (; at < history->len && events[at].operation == SET_HIT && events[at].way == event->way; at++)
            repeats++;
        write_step(replay, event, repeats);
    }
    json_close(json, ']');
    json_close(json, '}');
}

static int worst_first(const void *left, const void *right)
{
    const SetMisses *a = left, *b = right;
    for (Kind kind = KIND_CONFLICT; kind > KIND_HIT; kind--)
        if (a->misses[kind] != b->misses[kind])
            return a->misses[kind] < b->misses[kind] ? 1 : -1;
    return (a->set > b->set) - (a->set < b->set);
}

static void write_sets(const Replay *replay, unsigned count)
{
    GString *json = replay->data->json;
    g_autofree SetMisses *sets = g_new0(SetMisses, count);
    for (size_t i = 0; i < replay->window->count; i++)
        if (replay->window->accesses[i].thread == replay->thread)
            sets[set_of_address(replay->cache, replay->window->accesses[i].address)].misses[kind_at(replay, i)]++;
    json_open(json, "misses", '[');
    for (unsigned set = 0; set < count; set++) {
        sets[set].set = set;
        if (count > MOST_CHARTED_SETS)
            continue;
        json_open(json, NULL, '[');
        for (Kind kind = KIND_FIRST_USE; kind <= KIND_CONFLICT; kind++)
            json_count(json, NULL, sets[set].misses[kind]);
        json_close(json, ']');
    }
    json_close(json, ']');
    qsort(sets, count, sizeof *sets, worst_first);
    json_open(json, "histories", '[');
    for (unsigned i = 0; i < MIN(count, MOST_HISTORIES) && sets[i].misses[KIND_FIRST_USE]; i++)
        write_history(replay, &sets[i]);
    json_close(json, ']');
}

void page_data_sets(const PageData *data)
{
    Replay replay = {.data = data, .cache = &data->profile->caches.data[0]};
    choose_window(&replay);
    if (!replay.window || replay.cache->ways > MOST_DRAWN_WAYS)
        return;
    g_autofree AccessOutcome *outcomes = outcomes_find(replay.window, replay.cache);
    replay.outcomes = outcomes;
    json_open(data->json, "sets", '{');
    json_count(data->json, "thread", replay.thread);
    json_count(data->json, "first", replay.window->first);
    json_count(data->json, "accesses", replay.window->count);
    write_sets(&replay, (unsigned)(replay.cache->bytes / replay.cache->line_bytes / replay.cache->ways));
    json_close(data->json, '}');
}
