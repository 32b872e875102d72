/* What an x86-64 instruction in AT&T's syntax does to memory. */
#include "runtime/trace_protocol.h"
#include "trace/probe/notes.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define STARTS(name, ...) starts_with_any(name, (const char *const[]){__VA_ARGS__, NULL})

static bool starts_with_any(const char *name, const char *const *stems)
{
    for (; *stems; stems++)
        if (name[0] == (*stems)[0] && g_str_has_prefix(name, *stems))
            return true;
    return false;
}

/* An instruction with an operand in memory. */
typedef struct {
    const char *name; /* without AVX's v */
    GStrv operands;
    unsigned count, memory;
    unsigned vector_bytes; /* of its widest vector register, or 0 */
    char *address;         /* the operand, without segment or braces */
    bool is_in_thread;     /* relative to %fs */
    unsigned broadcast;    /* the n of {1ton}, or 0 */
    const char *mask;      /* at the "%k1" of {%k1}, or NULL */
} Instruction;

static char last_letter(const char *name)
{
    return name[strlen(name) - 1];
}

/* For the suffixes of integer instructions, where d is a double word. */
static unsigned letter_bytes(char letter)
{
    return letter == 'b' ? 1 : letter == 'w' ? 2 : letter == 'l' || letter == 'd' ? 4 : letter == 'q' ? 8 : 0;
}

static unsigned register_bytes(const char *operand)
{
    if (operand[0] != '%' || strchr(operand, ':'))
        return 0;
    if (operand[1] && operand[2] == 'm' && operand[3] == 'm')
        return operand[1] == 'x' ? 16 : operand[1] == 'y' ? 32 : 64;
    const char last = last_letter(operand);
    if (operand[1] == 'r')
        return g_ascii_isdigit(operand[2]) && letter_bytes(last) ? letter_bytes(last) : 8;
    return operand[1] == 'e' ? 4 : operand[1] == 'm' ? 8 : last == 'l' || last == 'h' ? 1 : 2;
}

/* Of a vector instruction's elements, by the end of its name. */
static unsigned element_bytes(const char *name)
{
    const size_t length = strlen(name);
    const char last = name[length - 1], before = name[MAX(length, 2) - 2];
    if (g_ascii_isdigit(last))
        return (unsigned)strtoul(name + strcspn(name, "123456789"), NULL, 10) / 8;
    if (name[0] != 'p' && (before == 'p' || before == 's'))
        return last == 'h' ? 2 : last == 's' ? 4 : 8;
    return MAX(letter_bytes(last), 1);
}

/* Of the part in a name such as "insertf128" or "broadcasti32x4"; 0 if it has none. */
static unsigned part_bytes(const char *name)
{
    char *end = NULL;
    const unsigned bits = (unsigned)strtoul(name + strcspn(name, "123456789"), &end, 10);
    return bits / 8 * (*end == 'x' ? (unsigned)strtoul(end + 1, NULL, 10) : 1);
}

/* Of one side of a conversion: "ps", "udq", "sd". */
static unsigned format_bytes(const char *format)
{
    return STARTS(format, "pd", "sd", "qq", "uqq") ? 8 : STARTS(format, "ph", "sh", "w", "uw", "bf") ? 2 : 4;
}

static unsigned conversion_bytes(const Instruction *instruction)
{
    const char *name = instruction->name, *from = name + strlen(STARTS(name, "cvtt") ? "cvtt" : "cvt");
    const char *to = strchr(name, '2'), last = last_letter(name);
    if (!to || STARTS(from, "si", "usi"))
        return last == 'q' ? 8 : 4;
    if (from[0] == 's')
        return format_bytes(from);
    if (last == 'x' || last == 'y' || last == 'z')
        return 16U << (last - 'x');
    const unsigned source = format_bytes(from), target = format_bytes(to + 1), width = instruction->vector_bytes;
    if (instruction->memory + 1 == instruction->count)
        return width * target / source;
    return source > target && width < 32 ? width : width * source / target;
}

