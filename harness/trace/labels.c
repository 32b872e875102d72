#include "trace/labels.h"

#include <string.h>

static void tell_apart(GStrv labels, const DataVariable *const *variables, unsigned count, bool is_by_place)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (unsigned pass = 0; pass < 2 * count; pass++) {
        char **label = &labels[pass % count];
        if (!g_hash_table_contains(counts, *label))
            g_hash_table_insert(counts, g_strdup(*label), g_new0(unsigned, 2));
        unsigned *seen = g_hash_table_lookup(counts, *label);
        seen[pass / count]++;
        const SourcePlace *place = &variables[pass % count]->place;
        if (seen[0] < 2 || !seen[1] || (is_by_place && !place->file))
            continue;
        g_autofree char *shared = *label;
        *label = is_by_place ? g_strdup_printf("%s (%s:%u)", shared, strrchr(place->file, '/') + 1, place->line)
                             : g_strdup_printf("%s #%u", shared, seen[1]);
    }
}

GStrv variable_labels(const DataVariable *const *variables, unsigned count)
{
    GStrv labels = g_new0(char *, count + 1);
    for (unsigned i = 0; i < count; i++)
        labels[i] = g_strdup(variables[i]->name);
    tell_apart(labels, variables, count, true);
    tell_apart(labels, variables, count, false);
    return labels;
}
