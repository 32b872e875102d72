/* Probes for x86-64. A stretch of straight code borrows two registers that it does not name, one for the cursor and one
 * for values, and looks at the limit only once. They are saved in the thread's pen, so the stack stays as it is. */
#include "assembly/isa.h"
#include "runtime/trace_protocol.h"
#include "trace/probe/notes.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define PEN "%%fs:cachetrial_pen@tpoff+%zu"
#define BELOW_RED_ZONE(call) "\tleaq -128(%rsp), %rsp\n\tcall " call "\n\tleaq 128(%rsp), %rsp\n"

/* r8 to r15 are the only ones that no instruction of a compiler's uses without naming. */
enum { FIRST_REGISTER = 8, ALL_REGISTERS = 0xFF00, BORROWED = 2 };

static unsigned named_registers(const char *operands)
{
    unsigned named = 0;
    for (const char *c = operands; (c = strstr(c, "%r")); c++)
        if (g_ascii_isdigit(c[2]))
            named |= 1U << (strtoul(c + 2, NULL, 10) % 32);
    return named;
}

typedef struct {
    const Stop *first, *end;
    unsigned free; /* registers */
} Stretch;

static const AsmLine *line_at(const Prober *prober, const AsmFunction *function, unsigned position)
{
    return &prober->assembly->lines[asm_function_line(function, position)];
}

/* A prefix may have a line of its own. */
static unsigned registers_at(const Prober *prober, const AsmFunction *function, unsigned position)
{
    const bool holds_next = position + 1 < function->lines->len && line_at(prober, function, position + 1)->is_glued;
    return named_registers(line_at(prober, function, position)->operands) |
           (holds_next ? named_registers(line_at(prober, function, position + 1)->operands) : 0);
}

/* A probe may stand among the directives that come before its block's label, which a jump would then bypass. */
static bool is_straight(const Assembly *assembly, const AsmLine *line, unsigned block)
{
    if (line->kind == ASM_LABEL) {
        const unsigned symbol = assembly_find(assembly, line->name);
        return line->block == block && g_str_has_prefix(line->name, ".L") &&
               (symbol == ASM_NONE || !assembly->symbols[symbol].is_needed);
    }
    return line->block == block && !line->is_inline && line->kind != ASM_DATA && line->kind != ASM_OTHER &&
           line->flow == FLOW_ON && line->name[0] != 'j' && !g_str_equal(line->name, "syscall");
}

static Stretch stretch_from(const Prober *prober, const AsmFunction *function, const Stop *first, const Stop *end)
{
    Stretch stretch = {first, first + 1, ALL_REGISTERS & ~registers_at(prober, function, first->position)};
    const unsigned block = line_at(prober, function, first->position)->block;
    for (unsigned records = first->notes->len; stretch.end < end; stretch.end++) {
        const Stop *next = stretch.end, *last = next - 1;
        unsigned free = stretch.free & ~registers_at(prober, function, next->position);
        for (unsigned position = last->position + last->is_after; position <= next->position; position++) {
            const AsmLine *line = line_at(prober, function, position);
            const bool is_crossed = position < next->position || next->is_after;
            if (line->block != block || (is_crossed && !is_straight(prober->assembly, line, block)))
                return stretch;
            free &= line->kind == ASM_INSTRUCTION ? ~named_registers(line->operands) : ALL_REGISTERS;
        }
        records += next->notes->len;
        if (__builtin_popcount(free) < BORROWED || records > CHUNK_SLACK)
            return stretch;
        stretch.free = free;
    }
    return stretch;
}

/* The register, if a note's value is in one already. */
static char *plain_register(const Note *note)
{
    const char *start = "\tleaq (%r";
    const size_t length = g_str_has_prefix(note->code, start) ? strcspn(note->code, ",)") : 0;
    return length && g_str_equal(note->code + length, "), " SCRATCH "\n")
               ? g_strndup(note->code + strlen(start) - 2, length - strlen(start) + 2)
               : NULL;
}