static unsigned vector_access_bytes(const Instruction *instruction)
{
    const char *name = instruction->name;
    const size_t length = strlen(name);
    const unsigned width = instruction->vector_bytes;
    if (STARTS(name, "cvt"))
        return conversion_bytes(instruction);
    if (STARTS(name, "pmov") && length > 2 && letter_bytes(name[length - 2]) && letter_bytes(name[length - 1])) {
        const unsigned from = letter_bytes(name[length - 2]), to = letter_bytes(name[length - 1]);
        return width * MIN(from, to) / MAX(from, to);
    }
    if (STARTS(name, "insert", "extract", "broadcastf", "broadcasti"))
        return part_bytes(name) ? part_bytes(name) : 4;
    if (STARTS(name, "pinsr", "pextr", "pbroadcast") || NAME_IN(name, "movd", "movq", "movw"))
        return letter_bytes(last_letter(name));
    if (STARTS(name, "movlp", "movhp") || (width == 16 && STARTS(name, "movddup")))
        return 8;
    const bool is_scalar = name[0] != 'p' && length > 2 && name[length - 2] == 's' && strchr("sdh", name[length - 1]);
    return is_scalar ? element_bytes(name) : width;
}

static unsigned x87_bytes(const char *name)
{
    const char last = last_letter(name);
    if (last == 'w')
        return 2;
    if (name[1] == 'i')
        return last == 's' ? 2 : last == 'q' || g_str_has_suffix(name, "ll") ? 8 : 4;
    return last == 's' ? 4 : last == 't' ? 10 : 8;
}

static unsigned access_bytes(const Instruction *instruction)
{
    const char *name = instruction->name;
    if (instruction->broadcast)
        return CLAMP(instruction->vector_bytes / instruction->broadcast, 2, 8);
    if (instruction->vector_bytes)
        return vector_access_bytes(instruction);
    if (STARTS(name, "cvt"))
        return conversion_bytes(instruction);
    if (name[0] == 'f')
        return x87_bytes(name);
    if (STARTS(name, "movz", "movs") && strlen(name) == strlen("movzbl"))
        return letter_bytes(name[4]);
    if (STARTS(name, "set", "cmpxchg16b", "ldmxcsr", "stmxcsr"))
        return name[1] == 'e' ? 1 : name[0] == 'c' ? 16 : 4;
    if (STARTS(name, "call", "jmp", "push", "pop") && !STARTS(name, "popcnt"))
        return 8;
    const bool is_by_suffix = STARTS(name, "sh", "sa", "ro", "rc", "crc", "kmov");
    for (unsigned i = instruction->count; !is_by_suffix && i-- > 0;)
        if (register_bytes(instruction->operands[i]))
            return register_bytes(instruction->operands[i]);
    return letter_bytes(last_letter(name));
}

static AccessType access_type(const Instruction *instruction)
{
    const char *name = instruction->name;
    if (STARTS(name, "xchg", "cmpxchg"))
        return ACCESS_MODIFY;
    if (instruction->memory + 1 < instruction->count && !STARTS(name, "cvtps2ph"))
        return ACCESS_READ;
    if (instruction->vector_bytes ||
        STARTS(name, "mov", "kmov", "set", "pop", "fst", "fist", "fnst", "fbst", "stmxcsr", "fxsave", "xsave"))
        return ACCESS_WRITE;
    const bool only_reads =
        STARTS(name, "f", "cmp", "test", "push", "call", "jmp", "mul", "imul", "div", "idiv", "ldmxcsr", "xrstor") ||
        NAME_IN(name, "bt", "btw", "btl", "btq");
    return only_reads ? ACCESS_READ : ACCESS_MODIFY;
}

/* The parts of "displacement(base,index,scale)", any of which may be empty. */
enum { DISPLACEMENT, BASE, INDEX, SCALE, ADDRESS_PARTS };

static GStrv split_address(const char *address)
{
    const char *open = strrchr(address, '(');
    const bool has_registers = open && strchr("%,", open[1]);
    g_autofree char *inside = has_registers ? g_strndup(open + 1, strcspn(open + 1, ")")) : g_strdup("");
    g_auto(GStrv) registers = g_strsplit(inside, ",", -1);
    GStrv parts = g_new0(char *, ADDRESS_PARTS + 1);
    parts[DISPLACEMENT] = g_strndup(address, has_registers ? (size_t)(open - address) : strlen(address));
    for (unsigned i = BASE; i < ADDRESS_PARTS; i++)
        parts[i] = g_strstrip(g_strdup(i <= g_strv_length(registers) ? registers[i - 1] : i == SCALE ? "1" : ""));
    return parts;
}

