#include "advice/inquiry.h"

#include "advice/suspects.h"
#include "advice/worth.h"
#include "base/units.h"
#include "trace/labels.h"

enum { MOST_LISTED = 6 };

/* Of the variable's misses in the sample. */
static const double LEAST_GAIN = 0.4;

bool counsel_matters(const Counsel *counsel, unsigned level, double misses)
{
    return advice_is_worthwhile(level, misses, (double)counsel->profile->totals[level].misses,
                                (double)counsel->accesses);
}

static const char *keep(Counsel *counsel, char *text)
{
    g_ptr_array_add(counsel->texts, text);
    return text;
}

const char *say(Counsel *counsel, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep(counsel, text);
}

const char *say_count(Counsel *counsel, guint64 count)
{
    return keep(counsel, units_count(count));
}

const char *say_bytes(Counsel *counsel, guint64 bytes)
{
    return say(counsel, "%" G_GUINT64_FORMAT " byte%s", bytes, bytes == 1 ? "" : "s");
}

const char *say_size(Counsel *counsel, guint64 bytes)
{
    return keep(counsel, units_bytes((double)bytes));
}

const char *say_name(Counsel *counsel, unsigned variable)
{
    return say(counsel, "`%s`", counsel->profile->variables[variable].label);
}

const char *say_line(Counsel *counsel, unsigned site)
{
    const SourcePlace *place = &counsel->profile->sites[site].place;
    return place->file && place->line
               ? say(counsel, "%s:%u", keep(counsel, g_path_get_basename(place->file)), place->line)
               : place->function;
}

const char *say_list(Counsel *counsel, const GPtrArray *texts)
{
    const guint listed = texts->len > MOST_LISTED + 1 ? MOST_LISTED : texts->len;
    const char *list = "";
    for (guint i = 0; i < listed; i++)
        list = say(counsel, "%s%s%s", list,
                   i == 0                ? ""
                   : i + 1 == texts->len ? " and "
                                         : ", ",
                   (char *)texts->pdata[i]);
    return listed < texts->len ? say(counsel, "%s and %u more", list, texts->len - listed) : list;
}

const char *say_counts(Counsel *counsel, unsigned variable, unsigned level)
{
    const MissCounts *counts = &counsel->profile->variables[variable].levels[level];
    const struct {
        const char *name;
        guint64 count;
    } kinds[] = {{"cold", counts->cold},
                 {"capacity", counts->capacity},
                 {"conflict", counts->conflict},
                 {"coherence", counts->coherence}};
    size_t most = 0;
    for (size_t k = 1; k < G_N_ELEMENTS(kinds); k++)
        if (kinds[k].count > kinds[most].count)
            most = k;
    const DataVariable *data = &counsel->profile->variables[variable].data;
    const char *function = variable_function(data);
    const char *home = function ? say(counsel, ", in %s,", keep(counsel, label_shorten(function))) : "";
    return say(counsel, "%s%s has %s L%u misses in %s accesses, %.0f%% of all, and %.0f%% of them are %s misses",
               say_name(counsel, variable), home, say_count(counsel, counts->misses), level + 1,
               say_count(counsel, counts->accesses),
               100 * (double)counts->misses / (double)MAX(counsel->profile->totals[level].misses, 1),
               100 * (double)kinds[most].count / (double)MAX(counts->misses, 1), kinds[most].name);
}

guint64 inquiry_replay(const Inquiry *inquiry)
{
    return replay_misses(inquiry->cache, inquiry->addresses, inquiry->sample.count);
}

/* The sample stands for the run in the ratio of the variable's misses in each. */
static double saved_in_run(const Inquiry *inquiry, guint64 misses_after)
{
    const double saved = ((double)inquiry->misses - (double)misses_after) * (double)inquiry->counts.misses /
                         (double)MAX(inquiry->own_misses, 1);
    const MissCounts *total = &inquiry->profile->totals[inquiry->level];
    return MIN(saved, (double)(total->misses - total->cold));
}

bool inquiry_gains(const Inquiry *inquiry, guint64 misses_after)
{
    return (double)misses_after + LEAST_GAIN * (double)inquiry->own_misses <= (double)inquiry->misses &&
           counsel_matters(inquiry->counsel, inquiry->level, saved_in_run(inquiry, misses_after));
}

Advice *inquiry_suggest(Inquiry *inquiry, Cure cure, guint64 most_saved, const char *finding, const char *remedy)
{
    const ProfileUse *use = inquiry->use;
    const bool moves_data =
        cure == CURE_PAD_ROWS || cure == CURE_PAD_ARRAYS || cure == CURE_SPLIT || cure == CURE_GROUP;
    const Advice advice = {
        cure,
        use->variable,
        use->site,
        moves_data && inquiry->data->place.line ? inquiry->data->place
                                                : use_place(inquiry->profile, use->site, use->variable),
        g_strdup(finding),
        g_strdup(remedy),
        g_strdup(say_counts(inquiry->counsel, use->variable, inquiry->level)),
        .level = inquiry->level,
        .saved = most_saved,
    };
    g_array_append_val(inquiry->cures, advice);
    return &g_array_index(inquiry->cures, Advice, inquiry->cures->len - 1);
}

Advice *inquiry_predict(Inquiry *inquiry, Cure cure, guint64 misses_after, const char *finding, const char *remedy)
{
    Advice *advice = inquiry_suggest(inquiry, cure, (guint64)saved_in_run(inquiry, misses_after), finding, remedy);
    advice->is_predicted = true;
    return advice;
}

size_t inquiry_element_bytes(const Inquiry *inquiry)
{
    const size_t declared = inquiry->data->shape.element_bytes;
    return declared ? declared : MAX(inquiry->sample.bytes, 1);
}

guint64 inquiry_lines(const Inquiry *inquiry, unsigned variable)
{
    const ProfileVariable *own = &inquiry->profile->variables[variable];
    const guint64 cold = own->levels[inquiry->level].cold, lines = own->data.bytes / inquiry->cache->line_bytes;
    /* Cold misses tell too little of data first used out of scope, and of blocks that take each other's place. */
    const bool is_unseen = 2 * cold * inquiry->cache->line_bytes < inquiry->cache->bytes;
    const bool is_reused = own->data.blocks > 1 && 2 * cold < MAX(lines, 1) * MIN(own->data.blocks, 6);
    return MAX(1, is_unseen || is_reused ? MAX(cold, lines * own->data.blocks) : cold);
}
