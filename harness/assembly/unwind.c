#include "assembly/unwind.h"

#include "assembly/edit.h"
#include "assembly/reader.h"

#include <string.h>

enum { CFA_EXPRESSION = 0x0f, REGISTER_EXPRESSION = 0x10, REGISTER_VALUE_EXPRESSION = 0x16, ARGUMENTS_SIZE = 0x2e };

/* Where a register is saved. States share their lists, which hold each register once. */
typedef struct Rule Rule;
struct Rule {
    const char *name; /* interned */
    const AsmLine *line;
    const Rule *next;
};

struct UnwindState {
    const char *cfa_register;
    long cfa_offset;
    const AsmLine *cfa_expression; /* overrides those two, unless it is NULL */
    const Rule *rules;
    const AsmLine *arguments_size; /* or NULL */
    bool is_signed;                /* the return address, by pointer authentication */
};

typedef struct {
    Assembly *assembly;
    UnwindState state;
    GArray *remembered;
    bool has_names, has_escapes; /* of registers; an escape's numbers cannot be matched with names */
} Machine;

static UnwindState initial_state(Isa isa)
{
    return isa == ISA_X86_64 ? (UnwindState){.cfa_register = "7", .cfa_offset = 8}
                             : (UnwindState){.cfa_register = "31"};
}

static const char *register_at(Machine *machine, const char *text)
{
    g_autofree char *name = g_strstrip(g_strndup(text, strcspn(text, ",")));
    const bool is_number = g_ascii_isdigit(name[0]);
    machine->has_names |= !is_number;
    g_autofree char *number = is_number ? g_strdup_printf("%ld", strtol(name, NULL, 0)) : NULL;
    return g_string_chunk_insert_const(machine->assembly->strings, number ? number : name);
}

static const Rule *prepend(Machine *machine, const char *name, const AsmLine *line, const Rule *next)
{
    return assembly_keep(machine->assembly, g_memdup2(&(Rule){name, line, next}, sizeof(Rule)));
}

static const Rule *find_rule(const Rule *rules, const char *name)
{
    while (rules && rules->name != name)
        rules = rules->next;
    return rules;
}

/* A NULL line restores the register. */
static void set_rule(Machine *machine, const char *operands, const AsmLine *line)
{
    const char *name = register_at(machine, operands);
    const Rule *rules = machine->state.rules, *old = find_rule(rules, name);
    const Rule *kept = old ? old->next : rules;
    for (; old && rules != old; rules = rules->next)
        kept = prepend(machine, rules->name, rules->line, kept);
    machine->state.rules = line ? prepend(machine, name, line, kept) : kept;
}

static const char *second_operand(const AsmLine *line)
{
    const char *comma = strchr(line->operands, ',');
    return comma ? comma + 1 : "";
}

static bool run_escape(Machine *machine, const AsmLine *line)
{
    switch (strtol(line->operands, NULL, 0)) {
    case CFA_EXPRESSION:
        machine->state.cfa_expression = line;
        return true;
    case ARGUMENTS_SIZE:
        machine->state.arguments_size = line;
        return true;
    case REGISTER_EXPRESSION:
    case REGISTER_VALUE_EXPRESSION:
        machine->has_escapes = true;
        set_rule(machine, second_operand(line), line);
        return strtol(second_operand(line), NULL, 0) < 0x80;
    default:
        return false;
    }
}

/* libgcc does not restore the size of the arguments with the rest. */
static bool restore_state(Machine *machine)
{
    GArray *remembered = machine->remembered;
    if (remembered->len == 0)
        return false;
    const AsmLine *arguments_size = machine->state.arguments_size;
    machine->state = g_array_index(remembered, UnwindState, remembered->len - 1);
    machine->state.arguments_size = arguments_size;
    g_array_set_size(remembered, remembered->len - 1);
    return true;
}