static void note_address(const Instruction *instruction, Note note, GArray *notes)
{
    if (!instruction->is_in_thread) {
        notes_add(notes, note, "\tleaq %s, " SCRATCH "\n", instruction->address);
        return;
    }
    g_auto(GStrv) parts = split_address(instruction->address);
    g_autoptr(GString) code = g_string_new("\tmovq %fs:0, " SCRATCH "\n");
    if (*parts[BASE])
        g_string_append_printf(code, "\tleaq (%s," SCRATCH "), " SCRATCH "\n", parts[BASE]);
    if (*parts[INDEX])
        g_string_append_printf(code, "\tleaq (" SCRATCH ",%s,%s), " SCRATCH "\n", parts[INDEX], parts[SCALE]);
    notes_add(notes, note, "%s\tleaq %s(" SCRATCH "), " SCRATCH "\n", code->str, parts[DISPLACEMENT]);
}

/* The mask is a mask register, or else the signs of a vector's elements. */
static void note_mask(const Instruction *instruction, const char *vector, unsigned lanes, GArray *notes)
{
    const Note note = {.kind = SITE_ARGUMENT};
    if (!instruction->mask)
        notes_add(notes, note, "\tvmovmskp%c %s, " SCRATCH "d\n", element_bytes(instruction->name) == 8 ? 'd' : 's',
                  vector);
    else if (lanes > 16)
        notes_add(notes, note, "\tkmovq %.3s, " SCRATCH "\n", instruction->mask);
    else
        notes_add(notes, note, "\tkmovw %.3s, " SCRATCH "d\n", instruction->mask);
}

static void decode_gather(const Instruction *instruction, GArray *notes)
{
    const char *name = instruction->name;
    const bool is_scatter = strstr(name, "scatter") != NULL;
    g_auto(GStrv) parts = split_address(instruction->address);
    const unsigned subscript = letter_bytes(strstr(name, "er")[strlen("er")]);
    const unsigned element = element_bytes(name), index_bytes = register_bytes(parts[INDEX]);
    if (!subscript || !element || index_bytes < 16) { /* a macro of the user's, perhaps */
        notes_add(notes, (Note){.kind = SITE_UNKNOWN}, "%s", "");
        return;
    }
    const unsigned data_bytes = register_bytes(instruction->operands[is_scatter ? 0 : instruction->count - 1]);
    const unsigned lanes = MIN(index_bytes / subscript, data_bytes / element);
    note_mask(instruction, instruction->operands[0], lanes, notes);
    const Note note = {.kind = SITE_LANE, .type = is_scatter ? ACCESS_WRITE : ACCESS_READ, .bytes = element};
    const bool is_wide = index_bytes == 64 || strtoul(parts[INDEX] + strlen("%xmm"), NULL, 10) >= 16;
    g_autofree char *spill = g_strdup_printf("\tvmovdqu%s %s, %%fs:cachetrial_pen@tpoff+%zu\n", is_wide ? "64" : "",
                                             parts[INDEX], offsetof(TracePen, lanes));
    for (unsigned lane = 0; lane < lanes; lane++)
        notes_add(notes, note,
                  "%s\t%s %%fs:cachetrial_pen@tpoff+%zu, " SCRATCH "\n\tleaq %s(%s," SCRATCH ",%s), " SCRATCH "\n",
                  lane ? "" : spill, subscript == 4 ? "movslq" : "movq",
                  offsetof(TracePen, lanes) + (size_t)lane * subscript, parts[DISPLACEMENT], parts[BASE], parts[SCALE]);
}

static void decode_operand(const Instruction *instruction, GArray *notes)
{
    const char *name = instruction->name;
    if (STARTS(name, "gather", "pgather", "scatter", "pscatter")) {
        if (!strstr(name, "erpf"))
            decode_gather(instruction, notes);
        return;
    }
    const unsigned bytes = access_bytes(instruction);
    Note note = {.kind = SITE_ACCESS, .type = access_type(instruction), .bytes = bytes ? MIN(bytes, 64) : 8};
    const bool moves_vector = STARTS(name, "movdq", "movap", "movup");
    const bool is_masked = (instruction->mask && moves_vector) || STARTS(name, "maskmovp", "pmaskmov");
    const unsigned element = is_masked && instruction->count > 1 ? element_bytes(name) : 0;
    if (element) {
        note = (Note){.kind = SITE_MASKED, .type = note.type, .bytes = element, .lanes = note.bytes / element};
        note_mask(instruction, instruction->operands[1], note.lanes, notes);
    }
    note_address(instruction, note, notes);
}

static void note_register(GArray *notes, Note note, const char *name)
{
    notes_add(notes, note, "\tleaq (%%%s), " SCRATCH "\n", name);
}

