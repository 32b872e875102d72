/* Which function each line belongs to. gcc writes a function's cold part, and any compiler its tables, in the middle of
 * it, so each section is followed apart. */
#include "assembly/isa.h"
#include "assembly/reader.h"

#include <string.h>

/* What has been seen in one section. */
typedef struct {
    unsigned open; /* the function under way */
    bool is_sized, is_in_frame;

    /* Since the last function. */
    unsigned alignment;
    unsigned head; /* the first of a run of labels */
    bool has_preamble;
} Cursor;

typedef struct {
    Assembly *assembly;
    GArray *functions;
    Cursor *cursors;
    unsigned dialect;
    bool is_intel;
} Finder;

static const Cursor FRESH = {.open = ASM_NONE, .head = ASM_NONE};

static bool names_function(const Assembly *assembly, const AsmLine *line)
{
    const unsigned symbol =
        line->kind == ASM_LABEL && !line->is_inline ? assembly_find(assembly, line->name) : ASM_NONE;
    return symbol != ASM_NONE && assembly->symbols[symbol].is_function;
}

static void open_function(Finder *finder, Cursor *cursor, unsigned index)
{
    const AsmLine *line = &finder->assembly->lines[index];
    const AsmSection *section = &finder->assembly->sections[line->section];
    AsmFunction function = {
        .section = line->section,
        .head = MIN(cursor->head, index),
        .alignment = cursor->alignment,
        .dialect = finder->dialect,
        .lines = g_array_new(false, false, sizeof(unsigned)),
    };
    if (!g_str_has_prefix(section->name, ".text") || strchr(section->flags, 'R'))
        function_fix(&function, "it has a section of its own");
    if (cursor->has_preamble)
        function_fix(&function, "something must stand just before it");
    if (finder->is_intel)
        function_fix(&function, "it is in Intel's syntax");
    cursor->open = finder->functions->len;
    g_array_append_val(finder->functions, function);
}

static void pass_between(Finder *finder, Cursor *cursor, unsigned index)
{
    const AsmLine *line = &finder->assembly->lines[index];
    if (names_function(finder->assembly, line) || (!line->is_inline && g_str_equal(line->name, ".cfi_startproc"))) {
        open_function(finder, cursor, index);
    } else if (line->kind == ASM_ALIGN) {
        const unsigned alignment = MAX(cursor->alignment, alignment_of(finder->assembly, line));
        *cursor = FRESH;
        cursor->alignment = alignment;
    } else if (line->kind == ASM_LABEL) {
        cursor->head = MIN(cursor->head, index);
        cursor->has_preamble |= !g_str_has_prefix(line->name, ".L");
    } else if (line->kind == ASM_INSTRUCTION || line->kind == ASM_DATA) {
        *cursor = FRESH;
        cursor->has_preamble = !line->is_inline;
    }
}

static const char *obstacle(const Assembly *assembly, const AsmLine *line)
{
    if (line->is_inline)
        return line->kind == ASM_CFI || line->kind == ASM_OTHER || NAME_IN(line->name, ".set", ".equ")
                   ? "its inline assembly has directives"
                   : NULL;
    if (line->kind == ASM_OTHER)
        return "it has an unusual directive";
    if (line->kind == ASM_LABEL && g_ascii_isdigit(line->name[0]))
        return "it has a numbered label";
    return line->kind == ASM_INSTRUCTION ? isa_fragility(assembly->isa, line) : NULL;
}

static void pass_inside(Finder *finder, Cursor *cursor, unsigned index)
{
    AsmLine *line = &finder->assembly->lines[index];
    AsmFunction *function = &g_array_index(finder->functions, AsmFunction, cursor->open);
    function_fix(function, obstacle(finder->assembly, line));
    const bool is_size = g_str_equal(line->name, ".size") && !line->is_inline;
    if (line->kind == ASM_SECTION || (line->kind == ASM_DECLARATION && !is_size))
        return;
    line->function = cursor->open;
    g_array_append_val(function->lines, index);

    if (!function->name && names_function(finder->assembly, line)) {
        function->name = line->name;
        function->is_fragment = cursor->is_in_frame || strstr(line->name, ".cold");
    } else if (line->kind == ASM_CFI && !line->is_inline && g_str_has_suffix(line->name, "proc")) {
        cursor->is_in_frame = g_str_equal(line->name, ".cfi_startproc");
    } else if (is_size) {
        g_autofree char *name = assembly_first_symbol(finder->assembly, line);
        cursor->is_sized |= g_strcmp0(name, function->name) == 0;
    }
    if (cursor->is_sized && !cursor->is_in_frame)
        *cursor = FRESH;
}

static void follow_modes(Finder *finder, unsigned index)
{
    const AsmLine *line = &finder->assembly->lines[index];
    if (line->kind == ASM_OTHER && NAME_IN(line->name, ".arch", ".cpu"))
        finder->dialect = index;
    else if (line->kind == ASM_OTHER && g_str_has_suffix(line->name, "_syntax"))
        finder->is_intel = g_str_equal(line->name, ".intel_syntax");
    if (line->kind != ASM_SECTION || !line->is_inline || index == 0)
        return;
    const unsigned left = finder->cursors[line[-1].section].open;
    if (left != ASM_NONE)
        function_fix(&g_array_index(finder->functions, AsmFunction, left), "its inline assembly changes section");
}

static void assign_symbols(Assembly *assembly)
{
    for (unsigned i = 0; i < assembly->symbol_count; i++) {
        const AsmLine *line = &assembly->lines[assembly->symbols[i].line];
        /* Aliases of aliases are short chains; the limit only guards against a circle. */
        for (unsigned hops = 0; hops < 8 && line->kind != ASM_LABEL; hops++) {
            const char *value = strchr(line->operands, ',');
            const unsigned aliased = value ? assembly_find(assembly, value + strspn(value, ", \t")) : ASM_NONE;
            if (aliased != ASM_NONE)
                line = &assembly->lines[assembly->symbols[aliased].line];
        }
        assembly->symbols[i].function = line->function;
    }
}

void read_functions(Assembly *assembly)
{
    g_autofree Cursor *cursors = g_new(Cursor, assembly->section_count);
    for (unsigned i = 0; i < assembly->section_count; i++)
        cursors[i] = FRESH;
    Finder finder = {assembly, g_array_new(false, false, sizeof(AsmFunction)), cursors, ASM_NONE, false};
    for (unsigned i = 0; i < assembly->line_count; i++) {
        follow_modes(&finder, i);
        const unsigned section = assembly->lines[i].section;
        if (assembly->sections[section].kind != SECTION_CODE)
            continue;
        if (cursors[section].open == ASM_NONE)
            pass_between(&finder, &cursors[section], i);
        if (cursors[section].open != ASM_NONE)
            pass_inside(&finder, &cursors[section], i);
    }
    assembly->function_count = finder.functions->len;
    assembly->functions = assembly_keep(assembly, g_array_free(finder.functions, false));
    for (unsigned i = 0; i < assembly->section_count; i++) {
        if (cursors[i].open == ASM_NONE)
            continue;
        AsmFunction *function = &assembly->functions[cursors[i].open];
        function->name = function->name ? function->name : "(unnamed)";
        function_fix(function, "its end is not marked");
    }
    assign_symbols(assembly);
}
