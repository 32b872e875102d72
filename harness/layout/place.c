/* From a layout to assembly, and from the executable back to the layout. */
#include "assembly/isa.h"
#include "assembly/reach.h"
#include "layout/binary.h"
#include "layout/placement.h"

enum { CHUNK_BYTES = 1024 };

static const Placement *placement_at(const Layout *layout, unsigned index)
{
    return &g_array_index(layout->placements, Placement, index);
}

static const Routine *routine_of(const Code *code, const Placement *placement)
{
    return &code->routines[code->units[placement->unit].routines[placement->function]];
}

static const char *group_of(const Code *code, const Routine *routine)
{
    return routine_assembly(code, routine)->sections[routine->function->section].group;
}

unsigned *layout_chunks(const Layout *layout, const Code *code)
{
    unsigned *chunks = g_new0(unsigned, layout->placements->len + 1);
    size_t bytes = 0;
    for (unsigned i = 1; i < layout->placements->len; i++) {
        const Routine *last = routine_of(code, placement_at(layout, i - 1));
        const Routine *next = routine_of(code, placement_at(layout, i));
        bytes += last->bytes;
        const bool joins = next->unit == last->unit && !group_of(code, next) && !group_of(code, last) &&
                           MAX(bytes, next->bytes) < CHUNK_BYTES;
        chunks[i] = chunks[i - 1] + !joins;
        bytes = joins ? bytes : 0;
    }
    return chunks;
}

static char *section_operands(const char *stem, const char *flags, const Destination *destination)
{
    return destination->group ? g_strdup_printf("%s.%07u,\"%sG\",%%progbits,%s,comdat", stem, destination->chunk, flags,
                                                destination->group)
                              : g_strdup_printf("%s.%07u,\"%s\",%%progbits", stem, destination->chunk, flags);
}

static GArray *steps_of(const Placement *placement, const AsmFunction *function)
{
    return placement->steps ? g_array_ref(placement->steps) : asm_steps_as_compiled(function);
}

static AsmArrangement arrangement_of(const Placement *placement, const GArray *steps)
{
    return (AsmArrangement){.steps = (const AsmStep *)steps->data,
                            .count = steps->len,
                            .hot_count = placement->steps ? placement->hot_count : steps->len,
                            .alignment = placement->alignment};
}

void placement_write(const Placement *placement, const Destination *destination, GString *text)
{
    const AsmFunction *function = &destination->assembly->functions[placement->function];
    g_autoptr(GArray) steps = steps_of(placement, function);
    g_autofree char *hot = section_operands(".text.sorted.0", "ax", destination);
    g_autofree char *cold = section_operands(".text.sorted.1", "ax", destination);
    g_autofree char *table = section_operands(".gcc_except_table.sorted", "a", destination);
    g_autofree char *mark = g_strdup_printf(MARK_PREFIX "%u.%u", placement->unit, placement->function);
    AsmArrangement arrangement = arrangement_of(placement, steps);
    arrangement.hot_section = hot;
    arrangement.cold_section = cold;
    arrangement.table_section = table;
    arrangement.omits_source_lines = destination->omits_source_lines;
    arrangement.mark = destination->has_marks ? mark : NULL;
    arrangement.marks_all = destination->marks_all;
    asm_function_write(destination->assembly, function, &arrangement, text);
}

/* Every function gets a mark, so that the colours of those without a gap can be read too. */
static void insert_gaps(const Layout *layout, const Code *code, unsigned unit, bool has_marks, AsmEdit *edit)
{
    const Assembly *assembly = code->units[unit].assembly;
    for (unsigned i = 0; i < layout->placements->len; i++) {
        const Placement *placement = placement_at(layout, i);
        if (placement->unit != unit)
            continue;
        GString *text = asm_edit_before(edit, assembly->functions[placement->function].head);
        if (has_marks)
            g_string_append_printf(text, MARK_PREFIX "%u.%u.gap:\n", unit, placement->function);
        isa_write_padding(code->isa, placement->gap_bytes, text);
    }
    for (unsigned f = 0; has_marks && f < assembly->function_count; f++)
        g_string_append_printf(asm_edit_before(edit, assembly->functions[f].head), MARK_PREFIX "%u.%u:\n", unit, f);
}

/* False if none of the unit's functions moves. */
static bool move_functions(const Layout *layout, const Code *code, unsigned unit, bool has_marks, AsmEdit *edit)
{
    g_autofree unsigned *chunks = layout_chunks(layout, code);
    for (unsigned i = 0; i < layout->placements->len; i++) {
        const Placement *placement = placement_at(layout, i);
        if (placement->unit != unit)
            continue;
        const Routine *routine = routine_of(code, placement);
        const Destination destination = {
            code->units[unit].assembly, chunks[i], group_of(code, routine), has_marks, has_marks, false};
        asm_edit_drop_function(edit, routine->function);
        placement_write(placement, &destination, asm_edit_end(edit));
    }
    return asm_edit_end(edit)->len > 0;
}