/* A repeated comparison stops where the data says, so only its first elements are noted. */
static bool decode_string(const AsmLine *line, GArray *notes)
{
    const char *name = line->name;
    if (!STARTS(name, "movs", "stos", "lods", "cmps", "scas") || strlen(name) != strlen("movsb") ||
        strstr(line->operands, "mm"))
        return false;
    const unsigned bytes = letter_bytes(last_letter(name));
    const Note argument = {.kind = SITE_ARGUMENT}, read = {.type = ACCESS_READ, .bytes = bytes};
    const bool is_repeated = strstr(line->prefix, "rep") != NULL, writes = STARTS(name, "movs", "stos");
    if (is_repeated && name[0] == 'm') {
        note_register(notes, argument, "rdi");
        note_register(notes, argument, "rsi");
        note_register(notes, (Note){.kind = SITE_COPY, .bytes = bytes}, "rcx");
    } else if (is_repeated && writes) {
        note_register(notes, argument, "rcx");
        note_register(notes, (Note){.kind = SITE_RUN, .type = ACCESS_WRITE, .bytes = bytes}, "rdi");
    } else {
        if (name[0] != 's')
            note_register(notes, read, "rsi");
        if (name[0] != 'l')
            note_register(notes, (Note){.type = writes ? ACCESS_WRITE : ACCESS_READ, .bytes = bytes}, "rdi");
    }
    return true;
}

static void decode_stack(const AsmLine *line, GArray *notes)
{
    if (NAME_IN(line->name, "push", "pushq", "pushfq"))
        notes_add(notes, (Note){.type = ACCESS_WRITE, .bytes = 8}, "\tleaq -8(%%rsp), " SCRATCH "\n");
    else if (NAME_IN(line->name, "pop", "popq", "popfq", "ret", "retq", "leave", "leaveq"))
        note_register(notes, (Note){.type = ACCESS_READ, .bytes = 8}, line->name[0] == 'l' ? "rbp" : "rsp");
}

/* The linker may turn a load from the GOT into no load at all. */
static bool is_memory(const char *operand)
{
    if (!*operand || strchr("${", operand[0]) || (operand[0] == '%' && !strchr(operand, ':')))
        return false;
    const char *modifier = strchr(operand, '@');
    return !STARTS(operand, "%gs") &&
           !(modifier && (g_ascii_strncasecmp(modifier, "@tls", 4) == 0 ||
                          (g_ascii_strncasecmp(modifier, "@got", 4) == 0 && !STARTS(modifier, "@GOTOFF"))));
}

static void decode_operands(const AsmLine *line, GArray *notes)
{
    g_auto(GStrv) operands = split_operands(line->operands + (line->operands[0] == '*'));
    Instruction instruction = {
        .name = line->name + (line->name[0] == 'v' && line->name[1]), .operands = operands, .memory = ASM_NONE};
    for (; operands[instruction.count]; instruction.count++) {
        const char *operand = operands[instruction.count];
        if (is_memory(operand))
            instruction.memory = instruction.count;
        else if (register_bytes(operand) >= 16)
            instruction.vector_bytes = MAX(instruction.vector_bytes, register_bytes(operand));
    }
    if (instruction.memory == ASM_NONE)
        return;
    const char *operand = operands[instruction.memory], *colon = operand[0] == '%' ? strchr(operand, ':') : NULL;
    const char *start = colon ? colon + 1 : operand, *broadcast = strstr(start, "{1to");
    g_autofree char *address = g_strchomp(g_strndup(start, strcspn(start, "{")));
    instruction.address = address;
    instruction.is_in_thread = STARTS(operand, "%fs");
    instruction.broadcast = broadcast ? (unsigned)strtoul(broadcast + strlen("{1to"), NULL, 10) : 0;
    instruction.mask = strstr(line->operands, "{%k") ? strstr(line->operands, "{%k") + 1 : NULL;
    decode_operand(&instruction, notes);
}

void x86_decode(const AsmLine *line, GArray *notes)
{
    if (decode_string(line, notes))
        return;
    const bool goes_to_label = line->operands[0] != '*' && STARTS(line->name, "j", "call", "loop", "xbegin");
    const bool only_names = STARTS(line->name, "nop", "prefetch", "clflush", "clwb", "cldemote", "movabs", ".") ||
                            NAME_IN(line->name, "lea", "leaw", "leal", "leaq");
    if (!goes_to_label && !only_names)
        decode_operands(line, notes);
    decode_stack(line, notes);
}
