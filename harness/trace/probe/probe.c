/* Where probes go, whatever the instruction set. */
#include "assembly/isa.h"
#include "assembly/reach.h"
#include "trace/probe/notes.h"

#include <string.h>

enum {
    WORD_BYTES = 8,
    LEAST_FRAME_BYTES = 48, /* a smaller one is not worth a look for arrays */
    GUARD_STEP_BYTES = 4096 /* by which -fstack-clash-protection makes a frame */
};

static void note_clear(void *note)
{
    g_free(((Note *)note)->code);
}

GArray *notes_new(void)
{
    GArray *notes = g_array_new(false, false, sizeof(Note));
    g_array_set_clear_func(notes, note_clear);
    return notes;
}

void notes_add(GArray *notes, Note note, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    note.code = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_array_append_val(notes, note);
}

void prober_mark(Prober *prober, const Note *note, GString *text)
{
    const unsigned label = prober->label_count++;
    g_string_append_printf(text, ".Lprobe%u:\n", label);
    g_string_append_printf(prober->table, "\t.8byte .Lprobe%u\n\t.byte %u,%u,%u,%u\n", label, note->kind, note->type,
                           note->bytes, note->lanes);
}

GString *prober_text_at(const Prober *prober, const AsmFunction *function, const Stop *stop)
{
    return (stop->is_after ? asm_edit_after : asm_edit_before)(prober->edit,
                                                               asm_function_line(function, stop->position));
}

GStrv split_operands(const char *operands)
{
    GPtrArray *parts = g_ptr_array_new();
    int depth = 0;
    for (const char *start = operands, *c = operands; *operands; c++) {
        if (!*c || (*c == ',' && depth == 0)) {
            g_ptr_array_add(parts, g_strstrip(g_strndup(start, (size_t)(c - start))));
            start = c + 1;
        }
        if (!*c)
            break;
        depth += (strchr("([{", *c) != NULL) - (strchr(")]}", *c) != NULL);
    }
    g_ptr_array_add(parts, NULL);
    return (GStrv)g_ptr_array_free(parts, false);
}

/* One function, as it is gone through. */
typedef struct {
    const Assembly *assembly;
    const AsmFunction *function;
    const ProbeIsa *isa;
    bool follows_returns;
    GArray *stops;
    guint64 last_step_bytes; /* of its frame; 0 until that is noted */
    bool has_called;
    bool is_exclusive; /* between an exclusive load and its store, which any other store may fail for ever */
} Walk;

static const AsmLine *line_at(const Walk *walk, unsigned position)
{
    return &walk->assembly->lines[asm_function_line(walk->function, position)];
}

static void stop_clear(void *stop)
{
    g_array_unref(((Stop *)stop)->notes);
}

static void add_stop(Walk *walk, Stop stop)
{
    if (stop.notes->len)
        g_array_append_val(walk->stops, stop);
    else
        stop_clear(&stop);
}

static bool leaves_function(const Walk *walk, const AsmLine *line)
{
    return line->flow == FLOW_JUMP && !line->is_inline &&
           (line->target == ASM_NONE || walk->assembly->symbols[line->target].is_function);
}

static void note_flow(Walk *walk, const AsmLine *line, GArray *before, GArray *after)
{
    const ProbeIsa *isa = walk->isa;
    const int pushed = (int)isa->return_address_bytes;
    if (line->flow == FLOW_CALL || line->flow == FLOW_INDIRECT_CALL) {
        const Note call = {.kind = SITE_CALL, .type = ACCESS_WRITE, .bytes = isa->return_address_bytes};
        isa->note_stack(before, call, -WORD_BYTES);
        if (walk->follows_returns)
            isa->note_stack(after, (Note){.kind = SITE_RETURNED}, 0);
        walk->has_called = true;
    } else if (leaves_function(walk, line)) {
        isa->note_stack(before, (Note){.kind = SITE_JUMP}, pushed - WORD_BYTES);
    } else if (walk->follows_returns && g_str_has_prefix(line->name, "ret")) {
        isa->note_stack(before, (Note){.kind = SITE_RETURNED}, pushed);
    }
}

