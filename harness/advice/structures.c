/* Cures that change what lies beside what: splitting a structure, and grouping arrays into one. */
#include "advice/inquiry.h"

#include "advice/mentions.h"
#include "base/divisor.h"

#include <string.h>

enum { MOST_PERIOD_BYTES = 1 << 16, MOST_GROUPED = 8, LEAST_VECTOR_BYTES = 16 };

/* Where the new array is simulated, clear of all the others. */
static const guint64 NEW_ARRAY = G_GUINT64_CONSTANT(1) << 58;

/* The bytes after which the use is back at the same place in an element. */
static guint64 period_of(const Inquiry *inquiry)
{
    const Sample *sample = &inquiry->sample;
    guint64 period = 0;
    for (size_t i = 1; i < sample->iterations->len; i++)
        period = (guint64)common_divisor(
            (gint64)sample_iteration(sample, i)->offset - sample_iteration(sample, i - 1)->offset, (gint64)period);
    const DataShape *shape = &inquiry->data->shape;
    if (shape->member_count > 0 && shape->element_bytes > 0 && period % shape->element_bytes == 0)
        return shape->element_bytes;
    return period ? period : inquiry->data->blocks > 1 ? inquiry->data->bytes : 0;
}

/* Which bytes of an element the sample's innermost loops use. */
typedef struct {
    guint64 period;
    bool *is_used;
    guint64 used;
} Fields;

/* The source of the loop, if it reads the structures in vectors and names some of their members. */
static char *vector_loop(const Inquiry *inquiry)
{
    const CacheProfile *profile = inquiry->profile;
    const char *file = profile->sites[inquiry->use->site].place.file;
    unsigned first = G_MAXUINT, last = 0;
    bool has_vectors = false;
    for (const ProfileUse *use = profile->uses; use < profile->uses + profile->use_count; use++) {
        const ProfileSite *site = &profile->sites[use->site];
        if (use->variable != inquiry->use->variable || !sample_is_hot(&inquiry->sample, use->site) || !site->place.line)
            continue;
        if (g_strcmp0(site->place.file, file) != 0)
            return NULL;
        first = MIN(first, site->place.line);
        last = MAX(last, site->place.line);
        has_vectors |= site->type == ACCESS_READ && site->bytes >= LEAST_VECTOR_BYTES;
    }
    g_autofree char *loop = file && has_vectors ? mentions_loop(file, first, last) : NULL;
    for (unsigned m = 0; loop && m < inquiry->data->shape.member_count; m++)
        if (mentions_member(loop, &inquiry->data->shape.members[m]))
            return g_steal_pointer(&loop);
    return NULL;
}

static void keep_named_members(const Inquiry *inquiry, Fields *fields)
{
    const DataShape *shape = &inquiry->data->shape;
    g_autofree char *loop = shape->member_count && fields->period == shape->element_bytes ? vector_loop(inquiry) : NULL;
    if (!loop)
        return;
    g_autofree bool *is_named = g_new0(bool, fields->period);
    for (const DataMember *member = shape->members; member < shape->members + shape->member_count; member++)
        if (member->offset + member->bytes <= fields->period && mentions_member(loop, member))
            memset(is_named + member->offset, true, member->bytes);
    for (guint64 byte = 0; byte < fields->period; byte++)
        fields->is_used[byte] &= is_named[byte];
}

static Fields fields_used(const Inquiry *inquiry, guint64 period)
{
    const Sample *sample = &inquiry->sample;
    Fields fields = {period, g_new0(bool, period), 0};
    for (const RecordedAccess *access = sample->accesses; access < sample->accesses + sample->count; access++) {
        if (access->variable != inquiry->use->variable || !sample_is_hot(sample, access->site))
            continue;
        for (guint64 byte = access->offset % period, left = access->bytes; left > 0;
             left--, byte = byte + 1 < period ? byte + 1 : 0)
            fields.is_used[byte] = true;
    }
    keep_named_members(inquiry, &fields);
    /* An unrolled loop's period is several elements. */
    for (guint64 part = 1; part < period && period != inquiry->data->shape.element_bytes; part++)
        if (period % part == 0 && memcmp(fields.is_used, fields.is_used + part, period - part) == 0) {
            fields.period = part;
            break;
        }
    for (guint64 byte = 0; byte < fields.period; byte++)
        fields.used += fields.is_used[byte];
    return fields;
}

static guint64 replay_split(const Inquiry *inquiry, const Fields *fields)
{
    g_autofree guint32 *places = g_new(guint32, fields->period);
    for (guint32 byte = 0, place = 0; byte < fields->period; place += fields->is_used[byte++])
        places[byte] = place;
    for (size_t i = 0; i < inquiry->sample.count; i++) {
        const RecordedAccess *access = &inquiry->sample.accesses[i];
        const guint32 byte = access->offset % (guint32)fields->period;
        inquiry->addresses[i] =
            access->variable == inquiry->use->variable &&
                    (fields->is_used[byte] || sample_is_hot(&inquiry->sample, access->site))
                ? NEW_ARRAY + (access->address - byte) / fields->period * fields->used + places[byte]
                : access->address;
    }
    return inquiry_replay(inquiry);
}

/* NULL if the type does not name them. */
static const char *say_members(const Inquiry *inquiry, const Fields *fields)
{
    const DataShape *shape = &inquiry->data->shape;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned m = 0; fields->period == shape->element_bytes && m < shape->member_count; m++) {
        const DataMember *member = &shape->members[m];
        if (member->offset + member->bytes <= fields->period &&
            memchr(fields->is_used + member->offset, true, member->bytes))
            add_text(names, say(inquiry->counsel, "`%s`", member->name));
    }
    return names->len ? say_list(inquiry->counsel, names) : NULL;
}