/* False if it is not understood. */
static bool run(Machine *machine, const AsmLine *line)
{
    UnwindState *state = &machine->state;
    const char *name = line->name + strlen(".cfi_");
    if (NAME_IN(name, "def_cfa_offset", "adjust_cfa_offset")) {
        state->cfa_offset = strtol(line->operands, NULL, 0) + (name[0] == 'a' ? state->cfa_offset : 0);
    } else if (NAME_IN(name, "offset", "register", "undefined", "same_value", "val_offset", "restore")) {
        set_rule(machine, line->operands, g_str_equal(name, "restore") ? NULL : line);
    } else if (NAME_IN(name, "def_cfa", "def_cfa_register")) {
        state->cfa_register = register_at(machine, line->operands);
        state->cfa_offset = *second_operand(line) ? strtol(second_operand(line), NULL, 0) : state->cfa_offset;
        state->cfa_expression = NULL;
    } else if (g_str_equal(name, "remember_state")) {
        g_array_append_val(machine->remembered, *state);
    } else if (g_str_equal(name, "restore_state")) {
        return restore_state(machine);
    } else if (NAME_IN(name, "window_save", "negate_ra_state")) {
        state->is_signed = !state->is_signed;
    } else {
        return g_str_equal(name, "escape") ? run_escape(machine, line) : g_str_equal(name, "endproc");
    }
    return true;
}

bool unwind_is_header(const AsmLine *line)
{
    return line->kind == ASM_CFI && NAME_IN(line->name + strlen(".cfi_"), "startproc", "personality", "lsda",
                                            "signal_frame", "b_key_frame", "mte_tagged_frame");
}

void read_unwind(Assembly *assembly, AsmFunction *function)
{
    g_autoptr(GArray) remembered = g_array_new(false, false, sizeof(UnwindState));
    Machine machine = {.assembly = assembly, .state = initial_state(assembly->isa), .remembered = remembered};
    const UnwindState *snapshot = NULL;
    unsigned frames = 0;
    bool is_understood = true;
    for (unsigned position = 0; position < function->lines->len; position++) {
        AsmLine *line = &assembly->lines[asm_function_line(function, position)];
        if (line->kind == ASM_CFI && g_str_equal(line->name, ".cfi_startproc")) {
            is_understood &= ++frames == 1 && !*line->operands;
        } else if (line->kind == ASM_CFI && !unwind_is_header(line)) {
            is_understood &= run(&machine, line);
            snapshot = NULL;
        } else if (frames > 0 && (line->kind == ASM_INSTRUCTION || line->kind == ASM_DATA || line->is_inline)) {
            if (!snapshot)
                snapshot = assembly_keep(assembly, g_memdup2(&machine.state, sizeof machine.state));
            line->unwind = snapshot;
        }
    }
    if (!is_understood || (machine.has_names && machine.has_escapes))
        function_fix(function, "its call-frame information is unusual");
}

static void write_cfa(const UnwindState *from, const UnwindState *to, GString *text)
{
    if (to->cfa_expression) {
        if (to->cfa_expression != from->cfa_expression)
            asm_line_write(to->cfa_expression, text);
    } else if (from->cfa_expression || !g_str_equal(from->cfa_register, to->cfa_register)) {
        g_string_append_printf(text, "\t.cfi_def_cfa %s, %ld\n", to->cfa_register, to->cfa_offset);
    } else if (from->cfa_offset != to->cfa_offset) {
        g_string_append_printf(text, "\t.cfi_def_cfa_offset %ld\n", to->cfa_offset);
    }
}

void unwind_write_change(Isa isa, const UnwindState *from, const UnwindState *to, GString *text)
{
    if (from == to)
        return;
    const UnwindState initial = initial_state(isa);
    from = from ? from : &initial;
    write_cfa(from, to, text);
    for (const Rule *rule = from->rules; rule; rule = rule->next)
        if (!find_rule(to->rules, rule->name))
            g_string_append_printf(text, "\t.cfi_restore %s\n", rule->name);
    for (const Rule *rule = to->rules; rule; rule = rule->next) {
        const Rule *old = find_rule(from->rules, rule->name);
        if (!old || old->line != rule->line)
            asm_line_write(rule->line, text);
    }
    if (to->arguments_size != from->arguments_size && to->arguments_size)
        asm_line_write(to->arguments_size, text);
    else if (to->arguments_size != from->arguments_size)
        g_string_append_printf(text, "\t.cfi_escape %#x, 0\n", ARGUMENTS_SIZE);
    if (to->is_signed != from->is_signed)
        g_string_append(text, "\t.cfi_negate_ra_state\n");
}
