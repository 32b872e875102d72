/* Probes for AArch64. Each saves three registers on the stack, works out its value in x0 and calls the runtime. */
#include "trace/probe/notes.h"

#include <stdlib.h>
#include <string.h>

enum { SAVED_BYTES = 32, IMMEDIATE_BITS = 12 };

static unsigned letter_bytes(char letter)
{
    static const char letters[] = "bhsdq";
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? 1U << (found - letters) : letter == 'w' ? 4 : 8;
}

static const char *after_hash(const char *operand)
{
    return operand + (operand[0] == '#');
}

static void add_constant(GString *code, const char *base, gint64 offset)
{
    const guint64 size = offset < 0 ? -(guint64)offset : (guint64)offset, low = size & ((1U << IMMEDIATE_BITS) - 1);
    const char *name = offset < 0 ? "sub" : "add";
    g_string_append_printf(code, "\t%s x0, %s, %" G_GUINT64_FORMAT "\n", name, base, low);
    if (size > low)
        g_string_append_printf(code, "\t%s x0, x0, %" G_GUINT64_FORMAT "\n", name, size - low);
}

/* `operand` is in square brackets. */
static void note_address(GArray *notes, Note note, const char *operand)
{
    g_autofree char *inside = g_strndup(operand + 1, strcspn(operand + 1, "]"));
    g_auto(GStrv) parts = split_operands(inside);
    g_autoptr(GString) code = g_string_new(NULL);
    const char *offset = parts[1] ? after_hash(parts[1]) : "0";
    if (g_str_has_suffix(inside, "mul vl"))
        g_string_append_printf(code, "\taddvl x0, %s, %s\n", parts[0], offset);
    else if (g_ascii_isdigit(offset[0]) || offset[0] == '-')
        add_constant(code, parts[0], g_ascii_strtoll(offset, NULL, 0));
    else
        g_string_append_printf(code, "\tadd x0, %s\n", inside);
    if (g_str_equal(parts[0], "sp"))
        add_constant(code, "x0", SAVED_BYTES);
    notes_add(notes, note, "%s", code->str);
}

/* How many registers are in "{v0.4s, v1.4s}" or "{v0.4s - v3.4s}". */
static unsigned list_length(const char *list)
{
    const char *dash = strchr(list, '-');
    unsigned length = 1;
    if (dash)
        length +=
            (unsigned)(strtoul(strpbrk(dash, "vz") + 1, NULL, 10) - strtoul(strpbrk(list, "vz") + 1, NULL, 10)) % 32;
    for (const char *c = list; (c = strchr(c, ',')); c++)
        length++;
    return length;
}

static unsigned list_bytes(const char *name, const char *list)
{
    char *letter = NULL;
    const unsigned lanes = (unsigned)strtoul(strchr(list, '.') + 1, &letter, 10);
    const bool is_one_lane = lanes == 0 || g_str_has_suffix(name, "r");
    return list_length(list) * (is_one_lane ? 1 : lanes) * letter_bytes(*letter);
}

static unsigned scalar_bytes(const char *name, GStrv operands)
{
    const char last = name[strlen(name) - 1];
    const bool has_status = g_str_has_prefix(name, "stx") || g_str_has_prefix(name, "stlx");
    const bool is_pair =
        g_str_has_prefix(name, "casp") || (last == 'p' && !g_str_equal(name, "swp")) || g_str_equal(name, "ldpsw");
    return (is_pair ? 2 : 1) * (strchr("bhw", last) ? letter_bytes(last) : letter_bytes(operands[has_status][0]));
}

/* A predicate is taken to select the first lanes, as in a vectorised loop. */
static void decode_scalable(const char *name, GStrv operands, const char *address, Note note, GArray *notes)
{
    const char *dot = strchr(operands[0], '.'), last = name[strlen(name) - 1];
    if (strchr(address, 'z')) {
        notes_add(notes, (Note){.kind = SITE_UNKNOWN}, "%s", "");
        return;
    }
    if (g_str_has_prefix(name, "ld1r")) {
        note.bytes = name[strlen("ld1r")] == 'q' ? 16 : letter_bytes(last);
    } else if (dot) {
        notes_add(notes, (Note){.kind = SITE_ARGUMENT}, "\tcntp x0, p%lu, p%lu.%c\n",
                  strtoul(operands[1] + 1, NULL, 10), strtoul(operands[1] + 1, NULL, 10), dot[1]);
        note = (Note){.kind = SITE_RUN, .type = note.type, .bytes = letter_bytes(last) * list_length(operands[0])};
    } else {
        notes_add(notes, (Note){.kind = SITE_ARGUMENT}, "\t%s x0\n", operands[0][0] == 'z' ? "cntb" : "cntd");
        note = (Note){.kind = SITE_RUN, .type = note.type, .bytes = 1};
    }
    note_address(notes, note, address);
}

static AccessType access_type(const char *name)
{
    static const char *const atomics[] = {"add", "clr", "eor", "set", "smax", "smin", "umax", "umin", "x", "ax"};
    for (size_t i = 0; i < G_N_ELEMENTS(atomics); i++)
        if (g_str_has_prefix(name + 2, atomics[i]))
            return ACCESS_MODIFY;
    return name[0] == 'l' ? ACCESS_READ : name[1] == 't' ? ACCESS_WRITE : ACCESS_MODIFY;
}