static bool needs_scratch(Stretch stretch)
{
    for (const Stop *stop = stretch.first; stop < stretch.end; stop++) {
        for (unsigned i = 0; i < stop->notes->len; i++) {
            g_autofree char *plain = plain_register(&g_array_index(stop->notes, Note, i));
            if (!plain)
                return true;
        }
    }
    return false;
}

/* The block, if it is a loop of its own and the stretch has all its stops. Then the registers that are free throughout
 * can stay borrowed, and no iteration waits for the last one's cursor to go through memory. */
static const AsmBlock *loop_around(const Prober *prober, const AsmFunction *function, const GArray *stops,
                                   Stretch *stretch)
{
    const unsigned number = line_at(prober, function, stretch->first->position)->block;
    const AsmBlock *block = number == ASM_NONE ? NULL : &function->blocks[number];
    if (!block || block->taken != number || block->is_address_taken)
        return NULL;
    const AsmLine *start = &prober->assembly->lines[block->start], *exit = &prober->assembly->lines[block->exit];
    if (exit->flow != FLOW_BRANCH || exit->name[0] != 'j' || g_str_has_prefix(start->name, "endbr"))
        return NULL;
    const Stop *first = &g_array_index(stops, Stop, 0), *end = first + stops->len;
    for (const Stop *stop = MAX(stretch->first, first + 1) - 1; stop < end && stop <= stretch->end; stop++) {
        const AsmLine *line = line_at(prober, function, stop->position);
        if (stop >= stretch->first && stop < stretch->end ? line < start || line >= exit : line->block == number)
            return NULL;
    }
    unsigned free = stretch->free;
    for (unsigned position = block->first; position < block->end; position++) {
        const AsmLine *line = line_at(prober, function, position);
        if (line >= start && line < exit && !is_straight(prober->assembly, line, number))
            return NULL;
        free &= line->kind == ASM_INSTRUCTION ? ~named_registers(line->operands) : ALL_REGISTERS;
    }
    if (__builtin_popcount(free) < BORROWED)
        return NULL;
    stretch->free = free;
    return block;
}

/* Leaves the cursor in its register, with room after it. */
static void write_check(Prober *prober, const char *cursor, bool is_loaded, bool are_flags_live, GString *text)
{
    g_autofree char *load = g_strdup_printf("\tmovq " PEN ", %s\n", offsetof(TracePen, cursor), cursor);
    if (are_flags_live) {
        g_string_append_printf(text, "%s%s", BELOW_RED_ZONE("cachetrial_check"), load);
        return;
    }
    const unsigned label = prober->label_count++;
    g_string_append_printf(text, "%s\tcmpq " PEN ", %s\n\tjb .Lprobe%u\n%s%s.Lprobe%u:\n", is_loaded ? "" : load,
                           offsetof(TracePen, limit), cursor, label, BELOW_RED_ZONE("cachetrial_turn"), load, label);
}

static void write_note(Prober *prober, const Note *note, const char *scratch, const char *cursor, size_t offset,
                       GString *text)
{
    g_autofree char *plain = plain_register(note);
    for (const char *c = note->code; !plain && *c; c++)
        if (*c == SCRATCH[0])
            g_string_append(text, scratch);
        else
            g_string_append_c(text, *c);
    g_string_append_printf(text, "\tmovq %s, %zu(%s)\n\tmovl $0, %zu(%s)\n", plain ? plain : scratch, offset, cursor,
                           offset + offsetof(TraceRecord, tag), cursor);
    prober_mark(prober, note, text);
}

