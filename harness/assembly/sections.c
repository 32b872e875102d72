/* Which section each line is in. */
#include "assembly/reader.h"

#include <string.h>

typedef struct {
    unsigned current, previous;
} Place;

typedef struct {
    Assembly *assembly;
    GArray *sections;
    GHashTable *numbers; /* by all that tells sections apart */
    Place place;
    GArray *stack;
} Tracker;

static AsmSectionKind kind_of(const char *name, const char *flags)
{
    if (strchr(flags, 'x') || g_str_has_prefix(name, ".text"))
        return SECTION_CODE;
    if (g_str_has_prefix(name, ".debug_"))
        return SECTION_DEBUG;
    if (g_str_has_prefix(name, ".gcc_except_table"))
        return SECTION_EXCEPTIONS;
    const bool is_data = g_str_has_prefix(name, ".rodata") || g_str_has_prefix(name, ".data");
    return is_data ? SECTION_DATA : SECTION_OTHER;
}

static const char *field_after(GStrv fields, const char *word, int distance)
{
    for (int i = 1; fields[0] && fields[i]; i++)
        if (g_str_equal(fields[i], word))
            return fields[i + distance];
    return NULL;
}

static unsigned find_section(Tracker *tracker, const char *specification)
{
    g_auto(GStrv) fields = g_strsplit(specification, ",", -1);
    for (GStrv field = fields; *field; field++)
        g_strstrip(*field);
    const char *group = field_after(fields, "comdat", -1), *unique = field_after(fields, "unique", 1);
    g_autofree char *name = g_strstrip(g_strdelimit(g_strdup(fields[0] ? fields[0] : ""), "\"", ' '));
    g_autofree char *key = g_strjoin("\n", name, group ? group : "", unique ? unique : "", NULL);
    void *number = NULL;
    if (g_hash_table_lookup_extended(tracker->numbers, key, NULL, &number))
        return GPOINTER_TO_UINT(number);

    GStringChunk *strings = tracker->assembly->strings;
    const char *flags = fields[0] && fields[1] ? fields[1] : "";
    const AsmSection section = {g_string_chunk_insert(strings, name), g_string_chunk_insert_const(strings, flags),
                                group ? g_string_chunk_insert(strings, group) : NULL, kind_of(name, flags)};
    g_hash_table_insert(tracker->numbers, g_steal_pointer(&key), GUINT_TO_POINTER(tracker->sections->len));
    g_array_append_val(tracker->sections, section);
    return tracker->sections->len - 1;
}

static void follow(Tracker *tracker, const AsmLine *line)
{
    Place *place = &tracker->place;
    GArray *stack = tracker->stack;
    if (g_str_equal(line->name, ".popsection")) {
        if (stack->len > 0) {
            *place = g_array_index(stack, Place, stack->len - 1);
            g_array_set_size(stack, stack->len - 1);
        }
    } else if (g_str_equal(line->name, ".previous")) {
        *place = (Place){place->previous, place->current};
    } else {
        if (g_str_equal(line->name, ".pushsection"))
            g_array_append_val(stack, *place);
        const char *specification = g_str_has_suffix(line->name, "section") ? line->operands : line->name;
        *place = (Place){find_section(tracker, specification), place->current};
    }
}

void read_sections(Assembly *assembly)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(Place));
    Tracker tracker = {assembly, g_array_new(false, false, sizeof(AsmSection)), numbers, {0, 0}, stack};
    find_section(&tracker, ".text");
    for (unsigned i = 0; i < assembly->line_count; i++) {
        AsmLine *line = &assembly->lines[i];
        if (line->kind == ASM_SECTION)
            follow(&tracker, line);
        line->section = tracker.place.current;
    }
    assembly->section_count = tracker.sections->len;
    assembly->sections = assembly_keep(assembly, g_array_free(tracker.sections, false));
}
