#include "trace/patterns/groups.h"

enum { STRETCH_ACCESSES = 1 << 14, MOST_GROUPS = 32 };

static const MotifRules RULES = {.symbols = 2, .span = 4, .support = 4, .effort = 1 << 18};

/* RecordedAccess: of one thread, and without the scalars and spills, which cannot be regrouped. */
static GArray *stretch_of(const CacheProfile *profile, const RecordedWindow *window)
{
    GArray *stretch = g_array_new(false, false, sizeof(RecordedAccess));
    const size_t begin = window->count > STRETCH_ACCESSES ? (window->count - STRETCH_ACCESSES) / 2 : 0;
    for (size_t i = begin; i < window->count && stretch->len < STRETCH_ACCESSES; i++) {
        const RecordedAccess *access = &window->accesses[i];
        if (access->thread == window->accesses[begin].thread &&
            (profile->variable_count == 1 || profile->variables[access->variable].data.storage != STORAGE_OTHER))
            g_array_append_val(stretch, *access);
    }
    return stretch;
}

static bool has_address(const AddressGroup *group, guint64 address, guint64 unit_bytes)
{
    for (unsigned m = 0; m < group->member_count; m++)
        if (group->members[m].address / unit_bytes == address / unit_bytes)
            return true;
    return false;
}

static AddressGroup group_of(const Motif *motif, const GArray *stretch, unsigned line_bytes)
{
    AddressGroup group = {.occurrences = motif->occurrences};
    unsigned bytes = 0;
    guint64 start = G_MAXUINT64, end = 0;
    for (unsigned i = 0; i < motif->length; i++) {
        const RecordedAccess *access = &g_array_index(stretch, RecordedAccess, motif->first + motif->places[i]);
        if (has_address(&group, access->address, 1))
            continue;
        group.lines += !has_address(&group, access->address, line_bytes);
        bytes += access->bytes;
        start = MIN(start, access->address);
        end = MAX(end, access->address + access->bytes);
        group.members[group.member_count++] =
            (GroupMember){access->variable, access->site, access->address, access->offset, motif->places[i]};
    }
    /* Neighbours that fill most of their range are packed already, wherever a line happens to end. */
    group.packed_lines = end - start < 2 * (guint64)bytes ? group.lines : (bytes + line_bytes - 1) / line_bytes;
    return group;
}

static int by_falling_worth(const void *left, const void *right)
{
    const AddressGroup *one = left, *other = right;
    const guint64 own = one->occurrences * (one->lines - one->packed_lines),
                  others = other->occurrences * (other->lines - other->packed_lines);
    return (own < others) - (own > others);
}

/* A loop's pattern is found again at each length, and in each window. */
static bool adds_an_address(const GArray *groups, const AddressGroup *group)
{
    for (guint g = 0; g < groups->len; g++) {
        unsigned known = 0;
        for (unsigned m = 0; m < group->member_count; m++)
            known += has_address(&g_array_index(groups, AddressGroup, g), group->members[m].address, 1);
        if (known == group->member_count)
            return false;
    }
    return true;
}

GArray *groups_find(const CacheProfile *profile)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(AddressGroup));
    for (unsigned w = 0; w < profile->recording.window_count; w++) {
        g_autoptr(GArray) stretch = stretch_of(profile, &profile->recording.windows[w]);
        g_autofree guint64 *addresses = g_new(guint64, stretch->len);
        for (guint i = 0; i < stretch->len; i++)
            addresses[i] = g_array_index(stretch, RecordedAccess, i).address;
        g_autoptr(GArray) motifs = motifs_find(addresses, stretch->len, &RULES);
        for (guint m = 0; m < motifs->len; m++) {
            const AddressGroup group =
                group_of(&g_array_index(motifs, Motif, m), stretch, profile->caches.data[0].line_bytes);
            if (group.lines > group.packed_lines)
                g_array_append_val(all, group);
        }
    }
    g_array_sort(all, by_falling_worth);
    GArray *groups = g_array_new(false, false, sizeof(AddressGroup));
    for (guint g = 0; g < all->len && groups->len < MOST_GROUPS; g++)
        if (adds_an_address(groups, &g_array_index(all, AddressGroup, g)))
            g_array_append_val(groups, g_array_index(all, AddressGroup, g));
    return groups;
}