static void write_stretch(Prober *prober, const AsmFunction *function, Stretch stretch, const AsmBlock *loop)
{
    static const char *const names[] = {"%r8", "%r9", "%r10", "%r11", "%r12", "%r13", "%r14", "%r15"};
    const char *cursor = names[__builtin_ctz(stretch.free) - FIRST_REGISTER];
    const char *scratch =
        needs_scratch(stretch) ? names[__builtin_ctz(stretch.free & (stretch.free - 1)) - FIRST_REGISTER] : NULL;
    const size_t second = offsetof(TracePen, saved) + sizeof(guint64);
    const unsigned again = prober->label_count++, start = stretch.first->position + stretch.first->is_after;
    GString *text = loop ? asm_edit_before(prober->edit, loop->start) : prober_text_at(prober, function, stretch.first);
    g_string_append_printf(text, "\tmovq %s, " PEN "\n", cursor, offsetof(TracePen, saved));
    if (scratch)
        g_string_append_printf(text, "\tmovq %s, " PEN "\n", scratch, second);
    if (loop)
        g_string_append_printf(text, "\tmovq " PEN ", %s\n\t.p2align 4\n.Lprobe%u:\n", offsetof(TracePen, cursor),
                               cursor, again);
    write_check(prober, cursor, loop != NULL, isa_flags_live(prober->assembly, function, start),
                prober_text_at(prober, function, stretch.first));
    size_t offset = 0;
    for (const Stop *stop = stretch.first; stop < stretch.end; stop++) {
        text = prober_text_at(prober, function, stop);
        for (unsigned i = 0; i < stop->notes->len; i++, offset += sizeof(TraceRecord))
            write_note(prober, &g_array_index(stop->notes, Note, i), scratch, cursor, offset, text);
    }
    g_string_append_printf(text, "\tleaq %zu(%s), %s\n\tmovq %s, " PEN "\n", offset, cursor, cursor, cursor,
                           offsetof(TracePen, cursor));
    if (loop) {
        /* The loop's own branch follows, and is never taken. */
        text = asm_edit_before(prober->edit, loop->exit);
        g_string_append_printf(text, "\t%s .Lprobe%u\n", prober->assembly->lines[loop->exit].name, again);
    }
    g_string_append_printf(text, "\tmovq " PEN ", %s\n", offsetof(TracePen, saved), cursor);
    if (scratch)
        g_string_append_printf(text, "\tmovq " PEN ", %s\n", second, scratch);
}

static void write_stops(Prober *prober, const AsmFunction *function, const GArray *stops)
{
    for (unsigned i = 0; i < stops->len;) {
        const Stop *first = &g_array_index(stops, Stop, i);
        Stretch stretch = stretch_from(prober, function, first, first + (stops->len - i));
        const AsmBlock *loop = loop_around(prober, function, stops, &stretch);
        write_stretch(prober, function, stretch, loop);
        i += (unsigned)(stretch.end - first);
    }
}

static StackStep stack_step(const AsmLine *line)
{
    const char *operands = line->operands;
    if (!g_str_has_suffix(operands, " %rsp"))
        return (StackStep){0};
    const bool subtracts = g_str_equal(line->name, "subq");
    if (operands[0] == '%')
        return (StackStep){.is_variable = (subtracts || g_str_equal(line->name, "movq")) && !strstr(operands, "%rbp")};
    const gint64 number = g_ascii_strtoll(operands + (operands[0] == '$'), NULL, 0);
    const bool adds =
        g_str_equal(line->name, "addq") || (g_str_equal(line->name, "leaq") && strstr(operands, "(%rsp)"));
    return (StackStep){.bytes = (guint64)MAX(subtracts ? number : adds ? -number : 0, 0)};
}

static void note_stack(GArray *notes, Note note, int offset)
{
    notes_add(notes, note, "\tleaq %.0d(%%rsp), " SCRATCH "\n", offset);
}

static void note_frame_pointer(GArray *notes, Note note)
{
    notes_add(notes, note, "\tleaq (%%rbp), " SCRATCH "\n");
}

const ProbeIsa PROBE_X86_64 = {x86_decode, stack_step, note_stack, note_frame_pointer, write_stops, sizeof(guint64)};