/* Later steps down make room for a call's arguments, and the debug information does not allow for them. */
static bool makes_frame(const Walk *walk, StackStep step)
{
    if (walk->last_step_bytes)
        return !walk->has_called && (step.sets_frame_pointer || step.bytes >= LEAST_FRAME_BYTES ||
                                     (step.bytes && walk->last_step_bytes % GUARD_STEP_BYTES == 0));
    return step.bytes >= LEAST_FRAME_BYTES || (step.bytes && g_str_equal(walk->function->name, "main"));
}

static void note_stack_step(Walk *walk, const AsmLine *line, GArray *before, GArray *after)
{
    const ProbeIsa *isa = walk->isa;
    const StackStep step = isa->stack_step(line);
    if (step.is_variable) {
        isa->note_stack(before, (Note){.kind = SITE_ARGUMENT}, 0);
        isa->note_stack(after, (Note){.kind = SITE_GROWTH}, 0);
    } else if (makes_frame(walk, step)) {
        isa->note_frame_pointer(after, (Note){.kind = SITE_ARGUMENT});
        isa->note_stack(after, (Note){.kind = SITE_FRAME}, 0);
        walk->last_step_bytes = MAX(step.bytes, 1);
    }
}

/* Returns the position of the last line that it dealt with. */
static unsigned visit(Walk *walk, unsigned position)
{
    const Isa isa = walk->assembly->isa;
    const unsigned first = position, count = walk->function->lines->len;
    AsmLine line = *line_at(walk, position);
    if (isa_is_prefix(isa, line.name) && position + 1 < count) {
        const char *prefix = line.name;
        line = *line_at(walk, ++position);
        line.prefix = prefix;
    }
    if (walk->is_exclusive) {
        walk->is_exclusive = !g_str_has_prefix(line.name, "stx") && !g_str_has_prefix(line.name, "stlx");
        return position;
    }
    walk->is_exclusive = isa == ISA_AARCH64 && isa_fragility(isa, &line);
    GArray *before = notes_new(), *after = notes_new();
    if (line.kind == ASM_INSTRUCTION && !isa_holds_next(isa, &line)) {
        walk->isa->decode(&line, before);
        note_flow(walk, &line, before, after);
        note_stack_step(walk, &line, before, after);
    }
    add_stop(walk, (Stop){first, false, before});
    while (position + 1 < count && line_at(walk, position + 1)->kind == ASM_CFI &&
           !g_str_has_suffix(line_at(walk, position + 1)->name, "proc"))
        position++;
    add_stop(walk, (Stop){position, true, after});
    return position;
}

static void probe_function(Prober *prober, const AsmFunction *function, bool follows_returns)
{
    const Assembly *assembly = prober->assembly;
    g_autoptr(GArray) stops = g_array_new(false, false, sizeof(Stop));
    g_array_set_clear_func(stops, stop_clear);
    Walk walk = {.assembly = assembly,
                 .function = function,
                 .isa = assembly->isa == ISA_X86_64 ? &PROBE_X86_64 : &PROBE_AARCH64,
                 .follows_returns = follows_returns,
                 .stops = stops};
    for (unsigned position = 0; position < function->lines->len; position++) {
        const AsmLine *line = line_at(&walk, position);
        if (line->kind == ASM_INSTRUCTION && !line->is_glued && !(line->is_inline && function->fixed))
            position = visit(&walk, position);
    }
    /* Its entries are dropped with it if the linker keeps another file's copy. */
    const char *group = assembly->sections[function->section].group;
    g_string_append(prober->table, "\t.section " PROBE_SECTION);
    if (group)
        g_string_append_printf(prober->table, ",\"G\",%%progbits,%s,comdat\n", group);
    else
        g_string_append(prober->table, ",\"\",%progbits\n");
    walk.isa->write(prober, function, stops);
}

char *probe_insert(const char *text, Isa isa, bool follows_returns, GError **error)
{
    g_autoptr(Assembly) assembly = assembly_read(text, isa);
    g_autoptr(AsmEdit) edit = asm_edit_new(assembly);
    Prober prober = {.assembly = assembly, .edit = edit, .table = asm_edit_end(edit)};
    for (unsigned i = 0; i < assembly->function_count; i++)
        if (!g_str_has_prefix(assembly->functions[i].name, "cachetrial_")) /* which call a kernel */
            probe_function(&prober, &assembly->functions[i], follows_returns);
    return asm_keep_in_reach(asm_edit_write(edit), isa, error);
}