static Executable *build(const Layout *layout, const Code *code, bool has_marks, GError **error)
{
    g_autoptr(GPtrArray) texts = code_no_texts(code);
    for (unsigned u = 0; u < code->unit_count; u++) {
        g_autoptr(AsmEdit) edit = asm_edit_new(code->units[u].assembly);
        if (layout->is_in_place) {
            insert_gaps(layout, code, u, has_marks, edit);
            texts->pdata[u] = asm_edit_write(edit);
        } else if (move_functions(layout, code, u, has_marks, edit) &&
                   !(texts->pdata[u] = asm_keep_in_reach(asm_edit_write(edit), code->isa, error))) {
            return NULL;
        }
    }
    return code_build(code, texts, (has_marks ? LINK_MARKED : 0) | (layout->is_in_place ? 0 : LINK_SORTED), error);
}

/* `reached` is where the last piece ended, as far as the marks tell. */
static bool part_landed(const Binary *binary, const Placement *placement, const AsmArrangement *arrangement,
                        bool is_hot, guint64 *reached)
{
    const unsigned end = is_hot ? arrangement->hot_count : arrangement->count;
    for (unsigned i = is_hot ? 0 : arrangement->hot_count; i < end; i++) {
        const AsmStep *step = &arrangement->steps[i];
        if (asm_step_is_marked(arrangement, i)) {
            const guint64 address = binary_mark(binary, "%u.%u.%u", placement->unit, placement->function, i);
            const guint64 short_by =
                -address & ((G_GUINT64_CONSTANT(1) << (i == 0 ? arrangement->alignment : step->alignment)) - 1);
            if (address == 0 || address < *reached || (short_by > 0 && (i == 0 || short_by <= step->most_skip)))
                return false;
            *reached = address;
        }
        if (step->padding_bytes > 0) {
            const guint64 padding = binary_mark(binary, "%u.%u.%u.end", placement->unit, placement->function, i);
            if (padding < *reached)
                return false;
            *reached = padding + step->padding_bytes;
        }
    }
    return true;
}

static bool gap_landed(const Binary *binary, const Placement *placement)
{
    const guint64 gap = binary_mark(binary, "%u.%u.gap", placement->unit, placement->function);
    return gap > 0 && binary_mark(binary, "%u.%u", placement->unit, placement->function) == gap + placement->gap_bytes;
}

bool layout_confirm(const Layout *layout, const Code *code, bool marks_all, const Executable *executable,
                    GError **error)
{
    g_autoptr(Binary) binary = binary_open(executable->path, error);
    const unsigned count = layout->placements->len;
    guint64 reached = 0;
    for (unsigned i = 0; binary && i < 2 * count; i++) {
        const Placement *placement = placement_at(layout, i % count);
        g_autoptr(GArray) steps = steps_of(placement, routine_of(code, placement)->function);
        AsmArrangement arrangement = arrangement_of(placement, steps);
        arrangement.mark = MARK_PREFIX;
        arrangement.marks_all = marks_all;
        if (!(layout->is_in_place ? gap_landed(binary, placement)
                                  : part_landed(binary, placement, &arrangement, i < count, &reached)))
            return fail_step(error,
                             "the linker did not put %s where it was meant to go; use GNU ld 2.35 or later, with no "
                             "script or flag that orders or folds sections",
                             placement->name);
    }
    return binary != NULL;
}

Executable *layout_build(const Layout *layout, const Code *code, GError **error)
{
    g_autoptr(Executable) executable = build(layout, code, true, error);
    return executable && layout_confirm(layout, code, true, executable, error) ? g_steal_pointer(&executable) : NULL;
}

Executable *layout_finish(const Layout *layout, const Code *code, GError **error)
{
    g_autoptr(Executable) marked = layout_build(layout, code, error);
    g_autoptr(Executable) clean = marked ? build(layout, code, false, error) : NULL;
    g_autoptr(Binary) confirmed = clean ? binary_open(marked->path, error) : NULL;
    g_autoptr(Binary) delivered = confirmed ? binary_open(clean->path, error) : NULL;
    if (!delivered || binary_has_same_text(confirmed, delivered))
        return delivered ? g_steal_pointer(&clean) : NULL;
    fail_step(error, "the code changes with its symbols, so its placement cannot be confirmed; link with plain flags");
    return NULL;
}