/* Each thread sees such an array as one of structures. Whether they also take lines from each other is up to timing. */
static void advise_contiguous_parts(Inquiry *inquiry, guint64 misses)
{
    Counsel *counsel = inquiry->counsel;
    const char *name = say_name(counsel, inquiry->use->variable);
    bool is_written = false;
    for (size_t i = 0; i < inquiry->sample.count; i++)
        is_written |= inquiry->sample.accesses[i].variable == inquiry->use->variable &&
                      inquiry->sample.accesses[i].type != ACCESS_READ;
    inquiry_predict(inquiry, is_written ? CURE_SEPARATE : CURE_INTERCHANGE, misses,
                    say(counsel, "threads take the elements of %s in turn, so each %s lines that the others use too",
                        name, is_written ? "writes to" : "fetches"),
                    say(counsel, "give each thread a contiguous part of %s", name));
}

void inquire_splitting(Inquiry *inquiry)
{
    Counsel *counsel = inquiry->counsel;
    const guint64 period = period_of(inquiry);
    if (period == 0 || period > MOST_PERIOD_BYTES || inquiry->sample.changes_phase ||
        !sample_is_hot(&inquiry->sample, inquiry->use->site))
        return;
    const Fields fields = fields_used(inquiry, period);
    g_autofree bool *owned = fields.is_used;
    const guint64 misses =
        fields.used && 2 * fields.used <= fields.period ? replay_split(inquiry, &fields) : inquiry->misses;
    if (!inquiry_gains(inquiry, misses))
        return;
    if (inquiry->sample.is_dealt_out) {
        advise_contiguous_parts(inquiry, misses);
        return;
    }
    const char *name = say_name(counsel, inquiry->use->variable), *members = say_members(inquiry, &fields);
    const char *finding = say(
        counsel,
        "the loop at %s uses only %" G_GUINT64_FORMAT " of every %s of %s, so most of each line is fetched for nothing",
        say_line(counsel, inquiry->use->site), fields.used, say_bytes(counsel, fields.period), name);
    /* The user cannot change the nodes of a list or a map. */
    const DataVariable *data = inquiry->data;
    const char *used = members ? members : "what it uses";
    const char *remedy =
        data->is_library_made && data->blocks > 1 && data->bytes <= 2 * fields.period && !members
            ? "each element has a block of its own, so keep what the loop uses in a contiguous container, such as a "
              "std::vector"
            : say(counsel, "split %s off into an array of its own, as in a structure of arrays", used);
    inquiry_predict(inquiry, CURE_SPLIT, misses, finding, remedy)->amount = fields.used;
}

typedef struct {
    guint32 bytes; /* of an element */
    guint32 index; /* of the one used last */
    guint32 matches;
    guint32 place; /* in the new structure, plus one; 0 if it is not in it */
} Partner;

/* Counts for each variable the use's iterations in which it is used at the same index, just before or just after. */
static void match_indices(const Inquiry *inquiry, Partner *partners)
{
    const Sample *sample = &inquiry->sample;
    Partner *own = &partners[inquiry->use->variable];
    for (size_t i = 1; i < sample->iterations->len; i++) {
        const RecordedAccess *from = sample_iteration(sample, i - 1), *to = sample_iteration(sample, i);
        for (const RecordedAccess *access = from + 1; access <= to; access++) {
            Partner *partner = &partners[access->variable];
            const size_t declared = inquiry->profile->variables[access->variable].data.shape.element_bytes;
            if (!partner->bytes)
                partner->bytes = declared ? (guint32)declared : MAX(access->bytes, 1);
            const guint32 index = access->offset / partner->bytes;
            if (own->bytes && index != partner->index &&
                (index == from->offset / own->bytes || index == to->offset / own->bytes))
                partner->matches++;
            partner->index = index;
        }
    }
}

/* Arrays that are walked in order use their whole lines as they are. */
void inquire_grouping(Inquiry *inquiry)
{
    Counsel *counsel = inquiry->counsel;
    const Sample *sample = &inquiry->sample;
    if (!sample->is_scattered || inquiry->data->blocks > 1 || inquiry->data->storage == STORAGE_OTHER)
        return;
    g_autofree Partner *partners = g_new0(Partner, inquiry->profile->variable_count);
    match_indices(inquiry, partners);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    guint32 bytes = 0;
    for (unsigned v = 0; v < inquiry->profile->variable_count && names->len < MOST_GROUPED; v++)
        if (3 * (guint64)partners[v].matches >= 2 * (guint64)sample->iterations->len) {
            partners[v].place = bytes + 1;
            bytes += partners[v].bytes;
            add_text(names, say_name(counsel, v));
        }
    if (names->len < 2 || !partners[inquiry->use->variable].place)
        return;
    for (size_t i = 0; i < sample->count; i++) {
        const RecordedAccess *access = &sample->accesses[i];
        const Partner *partner = &partners[access->variable];
        inquiry->addresses[i] = partner->place ? NEW_ARRAY + (guint64)(access->offset / partner->bytes) * bytes +
                                                     partner->place - 1 + access->offset % partner->bytes
                                               : access->address;
    }
    const guint64 misses = inquiry_replay(inquiry);
    if (!inquiry_gains(inquiry, misses))
        return;
    for (unsigned v = 0; v < inquiry->profile->variable_count; v++)
        counsel->is_advised[v] |= partners[v].place > 0;
    const char *finding =
        say(counsel, "%s are used together at the same scattered index at %s, and each takes a line of its own",
            say_list(counsel, names), say_line(counsel, inquiry->use->site));
    inquiry_predict(inquiry, CURE_GROUP, misses, finding,
                    say(counsel, "group them into one array of structures of %s", say_bytes(counsel, bytes)))
        ->amount = bytes;
}