/* Atomic operations are calls such as __aarch64_ldadd4_relax, into code that has no probes. */
static void decode_outlined_atomic(const char *callee, GArray *notes)
{
    const char *name = callee + strlen("__aarch64_");
    const unsigned bytes = (unsigned)strtoul(name + strcspn(name, "1248"), NULL, 10);
    const unsigned pointer = !g_str_has_prefix(name, "cas") ? 1 : bytes == 16 ? 4 : 2;
    if (bytes)
        notes_add(notes, (Note){.type = ACCESS_MODIFY, .bytes = bytes}, "\tmov x0, x%u\n", pointer);
}

/* Inline assembly may hold macros, and Apple's spelling of register lists. */
static bool is_well_formed(GStrv operands, const char *address)
{
    const char *first = operands[0], *dash = strchr(first, '-');
    return g_ascii_isalpha(address[1 + strspn(address + 1, " ")]) && *first && *operands[1] &&
           (*first != '{' || strchr(first, '.')) && (!dash || strpbrk(dash, "vz"));
}

static void decode(const AsmLine *line, GArray *notes)
{
    const char *name = line->name;
    if (line->flow != FLOW_ON && g_str_has_prefix(line->operands, "__aarch64_"))
        decode_outlined_atomic(line->operands, notes);
    const bool accesses = g_str_has_prefix(name, "ld") || g_str_has_prefix(name, "st") ||
                          g_str_has_prefix(name, "cas") || g_str_has_prefix(name, "swp");
    if (!accesses || strstr(line->operands, ":got"))
        return;
    g_auto(GStrv) operands = split_operands(line->operands);
    GStrv address = operands;
    while (*address && **address != '[')
        address++;
    if (!*address || address == operands)
        return;
    if (!is_well_formed(operands, *address)) {
        notes_add(notes, (Note){.kind = SITE_UNKNOWN}, "%s", "");
        return;
    }
    Note note = {.kind = SITE_ACCESS, .type = access_type(name)};
    if (strchr("zp", operands[0][strspn(operands[0], "{ ")])) {
        decode_scalable(name, operands, *address, note, notes);
        return;
    }
    note.bytes = operands[0][0] == '{' ? list_bytes(name, operands[0]) : scalar_bytes(name, operands);
    note_address(notes, note, *address);
}

static StackStep stack_step(const AsmLine *line)
{
    const char *operands = line->operands, *pushed = strstr(operands, "[sp, ");
    if (pushed && g_str_has_suffix(pushed, "]!"))
        return (StackStep){.bytes = (guint64)MAX(-g_ascii_strtoll(after_hash(pushed + strlen("[sp, ")), NULL, 0), 0)};
    if (g_str_has_prefix(operands, "x29, sp"))
        return (StackStep){.sets_frame_pointer = NAME_IN(line->name, "mov", "add")};
    if (g_str_equal(line->name, "mov"))
        return (StackStep){.is_variable = g_str_has_prefix(operands, "sp, ") && !g_str_has_suffix(operands, "x29")};
    if (!g_str_equal(line->name, "sub") || !g_str_has_prefix(operands, "sp, sp, "))
        return (StackStep){0};
    const char *amount = after_hash(operands + strlen("sp, sp, "));
    /* gcc puts the size of a large frame in x12 or x13. */
    if (amount[0] == 'x')
        return NAME_IN(amount, "x12", "x13") ? (StackStep){.bytes = G_MAXUINT32} : (StackStep){.is_variable = true};
    return (StackStep){.bytes = g_ascii_strtoull(amount, NULL, 0) << (strstr(amount, "lsl") ? IMMEDIATE_BITS : 0)};
}

static void note_stack(GArray *notes, Note note, int offset)
{
    notes_add(notes, note, "\tadd x0, sp, %d\n", SAVED_BYTES + offset);
}

static void note_frame_pointer(GArray *notes, Note note)
{
    notes_add(notes, note, "\tmov x0, x29\n");
}

static void write_stops(Prober *prober, const AsmFunction *function, const GArray *stops)
{
    for (unsigned s = 0; s < stops->len; s++) {
        const Stop *stop = &g_array_index(stops, Stop, s);
        GString *text = prober_text_at(prober, function, stop);
        for (unsigned i = 0; i < stop->notes->len; i++) {
            const Note *note = &g_array_index(stop->notes, Note, i);
            g_string_append_printf(text, "\tstp x0, x1, [sp, -%d]!\n\tstr x30, [sp, 16]\n%s", SAVED_BYTES, note->code);
            g_string_append(text, "\tbl cachetrial_note\n\t.inst 0\n");
            prober_mark(prober, note, text);
            g_string_append_printf(text, "\tldr x30, [sp, 16]\n\tldp x0, x1, [sp], %d\n", SAVED_BYTES);
        }
    }
}

const ProbeIsa PROBE_AARCH64 = {decode, stack_step, note_stack, note_frame_pointer, write_stops, 0};
