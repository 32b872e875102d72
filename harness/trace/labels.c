#include "trace/labels.h"

#include <string.h>

enum { LARGEST_HOLDER_BYTES = 256 }; /* a Fortran array's descriptor */
enum { LONGEST_SHOWN = 48 };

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
    g_autoptr(GHashTable) blocks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < count; i++)
        if (variables[i]->storage == STORAGE_HEAP)
            g_hash_table_add(blocks, g_strdup(variables[i]->name));
    for (unsigned i = 0; i < count; i++) {
        const bool is_holder = variables[i]->storage != STORAGE_HEAP && variables[i]->bytes <= LARGEST_HOLDER_BYTES &&
                               g_hash_table_contains(blocks, variables[i]->name);
        labels[i] = g_strconcat(is_holder ? "&" : "", variables[i]->name, NULL);
    }
    tell_apart(labels, variables, count, true);
    tell_apart(labels, variables, count, false);
    return labels;
}

const char *variable_function(const DataVariable *variable)
{
    const char *function = variable->place.function;
    return variable->storage != STORAGE_OTHER && function && *function ? function : NULL;
}

char *label_shorten(const char *function)
{
    if (strlen(function) <= LONGEST_SHOWN)
        return g_strdup(function);
    g_autoptr(GRegex) arguments =
        g_regex_new("operator ?(?:<=>|<<?=?|>>?=?|->)(*SKIP)(*FAIL)|(<(?:[^<>]++|(?1))*>)", G_REGEX_RAW, 0, NULL);
    g_autofree char *bare = g_regex_replace_literal(arguments, function, -1, 0, "<>", 0, NULL);
    const char *whole = bare ? bare : function, *end = strchr(whole, '\0');
    return end - whole <= LONGEST_SHOWN
               ? g_strdup(whole)
               : g_strconcat("...", g_utf8_find_next_char(end - LONGEST_SHOWN + strlen(".."), NULL), NULL);
}
